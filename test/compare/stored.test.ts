import { resolve } from "node:path";
import { expect, expectTypeOf, test } from "vitest";
import { addCosts, Pricing } from "../../src/behaviour/cost/index.ts";
import { readSessions } from "../../src/behaviour/read-sessions.ts";
import { censusOf } from "../../src/compare/case-record.ts";
import { compareKg, createBaseline, loadOtelExport, normalize, readBaseline, readKgJson } from "../../src/index.ts";
import { cli } from "../support/files.ts";
import { relay } from "../support/scripts.ts";

const support = await loadOtelExport("fixtures/support-desk.jsonl");
const travel = await loadOtelExport("fixtures/travel-desk.jsonl");
const check = (result, name) => result.checks.find((each) => each.name === name);

function priced(graph, prices) {
  for (const session of readSessions(graph)) addCosts(session, new Pricing(prices));
  return graph;
}

const variants = (spans) => [
  normalize(spans),
  normalize(spans, { lineage: true }),
  normalize(spans, { lineage: true, content: "none" }),
  normalize(spans, { content: "none" }),
  priced(normalize(spans)),
  priced(normalize(spans), { "*": { input: 99, output: 99 } }),
];

test("what the release stored gates a new run without a change", async () => {
  const stored = await readKgJson("fixtures/format-1.kg.json");
  const baselines = await Promise.all(
    [1, 2].map((version) => readBaseline(`fixtures/format-${version}.baseline.json`)),
  );
  for (const graph of variants(support)) {
    for (const result of [
      compareKg(graph, stored, { strict: true }),
      compareKg(stored, graph, { strict: true }),
      ...baselines.map((baseline) => compareKg(graph, baseline)),
    ])
      expect(result).toMatchObject({ passed: true, causes: [] });
  }
  const files = ["support-desk.jsonl", "format-1.kg.json"].map((name) => resolve("fixtures", name));
  expect(cli(["diff", ...files, "--strict"]).status).toBe(0);
});

test("how a graph was made is no change, and a comparison leaves it as it is", () => {
  const graphs = variants(travel);
  const before = JSON.stringify(graphs);
  for (const candidate of graphs)
    for (const reference of graphs) expect(compareKg(candidate, reference, { strict: true }).causes).toEqual([]);
  expect(JSON.stringify(graphs)).toBe(before);
});

function without({ nodes, edges }, isGone, types = []) {
  const gone = new Set(nodes.filter(isGone).map(({ id }) => id));
  expect(gone.size + edges.filter(({ edge_type }) => types.includes(edge_type)).length).toBeGreaterThan(0);
  return {
    nodes: nodes.filter(({ id }) => !gone.has(id)),
    edges: edges.filter((edge) => !gone.has(edge.from_id) && !gone.has(edge.to_id) && !types.includes(edge.edge_type)),
  };
}

test("terms that one side cannot have are named, and are not blamed for a change", () => {
  const full = normalize(travel, { lineage: true });
  const [first] = full.nodes;
  full.nodes.push({ id: "own", node_type: "acme:Ticket" });
  full.edges.push({ edge_type: "acme:opened", from_id: first.id, to_id: "own" });
  first["acme:tier"] = "gold";
  const older = without(normalize(travel), ({ layer, name }) => layer === "artifact" || name === "refunds", [
    "declaresRoute",
  ]);
  const result = compareKg(full, older, { strict: true });
  expect(result.causes).toEqual([]);
  expect(check(result, "element_level_diff").messages.join()).toMatch(/RetrievedDocument.*acme:Ticket.*never ran/);
  const changed = compareKg(
    full,
    without(older, ({ name }) => name === "book_flight"),
  );
  const counted = ["node_distribution", "edge_distribution"].flatMap((name) => check(changed, name).messages).join();
  expect(counted).toContain("ToolCall");
  expect(counted).not.toMatch(/Document|Evaluation|derivedFrom|acme|Agent:|belongsToMAS|declaresRoute/);
});

test("a graph that was stored without text, but with descriptions, is no change", () => {
  const stored = normalize(support, { content: "none" });
  stored.nodes.find(({ node_type }) => node_type === "Tool").description = "Looks things up";
  for (const content of ["full", "none"])
    expect(compareKg(normalize(support, { content }), stored, { strict: true }).passed).toBe(true);
});

test("terms that both sides can have are compared", () => {
  const full = normalize(travel, { lineage: true });
  for (const less of [without(full, () => false, ["derivedFrom"]), without(full, ({ rank }) => rank === 1)])
    expect(compareKg(less, full, { strict: true }).causes).toMatchObject([{ check: "element_level_diff" }]);
});

const stated = ({ nodes, edges }) => ({ nodes, edges: edges.map(({ inferred: _, ...edge }) => edge) });

test("a handoff is the same whether it is stated or inferred", () => {
  const inferred = relay("a", "b");
  const [one, other] = [inferred, stated(inferred)].map((graph) => createBaseline([graph]));
  expect(one).not.toEqual(other);
  expect(censusOf(one.cases[0])).toBe(censusOf(other.cases[0]));
  expect(compareKg(stated(inferred), one).causes).toEqual([]);
  expect(compareKg(inferred, other).causes).toEqual([]);
  one.cases[0].behaviours[0].unordered = true;
  expect(compareKg(stated(inferred), one).causes).toEqual([]);
});

test("an inferred handoff is marked as such", () => {
  const [inferred, reference] = [relay("b", "a"), relay("a", "b")];
  const result = compareKg(inferred, stated(reference));
  expect(result.topology.filter(({ kind }) => kind === "hands_off")).toEqual([
    { kind: "hands_off", from: "a", to: "b", change: "removed" },
    { kind: "hands_off", from: "b", to: "a", change: "added", inferred: true },
  ]);
  const { messages } = check(result, "delegation_topology");
  expect(messages.filter((message) => message.includes("(inferred)"))).toEqual([
    expect.stringContaining("from agent b"),
  ]);
});

test("a check narrows by its name", () => {
  for (const each of compareKg(relay("a"), relay("b")).checks) {
    if (each.name !== "agent_coverage") continue;
    expectTypeOf(each.missing).toEqualTypeOf<string[]>();
    expectTypeOf(each).not.toHaveProperty("increases");
    expect(each).toMatchObject({ missing: ["b"], extra: ["a"] });
  }
});
