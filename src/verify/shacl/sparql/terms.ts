/** The IRIs that a query may name. A pattern with any other could never match. */
import { closest } from "fastest-levenshtein";
import type { Ontology } from "../../../graph/ontology.ts";
import { ONTOLOGY_ADVICE } from "../../../graph/user-terms.ts";
import { DERIVED } from "../../../rdf/derived.ts";
import { NODE_PREFIX, PREFIXES, RDF_TYPE, SUBCLASS_OF } from "../../../rdf/terms.ts";
import { localName } from "../paths.ts";
import { RDF_TYPES, XSD_TYPES } from "../vocabulary.ts";

export function termsOfGraphs({ names }: Ontology): string[] {
  return [
    ...names.keys(),
    ...[...DERIVED.values()].map(({ iri }) => iri),
    ...XSD_TYPES.map((name) => PREFIXES.xsd + name),
    ...RDF_TYPES.map((name) => PREFIXES.rdf + name),
    RDF_TYPE,
    SUBCLASS_OF,
  ];
}

/** What is wrong with an IRI. Nearness goes by local name, so that a term under the wrong prefix finds its own. */
export function complaintOf(iri: string, known: string[], prefixes: ReadonlyMap<string, string>): string | undefined {
  if (iri.startsWith(NODE_PREFIX) || known.includes(iri)) return undefined;
  const written = (value: string): string => {
    const [prefix, start] = [...prefixes].find(([, each]) => value.startsWith(each)) ?? [];
    return start === undefined ? `<${value}>` : `${prefix}:${value.slice(start.length)}`;
  };
  const locals = known.map((value) => localName({ value }));
  const nearest = known[locals.indexOf(closest(localName({ value: iri }), locals))] as string;
  const isOurs = Object.values(PREFIXES).some((start) => iri.startsWith(start));
  const advice = isOurs ? "" : ` (if it is your own, ${ONTOLOGY_ADVICE})`;
  return `${written(iri)} is no term that a graph holds${advice}; the nearest is ${written(nearest)}`;
}
