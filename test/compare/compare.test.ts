import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readSessions } from "../../src/behaviour/read-sessions.ts";
import { Summary } from "../../src/behaviour/summary.ts";
import { mergeKg } from "../../src/graph/merge.ts";
import { compareKg, InputError, normalize, OptionsError, readKgJson, verifyKg } from "../../src/index.ts";
import { diffSheet } from "../../src/report/diff-sheet.ts";
import { toText } from "../../src/report/formats/text.ts";
import { verifySheet } from "../../src/report/verify-sheet.ts";
import { damagedGraph } from "../support/arbitraries.ts";
import { file } from "../support/files.ts";
import { legacyDocument } from "../support/legacy.ts";
import { agent, chat, failed, genAi, smallRun, span, tool } from "../support/spans.ts";

const reference = normalize(smallRun());
const notPassed = (result) => result.checks.filter((check) => !check.passed).map((check) => check.name);
const check = (result, name) => result.checks.find((each) => each.name === name);
const compare = (rows, options) => compareKg(normalize(rows), reference, options);

const without = (...ids) => smallRun().filter((row) => !ids.includes(row.SpanId));
const plus = (...rows) => [...smallRun(), ...rows];
const changed = (ids, attributes, columns) =>
  smallRun().map((row) =>
    ids.includes(row.SpanId) ? { ...row, ...columns, SpanAttributes: { ...row.SpanAttributes, ...attributes } } : row,
  );
const MODELS = ["m1", "m2", "m3"];
const tokens = (input, output) =>
  changed(MODELS, { "gen_ai.usage.prompt_tokens": input, "gen_ai.usage.completion_tokens": output });
const COUNTS = ["node_distribution", "edge_distribution"];

test("a run passes against itself, with its figures", () => {
  const result = compare(smallRun());
  expect(result).toMatchObject({ passed: true, summary: { total_checks: 11, passed: 11, failed: 0 } });
  expect(result.reference_stats).toMatchObject({
    sessions: 1,
    agents: { planner: 1, writer: 1 },
    tools: { search: 1 },
    total_tokens: 45,
    max_depth: 2,
  });
});

test.each([
  ["a dropped tool", without("t1"), ["tool_coverage", ...COUNTS, "delegation_topology", "trajectory"]],
  [
    "an added tool",
    plus(tool("delete", "t2", [191, 199], { parent: "a2" })),
    ["tool_coverage", ...COUNTS, "delegation_topology", "trajectory"],
  ],
  [
    "a dropped agent",
    without("a2", "m3"),
    ["agent_coverage", "model_coverage", ...COUNTS, "delegation_topology", "trajectory"],
  ],
  [
    "an added agent",
    plus(agent("critic", "a3", [210, 220])),
    ["agent_coverage", ...COUNTS, "delegation_topology", "trajectory"],
  ],
  ["a swapped model", changed(["m3"], { "gen_ai.request.model": "small" }), ["model_coverage"]],
  [
    "models swapped between agents",
    smallRun().map((row) =>
      JSON.parse(JSON.stringify(row).replace(/gpt-4o|claude/, (name) => (name === "claude" ? "gpt-4o" : "claude"))),
    ),
    ["model_coverage", "node_distribution"],
  ],
  [
    "a loop",
    plus(tool("search", "t2", [51, 52], { parent: "a1" }), tool("search", "t3", [53, 54], { parent: "a1" })),
    [...COUNTS, "trajectory"],
  ],
  ["a tool moved to another agent", changed(["t1"], {}, { ParentSpanId: "a2" }), ["delegation_topology", "trajectory"]],
  [
    "a handoff become a delegation",
    changed(["a2"], {}, { ParentSpanId: "a1" }),
    ["edge_distribution", "call_depth", "delegation_topology", "trajectory"],
  ],
  ["a newly failing call", changed(["t1"], {}, failed()), ["failures"]],
  ["a newly failing session", plus(span("session.end", "e", [300, 300], {}, failed())), ["failures"]],
  ["doubled tokens", tokens("20", "10"), ["token_usage"]],
  ["usage no longer recorded", tokens("", ""), ["token_usage"]],
  ["usage no longer recorded by one call", changed(["m1"], { "gen_ai.usage.prompt_tokens": "" }), ["token_usage"]],
  ["tokens within the tolerance", tokens("12", "6"), []],
  ["fewer tokens", tokens("1", "1"), []],
  [
    "no recorded text",
    smallRun().map((row) => ({
      ...row,
      SpanAttributes: Object.fromEntries(
        Object.entries(row.SpanAttributes).filter(([key]) => !/input|output|prompt\.|completion\./.test(key)),
      ),
    })),
    [],
  ],
])("%s", (_, rows, expected) => {
  const result = compare(rows);
  expect(notPassed(result)).toEqual(expected);
  expect(result.passed).toBe(expected.length === 0);
});

test("coverage says what is missing and what is extra", () => {
  const result = compare(changed(["t1"], { "ioa_observe.entity.name": "browse" }));
  expect(check(result, "tool_coverage")).toMatchObject({ missing: ["search"], extra: ["browse"] });
});

test("a recovered call passes, and does not hide another's new failure", () => {
  const before = normalize(changed(["t1"], {}, failed()));
  expect(compareKg(reference, before).passed).toBe(true);
  expect(notPassed(compareKg(normalize(changed(["m1"], {}, failed())), before))).toEqual(["failures"]);
});

test("calls that move from one tool to another fail, though their total stays", () => {
  const run = (...tools) => normalize(tools.map((name, n) => tool(name, `${n}`, [10 * n, 10 * n + 5])));
  const result = compareKg(run("search", "refund", "refund"), run("search", "search", "refund"));
  expect(notPassed(result)).toEqual(["node_distribution", "trajectory"]);
  expect(check(result, "node_distribution").messages).toContain("refund: 1 call a session before, 2 now (span 2)");
});

test("a swapped embedding model fails", () => {
  const run = (model) => normalize([genAi("embeddings", "", "e", [0, 1], { "gen_ai.request.model": model })]);
  expect(notPassed(compareKg(run("large"), run("small")))).toEqual(["model_coverage"]);
});

test("inferred handoffs are left aside, and the result says so, only where the clock cannot order the agents", () => {
  const run = (first, second) => normalize([agent("a", "a", first), agent("b", "b", second)]);
  const result = compareKg(run([0, 0.3], [0, 0.2]), run([0, 0.3], [1, 1.2]));
  expect([result.passed, check(result, "delegation_topology").messages]).toEqual([
    true,
    [expect.stringContaining("only stated handoffs")],
  ]);
  expect(notPassed(compareKg(run([5, 5.3], [0, 0.2]), run([0, 0.3], [5, 5.2])))).toEqual([
    "delegation_topology",
    "trajectory",
  ]);
});

test("a damaged graph gives a result, and a summary in words", async () => {
  await fc.assert(
    fc.asyncProperty(damagedGraph, async (graph) => {
      expect(compareKg(graph, graph, { strict: true }).passed).toBe(true);
      expect(toText(diffSheet(compareKg(graph, reference, { strict: true }), "a", "b"))).not.toContain("SECRET");
      const summary = new Summary();
      summary.add(readSessions(mergeKg([graph, reference])));
      expect(toText(verifySheet({ report: await verifyKg(graph.nodes, graph.edges), summary }))).not.toContain(
        "SECRET",
      );
    }),
  );
});

test("the token tolerance can be set", () => {
  expect(compare(tokens("20", "10"), { tokenTolerance: 1 }).passed).toBe(true);
  expect(() => compare(smallRun(), { tokenTolerance: -1 })).toThrow(OptionsError);
});

test("a model that one side knows only by the name that answered is no swap", () => {
  const answered = { "gen_ai.response.model": "gpt-4o-2024-08-06" };
  const [old, upgraded] = [null, "gpt-4o"].map((model) =>
    normalize([chat("m", [0, 1], { model: model ?? "", attributes: answered })]),
  );
  expect([compareKg(upgraded, old).passed, compareKg(old, upgraded).passed]).toEqual([true, true]);
});

test("with more sessions, node_distribution says so and the rest is taken per session", () => {
  const again = (rows) =>
    rows.map((row) => ({ ...row, TraceId: "t2", SpanAttributes: { ...row.SpanAttributes, "session.id": "s2" } }));
  const result = compare(plus(...again(smallRun())));
  expect(notPassed(result)).toEqual(["node_distribution"]);
  expect(check(result, "node_distribution").messages[0]).toBe("Session: 1 → 2");
  expect(notPassed(compare(plus(...again(tokens("30", "15")))))).toEqual(["node_distribution", "token_usage"]);
});

test("an empty side is an error", () => {
  expect(() => compareKg({ nodes: [], edges: [] }, reference)).toThrow(/the candidate is empty/);
  expect(() => compareKg(reference, normalize([span("session.start", "s", [0, 1])]))).toThrow(InputError);
});

describe("strict", () => {
  test("passes the same spans, also against a baseline without text", () => {
    expect(check(compare(smallRun().reverse(), { strict: true }), "element_level_diff").passed).toBe(true);
    expect(compareKg(reference, normalize(smallRun(), { content: "none" }), { strict: true }).passed).toBe(true);
  });

  test("names a changed text and never prints it", () => {
    const result = compare(changed(["t1"], { "ioa_observe.entity.input": "SECRET other" }), { strict: true });
    expect(notPassed(result)).toEqual(["element_level_diff"]);
    expect(check(result, "element_level_diff").differences).toMatchObject([
      { change: "changed", type: "State", properties: ["content"] },
    ]);
    expect(JSON.stringify(result)).not.toContain("SECRET");
  });

  test("sees a missing edge, and fails on rows that were left out", () => {
    expect(
      check(
        compareKg({ ...reference, edges: reference.edges.slice(1) }, reference, { strict: true }),
        "element_level_diff",
      ).differences,
    ).toMatchObject([{ change: "missing", element: "edge" }]);
    const partial = normalize(smallRun(), { invalidRows: 1 });
    expect([notPassed(compareKg(partial, partial)), notPassed(compareKg(partial, partial, { strict: true }))]).toEqual([
      ["invalid_rows"],
      ["invalid_rows"],
    ]);
  });
});

describe("a document of norm", () => {
  test("compares by names, and says what it cannot support", async () => {
    const result = compareKg(reference, await readKgJson(file(JSON.stringify(legacyDocument()))));
    expect(notPassed(result)).toEqual(["call_depth", "delegation_topology", "trajectory", "failures", "token_usage"]);
    expect(result.checks.filter((each) => !each.passed && each.comparable)).toEqual([]);
    expect(check(result, "token_usage").messages[0]).toMatch(/not comparable.*normalize its spans again/);
    expect(result.passed).toBe(false);
  });

  test("still shows a regression", () => {
    const result = compareKg(normalize(tokens("20", "10")), legacyDocument({ tool: "fetch", tokens: 10 }));
    expect(check(result, "tool_coverage")).toMatchObject({ passed: false, missing: ["fetch"] });
    expect(check(result, "token_usage")).toMatchObject({
      passed: false,
      comparable: true,
      reference: 45,
      candidate: 90,
    });
  });
});
