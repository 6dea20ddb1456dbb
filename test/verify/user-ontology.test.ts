import fc from "fast-check";
import { Parser, termToId } from "n3";
import { describe, expect, test } from "vitest";
import { loadOntology } from "../../src/graph/load-ontology.ts";
import { OWL, PREFIXES } from "../../src/graph/namespaces.ts";
import { BUILT_IN, withoutRecordedText } from "../../src/graph/ontology.ts";
import { InputError, normalize, OptionsError, toJsonLd, toNQuads, toTurtle, verifyKg } from "../../src/index.ts";
import { projectionOf } from "../../src/rdf/json-ld.ts";
import { readJsonLd } from "../../src/verify/shacl/engines.ts";
import { loadShapes } from "../../src/verify/shacl/load-shapes.ts";
import { file } from "../support/files.ts";
import { bySpan, findingsOf } from "../support/graph.ts";
import { smallRun } from "../support/spans.ts";

const ACME = "https://acme.example/terms#";
/** One line, so that a body starts on line 2. */
const HEAD = `${Object.entries({ ...PREFIXES, owl: OWL, acme: ACME, sh: "http://www.w3.org/ns/shacl#" })
  .map(([prefix, iri]) => `@prefix ${prefix}: <${iri}> .`)
  .join(" ")}\n`;
const MORE = `${HEAD}
  <https://acme.example/more> a owl:Ontology ; owl:imports <urn:x:nowhere> .
  mas:ToolCall a owl:Class ; rdfs:label "Werkzeugaufruf"@de .
  acme:Audited a owl:Class ; okg:abstract true ; rdfs:subClassOf prov:Activity, [ a owl:Restriction ] .
  acme:Refund a owl:Class ; rdfs:subClassOf mas:ToolCall, acme:Audited .
  acme:Customer a rdfs:Class .
  acme:escalated a owl:ObjectProperty ; rdfs:subPropertyOf acme:opened .
  acme:openedBy a owl:ObjectProperty ; owl:inverseOf acme:opened .
  acme:hasPart a owl:ObjectProperty ; okg:containment true .
  acme:at a owl:DatatypeProperty ; rdfs:range xsd:dateTime .
  acme:link a rdf:Property ; rdfs:range xsd:anyURI .
  acme:name a owl:DatatypeProperty ; rdfs:domain [ owl:unionOf (acme:Customer acme:Audited) ] .`;
const SOURCES = ["examples/tickets/acme.ttl", MORE];
const ontology = await loadOntology(SOURCES);

function extended(ticket = {}) {
  const graph = normalize(smallRun());
  const call = Object.assign(bySpan(graph, "t1"), { node_type: "acme:Refund", "acme:at": "2026-03-01T09:30:00+01:00" });
  graph.nodes.push(
    {
      id: "T",
      node_type: "acme:Ticket",
      sessionId: call.sessionId,
      "acme:priority": 2,
      "acme:due": "2028-02-29",
      ...ticket,
    },
    { id: "C", node_type: "acme:Customer", "acme:name": "Ada", "acme:link": ["https://a.example/1", "urn:x:2"] },
  );
  graph.edges.push({ edge_type: "acme:escalated", from_id: call.id, to_id: "T" });
  return graph;
}

const verify = ({ nodes, edges }, options) => verifyKg(nodes, edges, "run", { ontology, ...options });
const faults = async (graph, options) =>
  findingsOf(await verify(graph, options)).map(({ code, property }) => `${code} ${property}`);
const lines = (quads) =>
  quads.map((quad) => [quad.subject, quad.predicate, quad.object].map((term) => termToId(term)).join(" ")).sort();

describe.each(["screen", "standard"])("%s", (engine) => {
  test("a graph with a user's terms passes, and a subclass keeps the duties of its parent", async () => {
    const graph = extended();
    expect(await faults(graph, { engine, strict: true, ontology: SOURCES })).toEqual([]);
    delete bySpan(graph, "t1").sessionId;
    expect(findingsOf(await verify(graph, { engine }))).toMatchObject([
      { code: "missing_value", message: expect.stringMatching(/^tool call /) },
    ]);
  });

  test("a user's shapes target and name their terms", async () => {
    const shapes = `${HEAD} acme:S sh:targetClass acme:Audited ; sh:property
      [ sh:path (acme:opened acme:priority) ; sh:maxInclusive 1 ], [ sh:path acme:opened ; sh:class acme:Ticket ; sh:minCount 1 ] .`;
    expect(await faults(extended(), { engine, shapes })).toEqual(["custom_shape acme:opened/acme:priority"]);
    await expect(verify(extended(), { engine, shapes, ontology: undefined })).rejects.toThrow(/option ontology/);
    await expect(verify(extended(), { engine, shapes: shapes.replace("priority", "priorty") })).rejects.toThrow(
      /nearest is acme:priority/,
    );
  });
});

test("both engines agree on any values of a user's properties", async () => {
  const shapes = `${HEAD} acme:S sh:targetClass acme:Ticket ; sh:property [ sh:path acme:due ; sh:datatype xsd:date ],
    [ sh:path acme:priority ; sh:datatype xsd:int ; sh:minInclusive 1 ], [ sh:path acme:priority ; sh:not [ sh:in ("2"^^xsd:int) ] ] .`;
  const value = fc.constantFrom("2026-01-01", "2026-02-30", "soon", 0, 2, 3, 2.5, 2 ** 31, true, [2, 3], undefined);
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.record({ "acme:due": value, "acme:priority": value }), { minLength: 4 }),
      async (all) => {
        const graph = {
          nodes: all.map((each, at) => ({ id: `T${at}`, node_type: "acme:Ticket", sessionId: "s", ...each })),
          edges: [],
        };
        expect(await verify(graph, { shapes })).toEqual(await verify(graph, { shapes, engine: "standard" }));
      },
    ),
    { numRuns: 10 },
  );
});

test.each([
  [{ "acme:priority": "2" }, "wrong_datatype acme:priority"],
  [{ "acme:priority": 2 ** 31 }, "wrong_datatype acme:priority"],
  [{ "acme:due": "2027-02-29" }, "wrong_datatype acme:due"],
  [{ "acme:at": "2027-02-01 10:00" }, "wrong_datatype acme:at"],
  [{ "acme:priority": [1, 2] }, "too_many_values acme:priority"],
  [{ priority: 3 }, "too_many_values acme:priority"],
  [{ "acme:name": "x" }, "property_domain acme:name"],
  [{ "acme:prio": 1 }, "unknown_property acme:prio"],
])("a ticket with %j fails", async (ticket, fault) => {
  expect(await faults(extended(ticket), { shacl: false })).toEqual([fault]);
});

test("a user's edges have domains, ranges and cycles, and their abstract class has no nodes", async () => {
  const graph = extended();
  graph.nodes.push({ id: "A", node_type: "acme:Audited" });
  graph.edges.push(
    { edge_type: "acme:escalated", from_id: "T", to_id: "C" },
    { edge_type: "acme:hasPart", from_id: "T", to_id: "T" },
  );
  expect((await faults(graph)).sort()).toEqual([
    "abstract_class node_type",
    "containment_cycle acme:hasPart",
    "edge_domain acme:escalated",
    "edge_range acme:escalated",
  ]);
});

test("without the ontology, each kind of term fails with the option's name, and RDF is refused", async () => {
  const graph = extended();
  const named = findingsOf(await verify(graph, { ontology: undefined })).filter(({ message }) =>
    /option ontology/.test(message),
  );
  expect(new Set(named.map(({ code }) => code))).toEqual(
    new Set(["unknown_node_type", "unknown_edge_type", "unknown_property"]),
  );
  expect(() => toJsonLd(graph)).toThrow(/acme:Refund.*option ontology/);
  await expect(toTurtle(graph)).rejects.toThrow(InputError);
  expect(() => toJsonLd(graph, { ontology: SOURCES })).toThrow(OptionsError);
});

test("every format has the user's IRIs, datatypes and entailed edges", async () => {
  const graph = extended();
  const triples = lines(await readJsonLd(projectionOf(graph, "test", ontology)));
  for (const write of [toTurtle, toNQuads])
    expect(lines(new Parser().parse(await write(graph, { ontology: SOURCES })))).toEqual(triples);
  const [call, ticket] = [bySpan(graph, "t1").id, "T"].map((id) => `urn:otel-kg:node:${id}`);
  expect(triples).toEqual(
    expect.arrayContaining([
      `${ticket} ${ACME}priority "2"^^${PREFIXES.xsd}int`,
      `${ticket} ${ACME}due "2028-02-29"^^${PREFIXES.xsd}date`,
      `${call} ${ACME}at "2026-03-01T09:30:00+01:00"^^${PREFIXES.xsd}dateTime`,
      `urn:otel-kg:node:C ${ACME}link "urn:x:2"^^${PREFIXES.xsd}anyURI`,
      `${call} ${ACME}opened ${ticket}`,
      `${ticket} ${ACME}openedBy ${call}`,
      `${call} ${PREFIXES.okg}callKind "tool"`,
      `${ACME}Refund ${PREFIXES.rdfs}subClassOf ${PREFIXES.mas}ToolCall`,
      `${ACME}Refund ${PREFIXES.rdfs}subClassOf ${ACME}Audited`,
    ]),
  );
});

test("a local name or an IRI stands for a term, but a built-in name stays built in", () => {
  const spelt = (as) => JSON.parse(JSON.stringify(extended()).replace(/"acme:(?!name)/g, `"${as}`));
  for (const as of ["", ACME]) expect(toJsonLd(spelt(as), { ontology })).toEqual(toJsonLd(extended(), { ontology }));
  expect(ontology.aliases.has("name")).toBe(false);
});

test("a user's text is recorded text unless the file says otherwise", () => {
  const kept = { id: "T", node_type: "acme:Ticket", "acme:queue": "billing", priority: 2, "acme:due": "2026-01-01" };
  expect(
    withoutRecordedText({ ...kept, "acme:summary": "x", summary: "x", "acme:link": "x", "acme:name": "x" }, ontology),
  ).toEqual(kept);
});

test("an ontology crosses threads, is made again from its texts, and leaves the built-in one alone", async () => {
  expect(await faults(extended(), { ontology: structuredClone(ontology) })).toEqual([]);
  expect(await loadOntology(ontology.texts)).toMatchObject({ classes: ontology.classes, aliases: ontology.aliases });
  expect(BUILT_IN.classes.has("acme:Ticket")).toBe(false);
});

test("shapes on a class that sessions may share are not checked a session at a time", async () => {
  const isLocal = async (name) =>
    (await loadShapes([`${HEAD} [] sh:targetClass ${name} ; sh:nodeKind sh:IRI .`], ontology)).sessionLocal;
  expect([await isLocal("acme:Ticket"), await isLocal("acme:Customer")]).toEqual([true, false]);
});

test.each([
  ["acme:A a owl:Class .\nacme:B a", /:3: not valid Turtle/],
  [
    "acme:A a owl:Class ; rdfs:subClassOf mas:Tool .\nmas:Tool rdfs:subClassOf acme:A .",
    /:3: mas:Tool is a built-in term/,
  ],
  ["mas:name a owl:Class .", /:2: mas:name is a built-in term/],
  ["mas:content okg:recordedText false .", /:2: mas:content is a built-in term/],
  ["mas:Robot a owl:Class .", /:2: mas:Robot is in a built-in namespace/],
  [
    "\nacme:A a owl:Class ; rdfs:subClassOf acme:B .\nacme:B a owl:Class ; rdfs:subClassOf acme:A .",
    /:3: .*cycle acme:A → acme:B → acme:A/,
  ],
  ["acme:p a owl:ObjectProperty ; rdfs:subPropertyOf acme:p .", /:2: acme:p is its own subproperty/],
  ["acme:A a owl:Class ; rdfs:subClassOf mas:Toolcall .", /:2: .*the nearest is mas:ToolCall/],
  [
    "acme:p a owl:ObjectProperty ; rdfs:range acme:Nothing .",
    /:2: acme:p has rdfs:range acme:Nothing, which is no class/,
  ],
  ["acme:p a owl:ObjectProperty ; rdfs:domain mas:Tool, mas:LLM .", /:2: .*owl:unionOf/],
  [
    "acme:p a owl:ObjectProperty ; rdfs:domain [ owl:unionOf _:l ] . _:l rdf:first mas:LLM ; rdf:rest _:l .",
    /:2: acme:p needs a class/,
  ],
  ["acme:p a owl:DatatypeProperty ; rdfs:range xsd:datetime .", /:2: acme:p has the range xsd:datetime/],
  ["acme:p a owl:DatatypeProperty, owl:ObjectProperty .", /:2: acme:p is declared as/],
  ["acme:p a owl:DatatypeProperty ; okg:recordText true .", /:2: .*the nearest is okg:recordedText/],
  ['acme:p a owl:DatatypeProperty ; okg:recordedText "no" .', /:2: acme:p needs either true or false/],
  ["acme:p rdfs:domain mas:Tool .", /:2: acme:p is not declared/],
  ["<#A> a owl:Class .", /:2: .*relative IRI/],
  ["acme:A a owl:Class .\n@prefix acme: <urn:x:> .\nacme:B a owl:Class .", /:4: acme:B needs another prefix/],
  ["", /: defines no owl:Class/],
])("a faulty file is refused with its name and line: %s", async (body, message) => {
  const path = file(HEAD + body);
  const error = await loadOntology(path).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error).toMatchObject({ file: path, message: expect.stringMatching(message) });
});

test("a missing file is refused", async () => {
  await expect(loadOntology("nowhere.ttl")).rejects.toThrow(/^nowhere.ttl: cannot be read/);
});
