/** The order in which a session's calls could learn from each other. */
import { CLOCK_STEP, doneTimes, type Interval } from "../clock.ts";
import { namesOf, numberIn, type RunCall, textsIn } from "../run.ts";

function intervalOf({ node }: RunCall): Interval {
  const start = numberIn(node.startTime) ?? 0;
  return { start: Math.round(start * 1e6), end: Math.round((numberIn(node.endTime) ?? start) * 1e6) };
}

/** Calls `start` for each call in order, and `end` for each that is done before a later one starts. */
export function replay(calls: RunCall[], start: (call: RunCall) => void, end: (call: RunCall) => void): void {
  const intervals = calls.map(intervalOf);
  const done = intervals.map(doneTimes(intervals));
  const byEnd = Array.from(calls.keys()).sort((a, b) => (done[a] as number) - (done[b] as number) || a - b);
  let ended = 0;
  calls.forEach((call, at) => {
    const now = (intervals[at] as Interval).start;
    for (let next = byEnd[ended] as number; next < at && (done[next] as number) <= now; next = byEnd[++ended] as number)
      end(calls[next] as RunCall);
    start(call);
  });
}

/**
 * The model call whose prompt was all that a tool call's arguments could draw on. A span that holds a whole loop of
 * requests and tools is no such call.
 */
export function authorOf(tool: RunCall, requested: (model: RunCall) => Set<string>): RunCall | undefined {
  const model = tool.requestedBy;
  if (!model) return undefined;
  const follows = intervalOf(tool).start + CLOCK_STEP >= intervalOf(model).end;
  return follows || namesOf(tool).some((name) => requested(model).has(name)) ? model : undefined;
}

export function requestedBy({ node }: RunCall): Set<string> {
  return new Set(textsIn(node.requestedTools));
}
