import { resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compareKg, loadOntology, mergeKg, normalize, queryKg, streamSessions, verifyKg } from "../../src/index.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { agent, chat, span, tool } from "../support/spans.ts";

const TICKETS = resolve("examples/tickets/acme.ttl");
const CUSTOMERS = file(`@prefix acme: <https://acme.example/terms#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix mas: <https://ioc-project.github.io/scope-ontology/mas#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
acme:Customer a owl:Class ; rdfs:subClassOf mas:StructuralElement .
acme:Refund a owl:Class ; rdfs:subClassOf mas:ToolCall .
acme:raisedBy a owl:ObjectProperty ; rdfs:domain acme:Ticket ; rdfs:range acme:Customer .
acme:tier a owl:DatatypeProperty ; rdfs:domain acme:Customer ; rdfs:range xsd:integer .
acme:trial a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain mas:Session ; rdfs:range xsd:boolean .`);
const ontology = await loadOntology([TICKETS, CUSTOMERS]);

const customer = { type: "Customer", edge: "raisedBy", name: "customer", properties: { tier: "tier" } };
const row = {
  match: { attribute: "ticket" },
  properties: { "acme:trial": "trial" },
  nodes: [
    {
      type: "acme:Ticket",
      edge: "acme:opened",
      name: "ticket",
      properties: { "acme:priority": "priority", "acme:summary": "summary", "acme:queue": "queues" },
      nodes: [customer],
    },
  ],
};
const options = { handlers: [row], ontology };

function session(trace, own = {}) {
  const attributes = { ticket: "T-1", priority: "2", summary: "SECRET", customer: "c1", trial: "true", ...own };
  return [
    agent("desk", "a", [0, 100], { trace }),
    chat("m", [1, 9], { trace, parent: "a" }),
    tool("open_ticket", "t", [10, 50], { trace, parent: "a", attributes }),
    span("POST /tickets", "h", [20, 30], { ticket: "T-1", queues: ["billing", "vip"] }, { trace, parent: "t" }),
  ];
}
const spans = [...session("t1", { tier: "2" }), ...session("t2", { tier: "1" })];
const graph = normalize(spans, options);
const ofType = (type, { nodes } = graph) => nodes.filter(({ node_type }) => node_type === type);

test("a row without a kind adds to the calls that the built-in rows read", async () => {
  expect(ofType("ToolCall")).toHaveLength(2);
  expect(ofType("Session").map((node) => node["acme:trial"])).toEqual([true, true]);
  expect(ofType("acme:Ticket")).toMatchObject([
    { name: "T-1", sessionId: "t1", "acme:priority": 2, "acme:summary": "SECRET", "acme:queue": ["billing", "vip"] },
    { name: "T-1", sessionId: "t2" },
  ]);
  expect(ofType("acme:Customer")).toMatchObject([{ name: "c1", layer: "structural", "acme:tier": [1, 2] }]);
  expect(await verifyKg(graph.nodes, graph.edges, "run", { ontology, strict: true })).toMatchObject({ ok: true });
  const sparql = "SELECT ?tool (COUNT(*) AS ?n) { ?c acme:opened/acme:raisedBy ?who ; mas:name ?tool } GROUP BY ?tool";
  expect((await queryKg(graph, sparql, { ontology })).rows).toEqual([{ tool: "open_ticket", n: 2 }]);
  expect(compareKg(graph, normalize(spans)).passed).toBe(true);
});

test("the graph is the same in any order, streamed, and on threads", async () => {
  const shuffled = fc.shuffledSubarray(spans, { minLength: spans.length });
  fc.assert(fc.property(shuffled, (rows) => void expect(jsonl([normalize(rows, options)])).toBe(jsonl([graph]))));
  const [path, parts, { coverage: _, ...expected }] = [file(jsonl(spans)), [], graph];
  for await (const part of streamSessions(path, options)) parts.push(part);
  expect(mergeKg(parts)).toEqual(expected);
  const config = file(JSON.stringify({ handlers: [row], ontology: [TICKETS, CUSTOMERS] }));
  const { stdout } = cli(["normalize", path, "--config", config, "--threads", "2"]);
  expect(JSON.parse(stdout)).toEqual({ formatVersion: 1, ...expected });
  expect(cli(["verify", path, "--config", config, "--threads", "2", "--strict"]).status).toBe(0);
  expect(cli(["verify", file(stdout)]).stdout).toContain("--ontology");
  expect(cli(["verify", file(stdout), "--ontology", TICKETS, "--ontology", CUSTOMERS]).status).toBe(0);
  expect(cli(["normalize", path, "--config", config, "--format", "turtle"]).stdout).toContain("acme:Customer");
  const query = ["query", path, "--config", config, "--sparql"];
  expect(cli([...query, "SELECT * { ?t acme:summary ?s }"]).stderr).toContain("acme:summary, which is recorded text");
  expect(cli([...query, "SELECT * { ?t acme:priorty ?s }"]).stderr).toContain("the nearest is acme:priority");
});

test("recorded text stays out, and a value of the wrong type fails verification", async () => {
  const { nodes, edges } = normalize(session("t1", { priority: "SECRET" }), { ...options, content: "none" });
  expect(JSON.stringify(nodes)).not.toContain("SECRET");
  const { structural_checks } = await verifyKg(nodes, edges, "run", { ontology });
  expect(structural_checks.check_user_properties.violations).toMatchObject([{ code: "wrong_datatype" }]);
});

test("a handler in code gives a call and its additions at once", () => {
  const read = () => ({ kind: "tool", nodes: [{ type: "Ticket", edge: "opened", properties: { due: new Date(0) } }] });
  const made = normalize([span("acme/open", "s", [0, 1])], { handlers: [{ match: {}, read }], ontology });
  expect(ofType("acme:Ticket", made)).toMatchObject([{ "acme:due": "1970-01-01" }]);
  expect(made.edges.find(({ edge_type }) => edge_type === "acme:opened").from_id).toBe(ofType("ToolCall", made)[0].id);
});

test.each([
  [{ handlers: [row] }, /property "acme:trial", which is not in your ontology; give the Turtle file/],
  [{ ontology, handlers: [{ match: {}, properties: { "acme:tiar": "tier" } }] }, /the nearest is "acme:tier"/],
  [{ ontology, handlers: [{ match: {}, properties: { success: "trial" } }] }, /"success", which is not in your/],
  [{ ontology, handlers: [{ match: {}, nodes: [{ type: "Refund", edge: "opened" }] }] }, /Only spans make those/],
  [{ ontology, handlers: [{ match: {}, fields: { name: "ticket" } }] }, /kind/],
])("what cannot be added is an error: %#", (given, message) => {
  expect(() => normalize(spans, given)).toThrow(message);
});
