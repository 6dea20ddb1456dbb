import fc from "fast-check";
import { expect, test } from "vitest";
import { readSessions } from "../src/behaviour/read-sessions.ts";
import { Summary } from "../src/behaviour/summary.ts";
import { NAMED_QUERIES, normalize, queryKg, toMermaid } from "../src/index.ts";
import { healthyRun, messyRows } from "./support/arbitraries.ts";
import { cli, file, jsonl } from "./support/files.ts";
import { scripted } from "./support/scripts.ts";
import { agent, genAi, smallRun, usage } from "./support/spans.ts";

const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);

test("the named queries agree with the totals that verify prints, and with themselves on the whole graph", async () => {
  const usageOnAgent = genAi("invoke_agent", "sdk", "sdk", [0, 1], usage(7, 3), { trace: "sdk" });
  await fc.assert(
    fc.asyncProperty(
      fc.oneof(
        healthyRun.map(({ rows }) => rows),
        messyRows,
      ),
      async (rows) => {
        const graph = normalize([...rows, usageOnAgent, ...scripted(["pay!"], { trace: "failing" })]);
        const summary = new Summary();
        summary.add(readSessions(graph));
        const answers = {};
        for (const [name, { sparql }] of Object.entries(NAMED_QUERIES)) {
          answers[name] = (await queryKg(graph, name)).rows;
          expect(answers[name]).toHaveLength((await queryKg(graph, sparql)).rows.length);
        }
        const tokens = answers["tokens-by-agent"];
        expect(["input_tokens", "output_tokens", "model_calls"].map((key) => sum(tokens, key))).toEqual([
          summary.tokens.input,
          summary.tokens.output,
          sum(summary.tallies("model"), "calls"),
        ]);
        expect(sum(answers["failing-tools"], "failed")).toBe(sum(summary.tallies("tool"), "failed"));
        expect(sum(answers["handoff-routes"], "count")).toBe(
          sum([...summary.links("hands_off"), ...summary.links("delegates")], "count"),
        );
        const causes = answers["failure-causes"];
        expect(causes.length).toBeLessThanOrEqual(summary.failedCalls);
        expect(causes.length + sum(causes, "passed_up")).toBeGreaterThanOrEqual(summary.failedCalls);
      },
    ),
    { numRuns: 15 },
  );
});

const graph = normalize([agent("triage", "first", [0, 5]), ...scripted(["+pay!"], { from: 10 })]);

test("a failure comes with what led to it, and the slowest call first", async () => {
  expect((await queryKg(graph, "failure-causes")).rows).toEqual([
    {
      session: "t1",
      came_from: "triage",
      agent: "bot",
      asked_by_span: "bot-m0",
      failed: "+pay",
      error_type: null,
      span: "bot-t0-0",
      passed_up: 0,
      recovered: true,
    },
  ]);
  expect((await queryKg(normalize(smallRun()), "slowest-calls")).rows.map(({ milliseconds }) => milliseconds)).toEqual([
    75, 40, 25, 15,
  ]);
});

test.each([
  ["ASK { ?tool a mas:Tool }", [{ answer: true }]],
  ["SELECT (10 - 2 - 3 AS ?a) ?b { BIND (8 / 2 * 2 AS ?b) FILTER (ABS(?b -4 -1) = 3) }", [{ a: 5, b: 8 }]],
  ["SELECT ?x { { SELECT ?x { BIND (1 AS ?x) BIND (2 AS ?hidden) } } FILTER (!BOUND(?hidden)) }", [{ x: 1 }]],
  ["BASE <urn:a/> PREFIX b: <urn:b:> SELECT ?y { VALUES (?x ?y) { (b:c -2) } FILTER isIRI(?x) }", [{ y: -2 }]],
  [
    `SELECT (COUNT(*) > 0 AS ?any) (GROUP_CONCAT(DISTINCT "a"@en; SEPARATOR="-") AS ?all) {
       ?s a mas:Session FILTER (EXISTS { ?s (mas:hasMASCall/okg:delegatesTo*/mas:hasAgentCall) ?c } && 1 NOT IN (2, -3)) }`,
    [{ any: true, all: "a" }],
  ],
  ["PREFIX mas: <urn:other:>\nASK { ?tool a mas:Tool }", [{ answer: false }]],
  [
    "# select\nCONSTRUCT { <urn:a> a ?type } { ?tool a ?type FILTER (?type = mas:Tool) }",
    [{ subject: "urn:a", predicate: "rdf:type", object: "mas:Tool" }],
  ],
  ["SELECT ?ok ?absent { ?call a mas:ToolCall ; mas:success ?ok }", [{ ok: false, absent: null }]],
])("%s", async (sparql, rows) => {
  expect((await queryKg(graph, sparql)).rows).toEqual(rows);
});

test("the command gives recorded text only on request, and no formula", () => {
  for (const input of [file(jsonl(smallRun())), file(JSON.stringify({ formatVersion: 1, ...normalize(smallRun()) }))]) {
    const all = (...flags) =>
      cli(["query", input, "--sparql", "SELECT ?o { ?s ?p ?o }", ...flags]).stdout.includes("SECRET");
    expect([all(), all("--content", "full")]).toEqual([false, true]);
  }
  expect(cli(["query", file(jsonl(scripted(["+pay!"]))), "--named", "failing-tools", "--format", "csv"]).stdout).toBe(
    "tool,failed,calls,error_types\n'+pay,1,1,\n",
  );
});

test.each([
  [["--sparql-file", file("SELECT ?x\n{ ?x }", "bad.rq")], /bad.rq: not a valid SPARQL query, near line 2/],
  [["--sparql", "DELETE WHERE { ?s ?p ?o }"], /is a SPARQL update/],
  [["--sparql", "PREFIX a: <urn:a> SELECT * { ?s a:b foo:c }"], /"foo:" is not declared/],
  [["--sparql", "ASK { ?s <https://ioc-project.github.io/scope-ontology/mas#content> ?o }"], /add --content full/],
  [["--sparql", "SELECT * { ?s mas:content ?o }"], /add --content full/],
  [[], /give a query/],
])("a bad query is refused before the input is read (%#)", (flags, message) => {
  expect(cli(["query", "absent.jsonl", ...flags])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test("a misspelt term gets a warning, and one in a comment or a text does not count", () => {
  const sparql = 'SELECT ?n { ?c a mas:Toolcall ; mas:errorType ?n ; mas:executes "mas:nothing" } # not mas:content';
  expect(cli(["query", file(jsonl(smallRun())), "--sparql", sparql])).toMatchObject({
    status: 0,
    stderr:
      "otel-kg: warning: the ontology has no mas:Toolcall; the nearest is mas:ToolCall\n" +
      "otel-kg: warning: the ontology has no mas:errorType; the nearest is okg:errorType\n",
  });
});

test("tokens that were not recorded are null, not 0", async () => {
  expect((await queryKg(normalize([agent("idle", "a", [0, 1])]), "tokens-by-agent")).rows).toEqual([
    { agent: "idle", model_calls: 0, input_tokens: null, output_tokens: null },
  ]);
});

test("Mermaid has each link with its count, and an agent without any", () => {
  expect(toMermaid(normalize([...scripted(["a_b", "a_b"]), agent('"lone"', "l", [0, 1], { trace: "t2" })]))).toBe(
    'flowchart LR\n  n0["bot"]\n  n1{{"gpt-4o"}}\n  n2(["a_b"])\n  n3["#34;lone#34;"]\n  n0 -->|"×3"| n1\n  n0 -->|"×2"| n2\n',
  );
});
