import { compareText, groupBy } from "../base/collections.ts";
import { labelOf } from "../base/text.ts";
import { checkedGraph } from "./document.ts";
import { isA } from "./ontology.ts";
import { Structure } from "./structure.ts";
import type { AnyEdge, AnyKg, AnyNode, Kg } from "./types.ts";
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

/**
 * The block of each node that belongs to a session, by id. What a session owns is its own, whatever else links to it.
 * Other nodes follow any link, and one without links goes by its `sessionId`.
 */
function blocksOf(nodes: AnyNode[], edges: AnyEdge[]): Map<string, Block> {
  const sessions = nodes
    .filter(({ node_type }) => node_type === "Session")
    .map((session): Block & { session: AnyNode } => ({ session, nodes: [], edges: [] }))
    .sort(inOrder);
  const homes = new Map<string, Block>(sessions.map((block) => [block.session.id, block]));
  const ids = new Set(nodes.map(({ id }) => id));
  const links = edges.filter(({ from_id, to_id }) => ids.has(from_id) && ids.has(to_id));
  const [outgoing, incoming] = [groupBy(links, ({ from_id }) => from_id), groupBy(links, ({ to_id }) => to_id)];
  const spread = (linksOf: (id: string) => AnyEdge[]): void => {
    // The loop also visits the entries that it adds.
    for (const [id, block] of homes) {
      for (const { from_id, to_id } of linksOf(id)) {
        const other = from_id === id ? to_id : from_id;
        if (!homes.has(other)) homes.set(other, block);
      }
    }
  };
  spread((id) => (outgoing.get(id) ?? []).filter(({ edge_type }) => labelOf(edge_type).startsWith("has")));
  spread((id) => [...(outgoing.get(id) ?? []), ...(incoming.get(id) ?? [])]);
  const named = groupBy(sessions, ({ session }) => labelOf(session.sessionId));
  for (const { id, sessionId } of nodes) {
    const [only, second] = named.get(labelOf(sessionId)) ?? [];
    if (only && !second && !homes.has(id)) homes.set(id, only);
  }
  return homes;
}

/** The sessions of some graphs, in order, and the structure that they share. */
export function splitSessions(graphs: Iterable<AnyKg>): { blocks: Block[]; structure: AnyKg } {
  const structure = new Structure();
  const blocks: Block[] = [];
  for (const graph of graphs) {
    const { nodes, edges } = checkedGraph(graph, "mergeKg");
    const isShared = ({ node_type, layer }: AnyNode): boolean =>
      isUserTerm(node_type) ? layer === "structural" : isA(node_type, "StructuralElement");
    const shared = new Set(nodes.filter(isShared).map(({ id }) => id));
    const homes = blocksOf(
      nodes.filter((node) => !isShared(node)),
      edges,
    );
    const rest: Block = { nodes: [], edges: [] };
    for (const block of new Set([rest, ...homes.values()])) blocks.push(block);
    for (const node of nodes) {
      if (isShared(node)) structure.add(node);
      else (homes.get(node.id) ?? rest).nodes.push(node);
    }
    for (const edge of edges) {
      if (shared.has(edge.from_id)) structure.link(edge.edge_type, edge.from_id, edge.to_id);
      else (homes.get(edge.from_id) ?? rest).edges.push(edge);
    }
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
  return { nodes: all.flatMap(({ nodes }): AnyNode[] => nodes), edges: all.flatMap(({ edges }): AnyEdge[] => edges) };
}
