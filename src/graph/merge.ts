import { compareText } from "../base/collections.ts";
import { labelOf } from "../base/text.ts";
import { checkedGraph } from "./document.ts";
import { isA } from "./ontology.ts";
import { Structure } from "./structure.ts";
import type { Kg, KgEdge, KgNode } from "./types.ts";

/** A Session, and what its graph lists after it. */
export interface Block extends Kg {
  session?: KgNode;
}

function inOrder({ session: a }: Block, { session: b }: Block): number {
  const start = (session: KgNode | undefined): number =>
    typeof session?.startTime === "number" ? session.startTime : 0;
  return (
    start(a) - start(b) ||
    compareText(labelOf(a?.sessionId), labelOf(b?.sessionId)) ||
    compareText(labelOf(a?.id), labelOf(b?.id))
  );
}

/** The sessions of some graphs, in order, and the structure that they share. */
export function splitSessions(graphs: Iterable<Kg>): { blocks: Block[]; structure: Kg } {
  const structure = new Structure();
  const blocks: Block[] = [];
  for (const graph of graphs) {
    const { nodes, edges } = checkedGraph(graph, "mergeKg");
    const homes = new Map<string, Block | "structure">();
    const first: Block = { nodes: [], edges: [] };
    blocks.push(first);
    for (const node of nodes) {
      if (node.node_type === "Session") blocks.push({ session: node, nodes: [], edges: [] });
      const home = isA(node.node_type, "StructuralElement") ? "structure" : (blocks.at(-1) as Block);
      if (home === "structure") structure.add(node);
      else home.nodes.push(node);
      homes.set(node.id, home);
    }
    for (const edge of edges) {
      const home = homes.get(edge.from_id) ?? first;
      if (home === "structure") structure.link(edge.edge_type, edge.from_id, edge.to_id);
      else home.edges.push(edge);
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
export function mergeKg(graphs: Iterable<Kg>): Kg {
  const { blocks, structure } = splitSessions(graphs);
  const all: Kg[] = [...blocks, structure];
  return { nodes: all.flatMap(({ nodes }): KgNode[] => nodes), edges: all.flatMap(({ edges }): KgEdge[] => edges) };
}
