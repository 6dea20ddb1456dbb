/** The working model: sessions of calls. */
import { compareText, groupBy } from "../base/collections.ts";
import { labelOf } from "../base/text.ts";
import type { AnyNode } from "../graph/types.ts";

export type CallKind = "agent" | "model" | "tool" | "processing";

/** A real call, with its links to others. Bridges are no calls. */
export interface RunCall {
  node: AnyNode;
  kind: CallKind;
  /** Of the agent, model, tool or processing that it calls. */
  name: string;
  /** Recorded text, as its own spans have it. */
  input?: string;
  output?: string;
  /** Where it is read from a graph: the documents that it retrieved. */
  documents?: { id?: string; text?: string }[];
  /** The agent call that made it, or that delegated to it. */
  owner?: RunCall;
  /** Of a tool call: the model call that asked for it. */
  requestedBy?: RunCall;
  /** Of an agent call: those that it took over from. */
  takesOverFrom: { sender: RunCall; stated: boolean }[];
  /** Of an agent call: the tool call that it ran in. */
  ranIn?: RunCall;
  /** Of a failed call: the failed calls inside it whose failure it passed up. */
  causedBy?: RunCall[];
  /** Of a tool call, with lineage: the calls whose results held values of its arguments, and the paths of those values. */
  derivedFrom?: { source: RunCall; paths: string[] }[];
  /** Of a model call, with lineage: the tool calls whose results its prompt was the first to hold. */
  sawResultOf?: RunCall[];
  /** 1 at the top level. */
  depth: number;
}

export interface RunSession {
  node: AnyNode;
  /** By start. */
  calls: RunCall[];
}

export const UNNAMED = "(unnamed)";

/** A count or a time, where a graph that may be faulty has one. */
export function numberIn(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 ? value : undefined;
}

export function byStart(a: RunCall, b: RunCall): number {
  const gap = (numberIn(a.node.startTime) ?? 0) - (numberIn(b.node.startTime) ?? 0);
  return gap || a.depth - b.depth || compareText(labelOf(a.node.id), labelOf(b.node.id));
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

/** The names or ids in a list, where a graph that may be faulty has one. */
export function textsIn(value: unknown): string[] {
  return value === undefined ? [] : (Array.isArray(value) ? value : [value]).filter((each) => typeof each === "string");
}

/** A call's name, and those of the records that were merged into it. */
export function namesOf({ name, node }: RunCall): string[] {
  return [name, ...textsIn(node.otherNames)];
}
