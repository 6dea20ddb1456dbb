/** Derives TypeScript tables and types from the Turtle files, so that nothing parses them at run time. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { Parser, type Quad, Store, type Term } from "n3";

const OWL = "http://www.w3.org/2002/07/owl#";
const RDFS = "http://www.w3.org/2000/01/rdf-schema#";
const TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
const OKG = "urn:otel-kg:term:";
const TS_TYPES: Record<string, string> = { string: "string", boolean: "boolean" };

function parseFolder(folder: string): Quad[] {
  return readdirSync(folder)
    .sort()
    .flatMap((file) => new Parser().parse(readFileSync(`${folder}/${file}`, "utf8")));
}

const ontology = new Store(parseFolder("ontology"));
const lists = ontology.extractLists();
const local = (term: Term): string => term.value.replace(/.*[#:]/, "");
const one = (term: Term, predicate: string): Term | undefined => ontology.getObjects(term, predicate, null)[0];
const flag = (term: Term, name: string): boolean => one(term, OKG + name)?.value === "true";

function nameOf(term: Term, predicate: string): string | undefined {
  const object = one(term, predicate);
  return object && local(object);
}

function classesOf(term: Term, predicate: string): string[] {
  const object = one(term, predicate) as Term;
  const union = one(object, `${OWL}unionOf`);
  return ((union ? lists[union.value] : [object]) as Term[]).map(local);
}

function lineage(term: Term): Term[] {
  const parent = one(term, `${RDFS}subClassOf`);
  return parent ? [term, ...lineage(parent)] : [term];
}

function inherited(term: Term, name: string): string | undefined {
  return lineage(term).flatMap((ancestor) => one(ancestor, OKG + name)?.value ?? [])[0];
}

function table<Row>(type: string, describe: (term: Term) => Row): Record<string, Row & { iri: string }> {
  const terms = ontology.getSubjects(TYPE, OWL + type, null);
  return Object.fromEntries(terms.map((term) => [local(term), { iri: term.value, ...describe(term) }]));
}

const classes = table("Class", (term) => ({
  lineage: lineage(term).map(local),
  abstract: flag(term, "abstract"),
  layer: inherited(term, "classLayer"),
  level: inherited(term, "classLevel"),
  addedLater: flag(term, "addedLater"),
}));
const properties = table("DatatypeProperty", (term) => ({
  domain: classesOf(term, `${RDFS}domain`),
  datatype: nameOf(term, `${RDFS}range`) as string,
  list: ontology.countQuads(term, TYPE, `${OWL}FunctionalProperty`, null) === 0,
  recordedText: flag(term, "recordedText"),
  addedLater: flag(term, "addedLater"),
  comment: one(term, `${RDFS}comment`)?.value,
}));
const edges = table("ObjectProperty", (term) => ({
  domain: classesOf(term, `${RDFS}domain`),
  range: classesOf(term, `${RDFS}range`),
  parent: nameOf(term, `${RDFS}subPropertyOf`),
  inverseOf: nameOf(term, `${OWL}inverseOf`),
  containment: flag(term, "containment"),
  addedLater: flag(term, "addedLater"),
}));

const union = (names: string[]): string => names.map((name) => JSON.stringify(name)).join(" | ");
const data = (value: unknown): string => JSON.stringify(value, (key, item) => (key === "comment" ? undefined : item));
const members = Object.entries(properties).map(
  ([key, { comment, datatype, list }]) =>
    `  /** ${comment} */\n  ${key}?: ${TS_TYPES[datatype] ?? "number"}${list ? "[]" : ""};`,
);

writeFileSync(
  "src/graph/vocabulary.generated.ts",
  `// Generated from ontology/ by scripts/generate.ts.
export type NodeType = ${union(Object.keys(classes).filter((name) => !classes[name]?.abstract))};
export type EdgeType = ${union(Object.keys(edges))};
export interface NodeProperties {
${members.join("\n")}
}
export const CLASS_TABLE = ${data(classes)};
export const PROPERTY_TABLE = ${data(properties)};
export const EDGE_TABLE = ${data(edges)};
`,
);

const encode = (term: Term): string[] =>
  term.termType === "Literal" ? [term.termType, term.value, term.datatype.value] : [term.termType, term.value];
const triples = parseFolder("shapes").map((quad) => [quad.subject, quad.predicate, quad.object].map(encode));

writeFileSync(
  "src/verify/shacl/shapes.generated.ts",
  `// Generated from shapes/ by scripts/generate.ts: triples of [term type, value, datatype].
export const SHAPE_TRIPLES: string = ${JSON.stringify(JSON.stringify(triples))};
`,
);
