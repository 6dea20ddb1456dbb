import { describe, expect, test } from "vitest";
import { normalize, OptionsError, streamSessions } from "../../src/index.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { bySpan, codes, ofType } from "../support/graph.ts";
import { chat, genAi, smallRun, span, usage } from "../support/spans.ts";

describe("a score", () => {
  const options = { scoreKey: "test.score" };
  const scored = (value, id = "w", start = 0) => ({
    ...span("test", id, [start, 300]),
    SpanAttributes: { "test.score": value },
  });
  const sessionOf = (...rows) => ofType(normalize([...smallRun(), ...rows], options), "Session")[0];

  test.each([
    [0.5, 0.5],
    [0, 0],
    ["0", 0],
    ["-2.5", -2.5],
    [true, 1],
    [false, 0],
    ["True", 1],
    ["false", 0],
    ["", undefined],
    ["good", undefined],
    ["NaN", undefined],
    [[1], undefined],
  ])("of %j is %j", (value, score) => {
    const session = sessionOf(scored(value));
    expect([session.scoreKey, session.score]).toEqual(["test.score", score]);
  });

  test("is the last that can be read, on a span or its resource", () => {
    expect(sessionOf(scored(1), scored(0, "x", 1), scored("n/a", "y", 2)).score).toBe(0);
    expect(sessionOf(span("test", "w", [0, 1], {}, { ResourceAttributes: { "test.score": "3" } })).score).toBe(3);
  });

  test("is read only when asked for, and conforms to the shapes", async () => {
    const rows = [...smallRun(), scored(1)];
    expect(JSON.stringify(normalize(rows))).not.toContain("score");
    expect(await codes(normalize(rows, options))).toEqual([]);
    expect(() => normalize(rows, { scoreKey: "" })).toThrow(OptionsError);
  });

  test("reaches streamed sessions and shards", async () => {
    const path = file(jsonl([...smallRun(), scored(0)]));
    const graphs = [JSON.parse(cli(["normalize", path, "--score-key", "test.score", "--shard", "1/1"]).stdout)];
    for await (const graph of streamSessions(path, options)) graphs.push(graph);
    expect(graphs.map((graph) => ofType(graph, "Session")[0].score)).toEqual([0, 0]);
  });
});

describe("a system prompt's digest", () => {
  const PROMPT = 'Be "brief".\nAsk first.';
  const message = (role, content) => ({ role, content });
  const user = message("user", "Hello");
  const model = (attributes) => genAi("chat", "gpt-4o", "m", [0, 10], attributes);
  const apart = (instructions, input) =>
    model({ "gen_ai.system_instructions": instructions, "gen_ai.input.messages": input });
  const digestOf = (rows, options) => bySpan(normalize([rows].flat(), options), "m").systemPromptDigest;
  const digest = digestOf(apart(PROMPT, [user]));
  const other = (name, attributes) => span(name, "m", [0, 10], attributes);

  test.each([
    apart(PROMPT),
    apart(PROMPT, "plain text"),
    apart([{ type: "text", content: PROMPT }], [user]),
    apart([{ content: PROMPT, type: "text" }], [user]),
    apart(PROMPT, [message("system", PROMPT), user]),
    apart(undefined, [message("developer", PROMPT), user, message("system", "later")]),
    apart(undefined, [...PROMPT.split("\n").map((line) => message("system", line)), user]),
    chat("m", [0, 10], { input: PROMPT, attributes: { "gen_ai.prompt.0.role": "system" } }),
    other("llm", {
      "openinference.span.kind": "LLM",
      "llm.input_messages.0.message.role": "system",
      "llm.input_messages.0.message.content": PROMPT,
    }),
    other("llm", { "openinference.span.kind": "LLM", "input.value": { system: PROMPT, messages: [user] } }),
    other("ai", {
      "ai.operationId": "ai.generateText.doGenerate",
      "ai.prompt.messages": [message("system", PROMPT), user],
    }),
    other("call_llm", {
      "gcp.vertex.agent.llm_request": { config: { system_instruction: { parts: [{ text: PROMPT }] } } },
    }),
  ])("is the same in every dialect, with or without content (%#)", (row) => {
    expect(digest).toMatch(/^[0-9a-f]{12}$/);
    expect([digestOf(row), digestOf(row, { content: "none" })]).toEqual([digest, digest]);
  });

  test("changes with either of two prompts", () => {
    const pairs = ["ab", "ac", "cb"].map(([first, second]) => apart(first, [message("system", second), user]));
    expect(new Set([digest, ...pairs.map((row) => digestOf(row))]).size).toBe(4);
  });

  test.each([
    model({}),
    apart([], [user]),
    apart(undefined, [user, message("system", PROMPT)]),
    apart("", [message("system", ""), user]),
  ])("is absent where no prompt opens the input (%#)", (row) => expect(digestOf(row)).toBeUndefined());

  test.each(["outer", "inner"])("survives a merge when only the %s span has it", (holder) => {
    const prompt = (at) => (at === holder ? { "gen_ai.system_instructions": PROMPT } : {});
    const graph = normalize([
      model({ ...usage(10, 5), ...prompt("outer") }),
      chat("n", [1, 9], { parent: "m", attributes: prompt("inner") }),
    ]);
    expect(ofType(graph, "LLMCall").map((call) => call.systemPromptDigest)).toEqual([digest]);
  });
});
