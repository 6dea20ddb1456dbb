/** Terms that a graph may lack though its spans are the same: it is older, or was made with other options. */

import { ensure } from "../base/collections.ts";
import { labelOf } from "../base/text.ts";
import { needsOfTerms } from "../graph/analyses.ts";
import { CLASSES, EDGES, PROPERTIES } from "../graph/ontology.ts";
import type { AnyEdge, AnyKg, AnyNode } from "../graph/types.ts";

export type Terms = ReadonlyMap<string, { addedLater: boolean }>;

/** Those that were added to the format later, and a user's own. */
export function isOptionalTerm(builtIn: Terms, term: string): boolean {
  return builtIn.get(term)?.addedLater ?? true;
}

/** It follows from the tokens and the price table of the day. `recordedCost` and the tokens are compared. */
const PRICED = "cost";

/** The terms that a graph uses, gathered over its parts. */
export class TermsInUse {
  /** By class. */
  readonly properties = new Map<string, Set<string>>();
  readonly edges = new Set<string>();
  private readonly declared = new Set<string>();
  private readonly ran = new Set<string>();

  add({ nodes, edges }: AnyKg): void {
    for (const node of nodes) {
      const keys = ensure(this.properties, labelOf(node.node_type), () => new Set());
      for (const key in node) if (node[key] !== undefined) keys.add(key);
      if (node.node_type === "Agent" && node.declared === true) this.declared.add(node.id);
    }
    for (const { edge_type, to_id } of edges) {
      this.edges.add(labelOf(edge_type));
      if (edge_type === "executesAgent") this.ran.add(to_id);
    }
  }

  /** The ids of agents that are declared and never ran. */
  get idleAgents(): string[] {
    return [...this.declared].filter((id) => !this.ran.has(id));
  }
}

/** What a strict comparison of two graphs can hold against each other. */
export interface CommonTerms {
  hasNode(node: AnyNode): boolean;
  hasEdge(edge: AnyEdge): boolean;
  ignoredProperties: string[];
  /** What is left out, a sentence each. */
  notes: string[];
}

const isText = (key: string): boolean => PROPERTIES.get(key)?.recordedText === true;

export function commonTerms(one: TermsInUse, other: TermsInUse): CommonTerms {
  type Both = [Set<string>, Set<string>];
  const ofBoth = (terms: (side: TermsInUse) => Iterable<string>): Both => [new Set(terms(one)), new Set(terms(other))];
  // A graph that has `lineageTraced` can have all terms of lineage, so there their absence is a fact.
  const areTraced = [one, other].every(({ properties }) => properties.get("Session")?.has("lineageTraced"));
  const oneSided = (builtIn: Terms, [a, b]: Both): string[] =>
    [...a, ...b].filter(
      (term) =>
        a.has(term) !== b.has(term) && isOptionalTerm(builtIn, term) && !(areTraced && needsOfTerms([term]).lineage),
    );
  const classes = new Set(
    oneSided(
      CLASSES,
      ofBoth(({ properties }) => properties.keys()),
    ),
  );
  const edges = new Set(
    oneSided(
      EDGES,
      ofBoth((side) => side.edges),
    ),
  );
  const keys = ofBoth(({ properties }) =>
    [...properties].flatMap(([type, own]) => (classes.has(type) ? [] : [...own])),
  );
  const properties = oneSided(PROPERTIES, keys).filter((key) => key !== PRICED);
  // A stored graph may have descriptions although it was made without recorded text.
  const lacksText = [isText, (key: string) => isText(key) && key !== "description"].some(
    (test) => [...keys[0]].some(test) !== [...keys[1]].some(test),
  );
  const idle = ofBoth((side) => side.idleAgents);
  // An agent that ran on the other side is then a difference by its calls.
  const agents = new Set(idle.some(({ size }) => size === 0) ? idle.flatMap((ids) => [...ids]) : []);
  // Graphs from before routes were kept also marked fewer agents as declared.
  const declared = edges.has("declaresRoute") || agents.size > 0 ? ["declared"] : [];
  const terms = [...classes, ...edges, ...properties.filter((key) => !(lacksText && isText(key)))].sort();
  const leftOut = [...terms, ...(agents.size > 0 ? ["declared agents that never ran"] : [])];
  return {
    hasNode: ({ node_type, id }) => !classes.has(labelOf(node_type)) && !agents.has(id),
    hasEdge: ({ edge_type, from_id, to_id }) =>
      !edges.has(labelOf(edge_type)) && !agents.has(from_id) && !agents.has(to_id),
    ignoredProperties: [
      PRICED,
      ...properties,
      ...declared,
      ...(lacksText ? [...PROPERTIES.keys()].filter(isText) : []),
    ],
    notes: [
      ...(lacksText ? ["recorded text is not compared, because one side holds none"] : []),
      ...(leftOut.length > 0 ? [`not compared, because only one side has them: ${leftOut.join(", ")}`] : []),
    ],
  };
}
