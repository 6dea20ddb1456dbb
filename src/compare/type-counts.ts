import { ensure, increment } from "../base/collections.ts";
import { labelOf } from "../base/text.ts";
import type { GraphIndex } from "../graph/graph-index.ts";
import { CLASSES, EDGES, isA } from "../graph/ontology.ts";
import { isOptionalTerm, type Terms } from "./optional-terms.ts";
import type { TypeDifference } from "./result.ts";

export interface TypeCount {
  count: number;
  /** States, Transitions and bridges come and go with the wording of prompts and answers, and optional terms with how a graph was made. */
  gated: boolean;
  /** Structure is shared by all sessions, and so is not divided among them. */
  shared: boolean;
}

/** What matters of a node for counting it and its edges, as bits. */
const [BRIDGE, TRAJECTORY, STRUCTURE] = [1, 2, 4];

export const BRIDGE_MARK = " (bridge)";

function addCounts(rows: Map<string, TypeCount>, type: unknown, byTraits: Map<number, number>, terms: Terms): void {
  const isBehaviour = !isOptionalTerm(terms, labelOf(type));
  for (const [traits, count] of byTraits) {
    const row = {
      count: 0,
      gated: isBehaviour && (traits & (BRIDGE | TRAJECTORY)) === 0,
      shared: (traits & STRUCTURE) !== 0,
    };
    ensure(rows, labelOf(type) + (traits & BRIDGE ? BRIDGE_MARK : ""), () => row).count += count;
  }
}

/** The nodes and edges of a graph by type, added up over its parts, which repeat the structure that they share. */
export class TypeCounts {
  readonly nodes = new Map<string, TypeCount>();
  readonly edges = new Map<string, TypeCount>();
  /** Its agents may then include some that never ran. */
  declaresAgents = false;
  private readonly structure = new Set<string>();

  add({ nodes, edges, edgesByType, from, to, size }: GraphIndex): void {
    const traits = new Uint8Array(size);
    const types = new Map<string, { traits: number; counts: Map<number, number> }>();
    nodes.forEach(({ id, node_type: type, synthetic, declared }, position) => {
      this.declaresAgents ||= type === "Agent" && declared === true;
      const known = ensure(types, type, () => ({
        traits: isA(type, "TrajectoryElement") ? TRAJECTORY : isA(type, "StructuralElement") ? STRUCTURE : 0,
        counts: new Map(),
      }));
      const own = known.traits | (synthetic === true ? BRIDGE : 0);
      traits[position] = own;
      if (!(own & STRUCTURE) || this.isNew(id)) increment(known.counts, own);
    });
    for (const [type, { counts }] of types) addCounts(this.nodes, type, counts, CLASSES);
    for (const [type, positions] of edgesByType) {
      const counts = new Map<number, number>();
      for (const at of positions) {
        // An edge is shared only if it starts in the structure: every call has one that ends there.
        const both = (traits[from[at] as number] as number) | ((traits[to[at] as number] as number) & ~STRUCTURE);
        if (!(both & STRUCTURE) || this.isNew(edges[at]?.from_id, type, edges[at]?.to_id)) increment(counts, both);
      }
      addCounts(this.edges, type, counts, EDGES);
    }
  }

  private isNew(...parts: unknown[]): boolean {
    const { size } = this.structure;
    return this.structure.add(parts.map(labelOf).join(" ")).size > size;
  }
}

/** What a document of `norm` counts in the same way as ours. */
const COUNTED_ALIKE = /^(Session|(Agent|LLM|Tool)(Call)?|executes(Agent|LLM|Tool))$/;

/** Counts are per session where the sides differ in their sessions. `isGated` can exempt a type. */
export function compareTypes(
  [reference, candidate]: [Map<string, TypeCount>, Map<string, TypeCount>],
  sessions: [reference: number, candidate: number],
  ofNorm: boolean,
  isGated: (type: string) => boolean,
): TypeDifference[] {
  return [...new Set([...candidate.keys(), ...reference.keys()])].sort().flatMap((type) => {
    const { gated, shared } = (candidate.get(type) ?? reference.get(type)) as TypeCount;
    const per_session = sessions[0] !== sessions[1] && !shared && type !== "Session";
    const [before = 0, now = 0] = [reference, candidate].map(
      (rows, side) => (rows.get(type)?.count ?? 0) / (per_session ? (sessions[side] as number) : 1),
    );
    if (Math.abs(before - now) < 1e-9) return [];
    return {
      type,
      reference: before,
      candidate: now,
      per_session,
      gated: gated && isGated(type) && (!ofNorm || COUNTED_ALIKE.test(type)),
    };
  });
}
