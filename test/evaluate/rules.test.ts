import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { rulesSchema } from "../../src/evaluate/rules/schema.ts";
import { checkRules, normalize, readRules } from "../../src/index.ts";
import { file } from "../support/files.ts";
import { outcome } from "../support/outcome.ts";
import { graphOf, relay, scripted, suite } from "../support/scripts.ts";
import { agent, chat, failed, tool } from "../support/spans.ts";

/** Five turns of 15 tokens, five tool calls of which one fails, 0.11 seconds. */
const stages = ["login", ["x", "y"], "pay!", "pay"];
const run = graphOf(stages);
const nested = normalize([agent("a", "a", [0, 50]), agent("b", "b", [10, 20], { parent: "a" })]);

/** A healthy session, and one in which `pay` has no spans. */
const halfTraced = normalize([
  ...scripted(["login", "pay"]),
  ...scripted(["find", "pay", "pay", "pay"], { trace: "t2" }).filter(({ SpanName }) => SpanName !== "pay.tool"),
]);

test.each([
  [run, { tools: { required: ["pay"] } }, { tools: { required: ["mail"] } }, 'tool "mail" was not called'],
  [run, { tools: { forbidden: ["mail"] } }, { tools: { forbidden: ["x"] } }, 'tool "x" was called (span bot-t1-0)'],
  [run, { agents: { required: ["bot"] } }, { agents: { required: ["pay"] } }, 'agent "pay" was not called'],
  [run, { agents: { forbidden: ["pay"] } }, { agents: { forbidden: ["bot"] } }, 'agent "bot" was called'],
  [run, { before: [["login", "pay"]] }, { before: [["pay", "login"]] }, '"login" ran before "pay"'],
  [run, { before: [["x", "pay"]] }, { before: [["x", "y"]] }, '"y" ran beside "x"'],
  [run, { before: [["y", "pay"]] }, { before: [["approve", "pay"]] }, '"pay" was called, and "approve" was not'],
  [run, { sequence: [["login", "x", "pay", "pay"]] }, { sequence: [["login", "x", "y"]] }, '"y" ran beside "x"'],
  [run, { parallel: [["y", "x"]] }, { parallel: [["login", "x"]] }, "they never ran in one parallel group"],
  [
    graphOf(["ok!", "pay", "ok", "mail"]),
    { before: [["ok", "mail"]] },
    { before: [["ok", "pay"]] },
    '"pay" was called after "ok" had only failed',
  ],
  [
    graphOf([], { answer: '{"a": "M\\u00fcller"}' }),
    { answer: { contains: "Müller" } },
    { answer: { excludes: "Müller" } },
    "the answer contains",
  ],
  [relay("a", "b"), { handoffs: { a: ["b"] } }, { handoffs: { b: ["a"] } }, '"a" handed off to "b"'],
  [nested, { delegations: { a: ["b"] } }, { delegations: {} }, '"a" delegated to "b"'],
  [run, { limits: { repeats: 2 } }, { limits: { repeats: 1 } }, '2 calls of "pay" (span bot-t3-0)'],
  [run, { limits: { repeats: { x: 1 } } }, { limits: { repeats: { pay: 1 } } }, '2 calls of "pay"'],
  [run, { limits: { turns: 5 } }, { limits: { turns: 4 } }, "5 turns"],
  [run, { limits: { toolCalls: 5 } }, { limits: { toolCalls: 4 } }, "5 tool calls"],
  [run, { limits: { tokens: 75 } }, { limits: { tokens: 74 } }, "75 tokens"],
  [run, { limits: { seconds: 0.11 } }, { limits: { seconds: 0.1 } }, "it took 0.11 seconds"],
  [run, { limits: { failures: 1 } }, { limits: { failures: 0 } }, "1 failed call (span bot-t2-0)"],
  [
    run,
    { stopReason: "end_turn" },
    { stopReason: ["max_tokens", "error"] },
    "the last model call stopped with end_turn",
  ],
  [
    run,
    { answer: { contains: "paris", ignoreCase: true } },
    { answer: { contains: "paris" } },
    'the answer does not contain "paris"',
  ],
  [run, { answer: { excludes: "question" } }, { answer: { excludes: ["Paris"] } }, 'the answer contains "Paris"'],
  [run, { answer: { matches: "is$" } }, { answer: { matches: "^Paris" } }, "the answer does not match"],
])("a rule is kept, and its near miss broken (%#)", (graph, kept, missed, message) => {
  expect(outcome(graph, kept)).toBe("kept");
  expect(outcome(graph, missed)).toContain(`broken: ${message}`);
  expect(JSON.stringify(checkRules(graph, missed))).not.toContain("SECRET");
});

const untraced = normalize([chat("m", [0, 1], { asks: [["1", "pay"]], tokens: [] })]);
const partly = normalize([chat("m", [0, 1]), chat("n", [2, 3], { tokens: [] })]);
const endsWithTool = normalize([agent("a", "a", [0, 9]), tool("t", "t", [1, 2], { parent: "a", output: "Paris" })]);

test.each([
  [untraced, { limits: { tokens: 9 } }, "no usage is recorded"],
  [
    normalize([chat("m", [0, 1], { asks: [["1", "pay"]] }), tool("x", "x", [2, 3])]),
    { tools: { forbidden: ["pay"] } },
    "asked for",
  ],
  [untraced, { tools: { required: ["pay"] } }, "asked for"],
  [partly, { limits: { tokens: 99 } }, "usage is missing for 1 model call"],
  [untraced, { tools: { forbidden: ["pay"] } }, 'a model asked for tool "pay", and no call of it is recorded'],
  [untraced, { limits: { toolCalls: 0 } }, "no call of it is recorded"],
  [untraced, { handoffs: {} }, "no agent call is recorded"],
  [nested, { limits: { turns: 1 } }, "no model call is recorded"],
  [partly, { stopReason: "end_turn" }, "records no known stop reason"],
  [normalize(scripted(stages), { content: "none" }), { answer: { excludes: "sorry" } }, "no answer is recorded"],
  [endsWithTool, { answer: { contains: "Paris" } }, "no answer is recorded"],
  [halfTraced, { limits: { toolCalls: 3 } }, 'asked for tool "pay"'],
  [halfTraced, { limits: { repeats: 2 } }, 'asked for tool "pay"'],
  [halfTraced, { limits: { repeats: { pay: 2 } } }, 'asked for tool "pay"'],
  [halfTraced, { before: [["login", "pay"]] }, 'asked for tool "pay"'],
  [normalize([chat("m", [0, 1], { asks: [["c", "transfer_funds"]] })]), { limits: { toolCalls: 0 } }, "transfer_funds"],
  [run, { before: [["login", "refund"]] }, '"refund" was not called'],
  [run, { limits: { repeats: { pya: 1 } } }, '"pya" was not called'],
])("a rule with nothing to judge says so and does not pass (%#)", (graph, rules, message) => {
  expect(outcome(graph, rules)).toMatch(/^unjudged: nothing to judge: /);
  expect(outcome(graph, rules)).toContain(message);
});

test("a recording without its agent's span does not pass, and one below a remote parent does", () => {
  const [[root, ...calls], rules] = [scripted(["login"]), { tools: { forbidden: ["delete"] } }];
  expect(checkRules(normalize(calls), rules)).toMatchObject({
    passed: false,
    checks: [{ comparable: false, messages: [expect.stringContaining("flush before the agent exits")] }],
  });
  expect(checkRules(normalize([{ ...root, ParentSpanId: "remote" }, ...calls]), rules).passed).toBe(true);
});

test("the answer is what the last agent says, and not its question, its state or an earlier reply", () => {
  const state = { messages: [{ role: "user", content: "Paris?" }] };
  const rows = (last) => [
    agent("a", "a", [0, 9], { output: state }),
    chat("m", [1, 2], { parent: "a", output: "Paris" }),
    chat("n", [3, 4], { parent: "a", ...last }),
  ];
  expect(outcome(normalize(rows({ output: "Rome" })), { answer: { contains: "Paris" } })).toMatch(/^broken/);
  expect(outcome(normalize(rows(failed())), { answer: { excludes: "Rome" } })).toMatch(/^broken: there is no answer/);
});

test("an agent that only routes gives no answer, and an answering tool does", () => {
  const routed = [
    ...scripted([], { answer: "Hoover" }),
    agent("boss", "boss", [100, 110], { output: { update: { next: "__end__" }, goto: "__end__" } }),
    chat("r", [101, 105], { parent: "boss", output: { next: "FINISH" } }),
  ];
  for (const graph of [normalize(routed), graphOf(["final_answer=Hoover"], { answer: "" })])
    expect(outcome(graph, { answer: { excludes: "Hoover" } })).toMatch(/^broken: the answer contains/);
  expect(outcome(untraced, { answer: { contains: "Paris" } })).toMatch(/^broken: there is no answer/);
});

test("each session is judged, and a case by its own rules too", () => {
  const graph = suite(["refund", ["login", "pay"]], ["track", ["find"]]);
  expect(outcome(graph, { before: [["login", "pay"]] })).toBe("kept");
  expect(outcome(graph, { tools: { required: ["pay"] } })).toContain(
    'session "t1" of case "track": tool "pay" was not called',
  );
  const refund = { tools: { required: ["pay"] } };
  expect(outcome(graph, { cases: { refund, track: {} } })).toBe("kept");
  expect(checkRules(graph, { cases: { refund, track: {}, other: refund } }).checks[0].messages).toEqual([
    'case "other" did not run',
  ]);
  expect(() => checkRules(graph, { cases: { refund } })).toThrow(/case "track", which the rules do not list/);
  expect(() => checkRules(run, { cases: { refund } })).toThrow(/not normalized with a case key/);
});

test("no rules, and rows that were left out, do not pass", () => {
  expect(() => checkRules(run, { tools: {} })).toThrow(/rules are empty/);
  expect(checkRules(normalize(scripted([]), { invalidRows: 1 }), { limits: { turns: 9 } }).passed).toBe(false);
});

test("a file gives the same rules with a byte order mark and Windows line ends", async () => {
  expect(await readRules(file("\ufefflimits:\r\n\r\n  turns: 3\r\n"))).toEqual({ limits: { turns: 3 } });
});

test.each([
  [
    "limits:\n  turns: 3\n  tool_calls: 2\n",
    /:3: .*limits: unknown key "tool_calls"; the nearest valid one is "toolCalls"/,
  ],
  ["maxTurns: 3\n", /nearest valid one is "limits.turns"/],
  ["cases:\n  a:\n    tool: {}\n", /:3: .*nearest valid one is "tools"/],
  ["limits:\n  turns: many\n", /:2: .*limits.turns: expected number/],
  ["answer:\n  matches: '('\n", /:2: .*not a valid regular expression/],
  ["answer:\n  contains: 42\n", /:2: .*put a number in quotes/],
  ["stopReason: stop\n", /:1: .*end_turn/],
  ["tools:\n  allowed: [*_order]\n", /:2: .*must be in quotes/],
  ["limits: {turns: 1}\nlimits: {turns: 2}\n", /:2: not valid YAML/],
  ["# nothing\n", /the file is empty/],
])("a bad file names its line (%#)", async (text, message) => {
  await expect(readRules(file(text))).rejects.toThrow(message);
});

test("the published JSON Schema is that of the rules; `npm run schema` writes it", () => {
  expect(JSON.parse(readFileSync("schemas/rules.schema.json", "utf8"))).toEqual(
    z.toJSONSchema(rulesSchema(), { target: "draft-7" }),
  );
});
