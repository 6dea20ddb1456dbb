import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { normalize, ShapesError, verifyKg } from "../../src/index.ts";
import { damagedGraph, SHAPE_PREFIXES, userShapes } from "../support/arbitraries.ts";
import { file } from "../support/files.ts";
import { findings, findingsOf } from "../support/graph.ts";
import { agent, chat, smallRun } from "../support/spans.ts";

/** Checks that the two routes agree on each case, and that the cases gave them something to agree on. */
async function expectSameReports(graphs, allShapes) {
  let found = 0;
  await fc.assert(
    fc.asyncProperty(graphs, allShapes, async ({ nodes, edges }, shapes) => {
      const report = await verifyKg(nodes, edges, "run", { shapes });
      expect(report).toEqual(await verifyKg(nodes, edges, "run", { shapes, engine: "standard" }));
      found += findingsOf(report).length;
    }),
  );
  expect(found).toBeGreaterThan(100);
}

test("on damaged graphs the two routes give the same report", () => expectSameReports(damagedGraph, fc.constant([])));

test("on users' shapes the two routes give the same report", () =>
  expectSameReports(fc.oneof(fc.constant(normalize(smallRun())), damagedGraph), userShapes));

test("the order of nodes and edges does not show in a report", async () => {
  const graph = normalize(smallRun());
  for (const node of graph.nodes) node.layer = 1;
  expect(await findings({ nodes: graph.nodes.toReversed(), edges: graph.edges.toReversed() })).toEqual(
    await findings(graph),
  );
});

describe.each(["screen", "standard"])("a user's shapes, by the %s route,", (engine) => {
  const budget = `${SHAPE_PREFIXES} ex:Budget sh:targetClass mas:LLMCall ; sh:property [ sh:path mas:promptTokenCount ; sh:maxInclusive 9`;

  test("come from a file or from text, and add to the built-in ones", async () => {
    const graph = normalize([chat("m", [0, 1])]);
    for (const shapes of [`${budget} ] .`, file(`\ufeff${budget} ] .`), [file(`${budget} ] .`)]]) {
      expect(await findings(graph, { engine, shapes })).toMatchObject([
        {
          code: "custom_shape",
          span_id: "m",
          message: 'model call "gpt-4o" has a promptTokenCount that is not at most 9 (shape Budget)',
        },
        { code: "missing_owner" },
      ]);
    }
  });

  test("set their own code, message and severity", async () => {
    const shapes = `${budget} ; okg:code "over_budget" ; sh:message "too long" ; sh:severity sh:Info ] .`;
    const { nodes, edges } = normalize(smallRun());
    const report = await verifyKg(nodes, edges, "run", { engine, shapes, strict: true });
    expect(report.ok).toBe(true);
    expect(report.shacl.warnings).toContainEqual(
      expect.objectContaining({ code: "over_budget", severity: "info", message: 'model call "claude": too long' }),
    );
  });

  test("never make a finding quote recorded text", async () => {
    const shapes = `${SHAPE_PREFIXES} ex:A sh:targetClass mas:State ; sh:property [ sh:path mas:content ; sh:maxLength 1 ] . ex:B sh:targetObjectsOf mas:content ; sh:maxLength 1 .`;
    const found = await findings(normalize(smallRun()), { engine, shapes });
    expect(found.length).toBeGreaterThan(3);
    expect(JSON.stringify(found)).not.toContain("SECRET");
  });

  test("report each of many nodes that share a faulty one", async () => {
    const calls = Array.from({ length: 80 }, (_, n) => chat(`m${n}`, [n, n + 1], { parent: "a" }));
    const shapes = `${SHAPE_PREFIXES} ex:A sh:targetClass mas:LLMCall ; sh:property [ sh:path mas:executes ; sh:node [ sh:path mas:provider ; sh:minCount 1 ] ] .`;
    expect(await findings(normalize([agent("a", "a", [0, 99]), ...calls]), { engine, shapes })).toHaveLength(80);
  });

  test.each([
    ["ex:C a sh:ConstraintComponent . ex:A sh:targetClass mas:Tool .", /sh:ConstraintComponent/],
    ["ex:O <http://www.w3.org/2002/07/owl#imports> ex:other .", /owl:imports/],
    ["ex:A sh:targetClass mas:Tool ; sh:property [ sh:path mas:name ; sh:mincount 1 ] .", /sh:mincount/],
    ["ex:A sh:targetClass mas:Toool ; sh:class mas:Tool .", /mas:Toool is no class/],
    ["ex:A sh:targetClass ex:Tool ; sh:class mas:Tool .", /the nearest is mas:Tool$/],
    ["", /nothing would be checked/],
    ["ex:A sh:targetClass mas:Tool ; sh:node ex:Undefined .", /no shapes file defines/],
    ["ex:A sh:targetClass mas:Tool ; sh:property [ sh:path mas:name ; sh:node ex:A ] .", /refers to itself/],
    ["ex:A sh:targetClass mas:Tool ; sh:minCount 1 .", /needs a shape with an sh:path/],
    ['ex:A sh:targetClass mas:Tool ; sh:property [ sh:path mas:name ; sh:pattern "(" ] .', /cannot be run/],
    ["ex:A sh:targetClass ;;", /shapes:9: not valid Turtle/],
  ])("are an error, never a pass: %s", async (turtle, message) => {
    const error = await findings(normalize(smallRun()), { engine, shapes: SHAPE_PREFIXES + turtle }).catch(
      (thrown) => thrown,
    );
    expect(error).toBeInstanceOf(ShapesError);
    expect(error.message).toMatch(message);
  });
});
