/** Which call each call ran inside. */
import { groupBy, maxBy, parentsFirst } from "../base/collections.ts";
import { CLOCK_STEP } from "./clock.ts";
import { type RunCall, textIn, textsIn } from "./run.ts";
import { intervalOf } from "./stages.ts";

/** For a call, the call that it ran in. */
export type Holders = Map<RunCall, RunCall>;

/** How many of the tool calls that started last are tried as the one around a call. It keeps a wide fan-out linear. */
const MAX_CANDIDATES = 16;

/** A tool that ran an agent spent most of its time on that. */
const MIN_SHARE = 0.5;

export function spanIdsOf({ node }: Pick<RunCall, "node">): string[] {
  return [...new Set([...textsIn(node.spanId), ...textsIn(node.spanIds)])];
}

function statedHosts(calls: RunCall[]): Holders {
  const bySpan = new Map<string, RunCall>();
  for (const call of calls) {
    if (call.kind !== "tool" && call.kind !== "processing") continue;
    for (const spanId of spanIdsOf(call)) bySpan.set(`${textIn(call.node.traceId)} ${spanId}`, call);
  }
  const hosts: Holders = new Map();
  for (const call of calls) {
    const parent = bySpan.get(`${textIn(call.node.traceId)} ${textIn(call.node.parentSpanId)}`);
    const host = call.ranIn ?? (parent?.owner === call.owner ? parent : undefined);
    if (host && host !== call) hosts.set(call, host);
  }
  for (const call of calls) for (const cause of call.causedBy ?? []) hosts.set(cause, call);
  return hosts;
}

/** Whether a tool call that lies around a call of the same owner may have run it. */
function mayHost(tool: RunCall, call: RunCall, taken: Set<RunCall>): boolean {
  const [around, own] = [intervalOf(tool), intervalOf(call)];
  const length = around.end - around.start;
  if (around.end + CLOCK_STEP < own.end || length <= 2 * CLOCK_STEP) return false;
  if (call.kind === "agent" && call.owner) return !taken.has(tool) && own.end - own.start >= MIN_SHARE * length;
  // Anything else runs in a tool only below the tool's span, where a span that is no call may lie between the two.
  const { traceId, parentSpanId } = call.node;
  const isBeside = parentSpanId === tool.node.parentSpanId || tool.requestedBy === call || own.start < around.start;
  return traceId === tool.node.traceId && parentSpanId !== undefined && !isBeside;
}

/** Gives calls without a host the shortest tool call that may have run them. */
function addHostsByTime(calls: RunCall[], hosts: Holders): void {
  const taken = new Set(calls.flatMap((call) => (call.kind === "agent" && hosts.get(call)) || []));
  const statesAgents = calls.some((call) => call.ranIn);
  const lengthOf = (call: RunCall): number => intervalOf(call).end - intervalOf(call).start;
  for (const [owner, made] of groupBy(calls, (call) => call.owner ?? null)) {
    const [tools, ownerSpans] = [made.filter(({ kind }) => kind === "tool"), new Set(owner && spanIdsOf(owner))];
    let started = 0;
    for (const call of made) {
      const isPlaced = call.kind === "agent" ? statesAgents : ownerSpans.has(textIn(call.node.parentSpanId) ?? "");
      if (call.kind === "tool" || isPlaced || hosts.has(call)) continue;
      const latest = intervalOf(call).start + CLOCK_STEP;
      while (started < tools.length && intervalOf(tools[started] as RunCall).start <= latest) started++;
      const candidates = tools.slice(Math.max(0, started - MAX_CANDIDATES), started);
      const host = maxBy(
        candidates.filter((tool) => mayHost(tool, call, taken)),
        (tool) => -lengthOf(tool),
      );
      if (host) hosts.set(call, host);
      if (host && call.kind === "agent") taken.add(host);
    }
  }
}

/**
 * For each of a session's calls, the tool or processing call that it ran in, or else its owner. Top-level calls have none.
 * Spans tell the former (`hosts`). A graph tells less, so there parent span ids and times fill in.
 */
export function holdersOf(calls: RunCall[], hosts?: Holders): Holders {
  const holders = hosts ? new Map(hosts) : statedHosts(calls);
  if (!hosts) addHostsByTime(calls, holders);
  for (const call of calls) if (call.owner && !holders.has(call)) holders.set(call, call.owner);
  // In a faulty graph, calls may hold each other.
  parentsFirst(
    calls,
    (call) => holders.get(call),
    (call) => holders.delete(call),
  );
  return holders;
}
