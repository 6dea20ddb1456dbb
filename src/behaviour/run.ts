import { append, compareText, groupBy, parentsFirst, sum } from "../base/collections.ts";
import { labelOf } from "../base/text.ts";
import { checkedGraph } from "../graph/document.ts";
import { anyOf, GraphIndex } from "../graph/graph-index.ts";
import { CONTAINMENT_EDGES } from "../graph/ontology.ts";
import type { Kg, KgNode } from "../graph/types.ts";
import { unrecordedIn } from "../graph/unrecorded.ts";

export type CallKind = "agent" | "model" | "tool" | "processing";

/** A real call, with its links to others. Bridges are no calls. */
export interface RunCall {
  node: KgNode;
  kind: CallKind;
  /** Of the agent, model, tool or processing that it calls. */
  name: string;
  /** Recorded text, as its own spans have it. */
  input?: string;
  output?: string;
  /** The agent call that made it, or that delegated to it. */
  owner?: RunCall;
  /** Of a tool call: the model call that asked for it. */
  requestedBy?: RunCall;
  /** Of an agent call: those that it took over from. */
  takesOverFrom: { sender: RunCall; stated: boolean }[];
  /** 1 at the top level. */
  depth: number;
}

export interface RunSession {
  node: KgNode;
  /** By start. */
  calls: RunCall[];
}

const KINDS = new Map<string, [kind: CallKind, executes: string, has: string]>([
  ["AgentCall", ["agent", "executesAgent", "delegatesTo"]],
  ["LLMCall", ["model", "executesLLM", "hasLLMCall"]],
  ["ToolCall", ["tool", "executesTool", "hasToolCall"]],
  ["ProcessingCall", ["processing", "executesProcessing", "hasProcessingCall"]],
]);

export const UNNAMED = "(unnamed)";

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
    if (call.kind === "tool") call.requestedBy = firstAt(index.targets("requestedBy")(position));
  }
  for (const edge of index.edgesByType.get("handsOffTo") ?? []) {
    const [sender, receiver] = [index.from, index.to].map((ends) => calls.get(ends[edge] as number));
    if (sender) receiver?.takesOverFrom.push({ sender, stated: index.edges[edge]?.inferred !== true });
  }
  const disown = (call: RunCall): void => {
    call.owner = undefined;
  };
  for (const call of parentsFirst([...calls.values()], ({ owner }) => owner, disown))
    call.depth = (call.owner?.depth ?? 0) + 1;
  return calls;
}

/** Two applications may use one `sessionId`, so the containment edges decide, and the label only where they are missing. */
function assignToSessions(index: GraphIndex, calls: Map<number, RunCall>): Map<KgNode, RunCall[]> {
  const sessions = new Map<KgNode, RunCall[]>();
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

/** A count or a time, where a graph that may be faulty has one. */
export function numberIn(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 ? value : undefined;
}

export function byStart(a: RunCall, b: RunCall): number {
  const gap = (numberIn(a.node.startTime) ?? 0) - (numberIn(b.node.startTime) ?? 0);
  return gap || a.depth - b.depth || compareText(labelOf(a.node.id), labelOf(b.node.id));
}

/**
 * Reads a graph, faulty or not, as sessions of calls, with one more for the calls that no Session holds. A graph from
 * outside must have passed `checkedGraph` or `readDocument`.
 */
export function readSessions(graph: Kg): RunSession[] {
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

/** The calls in order, where tool calls that one response asked for are one group with no order inside it. */
export function parallelGroups(calls: RunCall[]): RunCall[][] {
  return [...groupBy(calls, (call): object => (call.requestedBy ? call.requestedBy.node : call)).values()];
}

/** How long a session took. Times that are made up tell nothing of that. */
export function secondsOf({ node }: RunSession): number | undefined {
  if (node.syntheticTimes) return numberIn(node.statedSeconds);
  const milliseconds = numberIn(node.duration);
  return milliseconds === undefined ? undefined : Math.round(milliseconds * 1000) / 1e6;
}

/** A name or an id, where a graph that may be faulty has one. */
export function textIn(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** `readSessions` for a graph that a caller of the library gives. */
export function checkedSessions(kg: Kg, caller: string): RunSession[] {
  return readSessions(checkedGraph(kg, caller));
}

/** The names or ids in a list, where a graph that may be faulty has one. */
export function textsIn(value: unknown): string[] {
  return value === undefined ? [] : (Array.isArray(value) ? value : [value]).filter((each) => typeof each === "string");
}

/** A call's name, and those of the records that were merged into it. */
export function namesOf({ name, node }: RunCall): string[] {
  return [name, ...textsIn(node.otherNames)];
}
