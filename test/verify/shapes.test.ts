import { readdirSync, readFileSync } from "node:fs";
import { Parser } from "n3";
import { describe, expect, test } from "vitest";
import { PROPERTIES } from "../../src/graph/ontology.ts";
import { normalize, verifyKg } from "../../src/index.ts";
import { projectionOf } from "../../src/rdf/json-ld.ts";
import { termKey } from "../../src/rdf/projection.ts";
import { validate } from "../../src/verify/shacl/engines.ts";
import { loadShapes } from "../../src/verify/shacl/load-shapes.ts";
import { describePath } from "../../src/verify/shacl/paths.ts";
import { SH } from "../../src/verify/shacl/shapes-graph.ts";
import { bySpan, findings, follow, ofType } from "../support/graph.ts";
import { judgedRun, smallRun } from "../support/spans.ts";

const first = (graph, type) => graph.nodes.find((node) => node.node_type === type);
const set = (type, changes) => (graph) => Object.assign(first(graph, type), changes);
const cut = (type, edgeType) => (graph) => {
  const { id } = first(graph, type);
  graph.edges = graph.edges.filter((edge) => edge.edge_type !== edgeType || (edge.from_id !== id && edge.to_id !== id));
};
const add = (edge_type, from, to) => (graph) => {
  const [source, target] = [from, to].map(
    (end) => bySpan(graph, end) ?? graph.nodes.findLast((node) => node.node_type === end),
  );
  graph.edges.push({ edge_type, from_id: source.id, to_id: target.id });
};

const FAULTS = [
  ["missing_value", "id", (graph) => graph.nodes.push({ node_type: "Tool" })],
  ["missing_value", "startTime", set("ToolCall", { startTime: undefined })],
  ["missing_value", "endTime", set("ToolCall", { endTime: null })],
  ["missing_value", "sessionId", set("ToolCall", { sessionId: "" })],
  ["missing_value", "sessionId", set("State", { sessionId: undefined })],
  ["missing_value", "executes", cut("AgentCall", "executesAgent")],
  ["missing_value", "executes", cut("ToolCall", "executesTool")],
  ["missing_value", "executes", cut("ProcessingCall", "executesProcessing")],
  ["missing_value", "hasInitialState", cut("ToolCall", "hasInitialState")],
  ["missing_value", "hasFinalState", cut("ToolCall", "hasFinalState")],
  ["missing_value", "correspondsToTransition", cut("ToolCall", "correspondsToTransition")],
  ["missing_value", "belongsToMASCall", cut("AgentCall", "hasAgentCall")],
  ["missing_value", "^hasMASCall", cut("MASCall", "hasMASCall")],
  ["missing_value", "^inputTo", cut("Transition", "inputTo")],
  ["missing_value", "leadsTo", cut("Transition", "leadsTo")],
  ["missing_value", "representsExecution", cut("Transition", "representsExecution")],
  ["missing_duration", "duration", set("ToolCall", { duration: undefined })],
  ["missing_membership", "belongsToMAS", cut("MAS", "belongsToMAS")],
  [
    "missing_membership",
    "belongsToMAS",
    (graph) => [cut("Agent", "belongsToMAS")(graph), set("Agent", { application: undefined })(graph)],
  ],
  ["missing_executes", "executes", cut("LLMCall", "executesLLM")],
  ["missing_executes", "executes", cut("Session", "executesSession")],
  ["missing_executes", "executes", cut("MASCall", "executesMAS")],
  ["wrong_datatype", "promptTokenCount", set("LLMCall", { promptTokenCount: "12" })],
  ["wrong_datatype", "promptTokenCount", set("LLMCall", { promptTokenCount: 1.5 })],
  ["wrong_datatype", "content", set("State", { content: { text: "SECRET" } })],
  ["wrong_class", "belongsToMAS", add("belongsToMAS", "Agent", "Tool")],
  ["wrong_class", "usesCapability", add("usesTool", "Agent", "MAS")],
  ["wrong_class", "executes", add("executesSession", "Session", "Tool")],
  ["wrong_class", "executes", add("executesMAS", "MASCall", "Tool")],
  ["wrong_class", "executes", add("executesLLM", "m1", "Tool")],
  ["wrong_class", "hasMASCall", add("hasMASCall", "Session", "a1")],
  ["wrong_class", "hasInitialState", add("hasInitialState", "m1", "Tool")],
  ["wrong_class", "hasFinalState", add("hasFinalState", "m1", "Tool")],
  ["wrong_class", "correspondsToTransition", add("correspondsToTransition", "m1", "Tool")],
  ["wrong_class", "requestedBy", add("requestedBy", "t1", "a1")],
  ["too_many_values", "name", set("Agent", { name: ["a", "b"] })],
  ["too_many_values", "^hasLLMCall", add("hasLLMCall", "a2", "m1")],
  ["too_many_values", "^hasToolCall", add("hasToolCall", "a2", "t1")],
  ["too_many_values", "^delegatesTo", (graph) => ["a1", "a2"].map((from) => add("delegatesTo", from, "a2")(graph))],
  ["negative_value", "duration", set("ToolCall", { duration: -1e-7 })],
  ["end_before_start", "startTime", set("ToolCall", { endTime: 5 })],
  ["abstract_class", "node_type", (graph) => graph.nodes.push({ id: "x", node_type: "Capability" })],
  ["detached_session", "hasState", cut("Session", "hasFinalState")],
  [
    "detached_session",
    "hasState",
    (graph) => {
      graph.nodes.push({ id: "lone", node_type: "State", sessionId: "s1" });
      graph.edges.find((edge) => edge.edge_type === "hasInitialState").to_id = "lone";
    },
  ],
];

const WARNINGS = [
  ["missing_usage", "promptTokenCount", set("LLMCall", { promptTokenCount: undefined })],
  ["missing_model", "modelUnrecorded", set("LLMCall", { modelUnrecorded: true })],
  ["missing_owner", "^hasLLMCall", cut("LLMCall", "hasLLMCall")],
  ["missing_owner", "^hasToolCall", cut("ToolCall", "hasToolCall")],
  [
    "missing_application",
    "executesSession",
    (graph) => Object.assign(graph, normalize(smallRun().map((row) => ({ ...row, ServiceName: "" })))),
  ],
  ["missing_parent", "orphanSpanIds", set("Session", { orphanSpanIds: ["x"] })],
  ["parent_cycle", "cyclicSpanIds", set("Session", { cyclicSpanIds: ["x"] })],
  ["conflicting_rows", "conflictingSpanIds", set("Session", { conflictingSpanIds: ["x"] })],
  ["dropped_attributes", "truncatedSpanIds", set("Session", { truncatedSpanIds: ["x"] })],
  ["dropped_events", "droppedEventSpanIds", set("Session", { droppedEventSpanIds: ["x"] })],
  ["unplaced_span", "unplacedSpanIds", set("Session", { unplacedSpanIds: ["x"] })],
  ["missing_tool_span", "unansweredSpanIds", set("Session", { unansweredSpanIds: ["x"] })],
  ["unfinished_span", "unfinishedSpanIds", set("Session", { unfinishedSpanIds: ["x"] })],
  ["incomplete_text", "cutTextSpanIds", set("Session", { cutTextSpanIds: ["x"] })],
  ["outside_parent", "startTime", set("ToolCall", { startTime: 2e9, endTime: 2e9 + 1 })],
  ["outside_parent", "startTime", set("ToolCall", { startTime: 1, endTime: 2 })],
  ["no_calls", "unrecognisedSpanCount", set("Session", { unrecognisedSpanCount: 1 })],
  [
    "missing_usage",
    "promptTokenCount",
    set("LLMCall", { promptTokenCount: 0, completionTokenCount: 0, totalTokenCount: 0 }),
  ],
  ["invalid_rows", "invalidRowCount", set("Session", { invalidRowCount: 2 })],
];

function damaged(damage) {
  const graph = normalize(judgedRun());
  damage(graph);
  return graph;
}

/** Every property of every node gets a value that is of no XSD type. */
function mistyped(graph) {
  for (const node of graph.nodes) for (const key of PROPERTIES.keys()) node[key] = key === "id" ? node.id : {};
}

describe.each(["screen", "standard"])("by the %s route", (engine) => {
  test.each(FAULTS)("%s on %s is a violation (%#)", async (code, property, damage) => {
    const graph = damaged(damage);
    const report = await verifyKg(graph.nodes, graph.edges, "run", { engine });
    expect(report.shacl.violations).toContainEqual(expect.objectContaining({ code, property, severity: "violation" }));
    expect([report.ok, report.shacl.ok]).toEqual([false, false]);
    expect(JSON.stringify(report)).not.toMatch(/SECRET|https?:|urn:/);
  });

  test.each(WARNINGS)("%s on %s is a warning, which fails only under strict", async (code, property, damage) => {
    const { nodes, edges } = damaged(damage);
    const report = await verifyKg(nodes, edges, "run", { engine });
    expect(report.shacl).toMatchObject({
      ok: true,
      violations: [],
      warnings: [{ code, property, span_id: expect.any(String) }],
    });
    expect((await verifyKg(nodes, edges, "run", { engine, strict: true })).ok).toBe(false);
  });
});

test("each shape fails on one of these graphs", async () => {
  const { all } = await loadShapes([]);
  const failed = new Set();
  for (const damage of [mistyped, ...[...FAULTS, ...WARNINGS].map((fault) => fault[2])]) {
    for (const { sourceShape } of await validate("screen", all, projectionOf(damaged(damage), "test")))
      failed.add(termKey(sourceShape));
  }
  const shapes = all.subjects
    .filter((shape) => all.targetsOf(shape).length > 0)
    .flatMap((shape) =>
      all.one(shape, "or") || all.one(shape, "path") ? [shape] : all.objects(shape, `${SH}property`),
    );
  const label = (shape) => (all.one(shape, "path") ? describePath(all.one(shape, "path"), all) : shape.value);
  expect(shapes.length).toBeGreaterThan(70);
  expect(shapes.filter((shape) => !failed.has(termKey(shape))).map(label)).toEqual([]);
});

test("the shapes and the ontology agree on every property", async () => {
  const reported = new Set((await findings(damaged(mistyped))).map((finding) => finding.property));
  expect([...PROPERTIES.keys()].filter((key) => key !== "id" && !reported.has(key))).toEqual([]);
  const { all } = await loadShapes([]);
  for (const shape of all.subjects.filter((each) => all.one(each, "datatype"))) {
    const { datatype, list } = PROPERTIES.get(describePath(all.one(shape, "path"), all));
    expect([all.one(shape, "datatype").value.split("#")[1], !all.one(shape, "maxCount")]).toEqual([datatype, list]);
  }
});

test("the shapes use no term that the ontology lacks", () => {
  const quads = (folder) =>
    readdirSync(folder).flatMap((name) => new Parser().parse(readFileSync(`${folder}/${name}`, "utf8")));
  const defined = new Set([...quads("ontology"), ...quads("shapes")].map((quad) => quad.subject.value));
  const used = quads("shapes").flatMap(({ predicate, object }) => [predicate.value, object.value]);
  expect(used.filter((iri) => /scope-ontology|^urn:otel-kg/.test(iri) && !defined.has(iri))).toEqual([]);
});

test.each([
  ["orphanSpanIds", "missing_parent"],
  ["droppedEventSpanIds", "dropped_events"],
  ["unplacedSpanIds", "unplaced_span"],
  ["unansweredSpanIds", "missing_tool_span"],
  ["cutTextSpanIds", "incomplete_text"],
  ["unfinishedSpanIds", "unfinished_span"],
])("each of the %s gets a finding, and what is no id is not shown", async (key, code) => {
  expect(await findings(damaged(set("Session", { [key]: ["y", "x"] })))).toMatchObject([
    { code, span_id: "x" },
    { code, span_id: "y" },
  ]);
  const found = await findings(damaged(set("Session", { [key]: [{ text: "SECRET" }] })));
  expect(found).toMatchObject([{ code }]);
  expect(JSON.stringify(found)).not.toContain("SECRET");
});

test("a failed model call needs no usage, and a finding on a State points at a span", async () => {
  const graph = damaged(set("LLMCall", { promptTokenCount: undefined, success: false }));
  expect(await findings(graph)).toEqual([]);
  delete follow(graph, ofType(graph, "ToolCall")[0], "hasInitialState").sessionId;
  expect(await findings(graph)).toMatchObject([{ code: "missing_value", span_id: "t1" }]);
});
