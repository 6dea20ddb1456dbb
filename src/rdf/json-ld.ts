import type { Literal, NamedNode } from "@rdfjs/types";
import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { groupBy } from "../base/collections.ts";
import { arrayOf, checkGraph, eachAsLine } from "../graph/document.ts";
import { GraphIndex } from "../graph/graph-index.ts";
import { loadedOntologySchema } from "../graph/load-ontology.ts";
import { localNameOf } from "../graph/namespaces.ts";
import { BUILT_IN, CLASSES, EDGES, type Ontology, PROPERTIES } from "../graph/ontology.ts";
import type { AnyEdge, AnyKg, AnyNode } from "../graph/types.ts";
import { assertTermsKnown } from "../graph/user-terms.ts";
import { DERIVED } from "./derived.ts";
import { Projection, type Statement } from "./projection.ts";
import { DATATYPES, declaredDatatype, SUBCLASS_OF } from "./terms.ts";

export interface JsonLdDocument {
  "@context": Record<string, unknown>;
  "@graph": Record<string, unknown>[];
}

export interface JsonLdOptions {
  /** What `loadOntology` gives. A graph with a user's terms needs it. */
  ontology?: Ontology;
}

const optionsSchema = z.strictObject({ ontology: loadedOntologySchema.optional() });

/** The context is inline, so that no processor has anything to fetch. A user's terms go by their IRIs, and need none. */
function context(): JsonLdDocument["@context"] {
  const typed = (iri: string, type: string | undefined): unknown =>
    type === DATATYPES.string ? iri : { "@id": iri, "@type": type };
  return Object.fromEntries([
    ["subClassOf", typed(SUBCLASS_OF, "@id")],
    ...[...CLASSES].map(([name, { iri }]) => [name, iri]),
    ...[...PROPERTIES].map(([key, { iri }]) => [key, typed(iri, declaredDatatype(key))]),
    ...[...EDGES].map(([type, { iri }]) => [type, typed(iri, "@id")]),
    ...[...DERIVED].map(([key, { iri }]) => [localNameOf(iri), typed(iri, declaredDatatype(key) ?? "@id")]),
  ]);
}

const CLASS_NAMES = new Map([...CLASSES].map(([name, { iri }]) => [iri, name]));

/** Numbers are typed strings: processors round JSON numbers, and turn 1e-7 into the integer 0. */
function objectOf(term: NamedNode | Literal, key: string | undefined): unknown {
  if (key === undefined) return CLASS_NAMES.get(term.value) ?? term.value;
  if (term.termType === "NamedNode")
    return EDGES.has(key) || DERIVED.get(key)?.links ? term.value : { "@id": term.value };
  const { value, datatype } = term;
  return datatype.value === declaredDatatype(key) ? value : { "@value": value, "@type": datatype.value };
}

function memberName({ key, predicate }: Statement): string {
  if (key === undefined) return "@type";
  if (PROPERTIES.has(key) || EDGES.has(key)) return key;
  return DERIVED.has(key) ? localNameOf(key) : predicate.value;
}

function memberOf(statement: Statement): [string, unknown] {
  const values = statement.objects.map((term) => objectOf(term, statement.key));
  return [memberName(statement), values.length === 1 ? values[0] : values];
}

function* nodeObjects(projection: Projection): Generator<Record<string, unknown>> {
  for (const position of projection.subjects()) {
    const members = projection.statements(position).map(memberOf);
    if (members.length > 0) yield Object.fromEntries([["@id", projection.termAt(position).value], ...members]);
  }
  for (const [id, quads] of groupBy(projection.classQuads, ({ subject }) => subject.value)) {
    const parents = quads.map(({ object }) => object.value);
    yield { "@id": id, subClassOf: parents.length === 1 ? parents[0] : parents };
  }
}

export function jsonLdOf(projection: Projection): JsonLdDocument {
  return { "@context": context(), "@graph": [...nodeObjects(projection)] };
}

export function projectionOf(kg: AnyKg, caller: string, ontology: Ontology = BUILT_IN): Projection {
  checkGraph(kg, caller);
  return new Projection(new GraphIndex(kg), ontology);
}

/** The same for RDF that is handed out, in which every term must have its true IRI. */
export function exportedProjection(kg: AnyKg, caller: string, ontology: Ontology = BUILT_IN): Projection {
  const projection = projectionOf(kg, caller, ontology);
  assertTermsKnown(kg, ontology);
  return projection;
}

/** The graph as JSON-LD, with the edges that the ontology entails and its class tree. */
export function toJsonLd(kg: AnyKg, options?: JsonLdOptions): JsonLdDocument;
export function toJsonLd(nodes: AnyNode[], edges: AnyEdge[], options?: JsonLdOptions): JsonLdDocument;
export function toJsonLd(
  first: AnyKg | AnyNode[],
  second?: AnyEdge[] | JsonLdOptions,
  third?: JsonLdOptions,
): JsonLdDocument {
  const [kg, options] = Array.isArray(first) ? [{ nodes: first, edges: second } as AnyKg, third] : [first, second];
  const { ontology } = checkOptions(optionsSchema, options ?? {}, "toJsonLd");
  return jsonLdOf(exportedProjection(kg, "toJsonLd", ontology));
}

export function* jsonLdText(kg: AnyKg, ontology: Ontology = BUILT_IN): Generator<string> {
  const projection = exportedProjection(kg, "toJsonLd", ontology);
  yield `{"@context":${JSON.stringify(context())},\n"@graph":`;
  yield* arrayOf(eachAsLine(nodeObjects(projection)));
  yield "}\n";
}
