import { CLOCK_STEP } from "../../behaviour/clock.ts";
import type { Micros } from "../../spans/time.ts";
import { type Call, outermostFirst } from "./call.ts";

/** How many candidates a search by time looks at. It keeps sessions with thousands of parallel calls linear. */
export const MAX_CANDIDATES = 64;

export function liesInside(inner: Call, outer: Call): boolean {
  return inner.start > outer.start - CLOCK_STEP && inner.end < outer.end + CLOCK_STEP;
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
  return call.start >= earlier.end + CLOCK_STEP && call.spans[0].service === earlier.spans[0].service;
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
    return this.covering(call.start + CLOCK_STEP - 1, call.end - CLOCK_STEP + 1).filter((other) => other !== call);
  }

  /** The calls that were running when `call` started: those that cover all of it, if any do. */
  runningAt({ start, end }: Call): Call[] {
    const whole = this.covering(start, end);
    if (whole.length > 0) return whole;
    const exact = this.covering(start, start);
    return exact.length > 0 ? exact : this.covering(start + CLOCK_STEP - 1, start);
  }
}
