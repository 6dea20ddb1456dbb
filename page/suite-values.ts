/** Adds up the values of a measure, and puts them into words. */
import type { MeasureUnit } from "../src/compare/measurement.ts";
import type { PageValues, Tally } from "../src/report/html/suite-data.ts";
import { counted, figure, lasting } from "./words.ts";

/** With more distinct values than this, a text gives their range and median. */
const LISTED_VALUES = 6;

const PRECISE = new Intl.NumberFormat("en", {
  maximumFractionDigits: 0,
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
} as Intl.NumberFormatOptions);

export function inUnit(value: number, unit: MeasureUnit): string {
  if (unit === "milliseconds") return lasting(value);
  if (unit === "share" || unit === "flag") return `${PRECISE.format(value * 100)}%`;
  return `${unit === "dollars" ? "$" : ""}${PRECISE.format(value)}`;
}

export const sessionsIn = (tally: Tally): number => tally.reduce((all, [, sessions]) => all + sessions, 0);

/** The sessions in which a flag is set. */
export const flagged = (tally: Tally): number => sessionsIn(tally.filter(([value]) => value > 0));

function joinedTally(tallies: Tally[]): Tally {
  const all = new Map<number, number>();
  for (const [value, sessions] of tallies.flat()) all.set(value, (all.get(value) ?? 0) + sessions);
  return [...all].sort(([a], [b]) => a - b);
}

/** The sessions of several cases together. Their ranges become the one that covers them all. */
export function joinedValues(cases: PageValues[]): PageValues {
  const [first, ...ranges] = cases.flatMap(({ range }) => range ?? []);
  return {
    reference: joinedTally(cases.map(({ reference }) => reference)),
    candidate: joinedTally(cases.map(({ candidate }) => candidate)),
    range:
      first &&
      ranges.reduce(
        (a, b) => ({
          min: Math.min(a.min, b.min),
          max: Math.max(a.max, b.max),
          allowed: [Math.min(a.allowed[0], b.allowed[0]), Math.max(a.allowed[1], b.allowed[1])],
        }),
        first,
      ),
  };
}

function medianOf(tally: Tally): number {
  const valueAt = (position: number): number => {
    let passed = 0;
    for (const [value, sessions] of tally) {
      passed += sessions;
      if (passed > position) return value;
    }
    return 0;
  };
  const middle = (sessionsIn(tally) - 1) / 2;
  return (valueAt(Math.floor(middle)) + valueAt(Math.ceil(middle))) / 2;
}

export function rangeText(least: number, most: number, unit: MeasureUnit): string {
  return least === most ? inUnit(most, unit) : `${inUnit(least, unit)} to ${inUnit(most, unit)}`;
}

export function tallyText(tally: Tally, unit: MeasureUnit): string {
  const sessions = sessionsIn(tally);
  if (sessions === 0) return "no value";
  if (unit === "flag") return `${figure(flagged(tally))} of ${counted(sessions, "session")}`;
  if (tally.length === sessions && sessions <= LISTED_VALUES)
    return tally.map(([value]) => inUnit(value, unit)).join("; ");
  if (tally.length <= LISTED_VALUES)
    return tally.map(([value, count]) => `${inUnit(value, unit)} (${counted(count, "session")})`).join("; ");
  const range = rangeText(tally[0]?.[0] ?? 0, tally.at(-1)?.[0] ?? 0, unit);
  return `${range} in ${counted(sessions, "session")}, median ${inUnit(medianOf(tally), unit)}`;
}
