/** The links between calls that analyses find, to and from the graph's edges. */
import type { GraphIndex } from "../graph/graph-index.ts";
import type { AnyEdge, EdgeType } from "../graph/types.ts";
import type { RunCall } from "./run.ts";

const READERS = {
  ranAgent: (tool, agent) => {
    agent.ranIn = tool;
  },
  causedBy: (call, cause) => {
    call.causedBy ??= [];
    call.causedBy.push(cause);
  },
  derivedFrom: (call, source, { paths }) => {
    call.derivedFrom ??= [];
    call.derivedFrom.push({ source, paths: Array.isArray(paths) ? paths.map(String) : [] });
  },
  sawResultOf: (call, tool) => {
    call.sawResultOf ??= [];
    call.sawResultOf.push(tool);
  },
} satisfies { [Type in EdgeType]?: (from: RunCall, to: RunCall, edge: AnyEdge) => void };

export const LINK_TYPES: ReadonlySet<string> = new Set(Object.keys(READERS));

/** `calls` are by their position in the index. */
export function readLinks(index: GraphIndex, calls: Map<number, RunCall>): void {
  for (const [type, read] of Object.entries(READERS)) {
    for (const edge of index.edgesByType.get(type) ?? []) {
      const [from, to] = [index.from, index.to].map((ends) => calls.get(ends[edge] as number));
      if (from && to) read(from, to, index.edges[edge] as AnyEdge);
    }
  }
}

/** Appends the links of calls whose nodes have their ids. */
export function writeLinks(calls: RunCall[], edges: AnyEdge[]): void {
  const edge = (edge_type: keyof typeof READERS, from: RunCall, to: RunCall): AnyEdge => ({
    edge_type,
    from_id: from.node.id,
    to_id: to.node.id,
  });
  for (const call of calls) {
    if (call.ranIn) edges.push(edge("ranAgent", call.ranIn, call));
    for (const cause of call.causedBy ?? []) edges.push(edge("causedBy", call, cause));
    for (const { source, paths } of call.derivedFrom ?? []) edges.push({ ...edge("derivedFrom", call, source), paths });
    for (const tool of call.sawResultOf ?? []) edges.push(edge("sawResultOf", call, tool));
  }
}
