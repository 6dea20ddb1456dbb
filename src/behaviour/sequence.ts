import { append, ensure, increment } from "../base/collections.ts";
import { doneTimes, type Interval } from "./clock.ts";

/** `after` is what the spans say comes before it. */
type Ordered<Call> = Interval & { after: readonly Call[] };

/** The calls in `to` go on from all those in `from`. An empty `from` is the beginning, and an empty `to` the end. */
export interface Junction<Call> {
  from: Call[];
  to: Call[];
  /** No earlier call runs on beside it. */
  joinsAll: boolean;
}

/** Moves each call behind those that its spans say come before it. A circle of such statements yields to the clock. */
function inStatedOrder<Call extends Ordered<Call>>(calls: Call[]): Iterable<Call> {
  if (calls.every((call) => call.after.length === 0)) return calls;
  const siblings = new Set(calls);
  const placed = new Set<Call>();
  const waiting = new Map<Call, Call[]>();
  const awaited = new Map<Call, number>();
  const place = (first: Call): void => {
    const queue = [first];
    for (const call of queue) {
      if (placed.has(call)) continue;
      placed.add(call);
      for (const next of waiting.get(call) ?? []) {
        increment(awaited, next, -1);
        if (awaited.get(next) === 0) queue.push(next);
      }
    }
  };
  for (const call of calls) {
    const missing = call.after.filter((before) => siblings.has(before) && !placed.has(before));
    if (missing.length === 0) place(call);
    else awaited.set(call, missing.length);
    for (const before of missing) append(waiting, before, call);
  }
  for (const call of calls) place(call);
  return placed;
}

/**
 * Orders calls of one container, given by start, into forks and joins. What the spans state outranks the clock.
 * By the clock, a call follows all that ended since the last call began; if none did, it runs beside that call.
 * So each call is in one `to`, and the junctions hold a number of entries linear in the calls.
 */
export function sequence<Call extends Ordered<Call>>(
  calls: Call[],
  doneAt: (call: Call) => number = doneTimes(calls),
): Junction<Call>[] {
  const follows = ({ start, after }: Call, at: number): boolean => {
    const last = at > 0 ? calls[at - 1] : undefined;
    return (!last || doneAt(last) <= start) && after.length <= 1 && (after[0] ?? last) === last;
  };
  const only = (call: Call | undefined): Call[] => (call ? [call] : []);
  if (calls.every(follows))
    return [undefined, ...calls].map((call, at) => ({ from: only(call), to: only(calls[at]), joinsAll: true }));
  const junctions: Junction<Call>[] = [];
  const junctionFrom = (from: Call[]): Junction<Call> => {
    for (const call of from) loose.delete(call);
    const junction = { from, to: [], joinsAll: loose.size === 0 };
    junctions.push(junction);
    return junction;
  };
  const placed = new Set<Call>();
  /** Placed calls that nothing follows yet. */
  const loose = new Set<Call>();
  const stated = new Map<Call, Junction<Call>>();
  const byEnd = calls.toSorted((a, b) => doneAt(b) - doneAt(a));
  const endedEarly = new Set<Call>();
  let ended: Call[] = [];
  let latest = junctionFrom([]);

  for (const call of inStatedOrder(calls)) {
    const before = call.after.filter((other) => placed.has(other));
    const [first] = before;
    if (first) {
      const junction = before.length > 1 ? junctionFrom(before) : ensure(stated, first, () => junctionFrom(before));
      junction.to.push(call);
      if (before.every((other) => doneAt(other) <= call.start)) latest = junction;
    } else {
      for (let next = byEnd.at(-1); next && doneAt(next) <= call.start; next = byEnd.at(-1)) {
        if (placed.has(next)) ended.push(next);
        else endedEarly.add(next);
        byEnd.pop();
      }
      const done = ended.filter((other) => loose.has(other));
      ended = [];
      if (done.length > 0) latest = junctionFrom(done);
      latest.to.push(call);
    }
    placed.add(call);
    loose.add(call);
    if (endedEarly.has(call)) ended.push(call);
  }
  junctionFrom([...loose]);
  return junctions;
}
