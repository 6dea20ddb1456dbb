import type { Micros } from "../../spans/time.ts";
import { type Call, outermostFirst } from "./call.ts";

/** JavaScript's SDK and some exports give start times in whole milliseconds, so clocks agree no closer than this. */
export const SLACK: Micros = 1000;

/** How many candidates a search by time looks at. It keeps sessions with thousands of parallel calls linear. */
export const MAX_CANDIDATES = 64;

export function liesInside(inner: Call, outer: Call): boolean {
  return inner.start > outer.start - SLACK && inner.end < outer.end + SLACK;
}

/** Two records of a stream begin and end in no fixed order. They share at least this much of the longer one's time. */
const STREAM_OVERLAP = 0.9;

/** One lies inside the other, or nearly. */
export function coincide(a: Call, b: Call): boolean {
  const shared = Math.min(a.end, b.end) - Math.max(a.start, b.start);
  return liesInside(a, b) || liesInside(b, a) || shared >= STREAM_OVERLAP * Math.max(a.end - a.start, b.end - b.start);
}

/** `earlier` had ended when `call` began. The clocks of two services cannot tell. */
export function beginsAfter(call: Call, earlier: Call): boolean {
  return call.start >= earlier.end + SLACK && call.spans[0].service === earlier.spans[0].service;
}

/** For each of some calls, the time from which another that starts follows it, and does not overlap it. */
export function doneTimes(calls: readonly Call[]): (call: Call) => Micros {
  const isWhole = ({ start }: Call): boolean => start % SLACK === 0;
  // A fine clock hits a whole millisecond now and then too, so it takes more than half of the calls.
  const coarse = 2 * calls.filter(isWhole).length > calls.length;
  return (call) => {
    const { start, end } = call;
    return end <= start ? start : Math.max(start + 1, coarse && isWhole(call) ? end - (end % SLACK) : end - 1);
  };
}

/** The number of leading items for which `holds` is true, in a list sorted so that they come first. */
export function countWhile<T>(sorted: readonly T[], holds: (item: T) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Answers which of some calls were running at a time, without looking at the others. */
export class Timeline {
  readonly calls: Call[];
  /** For each call, the nearest earlier one that ends later, or -1. */
  private readonly outlasting: number[] = [];

  constructor(calls: Call[]) {
    this.calls = calls.toSorted(outermostFirst);
    this.calls.forEach((call, index) => {
      let earlier = index - 1;
      while (earlier >= 0 && (this.calls[earlier] as Call).end <= call.end)
        earlier = this.outlasting[earlier] as number;
      this.outlasting.push(earlier);
    });
  }

  /** Up to `limit` calls that had started by `start` and had not ended before `end`, the latest to start first. */
  covering(start: Micros, end: Micros, limit = MAX_CANDIDATES): Call[] {
    const found: Call[] = [];
    let index = countWhile(this.calls, (call) => call.start <= start) - 1;
    while (index >= 0 && found.length < limit) {
      const call = this.calls[index] as Call;
      if (call.end >= end) found.push(call);
      index = call.end >= end ? index - 1 : (this.outlasting[index] as number);
    }
    return found;
  }

  /** The calls that `call` lies inside, itself left out. */
  around(call: Call): Call[] {
    return this.covering(call.start + SLACK - 1, call.end - SLACK + 1).filter((other) => other !== call);
  }

  /** The calls that were running when `call` started: those that cover all of it, if any do. */
  runningAt({ start, end }: Call): Call[] {
    const whole = this.covering(start, end);
    if (whole.length > 0) return whole;
    const exact = this.covering(start, start);
    return exact.length > 0 ? exact : this.covering(start + SLACK - 1, start);
  }
}
