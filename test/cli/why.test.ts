import { resolve } from "node:path";
import { expect, test } from "vitest";

import { explainKg, loadOtelExport, normalize, OptionsError } from "../../src/index.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { agent, chat, failed, smallRun, span, tool } from "../support/spans.ts";

const TRAVEL = resolve("fixtures/travel-desk.jsonl");
const rows = await loadOtelExport(TRAVEL);
const travel = normalize(rows);
const nodeOf = (name) => travel.nodes.find((node) => node.name === name && node.spanId);
const explained = (graph, span, options = {}) => explainKg(graph, { span, ...options }).explanations[0];
const why = (...args) => JSON.parse(cli(["why", ...args, "--format", "json"]).stdout);
const plain = (value) => JSON.parse(JSON.stringify(value));
const names = (calls) => calls.map(({ name }) => name);
const sources = ({ arguments: all }) =>
  Object.fromEntries(all.map(({ path, source, from }) => [path, from?.name ?? source]));

test("follows arguments backwards, and points at the invented one", () => {
  const { lineage } = explained(travel, nodeOf("change_flight").spanId);
  expect(Object.fromEntries(lineage.map((each) => [each.call.name, sources(each)]))).toMatchObject({
    change_flight: { payment_id: "nowhere", flight_id: "get_booking", booking_id: "get_customer" },
    get_booking: { booking_id: "get_customer" },
    get_customer: { email: "user" },
  });
});

test("without a span, walks back from the origin of each failed session", () => {
  const { explanations, ...counts } = explainKg(travel);
  expect(counts).toEqual({
    sessions: 4,
    failed_sessions: 1,
    sessions_with_failed_calls: { count: 2, first: ["trip-102", "trip-103"] },
  });
  const [{ failures, asked_by }] = explanations;
  expect(failures.map((each) => [names(each.origins), names(each.passed_up), each.outcome])).toEqual([
    [["fetch_fares"], ["fares", "planner", "ask_planner", "concierge"], "failed_session"],
  ]);
  expect(asked_by.map(({ relation, call, inferred }) => `${relation} ${call.name}${inferred ? "?" : ""}`)).toEqual([
    "requested_by claude-sonnet-4-5",
    "made_by fares",
    "delegated_by planner",
    "ran_in ask_planner",
    "requested_by gpt-4o",
    "made_by concierge",
    "took_over_from triage?",
  ]);
});

test("tells a retry from an agent that went on", () => {
  expect(explained(travel, "trip-102").failures).toMatchObject([
    { outcome: "retried", retry: { name: "search_flights", status: "ok" } },
  ]);
  expect(explained(travel, "trip-103").failures).toMatchObject([
    { outcome: "went_on", stopped_in: { name: "concierge" } },
  ]);
});

test("spans, a graph, and a graph with lineage and no text give one answer", () => {
  const bare = file(JSON.stringify({ formatVersion: 1, ...normalize(rows, { content: "none", lineage: true }) }));
  const before = structuredClone(travel);
  const expected = plain(explainKg(travel, { span: "trip-103" }));
  expect(travel).toEqual(before);
  expect(why(TRAVEL, "trip-103")).toEqual(expected);
  expect(why(bare, "trip-103")).toEqual(expected);
});

test("a graph with neither text nor lineage says that the arguments cannot be traced", () => {
  const { lineage } = explained(normalize(rows, { content: "none" }), nodeOf("change_flight").spanId);
  expect(lineage[0].arguments).toMatchObject([
    { source: "unknown", reason: "the text of the arguments is not recorded here" },
  ]);
});

test("a stored graph of the first release is explained", () => {
  const { status, stdout } = cli(["why", resolve("fixtures/format-1.kg.json"), "run-1"]);
  expect([status, stdout]).toEqual([0, expect.stringContaining("session run-1 ended without error")]);
});

test.each(["text", "json"])("%s holds recorded text only when asked", (format) => {
  const printed = (...flags) => cli(["why", TRAVEL, "trip-103", "--format", format, ...flags]).stdout;
  expect(printed()).toContain("payment_id");
  expect(printed()).not.toMatch(/card_\d|BK3X9D|example\.com|no such payment/);
  expect(printed("--content", "full")).toMatch(/no such payment.*card_4829105.*example\.com/s);
});

test("a call goes by its span id, the start of that, or its node id", () => {
  const { id, spanId } = nodeOf("change_flight");
  for (const text of [spanId, spanId.slice(0, 5), `0x${spanId.toUpperCase()}`])
    expect(explained(travel, text).call.node_id).toBe(id);
  expect(why(TRAVEL, id).explanations[0].call.span_id).toBe(spanId);
});

test("a session goes by its recorded id, its label or a trace id", () => {
  for (const text of ["shop_s1", "s1"])
    expect(explained(normalize(smallRun()), text)).toMatchObject({ about: "session", session: { session_id: "s1" } });
  expect(explained(travel, nodeOf("change_flight").traceId).session.session_id).toBe("trip-103");
});

test("a whole id wins over those that it begins, and a span that is no call stands for the call around it", () => {
  const path = file(
    jsonl([
      agent("boss", "ab", [0, 50]),
      tool("fetch", "abc", [10, 40], { parent: "ab" }),
      span("GET", "http", [11, 39], {}, { parent: "abc" }),
    ]),
  );
  expect(why(path, "ab").explanations[0].call.name).toBe("boss");
  expect(why(path, "http").explanations[0]).toMatchObject({ within_span_id: "http", call: { name: "fetch" } });
});

test("an unknown or ambiguous span is an error that helps", () => {
  expect(() => explainKg(travel, { span: "zzz" })).toThrow(OptionsError);
  expect(cli(["why", TRAVEL, "zzz"])).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining('such as "trip-101"'),
  });
  const twice = file(jsonl(["one", "two"].map((trace) => chat("m", [0, 1], { trace }))));
  expect(cli(["why", twice, "m"])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/fits 2 calls or sessions.*llmcall-.*llmcall-/),
  });
});

test("explains the earliest failed sessions, and counts the rest", () => {
  const many = Array.from({ length: 30 }, (_, at) =>
    tool("save", "s", [900 - at * 10, 905 - at * 10], { trace: `t${at}`, ...failed() }),
  );
  const path = file(jsonl(many));
  expect(why(path, "--limit", "2").explanations.map(({ session }) => session.session_id)).toEqual(["t29", "t28"]);
  expect(cli(["why", path])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("30 of 30 sessions failed. These are the first 5"),
  });
});

test("calls of a faulty graph that cause each other are still explained", () => {
  const { nodes, edges } = travel;
  const loop = { edge_type: "causedBy", from_id: nodeOf("fetch_fares").id, to_id: nodeOf("ask_planner").id };
  expect(explained({ nodes, edges: [...edges, loop] }, nodeOf("fetch_fares").id).call.status).toBe("failed");
});
