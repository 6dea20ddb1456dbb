/** Which call each call ran inside. */
import { groupBy, parentsFirst } from "../base/collections.ts";
import { CLOCK_STEP } from "./clock.ts";
import { type RunCall, textIn, textsIn } from "./run.ts";
import { intervalOf } from "./stages.ts";

/** For a call, the call that it ran in. */
export type Holders = Map<RunCall, RunCall>;

/** How many of the tool calls that started last are tried as the one around an agent call. It keeps a wide fan-out linear. */
const MAX_CANDIDATES = 16;

/** A tool that ran an agent spent most of its time on that. */
const MIN_SHARE = 0.5;

export function spanIdsOf({ node }: Pick<RunCall, "node">): string[] {
  return [...new Set([...textsIn(node.spanId), ...textsIn(node.spanIds)])];
}

function hostsByParent(calls: RunCall[]): Holders {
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
  return hosts;
}

/** Gives each delegated agent call without a host the tool call of its caller that it fills best. */
function addHostsByTime(calls: RunCall[], hosts: Holders): void {
  const taken = new Set(hosts.values());
  for (const [owner, made] of groupBy(calls, (call) => call.owner)) {
    if (!owner || !made.some((call) => call.kind === "agent" && !hosts.has(call))) continue;
    const tools = made.filter(({ kind }) => kind === "tool");
    let started = 0;
    for (const agent of made.filter((call) => call.kind === "agent" && !hosts.has(call))) {
      const { start, end } = intervalOf(agent);
      while (started < tools.length && intervalOf(tools[started] as RunCall).start <= start + CLOCK_STEP) started++;
      let [best, least]: [RunCall | undefined, number] = [undefined, (end - start) / MIN_SHARE];
      for (const tool of tools.slice(Math.max(0, started - MAX_CANDIDATES), started)) {
        const around = intervalOf(tool);
        const length = around.end - around.start;
        if (!taken.has(tool) && around.end + CLOCK_STEP >= end && length > 2 * CLOCK_STEP && length <= least)
          [best, least] = [tool, length];
      }
      if (best) hosts.set(agent, best);
      if (best) taken.add(best);
    }
  }
}

/**
 * For each of a session's calls, the tool or processing call that it ran in, or else its owner. Top-level calls have none.
 * Spans tell the former (`hosts`). A graph tells less, so there parent span ids and times fill in.
 */
export function holdersOf(calls: RunCall[], hosts?: Holders): Holders {
  const holders = hosts ? new Map(hosts) : hostsByParent(calls);
  if (!hosts && !calls.some((call) => call.ranIn)) addHostsByTime(calls, holders);
  for (const call of calls) if (call.owner && !holders.has(call)) holders.set(call, call.owner);
  // In a faulty graph, calls may hold each other.
  parentsFirst(
    calls,
    (call) => holders.get(call),
    (call) => holders.delete(call),
  );
  return holders;
}
