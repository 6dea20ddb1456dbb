import type { Literal, NamedNode } from "@rdfjs/types";
import { arrayOf, checkGraph, eachAsLine } from "../graph/document.ts";
import { GraphIndex } from "../graph/graph-index.ts";
import { CLASSES, EDGES, PROPERTIES } from "../graph/ontology.ts";
import type { AnyEdge, AnyKg, AnyNode } from "../graph/types.ts";
import { CLASS_QUADS, Projection, type Statement } from "./projection.ts";
import { DATATYPES, declaredDatatype, SUBCLASS_OF } from "./terms.ts";

export interface JsonLdDocument {
  "@context": Record<string, unknown>;
  "@graph": Record<string, unknown>[];
}

/** The context is inline, so that no processor has anything to fetch. */
function context(): JsonLdDocument["@context"] {
  const typed = (iri: string, type: string | undefined): unknown =>
    type === DATATYPES.string ? iri : { "@id": iri, "@type": type };
  return Object.fromEntries([
    ["subClassOf", typed(SUBCLASS_OF, "@id")],
    ...[...CLASSES].map(([name, { iri }]) => [name, iri]),
    ...[...PROPERTIES].map(([key, { iri }]) => [key, typed(iri, declaredDatatype(key))]),
    ...[...EDGES].map(([type, { iri }]) => [type, typed(iri, "@id")]),
  ]);
}

const CLASS_NAMES = new Map([...CLASSES].map(([name, { iri }]) => [iri, name]));

/** Numbers are typed strings: processors round JSON numbers, and turn 1e-7 into the integer 0. */
function objectOf(term: NamedNode | Literal, key: string | undefined): unknown {
  if (key === undefined) return CLASS_NAMES.get(term.value) ?? term.value;
  if (term.termType === "NamedNode") return EDGES.has(key) ? term.value : { "@id": term.value };
  const { value, datatype } = term;
  return datatype.value === declaredDatatype(key) ? value : { "@value": value, "@type": datatype.value };
}

function memberOf({ key, predicate, objects }: Statement): [string, unknown] {
  const values = objects.map((term) => objectOf(term, key));
  const name = key === undefined ? "@type" : PROPERTIES.has(key) || EDGES.has(key) ? key : predicate.value;
  return [name, values.length === 1 ? values[0] : values];
}

function* nodeObjects(projection: Projection): Generator<Record<string, unknown>> {
  for (const position of projection.subjects()) {
    const members = projection.statements(position).map(memberOf);
    if (members.length > 0) yield Object.fromEntries([["@id", projection.termAt(position).value], ...members]);
  }
  for (const { subject, object } of CLASS_QUADS) yield { "@id": subject.value, subClassOf: object.value };
}

export function jsonLdOf(projection: Projection): JsonLdDocument {
  return { "@context": context(), "@graph": [...nodeObjects(projection)] };
}

export function projectionOf(kg: AnyKg, caller: string): Projection {
  checkGraph(kg, caller);
  return new Projection(new GraphIndex(kg));
}

/** The graph as JSON-LD, with the edges that the ontology entails and its class tree. */
export function toJsonLd(kg: AnyKg): JsonLdDocument;
export function toJsonLd(nodes: AnyNode[], edges: AnyEdge[]): JsonLdDocument;
export function toJsonLd(first: AnyKg | AnyNode[], edges?: AnyEdge[]): JsonLdDocument {
  return jsonLdOf(projectionOf(Array.isArray(first) ? ({ nodes: first, edges } as AnyKg) : first, "toJsonLd"));
}

export function* jsonLdText(kg: AnyKg): Generator<string> {
  yield `{"@context":${JSON.stringify(context())},\n"@graph":`;
  yield* arrayOf(eachAsLine(nodeObjects(projectionOf(kg, "toJsonLd"))));
  yield "}\n";
}
