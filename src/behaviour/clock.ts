/** In microseconds. */
export interface Interval {
  start: number;
  end: number;
}

/** JavaScript's SDK and some exports give start times in whole milliseconds, so clocks agree no closer than this. */
export const CLOCK_STEP = 1000;

const startsOnStep = ({ start }: Interval): boolean => start % CLOCK_STEP === 0;

/** Tells which calls have a rounded start. A fine clock hits a whole millisecond now and then too, so most must. */
export function roundedStarts(calls: readonly Interval[]): (call: Interval) => boolean {
  return 2 * calls.filter(startsOnStep).length > calls.length ? startsOnStep : () => false;
}

/** For each of some calls, the time from which another that starts follows it, and does not overlap it. */
export function doneTimes(calls: readonly Interval[]): (call: Interval) => number {
  const isRounded = roundedStarts(calls);
  return (call) => {
    const { start, end } = call;
    return end <= start ? start : Math.max(start + 1, isRounded(call) ? end - (end % CLOCK_STEP) : end - 1);
  };
}
