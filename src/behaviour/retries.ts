import { append } from "../base/collections.ts";
import { numberIn, type RunCall } from "./run.ts";
import { isAction } from "./stages.ts";

/** Clocks are trusted to a millisecond. */
const SLACK_SECONDS = 0.001;

/** Of calls given by start: the failed model calls that their agent made again, before any other step, until one succeeded. */
export function retriedRequests(calls: RunCall[]): Set<RunCall> {
  const retried = new Set<RunCall>();
  const waiting = new Map<unknown, RunCall[]>();
  for (const call of calls) {
    const maker = call.owner ?? call.node.traceId;
    if (call.kind === "model" && call.node.success === false) append(waiting, maker, call);
    else if (isAction(call)) waiting.delete(maker);
    else if (call.kind === "model" && call.node.success !== undefined) {
      const start = (numberIn(call.node.startTime) ?? 0) + SLACK_SECONDS;
      for (const failed of waiting.get(maker) ?? [])
        if ((numberIn(failed.node.endTime) ?? 0) <= start) retried.add(failed);
      waiting.delete(maker);
    }
  }
  return retried;
}
