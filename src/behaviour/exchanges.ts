import type { RunCall } from "./run.ts";

function asksForTools({ node }: RunCall): boolean {
  return node.finishReason === "tool_call" || node.requestedTools !== undefined;
}

/**
 * The exchange of a conversation, from 1, in which each call happens. The user has spoken again where a new trace begins,
 * where the same top-level agent is called again at once, or where it calls its model again after a plain answer.
 * `calls` are by start, without failed requests that were made again. It errs towards too many exchanges, and baselines
 * store its numbers. `splitConversation` weighs each of these boundaries.
 */
export function exchangesOf(calls: RunCall[]): Map<RunCall, number> {
  const exchanges = new Map<RunCall, number>();
  const lastMade = new Map<RunCall | undefined, RunCall>();
  const traces = new Set<unknown>();
  let exchange = 1;
  for (const call of calls) {
    const { owner, kind, name, node } = call;
    const before = lastMade.get(owner);
    const answered = kind === "model" && before?.kind === "model" && !asksForTools(before) && call.depth <= 2;
    const calledAgain = kind === "agent" && !owner && before?.kind === "agent" && before.name === name;
    const newTrace = !owner && traces.size > 0 && !traces.has(node.traceId);
    if (answered || calledAgain || newTrace) exchange++;
    traces.add(node.traceId);
    if (kind !== "processing") lastMade.set(owner, call);
    exchanges.set(call, exchange);
  }
  return exchanges;
}
