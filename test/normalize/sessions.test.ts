import { describe, expect, test } from "vitest";
import { InputError, inferRunId, normalize } from "../../src/index.ts";
import { bySpan, codes, findings, names, ofType } from "../support/graph.ts";
import { agent, chat, EPOCH, failed, smallRun, span } from "../support/spans.ts";

const inSession = (id, key = "session.id") => ({ attributes: { [key]: id } });
const sessionIds = (rows, options) => ofType(normalize(rows, options), "Session").map((session) => session.sessionId);

describe("a span's session", () => {
  test.each([
    [{ "session.id": "a", "execution.id": "b", "gen_ai.conversation.id": "c" }, "a"],
    [{ "execution.id": "b", "gen_ai.conversation.id": "c" }, "b"],
    [{ "gen_ai.conversation.id": "c" }, "c"],
    [{ "gen_ai.conversation.id": "default" }, "t1"],
    [{ "session.id": "shop_42" }, "42"],
    [{}, "t1"],
  ])("with %j is %s", (attributes, expected) => {
    expect(sessionIds([agent("a", "1", [0, 1], { attributes })])).toEqual([expected]);
  });

  test("comes from the caller's keys first, and from the resource last", () => {
    const attributes = { "session.id": "a", ticket: "T-1" };
    expect(sessionIds([agent("a", "1", [0, 1], { attributes })], { sessionKeys: ["ticket"] })).toEqual(["T-1"]);
    expect(sessionIds([agent("a", "1", [0, 1], { ResourceAttributes: { "session.id": "r" } })])).toEqual(["r"]);
  });

  test("is the outermost one along its parents, also where only the root has one", () => {
    const rows = [
      span("POST /run", "0", [0, 9], { "session.id": "outer" }),
      agent("a", "1", [1, 8], { parent: "0" }),
      agent("b", "2", [2, 7], { parent: "1", ...inSession("inner") }),
    ];
    expect(sessionIds(rows)).toEqual(["outer"]);
  });

  test("is its trace's if the trace has just one, and else the trace itself", () => {
    const rows = [agent("a", "1", [0, 1], inSession("s1")), agent("b", "2", [2, 3])];
    expect(sessionIds(rows)).toEqual(["s1"]);
    expect(sessionIds([...rows, agent("c", "3", [4, 5], inSession("s2"))])).toEqual(["s1", "t1", "s2"]);
  });

  test("covers many traces, and two applications' sessions of one label stay apart", () => {
    const rows = [
      agent("a", "1", [0, 1], inSession("shop_1")),
      agent("a", "1", [2, 3], { trace: "t2", ServiceName: "helper", ...inSession("shop_1") }),
      agent("a", "1", [4, 5], { trace: "t3", ServiceName: "bank", ...inSession("bank_1") }),
    ];
    expect(sessionIds(rows)).toEqual(["1", "1"]);
    expect(
      ofType(normalize(rows), "Agent")
        .map((node) => node.application)
        .sort(),
    ).toEqual(["bank", "shop"]);
  });
});

test("inferRunId gives the earliest session's label", () => {
  const rows = [
    agent("a", "1", [5, 6], inSession("shop_late")),
    agent("a", "2", [1, 2], { trace: "t2", ...inSession("shop_early") }),
  ];
  expect(inferRunId([span("GET /health", "0", [0, 1], {}, { trace: "t0" }), ...rows])).toBe("early");
});

test("inferRunId names a run whose spans only a caller's handlers know, and no run without spans", () => {
  expect(inferRunId([span("fetch.step", "1", [0, 1], { "session.id": "shop_7" })])).toBe("7");
  expect(() => inferRunId([])).toThrow("there are no spans");
});

test("a health check makes no session, and alone is an error", () => {
  const check = span("GET /health", "h", [0, 1], {}, { trace: "health" });
  const graph = normalize([...smallRun(), check]);
  expect(ofType(graph, "Session")).toHaveLength(1);
  expect(graph.coverage).toMatchObject({ spans: 7, used: 6, merged: 0, skipped: { "GET /health": 1 } });
  expect(() => normalize([check])).toThrow(/none of the 1 span is recognised.*GET \/health/);
  expect(() => normalize([])).toThrow(InputError);
});

test("start and end spans widen the Session and not its MASCall", () => {
  const graph = normalize([
    span("session.start", "s", [0, 1]),
    agent("a", "1", [1000, 2000]),
    span("session.end", "e", [60_000, 60_000], { "session.ended_at": EPOCH + 3 }),
  ]);
  expect(ofType(graph, "Session")).toMatchObject([
    { startTime: EPOCH, endTime: EPOCH + 3, duration: 3000, success: true },
  ]);
  expect(ofType(graph, "MASCall")).toMatchObject([{ startTime: EPOCH + 1, endTime: EPOCH + 2, duration: 1000 }]);
});

test("a session without calls has no MASCall, and verifies", async () => {
  const graph = normalize([span("session.start", "s", [0, 1])]);
  expect(graph.nodes.map((node) => node.node_type)).toEqual(["Session", "MAS"]);
  expect(await codes(graph)).toEqual([]);
});

test.each([
  ["its last call fails", [agent("a", "1", [0, 1]), agent("a", "2", [2, 3], failed())], false],
  ["an earlier call fails", [agent("a", "1", [0, 1], failed()), agent("a", "2", [2, 3])], true],
  [
    "its end span says so",
    [agent("a", "1", [0, 1]), span("session.end", "e", [2, 2], { "execution.success": false })],
    false,
  ],
])("a session's success where %s", (_, rows, success) => {
  expect(ofType(normalize(rows), "Session")[0].success).toBe(success);
});

describe("the application", () => {
  test("is the one stated on any span, else the earliest call's service", () => {
    expect(
      names(normalize([agent("a", "1", [0, 1]), span("GET", "2", [2, 3], { "application.id": "app" })]), "MAS"),
    ).toEqual(["app"]);
    expect(
      names(normalize([agent("a", "1", [2, 3]), agent("b", "2", [0, 1], { ServiceName: "first" })]), "MAS"),
    ).toEqual(["first"]);
  });

  test("is not invented, and its absence is a warning", async () => {
    const graph = normalize([agent("a", "1", [0, 1], { ServiceName: "unknown_service:node" })]);
    expect(names(graph, "MAS")).toEqual([]);
    expect(await findings(graph)).toMatchObject([{ code: "missing_application", severity: "warning", span_id: "1" }]);
  });

  test("and its agents are declared by a graph span, whether or not they ran", () => {
    const nodes = { planner: { id: "planner" }, idle: { id: "idle" } };
    const graph = normalize([...smallRun(), span("shop.graph", "g", [0, 1], { "gen_ai.ioa.graph": { nodes } })]);
    expect(ofType(graph, "MAS")[0].declared).toBe(true);
    expect(Object.fromEntries(ofType(graph, "Agent").map((node) => [node.name, node.declared]))).toEqual({
      idle: true,
      planner: true,
      writer: undefined,
    });
  });
});

describe("defects of the spans reach the report", () => {
  test("rows that disagree", async () => {
    const rows = [
      agent("a", "1", [0, 9]),
      chat("2", [1, 2], { parent: "1" }),
      chat("2", [1, 5], { parent: "1", tokens: [7, 7] }),
    ];
    const graph = normalize(rows);
    expect(bySpan(graph, "2").promptTokenCount).toBe(7);
    expect(graph.coverage).toMatchObject({ spans: 2, repeatedRows: 1, conflictingRepeats: 1 });
    expect(await findings(graph)).toMatchObject([{ code: "conflicting_rows", span_id: "2" }]);
  });

  test("a root that was never exported", async () => {
    const graph = normalize([agent("a", "1", [0, 9], { parent: "gone" }), chat("2", [1, 2], { parent: "1" })]);
    expect(ofType(graph, "LLMCall")).toHaveLength(1);
    expect(graph.coverage.missingParents).toBe(1);
    expect(await findings(graph)).toMatchObject([{ code: "missing_parent", span_id: "1" }]);
  });

  test("a cycle of parents, which is cut at its earliest span", async () => {
    const graph = normalize([agent("a", "1", [0, 9], { parent: "2" }), chat("2", [1, 2], { parent: "1" })]);
    expect(bySpan(graph, "2").ownerEvidence).toBe("ancestor");
    expect(await findings(graph)).toMatchObject([{ code: "parent_cycle", span_id: "1" }]);
  });

  test.each([[-5_000_000], ["18446744073704551616"]])("a duration of %s", async (Duration) => {
    expect(await codes(normalize([agent("a", "1", [10, 11], { Duration })]))).toEqual([
      "end_before_start",
      "negative_value",
    ]);
  });
});
