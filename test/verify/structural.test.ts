import { expect, test } from "vitest";
import { normalize, OptionsError, verifyKg } from "../../src/index.ts";
import { bySpan, findingsOf } from "../support/graph.ts";
import { agent, smallRun } from "../support/spans.ts";

const healthy = () => normalize([...smallRun(), agent("other", "o", [0, 1], { trace: "t2" })]);
const link = (edge_type, from, to) => (graph) =>
  graph.edges.push({ edge_type, from_id: bySpan(graph, from).id, to_id: bySpan(graph, to)?.id ?? to });

const edgeFrom = (graph, spanId, type) =>
  graph.edges.findLast((edge) => edge.edge_type === type && edge.from_id === bySpan(graph, spanId).id);
/** Leads some edges of a call to a new State. */
const redirect =
  (spanId, ...types) =>
  (graph) => {
    graph.nodes.push({ id: "new", node_type: "State" });
    for (const type of types) edgeFrom(graph, spanId, type).to_id = "new";
  };
/** Adds Transitions between States that nothing else leads to. */
const island =
  (...steps) =>
  (graph) => {
    for (const id of new Set(steps.flat())) graph.nodes.push({ id, node_type: "State" });
    for (const [from, to] of steps) {
      graph.nodes.push({ id: from + to, node_type: "Transition" });
      graph.edges.push(
        { edge_type: "inputTo", from_id: from, to_id: from + to },
        { edge_type: "leadsTo", from_id: from + to, to_id: to },
      );
    }
  };

const FAULTS = [
  ["check_unknown_node_types", ["unknown_node_type"], (graph) => graph.nodes.push({ id: "x", node_type: "Robot" })],
  ["check_unknown_edge_types", ["unknown_edge_type"], link("likes", "a1", "a2")],
  ["check_edge_domain_range", ["edge_domain"], link("handsOffTo", "m1", "a2")],
  ["check_edge_domain_range", ["edge_range"], link("hasLLMCall", "a1", "t1")],
  ["check_orphaned_edges", ["orphaned_edge"], link("hasLLMCall", "a1", "nowhere")],
  ["check_empty_graph", ["empty_graph"], (graph) => Object.assign(graph, { nodes: [], edges: [] })],
  ["check_duplicate_ids", ["duplicate_id"], (graph) => graph.nodes.push({ ...bySpan(graph, "m1") })],
  ["check_cycles", ["containment_cycle"], link("delegatesTo", "a1", "a1")],
  [
    "check_cycles",
    ["containment_cycle", "containment_cycle"],
    (graph) => [link("delegatesTo", "a1", "a2")(graph), link("delegatesTo", "a2", "a1")(graph)],
  ],
  ["check_cross_session_edges", ["cross_session_edge"], link("handsOffTo", "a1", "o")],
  [
    "check_state_links",
    ["missing_state_link"],
    (graph) => graph.edges.splice(graph.edges.indexOf(edgeFrom(graph, "t1", "hasState")), 1),
  ],
  ["check_state_links", ["transition_mismatch"], redirect("t1", "hasFinalState", "hasState")],
  ["check_trajectories", ["broken_trajectory"], island(["p", "q"], ["q", "r"])],
  ["check_trajectories", ["broken_trajectory"], island(["p", "p"])],
  ["check_trajectories", ["broken_trajectory", "broken_trajectory"], island(["p", "q"], ["q", "p"])],
  [
    "check_callees",
    ["wrong_callee"],
    (graph) =>
      Object.assign(edgeFrom(graph, "a1", "executesAgent"), { to_id: edgeFrom(graph, "o", "executesAgent").to_id }),
  ],
  [
    "check_token_totals",
    ["total_below_parts"],
    (graph) =>
      Object.assign(bySpan(graph, "m1"), { promptTokenCount: 7, completionTokenCount: 4, totalTokenCount: 10 }),
  ],
  ["check_user_properties", ["unknown_property"], (graph) => Object.assign(bySpan(graph, "m1"), { "acme:tier": 1 })],
];

test.each(FAULTS)("%s alone fails with %j", async (check, codes, damage) => {
  const graph = healthy();
  damage(graph);
  const report = await verifyKg(graph.nodes, graph.edges, "run", { shacl: false });
  expect(report.ok).toBe(false);
  expect(Object.keys(report.structural_checks).filter((name) => !report.structural_checks[name].ok)).toEqual([check]);
  expect(findingsOf(report).map((finding) => finding.code)).toEqual(codes);
});

test("a healthy graph's report, in which every check is one that fails above", async () => {
  const { nodes, edges } = healthy();
  expect(await verifyKg(nodes, edges, "run-1")).toStrictEqual({
    ok: true,
    run_id: "run-1",
    structural_checks: Object.fromEntries(FAULTS.map(([check]) => [check, { ok: true, violations: [] }])),
    shacl: { skipped: false, ok: true, violations: [], warnings: [] },
  });
});

test("a finding names the call and its span", async () => {
  const graph = healthy();
  link("hasLLMCall", "a1", "t1")(graph);
  expect(findingsOf(await verifyKg(graph.nodes, graph.edges))).toEqual([
    {
      code: "edge_range",
      severity: "violation",
      message:
        'the edge "hasLLMCall" from agent call "planner" to tool call "search" must end at a node of type LLMCall',
      remedy: expect.any(String),
      node_id: bySpan(graph, "a1").id,
      property: "hasLLMCall",
      span_id: "a1",
    },
  ]);
});

test("shacl: false says that it skipped, and arguments are checked", async () => {
  const { nodes, edges } = healthy();
  expect((await verifyKg(nodes, edges, "run", { shacl: false })).shacl).toEqual({
    skipped: true,
    reason: expect.any(String),
  });
  for (const args of [
    [{ nodes, edges }],
    [[null], []],
    [nodes, edges, { strict: true }],
    [nodes, edges, "run", { strikt: true }],
    [nodes, edges, "run", { shacl: false, shapes: "a.ttl" }],
  ]) {
    await expect(verifyKg(...args)).rejects.toThrow(OptionsError);
  }
});
