/** The terms that a graph has only once they are worked out. Failures are, unless the graph was stored without them. */
import type { EdgeType, NodeProperties } from "./types.ts";

const TERMS = {
  failures: ["failureRole", "causedBy", "ranAgent"],
  lineage: [
    "derivedFrom",
    "sawResultOf",
    "argumentsFromUser",
    "unsourcedArguments",
    "untracedArguments",
    "madeUpArguments",
    "resultUntraced",
    "lineageTraced",
  ],
  cost: ["cost", "costUnknown"],
} satisfies Record<string, (EdgeType | keyof NodeProperties)[]>;

export type Needs = Record<keyof typeof TERMS, boolean>;

/** What a query or a shape that names these terms needs. */
export function needsOfTerms(named: string[]): Needs {
  const namesAny = (terms: string[]): boolean => terms.some((term) => named.includes(term));
  return { failures: namesAny(TERMS.failures), lineage: namesAny(TERMS.lineage), cost: namesAny(TERMS.cost) };
}
