/** Which of a query's values a finding may show. A query can cut, join or convert recorded text into any term. */
import type { Term } from "@rdfjs/types";
import { isA, type Ontology } from "../../../graph/ontology.ts";
import type { AnyNode } from "../../../graph/types.ts";
import { DERIVED } from "../../../rdf/derived.ts";
import type { Projection } from "../../../rdf/projection.ts";
import { DATATYPES, RDF_TYPE, termName } from "../../../rdf/terms.ts";
import type { Query } from "./query.ts";

/** So may a property that the ontology lacks, and the name of a State or of a node of unknown type. */
function mayBeRecorded({ node_type: type }: AnyNode, key: string, ontology: Ontology): boolean {
  if (key === "name") return !ontology.classes.has(type) || isA(type, "TrajectoryElement", ontology);
  return key !== "node_type" && ontology.properties.get(key)?.recordedText !== false;
}

const NUMERIC: string[] = [DATATYPES.integer, DATATYPES.decimal, DATATYPES.double];

/**
 * Every value of a query that reads no recorded text. Of another query: nodes, terms of the ontology, truth values,
 * counts, its own texts, and what stands as a whole in a property that holds no recorded text.
 */
export function quotableIn(
  query: Query,
  keys: ReadonlySet<string> | undefined,
  projection: Projection,
): (name: string, term: Term) => boolean {
  const {
    index: { nodes },
    ontology,
  } = projection;
  const keysOf = (node: AnyNode): string[] => Object.keys(node).filter((key) => keys?.has(key) ?? true);
  if (!nodes.some((node) => keysOf(node).some((key) => mayBeRecorded(node, key, ontology)))) return () => true;
  const harmless = new Set<unknown>(query.texts);
  for (const node of nodes)
    for (const key of keysOf(node))
      if (!mayBeRecorded(node, key, ontology)) for (const value of [node[key]].flat()) harmless.add(value);
  const isOfOntology = (iri: string): boolean =>
    iri === RDF_TYPE || ontology.names.has(iri) || DERIVED.has(termName(iri) ?? "");
  return (name, term) => {
    if (term.termType !== "Literal") return projection.positionOf(term) !== undefined || isOfOntology(term.value);
    const { value, datatype } = term;
    if (datatype.value === DATATYPES.boolean) return /^(true|false)$/.test(value);
    if (!NUMERIC.includes(datatype.value)) return harmless.has(value);
    return query.counts.includes(name) || harmless.has(Number(value));
  };
}
