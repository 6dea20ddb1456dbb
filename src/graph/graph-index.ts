import { append, ensure } from "../base/collections.ts";
import type { AnyEdge, AnyKg, AnyNode } from "./types.ts";

export type Neighbours = (position: number) => readonly number[];

const NONE: readonly number[] = [];

/**
 * Look-ups over a graph that may be faulty. Nodes are addressed by their position in `nodes`. Nodes that share an id
 * go by the position of the first; ids that only edges mention get positions past the end.
 */
export class GraphIndex {
  readonly nodes: readonly AnyNode[];
  readonly edges: readonly AnyEdge[];
  /** The type of each node. Nodes come in many forms, so reading it from them is slow. */
  readonly types: readonly string[];
  /** The positions of each edge's ends. */
  readonly from: Int32Array;
  readonly to: Int32Array;
  /** The positions in `edges`, by edge type. */
  readonly edgesByType = new Map<string, number[]>();
  /** By the position of the first node with an id: the positions of the later ones. */
  readonly twins = new Map<number, number[]>();
  readonly danglingIds: string[] = [];
  private readonly positions = new Map<string, number>();
  private readonly outward = new Map<string, Neighbours>();
  private readonly inward = new Map<string, Neighbours>();

  constructor({ nodes, edges }: AnyKg) {
    this.nodes = nodes;
    this.edges = edges;
    this.types = nodes.map((node) => node.node_type);
    // Backwards, so that the first node with an id wins without a look-up.
    for (let position = nodes.length - 1; position >= 0; position--) {
      const { id } = nodes[position] as AnyNode;
      if (hasId(id)) this.positions.set(id, position);
    }
    for (let position = 0; this.positions.size < nodes.length && position < nodes.length; position++) {
      const first = this.positions.get((nodes[position] as AnyNode).id) ?? position;
      if (first !== position) append(this.twins, first, position);
    }
    this.from = new Int32Array(edges.length);
    this.to = new Int32Array(edges.length);
    let [lastFrom, lastTo, from, to]: [unknown, unknown, number, number] = [{}, {}, 0, 0];
    for (let at = 0; at < edges.length; at++) {
      const { from_id, to_id, edge_type } = edges[at] as AnyEdge;
      // An edge mostly shares an end with the one before, and a look-up in a large map is the dearest step here.
      const source = from_id === lastFrom ? from : from_id === lastTo ? to : this.place(from_id);
      this.to[at] = to = to_id === lastTo ? to : to_id === lastFrom ? from : this.place(to_id);
      this.from[at] = from = source;
      lastFrom = from_id;
      lastTo = to_id;
      append(this.edgesByType, edge_type, at);
    }
  }

  get size(): number {
    return this.nodes.length + this.danglingIds.length;
  }

  positionOf(id: string): number | undefined {
    return this.positions.get(id);
  }

  /** Where the edges of `type` lead from a node. */
  targets(type: string): Neighbours {
    return ensure(this.outward, type, () => this.neighbours(type, this.from, this.to));
  }

  /** Where the edges of `type` come to a node from. */
  sources(type: string): Neighbours {
    return ensure(this.inward, type, () => this.neighbours(type, this.to, this.from));
  }

  private place(end: unknown): number {
    const id = typeof end === "string" ? end : "";
    let position = this.positions.get(id);
    if (position === undefined) {
      position = this.size;
      this.positions.set(id, position);
      this.danglingIds.push(id);
    }
    return position;
  }

  private neighbours(type: string, near: Int32Array, far: Int32Array): Neighbours {
    const edges = this.edgesByType.get(type);
    return edges ? neighboursAlong(edges, near, far, this.size) : () => NONE;
  }
}

/** Where some edges lead from each of `size` positions, in their order. `near` and `far` have the ends of all edges. */
export function neighboursAlong(edges: readonly number[], near: Int32Array, far: Int32Array, size: number): Neighbours {
  // A list of links for each node, chained through `next`. 0 ends a list.
  const first = new Int32Array(size);
  const next = new Int32Array(edges.length + 1);
  const other = new Int32Array(edges.length + 1);
  for (let link = edges.length; link > 0; link--) {
    const edge = edges[link - 1] as number;
    const position = near[edge] as number;
    other[link] = far[edge] as number;
    next[link] = first[position] as number;
    first[position] = link;
  }
  return (position) => {
    let link = first[position];
    if (!link) return NONE;
    const found = [other[link] as number];
    for (link = next[link]; link; link = next[link]) found.push(other[link] as number);
    return found;
  };
}

export function hasId(id: unknown): id is string {
  return typeof id === "string" && id !== "";
}

/** The neighbours along any of several edges. */
export function anyOf(all: Neighbours[]): Neighbours {
  if (all.length === 1) return all[0] as Neighbours;
  return (position) => {
    let found = NONE;
    for (const neighbours of all) {
      const more = neighbours(position);
      if (more.length > 0) found = found.length === 0 ? more : found.concat(more);
    }
    return found;
  };
}
