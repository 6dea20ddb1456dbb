import fc from "fast-check";
import { expect, test } from "vitest";
import { normalize, queryKg, toJsonLd, verifyKg } from "../../src/index.ts";
import { agent, smallRun } from "../support/spans.ts";

const timesOf = (...nodes) => {
  const typed = nodes.map((node, at) => ({ id: `n${at}`, node_type: "ToolCall", sessionId: "s", ...node }));
  const [{ startedAtTime, endedAtTime }] = toJsonLd(typed, [])["@graph"];
  return [startedAtTime, endedAtTime];
};

test("a dateTime is exact to the microsecond", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 2 ** 32 - 1 }), fc.nat(999_999), (seconds, micros) => {
      const fraction = String(micros).padStart(6, "0");
      const expected = new Date(seconds * 1000).toISOString().replace(".000", `.${fraction}`);
      expect(timesOf({ startTime: Number(`${seconds}.${fraction}`) })[0]).toBe(expected);
    }),
  );
  expect(timesOf({ endTime: 59.9999999 })).toEqual([undefined, "1970-01-01T00:01:00.000000Z"]);
});

test.each([
  ["unknown", [{ startTime: 0, endTime: 0 }]],
  ["no number", [{ startTime: "5", endTime: Number.NaN }]],
  ["in milliseconds", [{ startTime: 1790000000000, endTime: 1790000000001 }]],
  ["in the wrong order", [{ startTime: 9, endTime: 5 }]],
  ["of a bridge", [{ startTime: 5, endTime: 9, synthetic: true }]],
  [
    "of a step trace",
    [
      { startTime: 5, endTime: 9 },
      { node_type: "Session", syntheticTimes: true },
    ],
  ],
])("times that are %s give no dateTime", (_why, nodes) => {
  expect(timesOf(...nodes)).toEqual([undefined, undefined]);
});

test("a query can compare times, and count calls without bridges", async () => {
  const graph = normalize(smallRun());
  const calls = graph.nodes.filter((node) => /^(LLM|Tool|Processing)Call$/.test(node.node_type));
  const real = calls.filter((node) => !node.synthetic);
  expect(real.length).toBeLessThan(calls.length);
  const count = async (pattern) => (await queryKg(graph, `SELECT (COUNT(*) AS ?n) { ${pattern} }`)).rows[0].n;
  expect(await count("?call okg:callKind ?kind")).toBe(real.length);
  expect(
    await count('?call okg:callKind ?kind ; prov:endedAtTime ?at FILTER (?at > "2001-01-01T00:00:00Z"^^xsd:dateTime)'),
  ).toBe(real.length);
});

test("only an inferred handoff is marked, and it stays a handoff", async () => {
  const graph = normalize([agent("a", "a1", [0, 1]), agent("b", "b1", [2, 3]), agent("c", "c1", [4, 5])]);
  const stated = graph.edges.find(
    (edge) =>
      edge.edge_type === "handsOffTo" && graph.nodes.some((node) => node.id === edge.from_id && node.name === "a"),
  );
  delete stated.inferred;
  const { rows } = await queryKg(
    graph,
    "SELECT ?from ?inferred { ?a okg:handsOffTo ?b ; mas:name ?from BIND (EXISTS { ?a okg:inferredHandoffTo ?b } AS ?inferred) } ORDER BY ?from",
  );
  expect(rows).toEqual([
    { from: "a", inferred: false },
    { from: "b", inferred: true },
  ]);
});

test.each(["screen", "standard"])("shapes see the terms that only RDF has (%s)", async (engine) => {
  const { nodes, edges } = normalize([agent("a", "a1", [0, 1]), agent("b", "b1", [2, 3])]);
  const shapes = `@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix prov: <http://www.w3.org/ns/prov#> .
    [] sh:targetClass <https://ioc-project.github.io/scope-ontology/mas#AgentCall> ; prov:wasAttributedTo <urn:x:me> ;
      sh:property [ sh:path prov:startedAtTime ; sh:maxCount 0 ], [ sh:path <urn:otel-kg:term:inferredHandoffTo> ; sh:maxCount 0 ] .`;
  const { shacl } = await verifyKg(nodes, edges, "run", { shapes, engine });
  expect(shacl.violations.map(({ property }) => property).sort()).toEqual([
    "okg:inferredHandoffTo",
    "prov:startedAtTime",
    "prov:startedAtTime",
  ]);
});
