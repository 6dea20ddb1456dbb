import { describe, expect, test } from "vitest";
import { genAi, span } from "../support/spans.ts";
import { conversation, lastOf, said, seenIn, storedLineageOf, toolsIn, toolsOf } from "./conversation.ts";

const ID = "ORD-2041";
const find = { tool: "find", result: { order: ID } };
const act = { tool: "act", args: { id: ID } };
const [UNSOURCED, UNTRACED] = [{ unsourced: ["id"] }, { untraced: ["id"] }];
const FOUND = { from: { "find#0": ["id"] } };
const NO_RESULT = { "gen_ai.tool.call.result": undefined };

describe("what is a source", () => {
  test("the latest call of each tool that held the value", () => {
    expect(lastOf([`About ${ID}`, find, { ...find, tool: "list" }, find, act])).toEqual({
      from: { "list#1": ["id"], "find#2": ["id"] },
      user: ["id"],
    });
  });

  test("not a later result, nor that of a call in the same response", () => {
    expect(toolsOf(conversation(["Go.", act, find]))[0]).toEqual(UNSOURCED);
    expect(lastOf(["Go.", [find, act]])).toEqual(UNSOURCED);
  });

  test("the system prompt, which is not the user, also where it is recorded apart", () => {
    expect(lastOf(["Go.", act], { system: `The order is ${ID}.` })).toEqual({});
    for (const prompt of [{}, { "gen_ai.input.messages": "Go." }])
      expect(lastOf(["Go.", act], { model: { "gen_ai.system_instructions": `Use ${ID}.`, ...prompt } })).toEqual({});
  });

  test.each([
    { "gen_ai.tool.definitions": [{ name: "act", parameters: { id: { enum: [ID] } } }] },
    { "llm.tools.0.tool.json_schema": { function: { name: "act", description: `Such as ${ID}` } } },
    { "llm.request.functions.0.name": "act", "llm.request.functions.0.parameters": { enum: [ID] } },
  ])("the definition of a tool (%#)", (model) => {
    expect(lastOf(["Go.", act], { model })).toEqual({});
  });

  test("not an error that repeats an invented id, but one that names a new or a real id", () => {
    const refused = { ...act, error: `No order ${ID}` };
    expect(lastOf(["Go.", refused, act])).toEqual(UNSOURCED);
    expect(lastOf(["Go.", { tool: "find", error: `Did you mean ${ID}?` }, act])).toEqual(FOUND);
    expect(lastOf([ID, refused, act])).toEqual({ from: { "act#0": ["id"] }, user: ["id"] });
  });

  test("not the model's own words, until the user repeats them", () => {
    expect(lastOf(["Go.", { answer: `Is it ${ID}?` }, "Yes.", act])).toEqual(UNSOURCED);
    expect(lastOf(["Go.", { answer: `Is it ${ID}?` }, `Yes, ${ID}.`, act])).toEqual({ user: ["id"] });
  });

  test.each([true, false])("a result that only later prompts hold (call ids: %s)", (ids) => {
    const calls = [find, { tool: "weather", result: "sunny" }].map((call) => ({ ...call, span: NO_RESULT }));
    expect(toolsOf(conversation(["Go.", calls, act], { ids }))).toEqual([{}, {}, FOUND]);
  });

  test("a tool message whose call has no span", () => {
    const rows = conversation(["Go.", find, act]).filter(({ SpanName }) => SpanName !== "execute_tool find");
    expect(toolsOf(rows)).toEqual([{}]);
  });

  test.each([
    { "gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": [{ id: "d1", content: `See ${ID}` }] },
    { "openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.content": `See ${ID}` },
  ])("a retrieval, also when its text is pasted into the user's message (%#)", (attributes) => {
    const retrieval = span("retrieval", "r", [1, 4], attributes, { parent: "desk" });
    const rows = [...conversation([`Context: See ${ID}. Question: which?`, act]), retrieval];
    expect(toolsOf(rows)).toEqual([{ from: { retrieval: ["id"] } }]);
    expect(toolsIn(storedLineageOf(rows))).toEqual(toolsOf(rows));
  });

  test("arguments that only the model's response records", () => {
    expect(lastOf(["Go.", find, { ...act, span: { "gen_ai.tool.call.arguments": undefined } }])).toEqual(FOUND);
  });
});

describe("several agents", () => {
  const delegating = (question) => [
    ...conversation([question, { tool: "ask", args: { task: `Cancel ${ID}` }, lasts: 100 }]),
    ...conversation([`Cancel ${ID}`, act], { name: "clerk", from: 25, parent: "desk-1" }),
  ];

  test("a task that the parent's model wrote is not the user's", () => {
    expect(toolsOf(delegating("Cancel my order."))[1]).toEqual(UNSOURCED);
    expect(toolsOf(delegating(`Cancel ${ID}.`))[1]).toEqual({ user: ["id"] });
  });

  test("nor is the answer of the agent before", () => {
    const first = conversation(["Plan.", { answer: `Cancel ${ID}` }]);
    expect(toolsOf([...first, ...conversation([`Do this: Cancel ${ID}`, act], { name: "clerk", from: 100 })])).toEqual([
      UNSOURCED,
    ]);
  });

  test("an agent whose own calls are not recorded is a source", () => {
    const answer = { "gen_ai.agent.name": "remote", "gen_ai.output.messages": [said("assistant", ID)] };
    const remote = genAi("invoke_agent", "remote", "r", [1, 4], answer, { parent: "desk" });
    expect(toolsOf([...conversation(["Go.", act]), remote])).toEqual([{ from: { remote: ["id"] } }]);
  });

  test("a call id that a sub-agent uses again is not that of the tool around it", () => {
    const rows = [
      ...conversation(["Go.", { tool: "ask", id: "c1", lasts: 100 }, { answer: "Done." }]),
      ...conversation(["Look.", { ...find, id: "c1" }, { answer: "Found." }], {
        name: "clerk",
        from: 25,
        parent: "desk-1",
      }),
    ];
    expect(seenIn(rows)).toEqual([[], [], ["find#1"], ["ask#0"]]);
  });
});

describe("what cannot be told", () => {
  const image = { role: "user", parts: [{ type: "blob", modality: "image", content: "AAAA" }] };
  const orphan = { role: "tool", parts: [{ type: "tool_call_response", id: "c0", response: "ok" }] };

  test.each([
    ["no prompt is recorded", { model: { "gen_ai.input.messages": undefined } }],
    [
      "only the system prompt is",
      { model: { "gen_ai.input.messages": undefined, "gen_ai.system_instructions": "Help." } },
    ],
    ["a message is hidden", { history: [said("user", "[REDACTED]")] }],
    ["the prompt is cut", { model: { "gen_ai.input.messages": '[{"role":"user","parts":[{"type":"te' } }],
    ["the model saw an image", { history: [image] }],
    ["the history opens with a result", { history: [orphan] }],
    ["an answer from before the session has the id", { history: [said("user", "Which?"), said("assistant", ID)] }],
  ])("%s", (_, options) => {
    const rows = conversation(["Go.", act], options);
    expect(toolsOf(rows)).toEqual([UNTRACED]);
    expect(toolsIn(storedLineageOf(rows))).toEqual([UNTRACED]);
  });

  test("an earlier history that has its results is whole", () => {
    const request = { role: "assistant", parts: [{ type: "tool_call", id: "c0", name: "find", arguments: {} }] };
    const history = [said("user", "Which?"), request, orphan, said("assistant", ID)];
    expect(lastOf(["Go.", act], { history })).toEqual(UNSOURCED);
  });

  test("a result is hidden, and what is found elsewhere still counts", () => {
    const hidden = { tool: "list", span: { "gen_ai.tool.call.result": "[REDACTED]" } };
    const rows = conversation(["Go.", find, hidden, { tool: "act", args: { id: ID, other_id: "X-1" } }]);
    expect(toolsOf(rows)).toEqual([{}, { resultUntraced: true }, { ...FOUND, untraced: ["other_id"] }]);
  });

  test("a span is lost, or the SDK dropped attributes", () => {
    const rows = conversation(["Go.", act]);
    expect(toolsOf(rows.slice(1))).toEqual([UNTRACED]);
    expect(toolsOf(rows.with(1, { ...rows[1], DroppedAttributesCount: 1 }))).toEqual([UNTRACED]);
  });

  test("no model call is recorded", () => {
    expect(toolsOf(conversation(["Go.", act]).toSpliced(1, 1))).toEqual([UNTRACED]);
  });

  test("a refused request without a prompt hides nothing", () => {
    const refused = genAi("chat", "gpt-4o", "x", [1, 2], { "error.type": "429" }, { parent: "desk" });
    expect(toolsOf([...conversation(["Go.", act]), refused])).toEqual([UNSOURCED]);
  });

  test("a stored graph has no text, unless its lineage was traced", () => {
    const rows = conversation(["Go.", find, act]);
    const unknown = { untraced: ["."], resultUntraced: true };
    expect(toolsIn(storedLineageOf(rows, { content: "none" }))).toEqual([unknown, unknown]);
    expect(toolsIn(storedLineageOf(rows, { content: "none", lineage: true }))).toEqual([{}, FOUND]);
  });

  test("a stored graph lacks a system prompt that was recorded beside a plain prompt", () => {
    const model = { "gen_ai.system_instructions": `Use ${ID}.`, "gen_ai.input.messages": "Go." };
    expect(toolsIn(storedLineageOf(conversation([act], { model })))).toEqual([UNTRACED]);
  });
});

describe("which model call saw a result", () => {
  test.each([true, false])("the first whose prompt held it, also of equal results (call ids: %s)", (ids) => {
    const rows = conversation(["Go.", [find, { tool: "list" }], find, { answer: "So." }, "And?", act], { ids });
    expect(seenIn(rows)).toEqual([[], ["find#0", "list#1"], ["find#2"], []]);
  });

  test("a result that is quoted in a user's message is not the user's", () => {
    const rows = conversation(["Go.", find, act]);
    const messages = [
      said("user", "Go."),
      said("assistant", "Action: find"),
      said("user", `Observation: {"order": "${ID}"}`),
    ];
    rows[3].SpanAttributes["gen_ai.input.messages"] = JSON.stringify(messages);
    expect(seenIn(rows)).toEqual([[], ["find#0"]]);
    expect(toolsOf(rows)[1]).toEqual(FOUND);
  });

  test("a prompt that holds the result outranks the clock", () => {
    const rows = conversation(["Go.", find, act]);
    rows[2].Duration = 12e6;
    expect(toolsOf(rows)[1]).toEqual(FOUND);
  });

  test("the agent's own record of the history does not take the place of the model's", () => {
    const rows = conversation(["Go.", find, act]);
    rows[0].SpanAttributes["gen_ai.input.messages"] = rows[3].SpanAttributes["gen_ai.input.messages"];
    expect(seenIn(rows)).toEqual([[], ["find#0"]]);
  });
});
