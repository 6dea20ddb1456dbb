import { readdirSync, readFileSync } from "node:fs";
import { Parser, Store } from "n3";
import { expect, test } from "vitest";
import { OWL, PREFIXES } from "../../src/graph/namespaces.ts";
import { BUILT_IN, CLASSES, EDGES } from "../../src/graph/ontology.ts";
import { DERIVED } from "../../src/rdf/derived.ts";

const { rdf, rdfs, prov, okg } = PREFIXES;
const FILES = readdirSync("ontology").map((name) => [
  name,
  new Parser().parse(readFileSync(`ontology/${name}`, "utf8")),
]);
const all = new Store(FILES.flatMap(([, quads]) => quads));
const objects = (subject, predicate) => all.getObjects(subject, predicate, null).map(({ value }) => value);

test("every term has one label and one comment", () => {
  const terms = all.getSubjects(null, null, null).filter((term) => /scope-ontology|^urn:otel-kg/.test(term.value));
  expect(terms.length).toBeGreaterThan(BUILT_IN.names.size);
  const lacks = (term) => ["label", "comment"].some((name) => objects(term, rdfs + name).length !== 1);
  expect(terms.filter(lacks).map(({ value }) => value)).toEqual([]);
});

test.each(FILES)("%s declares each term and union that it uses, as OWL 2 DL asks", (_name, quads) => {
  const declared = new Set(
    quads.filter(({ predicate }) => predicate.value === `${rdf}type`).map((quad) => quad.subject.value),
  );
  const used = quads
    .flatMap(({ subject, predicate, object }) => [subject, predicate, object])
    .filter(({ termType, value }) => termType === "NamedNode" && (value.startsWith(prov) || !value.includes("w3.org")));
  const unions = quads.filter(({ predicate }) => predicate.value === `${OWL}unionOf`).map(({ subject }) => subject);
  expect(unions.length).toBeGreaterThan(5);
  expect([...used, ...unions].filter(({ value }) => !declared.has(value))).toEqual([]);
});

test("the terms that only RDF has are those that the ontology marks so, and PROV-O's times", () => {
  const marked = all.getSubjects(`${okg}rdfOnly`, null, null).map(({ value }) => value);
  expect([...DERIVED.values()].map(({ iri }) => iri).sort()).toEqual(
    [...marked, `${prov}startedAtTime`, `${prov}endedAtTime`].sort(),
  );
});

test("each edge that is aligned with PROV-O joins the kinds of thing that PROV-O asks for", () => {
  const ENDS = {
    wasAssociatedWith: ["Activity", "SoftwareAgent"],
    used: ["Activity", "Entity"],
    wasInformedBy: ["Activity", "Activity"],
    wasInfluencedBy: ["Activity", "Activity"],
  };
  const inProv = (iri, predicate) => objects(iri, rdfs + predicate).flatMap((each) => each.split(prov)[1] ?? []);
  const kindsOf = (name) => CLASSES.get(name).lineage.flatMap((each) => inProv(CLASSES.get(each).iri, "subClassOf"));
  expect([...CLASSES.keys()].filter((name) => kindsOf(name).length > 1)).toEqual([]);
  const aligned = [...EDGES.values()].flatMap((edge) =>
    inProv(edge.iri, "subPropertyOf").map((parent) => [edge, parent]),
  );
  expect(aligned).toHaveLength(10);
  for (const [{ domain, range }, parent] of aligned)
    expect([domain, range].map((names) => [...new Set(names.map((name) => kindsOf(name)[0]))].join())).toEqual(
      ENDS[parent],
    );
});
