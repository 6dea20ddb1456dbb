/** Adds what the analyses find to a graph that was made without it, as a stored one may be. */
import type { Needs } from "../graph/analyses.ts";
import type { AnyKg } from "../graph/types.ts";
import { addCosts, type CostOptions, Pricing } from "./cost/index.ts";
import { markFailures } from "./failures.ts";
import { traceLineage } from "./lineage/index.ts";
import { LINK_TYPES, writeLinks } from "./links.ts";
import { readSessions } from "./read-sessions.ts";

/** `graph` stays as it is. */
export function annotate(graph: AnyKg, { failures, lineage, cost, prices }: Partial<Needs> & CostOptions): AnyKg {
  if (!failures && !lineage && !cost) return graph;
  const pricing = new Pricing(prices);
  const nodes = graph.nodes.map((node) => (node.layer === "trajectory" ? node : { ...node }));
  const edges = graph.edges.filter(({ edge_type }) => !LINK_TYPES.has(edge_type));
  for (const session of readSessions({ nodes, edges: graph.edges })) {
    if (failures) markFailures(session);
    if (lineage) traceLineage(session);
    if (cost) addCosts(session, pricing);
    writeLinks(session.calls, edges);
  }
  return { nodes, edges };
}
