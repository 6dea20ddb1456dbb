import { append } from "../base/collections.ts";
import { CLOCK_STEP } from "./clock.ts";
import type { RunCall } from "./run.ts";
import { intervalOf, isAction } from "./stages.ts";

/** Of calls given by start: the failed model calls that their agent made again, before any other step, until one succeeded. */
export function retriedRequests(calls: RunCall[]): Set<RunCall> {
  const retried = new Set<RunCall>();
  const waiting = new Map<unknown, RunCall[]>();
  for (const call of calls) {
    const maker = call.owner ?? call.node.traceId;
    if (call.kind === "model" && call.node.success === false) append(waiting, maker, call);
    else if (isAction(call)) waiting.delete(maker);
    else if (call.kind === "model" && call.node.success !== undefined) {
      for (const failed of waiting.get(maker) ?? [])
        if (intervalOf(failed).end <= intervalOf(call).start + CLOCK_STEP) retried.add(failed);
      waiting.delete(maker);
    }
  }
  return retried;
}
