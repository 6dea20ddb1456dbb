/** Documents of the Python library `norm`. Only document.ts knows of them: all else gets them converted. */
import { groupBy } from "../base/collections.ts";
import { labelOf } from "../base/text.ts";
import { isOwnId } from "./ids.ts";
import { EDGES, isA, PROPERTIES } from "./ontology.ts";
import type { AnyKg, AnyNode, KgDocument } from "./types.ts";
import type { Unrecorded } from "./unrecorded.ts";

/** Whether the Python library `norm` wrote the graph. Its edges tell, where the document did not pass `readKgJson`. */
export function isLegacy(kg: AnyKg): boolean {
  const { formatVersion } = kg as Partial<KgDocument>;
  return formatVersion === undefined ? kg.edges[0]?.source_id !== undefined : formatVersion === 0;
}

/** Tells the result of `normalize`, saved as plain JSON and so without a version, from a document of `norm`. */
export function hasOwnIds({ nodes, edges }: AnyKg): boolean {
  return edges[0]?.source_id === undefined && nodes.some(({ id }) => isOwnId(id));
}

/** `norm` writes 0 and "" for what it does not know. A temperature of 0 cannot be told from an unknown one. */
function withoutPlaceholders(node: AnyNode): AnyNode {
  const known = ([key, value]: [string, unknown]): boolean => value !== "" && (value !== 0 || !PROPERTIES.has(key));
  return Object.fromEntries(Object.entries(node).filter(known)) as AnyNode;
}

const CALL_TYPES = ["AgentCall", "LLMCall", "ToolCall"];

function recordsUsage({ promptTokenCount, completionTokenCount, totalTokenCount }: AnyNode): boolean {
  return [promptTokenCount, completionTokenCount, totalTokenCount].some(
    (count) => typeof count === "number" && count > 0,
  );
}

function whatIsLacking(nodes: AnyNode[]): Unrecorded[] {
  const calls = nodes.filter(({ node_type }) => CALL_TYPES.includes(node_type));
  const models = calls.filter(({ node_type }) => node_type === "LLMCall");
  const lacking: Unrecorded[] = ["owners", "handoffs", "ids"];
  if (!calls.some(({ success }) => typeof success === "boolean")) lacking.push("outcomes");
  if (models.length > 0 && !models.some(recordsUsage)) lacking.push("tokens");
  return lacking;
}

/** The Sessions and the calls that name none of them; failing both, every node. So the note outlasts a file or a merge. */
function markUnrecorded(nodes: AnyNode[]): void {
  const lacking = whatIsLacking(nodes);
  const sessions = nodes.filter(({ node_type }) => node_type === "Session");
  const labels = new Set(sessions.map(({ sessionId }) => sessionId));
  const loose = nodes.filter(({ node_type, sessionId }) => CALL_TYPES.includes(node_type) && !labels.has(sessionId));
  const holders = [...sessions, ...loose];
  for (const node of holders.length > 0 ? holders : nodes) node.unrecorded = [...lacking];
}

/**
 * A graph of `norm` in today's terms: ids unique across types, no placeholders, bridges marked, and what it lacks listed
 * as `unrecorded`. Others pass as they are.
 */
export function fromLegacy(kg: AnyKg): AnyKg {
  if (!isLegacy(kg)) return kg;
  const byId = groupBy(kg.nodes, (node) => node.id);
  const ambiguous = (id: string): boolean =>
    byId.get(id)?.some((node, _, [first]) => node.node_type !== first?.node_type) ?? false;
  const uniqueId = (node: AnyNode): string =>
    ambiguous(node.id) ? `${labelOf(node.node_type)}:${labelOf(node.id)}` : node.id;
  const resolve = (id: string, classes: string[] = []): string => {
    const candidates = byId.get(id) ?? [];
    const node = candidates.find((each) => classes.some((name) => isA(each.node_type, name))) ?? candidates[0];
    return node ? uniqueId(node) : id;
  };
  const nodes = kg.nodes.map((original) => {
    const node = { ...withoutPlaceholders(original), id: uniqueId(original) } as AnyNode;
    if (isA(node.node_type, "StructuralElement")) node.name ??= original.id;
    if (node.node_type === "ProcessingCall" || node.node_type === "Processing") node.synthetic = true;
    return node;
  });
  markUnrecorded(nodes);
  const edges = kg.edges.map(({ source_id, target_id, ...edge }) => ({
    ...edge,
    from_id: resolve(edge.from_id ?? source_id, EDGES.get(edge.edge_type)?.domain),
    to_id: resolve(edge.to_id ?? target_id, EDGES.get(edge.edge_type)?.range),
  }));
  return { nodes, edges };
}
