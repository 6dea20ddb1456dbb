import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { Store } from "oxigraph";
import { expect, test } from "vitest";
import { withStructureLast } from "../src/graph/structure.ts";
import { normalize, queryKg, toNQuads } from "../src/index.ts";
import { queryParts } from "../src/query/query.ts";
import { reachOf } from "../src/query/reach.ts";
import { PREFIXES } from "../src/rdf/terms.ts";
import { CLI, file, jsonl } from "./support/files.ts";
import { scripted } from "./support/scripts.ts";
import { genAi, smallRun } from "./support/spans.ts";

const one = (...texts) => fc.constantFrom(...texts);
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(" "));
const pair = one(
  ...["a mas:ToolCall", "a mas:State", "rdf:type mas:LLMCall", "a ?t", "a mas:Tool, ?t", "mas:name ?n", "x:Call ?b"],
  ...[
    "mas:executes ?b",
    "mas:belongsToMASCall ?b",
    `<${PREFIXES.mas}leadsTo> ?b`,
    "mas:success false",
    "mas:hasState []",
  ],
  ...["rdfs:subClassOf ?b", 'mas:name "gpt-4o" # mas:id ?n\n', "mas:executes?b"],
);
const widePair = one(
  ...["?p ?b", "mas:leadsTo* ?b", "mas:inputTo? ?b", "!mas:id ?b", "^a ?b", "a/rdfs:subClassOf mas:CapabilityCall"],
  ...["(a|mas:name) ?n", "mas:executes [ ?p ?n ]"],
);
const anyPair = fc.oneof({ arbitrary: pair, weight: 9 }, widePair);
const triples = fc.oneof(joined("?a", anyPair), joined("?a", anyPair, ";", pair));
const addition = fc.oneof(
  joined(one("OPTIONAL", "MINUS", "FILTER NOT EXISTS", "filter exists", "."), "{", triples, "}"),
  joined("{", triples, "} UNION { SELECT ?a ?b ?n {", triples, "} }"),
  joined(one("FILTER (?a != 1 || 1 < 2)", "FILTER isIRI(?a)", "VALUES (?v ?w) { (1 '}') }", "."), triples),
  joined("FILTER (true && EXISTS {", triples, "})"),
);

test("a query counts on what is loaded for it what it counts on the whole graph", async () => {
  const graph = normalize(smallRun());
  const whole = new Store();
  whole.load(await toNQuads(graph), { format: "application/n-quads" });
  const prologue = Object.entries(PREFIXES).map(([name, iri]) => `PREFIX ${name}: <${iri}>`);
  let narrowed = 0;
  await fc.assert(
    fc.asyncProperty(triples, addition, async (first, second) => {
      const sparql = `PREFIX x: <${PREFIXES.mas}hasLLM> SELECT (COUNT(*) AS ?all) (COUNT(?b) AS ?bs) (COUNT(?n) AS ?ns) { ${first} ${second} }`;
      const [row] = whole.query(`${prologue.join(" ")} ${sparql}`);
      const expected = Object.fromEntries([...row].map(([name, { value }]) => [name, Number(value)]));
      expect((await queryKg(graph, sparql)).rows).toEqual([expected]);
      if (reachOf(sparql) && expected.all > 0) narrowed++;
    }),
    { numRuns: 200 },
  );
  expect(narrowed).toBeGreaterThan(20);
});

test("a count loads one class, and DESCRIBE loads everything", () => {
  expect(reachOf("SELECT (COUNT(*) AS ?n) { ?call a mas:ToolCall }")).toEqual({
    predicates: new Set(),
    classes: new Set([`${PREFIXES.mas}ToolCall`]),
  });
  expect(reachOf("DESCRIBE ?tool { ?tool a mas:Tool }")).toBeUndefined();
});

test("parts that describe one tool differently give the triples of the whole graph", async () => {
  const sessions = ["old", "new"].map((text) => [
    genAi("execute_tool", "pay", text, [0, 1], { "gen_ai.tool.description": text }, { trace: text }),
  ]);
  const sparql = "SELECT * { ?s ?p ?o } ORDER BY ?s ?p ?o";
  const whole = await queryKg(normalize(sessions.flat()), sparql);
  const parts = sessions.map((rows) => normalize(rows));
  expect(await queryParts(withStructureLast(parts), sparql)).toEqual(whole);
  expect(await queryParts(parts, sparql)).not.toEqual(whole);
});

test("a store that runs out of memory ends the command with a message", () => {
  const rows = Array.from({ length: 400 }, (_, n) => scripted(["pay", "ship"], { trace: `t${n}` })).flat();
  const args = ["query", file(jsonl(rows)), "--sparql", "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"];
  expect(spawnSync(process.execPath, ["--wasm-max-mem-pages=200", CLI, ...args], { encoding: "utf8" })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^otel-kg: .*needs more memory than its store has.*\n$/),
  });
});
