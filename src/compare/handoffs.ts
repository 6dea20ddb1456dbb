/** A handoff is the same behaviour whether a span states it or the order of the agents implies it. */
import type { CaseRecord } from "./case-record.ts";

/** The two agents of a handoff, in either order. */
export function pairKey(one: string, other: string): string {
  return JSON.stringify([one, other].sort());
}

/** The agents between which some session infers a handoff. Where the clock is too coarse, it may have the wrong direction. */
export function inferredPairs(records: CaseRecord[]): Set<string> {
  const handoffs = records.flatMap(({ behaviours }) => behaviours.flatMap((group) => group.handoffs ?? []));
  return new Set(handoffs.flatMap(([from, to, how]) => (how === "inferred" ? pairKey(from, to) : [])));
}
