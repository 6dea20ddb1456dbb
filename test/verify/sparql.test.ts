import fc from "fast-check";
import { Store } from "oxigraph";
import { describe, expect, test } from "vitest";
import { BUILT_IN } from "../../src/graph/ontology.ts";
import { normalize, ShapesError, toNQuads } from "../../src/index.ts";
import { projectionOf } from "../../src/rdf/json-ld.ts";
import { PREFIXES } from "../../src/rdf/terms.ts";
import { loadShapes } from "../../src/verify/shacl/load-shapes.ts";
import { prepareQuery } from "../../src/verify/shacl/sparql/query.ts";
import { termsOfGraphs } from "../../src/verify/shacl/sparql/terms.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { findings } from "../support/graph.ts";
import { agent, smallRun, tool } from "../support/spans.ts";
import { nestedQuery, SPARQL_PREFIXES, sparql } from "../support/sparql-shapes.ts";

const graph = normalize(smallRun());
const onAgents = (query, more) => `ex:A sh:targetClass mas:AgentCall ; ${sparql(query, more)} .`;
const found = (turtle, engine = "screen", kg = graph) => findings(kg, { engine, shapes: SPARQL_PREFIXES + turtle });
const messages = async (...all) => (await found(...all)).map(({ message }) => message).sort();

describe.each(["screen", "standard"])("sh:sparql in the engine %s", (engine) => {
  test.each([
    ["a pattern", "SELECT $this { $this mas:hasToolCall [ mas:name 'search' ] }", "a1"],
    ["a filter alone", "SELECT $this { FILTER (BOUND($this)) }", "a1 a2"],
    ["an inner group", "SELECT $this { { FILTER (isIRI(?this)) } }", "a1 a2"],
    ["NOT EXISTS", "SELECT $this { FILTER NOT EXISTS { ?t mas:name ?n . $this mas:hasToolCall ?t } }", "a2"],
    ["OPTIONAL", "SELECT $this { OPTIONAL { $this mas:hasToolCall ?t } FILTER (!BOUND(?t)) }", "a2"],
    ["UNION", "SELECT $this { { FILTER (false) } UNION { FILTER EXISTS { $this okg:handsOffTo [] } } }", "a1"],
    ["BIND", "SELECT $this { { BIND ($this AS ?x) } ?x mas:name 'writer' }", "a2"],
    ["a sub-select", "SELECT $this { { SELECT $this { FILTER (BOUND($this)) } } }", "a1 a2"],
    [
      "a variable hidden in a sub-select",
      "SELECT $this { { SELECT $this { $this mas:name ?n } } FILTER (?n = 'writer') }",
      "",
    ],
    [
      "a filter beside a sub-select",
      "SELECT $this { $this mas:id ?a { SELECT $this { } } FILTER (!BOUND(?a) || ?b) }",
      "",
    ],
    ["SELECT *", "SELECT * { { SELECT * { $this mas:hasToolCall _:t } } }", "a1"],
    ["LIMIT", "SELECT $this { $this mas:hasLLMCall ?m } OFFSET 1 LIMIT 1", "a1"],
    ["GROUP BY", "SELECT $this { $this mas:hasLLMCall ?m } GROUP BY $this HAVING (COUNT(?m) = 1)", "a2"],
    [
      "other aggregates",
      "SELECT $this { $this mas:hasLLMCall/mas:name ?n } GROUP BY $this HAVING (GROUP_CONCAT(DISTINCT ?n; SEPARATOR='+') NOT IN ('claude') && COUNT(*) > 0)",
      "a1",
    ],
    ["the class tree", "SELECT $this { $this a/rdfs:subClassOf* mas:ExecutionElement }", "a1 a2"],
    ["no inferred type", "SELECT $this { $this a mas:ExecutionElement }", ""],
    ["an entailed edge", "SELECT $this { $this mas:executes/mas:name 'planner' ; mas:belongsToMASCall [] }", "a1"],
    ["a path of no steps", "SELECT $this { $this okg:delegatesTo* $this }", "a1 a2"],
    ["any predicate", "SELECT $this { $this ?p 'writer' }", "a2"],
    ["its own prefix", "PREFIX m: <urn:otel-kg:term:> select $this { [] m:handsOffTo $this } # MINUS", "a2"],
  ])("pre-binds $this for %s", async (_, query, spans) => {
    const spanIds = (await found(onAgents(query), engine)).map(({ span_id }) => span_id);
    expect(spanIds.sort().join(" ")).toBe(spans);
  });

  test("gives the message, severity, code and path, beside a Core constraint", async () => {
    const turtle = `ex:A sh:targetClass mas:AgentCall ; sh:property [ sh:path (mas:hasToolCall mas:executes) ;
      sh:maxCount 0 ; sh:severity sh:Warning ;
      ${sparql("SELECT * { $this $PATH ?value . ?value mas:name ?n }", 'okg:code "x" ; sh:message "{$value}, {?n}, {?none}"')} ] .`;
    expect(await found(turtle, engine)).toMatchObject([
      { code: "custom_shape", severity: "warning" },
      {
        code: "x",
        severity: "warning",
        property: "hasToolCall/executes",
        message: 'agent call "planner": tool "search", search, (no value)',
      },
    ]);
  });
});

test.each([
  "10 - 2 - 3 = 5 && 10-2-3 = 5 && 10 -2 +3 = 11",
  "8 / 2 * 2 = 8 && 8/2/2 = 2 && 1 - 8 / 2 / 2 - 1 = -2",
  "-2 - -3 * - 2 - (4 - 1 - 1) = -10 && 10 -2*3 -1 IN (9 - 3 - 3, 0)",
  "ABS(1 - 2 - 3) - xsd:integer('1') - '1'^^xsd:integer = 2 && !(1 - 1 - 1 >= 0)",
  "CONCAT ('a', COALESCE (?none, 'b')) = 'ab' && IF(EXISTS { FILTER (3 - 2 - 1 = 0) }, 5, 0) - 1 - 1 = 3",
])("holds: %s", async (expression) => {
  expect(await found(onAgents(`SELECT $this { FILTER (${expression}) }`))).toHaveLength(2);
});

test("?message and ?path come before the shape's", async () => {
  const query = "SELECT $this ?path (CONCAT(?n, '!') AS ?message) { $this ?path ?n FILTER (?n = 'writer') }";
  const kg = normalize(smallRun(), { content: "none" });
  expect(await found(onAgents(query, 'sh:message "no"'), "screen", kg)).toMatchObject([
    { message: 'agent call "writer": writer!', property: "name", severity: "violation" },
  ]);
});

test.each([
  ["sh:targetClass mas:Capability ; sh:targetClass mas:Tool", 4],
  ["sh:targetSubjectsOf mas:hasToolCall", 1],
  ["sh:targetObjectsOf mas:hasLLMCall", 3],
  ["sh:targetNode <urn:otel-kg:node:absent>, 'text'", 2],
  ["sh:targetClass mas:Tool ; sh:deactivated true", 0],
])("runs on the focus nodes of %s", async (target, count) => {
  const { all } = await loadShapes([`${SPARQL_PREFIXES} ex:A ${target} ; ${sparql("SELECT $this {}")} .`]);
  const results = all.runSparql?.(projectionOf(graph, "test")) ?? [];
  expect(results).toHaveLength(count);
});

test("a property shape's query runs also where the path has no value", async () => {
  const query = sparql("SELECT $this { FILTER NOT EXISTS { $this $PATH [] } }");
  expect(
    await messages(`ex:A sh:targetClass mas:AgentCall ; sh:property [ sh:path mas:hasToolCall ; ${query} ] .`),
  ).toEqual(['agent call "writer" violates sh:sparql on hasToolCall (shape A)']);
});

test("a query reads the terms of a user's ontology", async () => {
  const ontology = `${SPARQL_PREFIXES.split("ex:prefixes")[0]} @prefix owl: <http://www.w3.org/2002/07/owl#> .
    ex:Ticket a owl:Class ; rdfs:subClassOf mas:Element .
    ex:priority a owl:DatatypeProperty ; rdfs:domain ex:Ticket ; rdfs:range xsd:integer .`;
  const nodes = [...graph.nodes, ...[1, 5].map((n) => ({ id: `k${n}`, node_type: "ex:Ticket", "ex:priority": n }))];
  const query = "SELECT * { $this a/rdfs:subClassOf mas:Element ; ex:priority ?p FILTER (?p > 3) }";
  const shapes = `${SPARQL_PREFIXES} ex:A sh:targetClass mas:Element ; ${sparql(query, 'okg:code "high"')} .`;
  const all = await findings({ nodes, edges: graph.edges }, { shapes, ontology });
  expect(all.filter(({ code }) => code === "high")).toMatchObject([{ node_id: "k5" }]);
  await expect(findings(graph, { shapes })).rejects.toThrow(/ex:priority is no term .* --ontology/);
});

test("a property shape within another runs on its values, and a deactivated constraint on none", async () => {
  const inner = `sh:path mas:name ; ${sparql("SELECT * { $this $PATH ?value }")} ; ${sparql("nonsense", "sh:deactivated true")}`;
  const turtle = `ex:A sh:targetClass mas:AgentCall ; sh:property [ sh:path mas:hasToolCall ; sh:property [ ${inner} ] ] .`;
  expect(await messages(turtle)).toEqual(['tool call "search" violates sh:sparql on name']);
});

test("prefixes follow owl:imports within the shapes", async () => {
  const turtle = `ex:prefixes <http://www.w3.org/2002/07/owl#imports> ex:more .
    ex:more <http://www.w3.org/2002/07/owl#imports> ex:prefixes ;
      sh:declare [ sh:prefix "m" ; sh:namespace "${PREFIXES.mas}"^^xsd:anyURI ] .`;
  expect(await messages(turtle + onAgents("SELECT $this { $this m:hasToolCall [] }", "a sh:SPARQLConstraint"))).toEqual(
    ['agent call "planner" violates sh:sparql (shape A)'],
  );
});

describe("recorded text", () => {
  const kg = normalize([agent("planner", "a1", [0, 9], { input: "SECRET 4111" })]);
  const withText = (value) =>
    `SELECT * { $this mas:name ?name ; mas:hasInitialState/mas:content ?text BIND (${value} AS ?value) BIND (?value AS ?path) }`;

  test.each([
    ["?text", "(recorded text)"],
    ["SUBSTR(?text, 2)", "(recorded text)"],
    ["IRI(CONCAT('urn:otel-kg:node:', ENCODE_FOR_URI(?text)))", "(recorded text)"],
    ["IRI(CONCAT('urn:x:', ENCODE_FOR_URI(?text)))", "(recorded text)"],
    ["STRDT(?text, xsd:boolean)", "(recorded text)"],
    ["STRLEN('') + xsd:integer(STRAFTER(?text, ' '))", "(recorded text)"],
    ["STRLEN(?text)", "11"],
    ["?name", "planner"],
    ["'too long'", "too long"],
  ])("%s is shown as %s", async (value, shown) => {
    const [finding, ...others] = await found(onAgents(withText(value), 'sh:message "{?value}"'), "screen", kg);
    expect([finding.message, finding.property, others]).toEqual([`agent call "planner": ${shown}`, undefined, []]);
  });

  test.each([
    "ex:A sh:targetObjectsOf mas:content ; QUERY .|SELECT $this ($this AS ?message) {}",
    "ex:A sh:targetClass mas:State ; QUERY .|SELECT $this ?message { $this !a ?message }",
    "ex:A sh:targetClass mas:State ; QUERY .|SELECT $this ?message { $this mas:name ?message }",
    "ex:A sh:targetClass mas:State ; sh:property [ sh:path mas:content ; QUERY ] .|SELECT * { $this $PATH ?message }",
  ])("stays out of %s", async (text) => {
    const [turtle, query] = text.split("|");
    const named = kg.nodes.map((node) => (node.node_type === "State" ? { ...node, name: "SECRET" } : node));
    const all = await found(turtle.split("QUERY").join(sparql(query, 'sh:message "{$this} {?message}"')), "screen", {
      nodes: named,
      edges: kg.edges,
    });
    expect(all.length).toBeGreaterThan(0);
    expect(JSON.stringify(all)).not.toContain("SECRET");
  });
});

test.each([
  [onAgents("SELECT $this {\n$this mas:name ?n\nMINUS { $this mas:id ?n } }"), /^shapes:12: MINUS is not allowed/],
  [onAgents("SELECT $this { service <urn:otel-kg:node:x> { } }"), /^shapes:10: SERVICE is not allowed/],
  [onAgents("SELECT $this { } VALUES ?x { 1 }"), /VALUES is not allowed/],
  [onAgents("SELECT $this { BIND (1 AS $this) }"), /AS \$this is not allowed/],
  [onAgents("SELECT $this {\n{ SELECT ?n { $this mas:name ?n } } }"), /:11: .* every SELECT to return \$this/],
  [onAgents("SELECT $this { { SELECT * { FILTER (BOUND($this)) } } }"), /every SELECT to return \$this/],
  [onAgents("SELECT ?n { $this mas:name ?n }"), /every SELECT to return \$this/],
  [onAgents("SELECT $this { GRAPH $shapesGraph { } }"), /GRAPH cannot be run/],
  [onAgents("SELECT $this { $this $PATH ?x }"), /\$PATH can stand only/],
  [onAgents("ASK { }"), /needs a SELECT query/],
  [onAgents("SELECT $this {\n\n$this mas:name }"), /:12: not a valid SPARQL query/],
  [onAgents("SELECT $this {\n$this mas:traceId ?x }"), /:11: mas:traceId is no term .* nearest is okg:traceId$/],
  [onAgents("SELECT $this { FILTER (ex:isBad($this)) }"), /ex:isBad is no term/],
  [onAgents("SELECT $this { $this my:name ?x }"), /the prefix "my:" is not declared/],
  [onAgents("SELECT $this (true AS ?failure) { }"), /:10: the query gave \?failure true/],
  [
    `ex:prefixes sh:declare [ sh:prefix "mas" ; sh:namespace "urn:x:" ] . ${onAgents("SELECT $this {}")}`,
    /two namespaces/,
  ],
  ["ex:A sh:targetClass mas:Tool ;\nsh:sparql ex:Absent .", /:11: sh:sparql needs a constraint with one sh:select/],
  ['ex:A sh:targetClass mas:Tool ; sh:select "SELECT $this {}" .', /:10: no sh:sparql refers to this/],
  ['ex:A sh:targetClass mas:Tool ;\nsh:target [ sh:select "SELECT ?this {}" ] .', /:11: sh:target cannot be run/],
  [`ex:A sh:targetClass mas:Tool ; sh:not [ ${sparql("SELECT $this {}")} ] .`, /:10: .* that sh:not refers to/],
  [
    `ex:A sh:targetClass mas:Tool ; sh:or ([ sh:property [ sh:path mas:id ; ${sparql("SELECT $this {}")} ] ]) .`,
    /that sh:or refers to/,
  ],
])("is an error, never a pass: %s", async (turtle, message) => {
  const error = await found(turtle).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ShapesError);
  expect(error.message).toMatch(message);
});

test("the plan gives what the query as written gives, on each focus node", async () => {
  const store = new Store();
  store.load(await toNQuads(graph), { format: "application/n-quads" });
  const context = { store: new Store(), prefixes: new Map(Object.entries(PREFIXES)), terms: termsOfGraphs(BUILT_IN) };
  const prologue = [...context.prefixes].map(([prefix, iri]) => `PREFIX ${prefix}: <${iri}> `).join("");
  const focus = (store.query(`${prologue} SELECT ?x { ?x a mas:AgentCall }`) as Map<string, object>[]).map((row) =>
    String(row.get("x")),
  );
  const rows = (text) =>
    (store.query(text) as []).map((row: Map<string, object>) => `${row.get("this")} ${row.get("value")}`).sort();
  fc.assert(
    fc.property(nestedQuery, (query) => {
      const asWritten = `${prologue} SELECT * { VALUES ?this { ${focus.join(" ")} } LATERAL { ${query} } }`;
      expect(rows(prepareQuery(query, context).on(focus))).toEqual(rows(asWritten));
    }),
    { seed: 15, numRuns: 300 },
  );
});

test("a query sees every session, whatever the threads, and cannot be run in shards", () => {
  const spans = Array.from({ length: 2100 }, (_, n) =>
    tool("pay", `t${n}`, [n, n + 1], { trace: `r${n}`, attributes: { "gen_ai.tool.call.id": `c${n % 2099}` } }),
  );
  const input = file(jsonl(spans));
  const query = "SELECT $this { $this okg:toolCallId ?id . ?other okg:toolCallId ?id FILTER (?other != $this) }";
  const shapes = file(`${SPARQL_PREFIXES} ex:A sh:targetClass mas:ToolCall ; ${sparql(query)} .`);
  const { stdout } = cli(["verify", input, "--shapes", shapes, "--threads", "2", "--format", "json"]);
  expect(
    JSON.parse(stdout)
      .shacl.violations.map(({ span_id }) => span_id)
      .sort(),
  ).toEqual(["t0", "t2099"]);
  expect(cli(["verify", input, "--shapes", shapes, "--shard", "1/2"]).stderr).toMatch(/across sessions/);
});
