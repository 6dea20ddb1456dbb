import { compareText, ensure, groupBy } from "../base/collections.ts";
import { labelOf } from "../base/text.ts";
import { checkedGraph } from "./document.ts";
import { anyOf, type Neighbours, neighboursAlong } from "./graph-index.ts";
import { isA } from "./ontology.ts";
import { Structure } from "./structure.ts";
import type { AnyKg, AnyNode, Kg } from "./types.ts";
import { isUserTerm } from "./user-terms.ts";

/** A Session, and the nodes and edges that belong to it. */
export interface Block extends AnyKg {
  session?: AnyNode;
}

function inOrder({ session: a }: Block, { session: b }: Block): number {
  const start = (session: AnyNode | undefined): number =>
    typeof session?.startTime === "number" ? session.startTime : 0;
  return (
    start(a) - start(b) ||
    compareText(labelOf(a?.sessionId), labelOf(b?.sessionId)) ||
    compareText(labelOf(a?.id), labelOf(b?.id))
  );
}

/** A graph with its ids as numbers, since a look-up by id is most of the work on a large one. -1 is an id of no node. */
interface Numbered extends AnyKg {
  ids: number[];
  from: Int32Array;
  to: Int32Array;
}

function numbered({ nodes, edges }: AnyKg): Numbered {
  const numbers = new Map<string, number>();
  const ids = nodes.map(({ id }, position) => ensure(numbers, id, () => position));
  const from = new Int32Array(edges.map(({ from_id }) => numbers.get(from_id) ?? -1));
  const to = new Int32Array(edges.map(({ to_id }) => numbers.get(to_id) ?? -1));
  return { nodes, edges, ids, from, to };
}

/**
 * The block of each node that belongs to a session, by the number of its id. What a session owns is its own, whatever
 * else links to it. Other nodes follow any link, and one without links goes by its `sessionId`. `own` has the positions of
 * the nodes that sessions do not share.
 */
function blocksOf({ nodes, edges, ids, from, to }: Numbered, own: number[]): (Block | undefined)[] {
  const sessions = own
    .filter((position) => nodes[position]?.node_type === "Session")
    .map((position) => ({ id: ids[position] as number, block: { session: nodes[position], nodes: [], edges: [] } }))
    .sort((a, b) => inOrder(a.block, b.block));
  const homes = new Array<Block | undefined>(nodes.length).fill(undefined);
  const placed = [...new Set(sessions.map(({ id }) => id))];
  for (const { id, block } of sessions) homes[id] = block;
  const isOwn = new Uint8Array(nodes.length);
  for (const position of own) isOwn[ids[position] as number] = 1;
  const links = [...edges.keys()].filter((edge) => isOwn[from[edge] as number] && isOwn[to[edge] as number]);
  const owning = links.filter((edge) => labelOf(edges[edge]?.edge_type).startsWith("has"));
  const spread = (neighbours: Neighbours): void => {
    // The loop also visits the entries that it adds.
    for (const id of placed) {
      for (const other of neighbours(id)) {
        if (homes[other]) continue;
        homes[other] = homes[id];
        placed.push(other);
      }
    }
  };
  spread(neighboursAlong(owning, from, to, nodes.length));
  spread(anyOf([neighboursAlong(links, from, to, nodes.length), neighboursAlong(links, to, from, nodes.length)]));
  const named = groupBy(sessions, ({ block }) => labelOf(block.session?.sessionId));
  for (const position of own.filter((each) => !homes[ids[each] as number])) {
    const [only, second] = named.get(labelOf(nodes[position]?.sessionId)) ?? [];
    if (only && !second) homes[ids[position] as number] ??= only.block;
  }
  return homes;
}

/** The sessions of some graphs, in order, and the structure that they share. */
export function splitSessions(graphs: Iterable<AnyKg>): { blocks: Block[]; structure: AnyKg } {
  const structure = new Structure();
  const blocks: Block[] = [];
  for (const graph of graphs) {
    const all = numbered(checkedGraph(graph, "mergeKg"));
    const { nodes, edges, ids, from } = all;
    const areShared = nodes.map(({ node_type, layer }) =>
      isUserTerm(node_type) ? layer === "structural" : isA(node_type, "StructuralElement"),
    );
    const shared = new Set(ids.filter((_, position) => areShared[position]));
    const homes = blocksOf(
      all,
      [...nodes.keys()].filter((position) => !areShared[position]),
    );
    const rest: Block = { nodes: [], edges: [] };
    for (const block of new Set([rest, ...homes])) if (block) blocks.push(block);
    nodes.forEach((node, position) => {
      if (areShared[position]) structure.add(node);
      else (homes[ids[position] as number] ?? rest).nodes.push(node);
    });
    edges.forEach((edge, at) => {
      const source = from[at] as number;
      if (shared.has(source)) structure.link(edge.edge_type, edge.from_id, edge.to_id);
      else (homes[source] ?? rest).edges.push(edge);
    });
  }
  return {
    blocks: blocks.filter(({ nodes, edges }) => nodes.length + edges.length > 0).sort(inOrder),
    structure: structure.toGraph(),
  };
}

/**
 * Several graphs as one. They share their structural nodes; any other id that stands twice stays twice. The sessions or
 * shards of one input give the graph that `normalize` makes of it, in the same order.
 */
export function mergeKg(graphs: Iterable<Kg>): Kg;
export function mergeKg(graphs: Iterable<AnyKg>): AnyKg;
export function mergeKg(graphs: Iterable<AnyKg>): AnyKg {
  const { blocks, structure } = splitSessions(graphs);
  const all: AnyKg[] = [...blocks, structure];
  const merged: AnyKg = { nodes: [], edges: [] };
  // `flatMap` takes several times as long.
  for (const { nodes, edges } of all) {
    for (const node of nodes) merged.nodes.push(node);
    for (const edge of edges) merged.edges.push(edge);
  }
  return merged;
}
