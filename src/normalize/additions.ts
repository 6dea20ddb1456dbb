/** Writes what a caller's handlers added to a session: properties on its calls, and nodes with their edges. */
import { ensure } from "../base/collections.ts";
import { edgeId, keyOf, nodeId } from "../graph/ids.ts";
import { isA } from "../graph/ontology.ts";
import type { AnyEdge, AnyKg, AnyNode } from "../graph/types.ts";
import { type Call, nearestCalls } from "./calls/call.ts";
import type { Catalog } from "./catalog.ts";
import type { AddedNode, AddedProperty } from "./read/additions.ts";
import type { Session } from "./session.ts";
import type { SpanEntry } from "./span-entry.ts";
import { byStart } from "./span-groups.ts";

/** Lists are joined. Of two single values, that of the later span stays. */
function assign(node: AnyNode, { key, value }: AddedProperty): void {
  node[key] = Array.isArray(value) ? [...new Set([...((node[key] ?? []) as unknown[]), ...value])] : value;
}

/** `nodeOf` gives the node of a call in `graph`, and without a call that of the Session. */
export function writeAdditions(
  session: Session,
  nodeOf: (call: Call | undefined) => AnyNode,
  catalog: Catalog,
  graph: AnyKg,
): void {
  const [nodes, edges] = [new Map<string, AnyNode>(), new Map<string, AnyEdge>()];
  const nearest = nearestCalls(session.spans, session.calls);
  /** Where nothing fits the domain, it is the span's own call, so that verification reports it. */
  const holderOf = (span: SpanEntry, domain: string[]): AnyNode => {
    for (let call = nearest.get(span); ; call = call.host ?? call.owner) {
      const node = nodeOf(call);
      if (domain.some((type) => isA(node.node_type, type))) return node;
      if (!call) return nodeOf(nearest.get(span));
    }
  };
  const add = (added: AddedNode, from: AnyNode, place: string): void => {
    const { type: node_type, name, layer, level: hierarchyLevel } = added;
    const isShared = layer === "structural";
    const id = nodeId("node", keyOf(node_type, isShared ? "" : session.key, name, name === undefined ? place : ""));
    const known = { id, node_type, layer, hierarchyLevel, name, sessionId: isShared ? undefined : session.label };
    const fresh = (): AnyNode =>
      Object.fromEntries(Object.entries(known).filter(([, value]) => value !== undefined)) as AnyNode;
    const node = isShared ? fresh() : ensure(nodes, id, fresh);
    for (const property of added.properties) assign(node, property);
    if (isShared) catalog.structure.add(node);
    const edge = { edge_type: added.edge, from_id: from.id, to_id: id };
    if (from.layer === "structural") catalog.structure.link(edge.edge_type, from.id, id);
    else edges.set(edgeId(edge), edge);
    for (const [at, inner] of added.nodes.entries()) add(inner, node, `${place} ${at}`);
  };
  for (const span of session.spans.filter(({ added }) => added).sort(byStart)) {
    for (const property of span.added?.properties ?? []) assign(holderOf(span, property.domain), property);
    for (const [at, node] of (span.added?.nodes ?? []).entries())
      add(node, holderOf(span, node.domain), `${span.traceId} ${span.spanId} ${at}`);
  }
  for (const node of nodes.values()) graph.nodes.push(node);
  for (const edge of edges.values()) graph.edges.push(edge);
}
