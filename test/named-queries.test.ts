import { resolve } from "node:path";
import { expect, test } from "vitest";
import { costOfKg, loadOtelExport, normalize, queryKg, verifyKg } from "../src/index.ts";
import { cli, file, jsonl } from "./support/files.ts";
import { agent, chat } from "./support/spans.ts";

const SPANS = resolve("fixtures/travel-desk.jsonl");
const graph = normalize(await loadOtelExport(SPANS));
const rowsOf = async (name, of = graph, options = {}) => (await queryKg(of, name, options)).rows;
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);

test("one timeout is one row, also in a graph that was stored without the roles of failures", async () => {
  const older = {
    nodes: graph.nodes.map(({ failureRole: _, ...node }) => node),
    edges: graph.edges.filter(({ edge_type }) => !["causedBy", "ranAgent"].includes(edge_type)),
  };
  const rows = await rowsOf("failure-causes");
  expect(rows.map(({ failed, passed_up, recovered }) => [failed, passed_up, recovered])).toEqual([
    ["search_flights", 0, true],
    ["change_flight", 0, true],
    ["fetch_fares", 4, false],
  ]);
  expect(await rowsOf("failure-causes", older)).toEqual(rows);
});

test.each(["cost-by-agent", "daily-trends"])("%s adds up to the total, and an unknown price is no 0", async (name) => {
  expect(sum(await rowsOf(name), "cost_usd")).toBeCloseTo(costOfKg(graph).dollars, 12);
  const own = normalize([agent("a", "a", [0, 9]), chat("m", [1, 2], { parent: "a", model: "acme-1" })]);
  expect(await rowsOf(name, own)).toMatchObject([{ cost_usd: null, unpriced_calls: 1 }]);
  const prices = { "acme-1": { input: 1e6, output: 0 } };
  expect(await rowsOf(name, own, { prices })).toMatchObject([{ cost_usd: 10, unpriced_calls: 0 }]);
});

test.each([
  ["unused-tools", [{ agent: "concierge", tool: "cancel_booking" }]],
  ["unused-declarations", [{ agent: "refunds" }, { agent: "triage", to: "refunds" }]],
  ["unsourced-arguments", [{ tool: "change_flight", argument: "payment_id", source: "none", failed: true }]],
  ["retrieved-documents", [{ document: "policy/baggage", best_score: 0.91 }, { best_rank: 2 }, { best_rank: 3 }]],
  ["handoff-routes", [{ how: "hands off (inferred)", count: 4 }, { how: "delegates" }, { how: "delegates" }]],
  ["daily-trends", [{ day: "2026-09-21", sessions: 2 }, { failed_sessions: 0 }, { failed_sessions: 1 }]],
])("%s gives the same from the library, from spans and from a stored graph", async (name, expected) => {
  const rows = await rowsOf(name);
  expect(rows).toMatchObject(expected);
  for (const input of [SPANS, file(JSON.stringify({ formatVersion: 1, nodes: graph.nodes, edges: graph.edges }))])
    expect(JSON.parse(cli(["query", input, "--named", name, "--format", "json"]).stdout)).toEqual(rows);
});

test("without text, arguments are listed as untraced and not as sourced", async () => {
  const rows = await rowsOf("unsourced-arguments", normalize(await loadOtelExport(SPANS), { content: "none" }));
  expect(rows.map(({ source }) => source)).toEqual(Array(11).fill("cannot be told"));
});

test.each([
  ["lineage", "sh:targetClass mas:ToolCall ; sh:property [ sh:path okg:unsourcedArguments ; sh:maxCount 0 ]"],
  ["cost", "sh:targetClass mas:LLMCall ; sh:property [ sh:path okg:cost ; sh:maxInclusive 0.001 ]"],
])("a shape on %s never passes because the graph lacks it", async (option, shape) => {
  const shapes = `@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix okg: <urn:otel-kg:term:> .
    @prefix mas: <https://ioc-project.github.io/scope-ontology/mas#> . <urn:my:Shape> a sh:NodeShape ; ${shape} .`;
  await expect(verifyKg(graph.nodes, graph.edges, "run", { shapes })).rejects.toThrow(`{ ${option}: true }`);
  const { nodes, edges } = normalize(await loadOtelExport(SPANS), { [option]: true });
  expect((await verifyKg(nodes, edges, "run", { shapes })).ok).toBe(false);
  for (const input of [SPANS, file(cli(["normalize", SPANS]).stdout)])
    expect(cli(["verify", input, "--shapes", file(shapes)]).status).toBe(1);
});

test("normalize adds lineage and costs to a stored graph as it does to spans", () => {
  const [ofSpans, ofGraph] = [SPANS, file(cli(["normalize", SPANS]).stdout)].map((input) =>
    JSON.parse(cli(["normalize", input, "--lineage", "--cost", "--content", "none"]).stdout),
  );
  expect(ofGraph.nodes).toEqual(ofSpans.nodes);
  expect(jsonl(ofGraph.edges).split("\n").sort()).toEqual(jsonl(ofSpans.edges).split("\n").sort());
});
