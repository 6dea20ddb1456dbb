/** Details that are read across all checks. */
import type { CompareCheck, Divergence } from "../compare/result.ts";

/** The names that only the reference has, or only the candidate. */
export function namesIn(check: CompareCheck, key: "missing" | "extra"): string[] {
  if (key === "missing") return ("missing" in check && check.missing) || [];
  return ("extra" in check && check.extra) || [];
}

export function divergenceIn(check: CompareCheck): Divergence | undefined {
  return check.name === "trajectory" ? check.divergence : undefined;
}
