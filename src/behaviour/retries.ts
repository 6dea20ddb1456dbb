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

/** How attempts are told apart. A key stands for what is attempted, such as a tool. */
export interface Attempts<T> {
  /** The key of an attempt that failed. */
  failedAt(attempt: T): string | undefined;
  /** The keys that an attempt makes good. One that did not succeed has none. */
  succeededAt(attempt: T): string[];
  /** Whether a later attempt waited for a failed one. Without this, each did. */
  follows?(later: T, failed: T): boolean;
}

/** Of attempts given by start: the failed ones after which the same thing never succeeds. */
export function neverMadeGood<T>(attempts: T[], { failedAt, succeededAt, follows }: Attempts<T>): T[] {
  const lastSuccess = new Map<string, T>();
  const left: T[] = [];
  for (const attempt of attempts.toReversed()) {
    const key = failedAt(attempt);
    const later = key === undefined ? undefined : lastSuccess.get(key);
    if (key !== undefined && (later === undefined || follows?.(later, attempt) === false)) left.push(attempt);
    for (const each of succeededAt(attempt)) if (!lastSuccess.has(each)) lastSuccess.set(each, attempt);
  }
  return left.reverse();
}
