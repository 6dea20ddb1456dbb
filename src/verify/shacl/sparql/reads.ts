/** Which predicates a constraint reads. Loading is most of its time, and what it cannot read it cannot quote. */

import { iriOf, isVariable } from "../../../rdf/sparql/tokens.ts";
import { NODE_PREFIX, RDF_TYPE } from "../../../rdf/terms.ts";
import type { SparqlConstraint } from "./constraints.ts";
import { THIS, type Triple } from "./parse.ts";

const mayBeEmpty = ({ path }: Triple): boolean => path.includes("*") || path.includes("?");

/**
 * A path of no steps joins every term of the graph to itself. That asks for no further triples if one of its ends is
 * among those loaded: a class, the focus node, or a term that another pattern has matched.
 */
function isAnchored(triples: Triple[]): boolean {
  const ends = ({ subject, object }: Triple): string[] => [subject, object];
  const loaded = new Set([THIS, ...triples.filter((triple) => !mayBeEmpty(triple)).flatMap(ends)]);
  const isLoaded = (term: string): boolean => loaded.has(term) || iriOf(term)?.startsWith(NODE_PREFIX) === false;
  const hasAnchor = (triple: Triple): boolean => ends(triple).some(isLoaded);
  for (const _ of triples) for (const term of triples.filter(hasAnchor).flatMap(ends)) loaded.add(term);
  return triples.every(hasAnchor);
}

/** Their IRIs, or `undefined` for all. */
export function predicatesOf({ query, routes }: SparqlConstraint): string[] | undefined {
  const patterns = [query, ...routes.flatMap(({ steps }) => steps)].flatMap(({ triples }) => triples);
  const words = patterns.flat().flatMap(({ path }) => path);
  if (words.some((word) => word === "!" || isVariable(word)) || !patterns.every(isAnchored)) return undefined;
  const hasEmptyPath = patterns.flat().some(mayBeEmpty);
  if (hasEmptyPath && routes.some(({ target }) => target.kind === "targetNode")) return undefined;
  const ofTargets = routes.flatMap(({ target: { kind, term } }) =>
    kind.endsWith("Of") ? term.value : hasEmptyPath ? RDF_TYPE : [],
  );
  return [...words.flatMap((word) => iriOf(word) ?? []), ...ofTargets];
}
