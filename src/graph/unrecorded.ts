import type { AnyNode } from "./types.ts";

const KINDS = ["owners", "handoffs", "ids", "outcomes", "tokens"] as const;

/** What the tool that wrote a graph may have failed to record. */
export type Unrecorded = (typeof KINDS)[number];

/** All that some nodes, faulty or not, list as `unrecorded`. */
export function unrecordedIn(nodes: readonly AnyNode[]): Unrecorded[] {
  const lists = nodes.filter(({ unrecorded }) => Array.isArray(unrecorded));
  return KINDS.filter((kind) => lists.some(({ unrecorded }) => unrecorded?.includes(kind)));
}
