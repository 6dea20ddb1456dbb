/** A graph, read back into the working model. */
import { append, groupBy, parentsFirst, sum } from "../base/collections.ts";
import { checkedGraph } from "../graph/document.ts";
import { anyOf, GraphIndex } from "../graph/graph-index.ts";
import { CONTAINMENT_EDGES } from "../graph/ontology.ts";
import type { AnyKg, AnyNode } from "../graph/types.ts";
import { unrecordedIn } from "../graph/unrecorded.ts";
import { readLinks } from "./links.ts";
import { byStart, type CallKind, type RunCall, type RunSession, textIn, UNNAMED } from "./run.ts";

const KINDS = new Map<string, [kind: CallKind, executes: string, has: string]>([
  ["AgentCall", ["agent", "executesAgent", "delegatesTo"]],
  ["LLMCall", ["model", "executesLLM", "hasLLMCall"]],
  ["ToolCall", ["tool", "executesTool", "hasToolCall"]],
  ["ProcessingCall", ["processing", "executesProcessing", "hasProcessingCall"]],
]);

function readCalls(index: GraphIndex): Map<number, RunCall> {
  const calls = new Map<number, RunCall>();
  const contentOf = (position: number, edge: string): string | undefined =>
    textIn(index.nodes[index.targets(edge)(position)[0] ?? -1]?.content);
  index.nodes.forEach((node, position) => {
    const [kind, executes = ""] = KINDS.get(node.node_type) ?? [];
    if (!kind || node.synthetic === true) return;
    const name = index.nodes[index.targets(executes)(position)[0] ?? -1]?.name ?? node.name;
    calls.set(position, {
      node,
      kind,
      // A State that it shares with a neighbour may hold the neighbour's text.
      input: node.inputInferred ? undefined : contentOf(position, "hasInitialState"),
      output: node.outputInferred ? undefined : contentOf(position, "hasFinalState"),
      name: typeof name === "string" ? name : UNNAMED,
      takesOverFrom: [],
      depth: 1,
    });
  });
  const firstAt = (positions: readonly number[]): RunCall | undefined =>
    calls.get(positions.find((position) => calls.has(position)) ?? -1);
  for (const [position, call] of calls) {
    const [, , has = ""] = KINDS.get(call.node.node_type) ?? [];
    call.owner = firstAt(index.sources(has)(position));
    const documents = index
      .targets("retrieved")(position)
      .map((at) => index.nodes[at]);
    if (documents.length > 0)
      call.documents = documents.map((each) => ({ id: textIn(each?.documentId), text: textIn(each?.content) }));
    if (call.kind === "tool") call.requestedBy = firstAt(index.targets("requestedBy")(position));
  }
  for (const edge of index.edgesByType.get("handsOffTo") ?? []) {
    const [sender, receiver] = [index.from, index.to].map((ends) => calls.get(ends[edge] as number));
    if (sender) receiver?.takesOverFrom.push({ sender, stated: index.edges[edge]?.inferred !== true });
  }
  readLinks(index, calls);
  const disown = (call: RunCall): void => {
    call.owner = undefined;
  };
  for (const call of parentsFirst([...calls.values()], ({ owner }) => owner, disown))
    call.depth = (call.owner?.depth ?? 0) + 1;
  return calls;
}

/** Two applications may use one `sessionId`, so the containment edges decide, and the label only where they are missing. */
function assignToSessions(index: GraphIndex, calls: Map<number, RunCall>): Map<AnyNode, RunCall[]> {
  const sessions = new Map<AnyNode, RunCall[]>();
  const parts = anyOf(CONTAINMENT_EDGES.map((type) => index.targets(type)));
  const seen = new Uint8Array(index.size);
  index.nodes.forEach((node, position) => {
    if (node.node_type !== "Session") return;
    const inside = [position];
    for (const whole of inside) {
      for (const part of parts(whole)) {
        if (!seen[part]) inside.push(part);
        seen[part] = 1;
      }
    }
    sessions.set(
      node,
      inside.map((part) => calls.get(part)).filter((call) => call !== undefined),
    );
  });
  const byLabel = groupBy(sessions.keys(), (node) => node.sessionId);
  for (const [position, call] of calls) {
    const session = seen[position] ? undefined : byLabel.get(call.node.sessionId as string)?.[0];
    if (session) append(sessions, session, call);
  }
  return sessions;
}

/**
 * Reads a graph, faulty or not, as sessions of calls, with one more for the calls that no Session holds. A graph from
 * outside must have passed `checkedGraph` or `readDocument`.
 */
export function readSessions(graph: AnyKg): RunSession[] {
  const index = new GraphIndex(graph);
  const calls = readCalls(index);
  const sessions = [...assignToSessions(index, calls)].map(([node, inside]) => ({ node, calls: inside.sort(byStart) }));
  if (sum(sessions.map((session) => session.calls.length)) === calls.size) return sessions;
  const held = new Set(sessions.flatMap((session) => session.calls));
  const loose = [...calls.values()].filter((call) => !held.has(call)).sort(byStart);
  const unrecorded = unrecordedIn(loose.map((call) => call.node));
  return [
    ...sessions,
    { node: { id: "", node_type: "Session", ...(unrecorded.length > 0 && { unrecorded }) }, calls: loose },
  ];
}

/** `readSessions` for a graph that a caller of the library gives. */
export function checkedSessions(kg: AnyKg, caller: string): RunSession[] {
  return readSessions(checkedGraph(kg, caller));
}
