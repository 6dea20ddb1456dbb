import type { Term } from "@rdfjs/types";

/** A solution of a query, by variable. A value that could be recorded text is `null`. */
export type Bindings = ReadonlyMap<string, Term | null>;

/** One `sh:ValidationResult`. */
export interface Result {
  focusNode: Term;
  sourceShape: Term;
  sourceConstraintComponent: Term;
  severity: Term;
  path: Term | null;
  value: Term | null;
  sparql?: { constraint: Term; bindings: Bindings };
}
