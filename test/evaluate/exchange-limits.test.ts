import { expect, test } from "vitest";
import { loadOtelExport, normalize } from "../../src/index.ts";
import { outcome } from "../support/outcome.ts";
import { scripted } from "../support/scripts.ts";
import { agent, chat, failed, tool } from "../support/spans.ts";

const attributes = { "session.id": "s" };
const perExchange = (limits) => ({ limits: { perExchange: limits } });
/** A trace for each `[agent, stages]`, a minute apart. */
const traces = (...all) =>
  all.flatMap(([name, stages], at) => scripted(stages, { name, trace: `t${at}`, from: 60_000 * at, attributes }));
const rows = traces(["bot", ["a"]], ["bot", ["a", "a!", "b"]], ["bot", ["b!"]]);
/** The same calls inside one agent call. */
const oneAgent = [
  agent("bot", "bot", [0, 200_000], { trace: "t", attributes }),
  ...rows
    .filter(({ ParentSpanId }) => ParentSpanId)
    .map((row) => ({ ...row, SpanId: row.TraceId + row.SpanId, TraceId: "t" })),
];

test.each([
  [{ turns: 4 }, { turns: 3 }, "4 turns"],
  [{ toolCalls: 3 }, { toolCalls: 2 }, "3 tool calls"],
  [{ repeats: 2 }, { repeats: 1 }, '2 calls of "a"'],
  [{ repeats: { a: 2 } }, { repeats: { a: 1 } }, '2 calls of "a"'],
  [{ tokens: 60 }, { tokens: 59 }, "60 tokens"],
  [{ cost: 0.00031 }, { cost: 0.00029 }, "it cost"],
  [{ seconds: 0.1 }, { seconds: 0.06 }, "it took"],
  [{ failures: 1 }, { failures: 0 }, "1 failed call"],
])("%j holds for each exchange, and not for the session", (kept, broken, reason) => {
  for (const graph of [normalize(rows), normalize(oneAgent), normalize(oneAgent, { content: "none" })]) {
    expect(outcome(graph, { limits: kept })).toMatch(/^broken/);
    expect(outcome(graph, perExchange(kept))).toBe("kept");
    expect(outcome(graph, perExchange(broken))).toContain(`broken: exchange 2: ${reason}`);
  }
  expect(
    outcome(normalize([...rows, tool("a", "z", [1, 2], { trace: "t0", parent: "lost" })]), perExchange(kept)),
  ).toMatch(/^unjudged/);
});

test("a trace for each agent does not hide a long exchange", () => {
  const graph = normalize(traces(["router", []], ["writer", ["a"]], ["router", []]));
  expect(outcome(graph, perExchange({ turns: 4 }))).toBe("kept");
  expect(outcome(graph, perExchange({ turns: 2 }))).toMatch(/^unjudged.*whether exchanges 1 to 3 are one.*4 turns/);
  expect(outcome(graph, perExchange({ turns: 1 }))).toMatch(/^broken/);
});

test("a graph node that is called again after its tools, one of them an agent, goes on with the same exchange", async () => {
  const graph = normalize(await loadOtelExport("fixtures/langgraph.jsonl"));
  expect(outcome(graph, perExchange({ turns: 4 }))).toContain("broken: exchange 1: 5 turns");
});

const system = (text) => ({ attributes: { "gen_ai.prompt.0.role": "system" }, input: text });

test.each([
  ["a plain answer", {}, [20, 30], "kept"],
  ["a retry", failed(), [20, 30], "broken"],
  ["a cut response", { attributes: { "gen_ai.response.finish_reasons": ["length"] } }, [20, 30], "broken"],
  ["a call at the same time", {}, [6, 30], "broken"],
  ["a prompt that shrinks", { tokens: [50, 5] }, [20, 30], "unjudged"],
  ["another system prompt", system("Draft it."), [20, 30], "unjudged"],
])("two model calls with %s", (_, first, at, expected) => {
  const graph = normalize([
    agent("bot", "a", [0, 50]),
    chat("m1", [5, 10], { parent: "a", ...first }),
    chat("m2", at, { parent: "a" }),
  ]);
  expect(outcome(graph, perExchange({ turns: 1 })).split(":")[0]).toBe(expected);
});

test("missing usage, and a tool without a span, leave only their own exchange open", () => {
  const without = (id) => normalize(rows.filter(({ TraceId, SpanId }) => `${TraceId} ${SpanId}` !== id));
  expect(outcome(without("t0 bot-t0-0"), perExchange({ toolCalls: 3 }))).toBe("kept");
  expect(outcome(without("t1 bot-t0-0"), perExchange({ toolCalls: 2 }))).toMatch(/^unjudged.*exchange 2/);
  const unmeasured = scripted([], { trace: "t9", from: 900_000, attributes, tokens: [] });
  expect(outcome(normalize([...rows, ...unmeasured]), perExchange({ tokens: 60 }))).toMatch(/^unjudged.*exchange 4/);
});
