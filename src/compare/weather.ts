/**
 * Latency and refused requests. The sessions of one run share them, so many sessions are no more evidence than one.
 * They are reported, and fail only past a tolerance that the user sets.
 */
import { maxBy } from "../base/collections.ts";
import { figure } from "../base/text.ts";
import { mean } from "../statistics/means.ts";
import type { CaseRecord } from "./case-record.ts";
import { percent } from "./describe.ts";
import { type Finding, notJudged } from "./finding.ts";
import type { Pair } from "./gate/table.ts";
import type { MeasuredCase, Place } from "./measurement.ts";
import type { Settings } from "./options.ts";
import { totalsOf } from "./totals.ts";

export interface Weather {
  notes: string[];
  findings: Finding[];
}

const duration = (ms: number): string =>
  ms < 1000 ? `${figure(Math.round(ms))} ms` : `${figure(Math.round(ms / 100) / 10)} s`;

function timesOf({ behaviours }: CaseRecord): number[] {
  return behaviours.flatMap(({ sessions }) => sessions.flatMap(({ ms }) => ms ?? []));
}

const meanLogTime = (record: CaseRecord): number | null => mean(timesOf(record).map(Math.log1p));

/** The candidate's session that has the most of a measure. */
function placeOfMost(pairs: Pair[], key: "ms" | "retried"): Place {
  const all = pairs.flatMap(({ candidate }) => candidate.record.behaviours.flatMap(({ sessions }) => sessions));
  return { session: maxBy(all, (each) => each[key] ?? 0)?.session };
}

/** The geometric mean, in which each case counts alike, so that one slow session does not decide. */
function latency(pairs: Pair[], tolerance: number | undefined): Weather {
  const timed = pairs
    .map(({ reference, candidate }) => [meanLogTime(reference.record), meanLogTime(candidate.record)])
    .filter((sides) => !sides.includes(null));
  if (timed.length === 0)
    return {
      notes: [],
      findings: tolerance === undefined ? [] : [notJudged("latency", "one side records no real times")],
    };
  const [before = 0, now = 0] = [0, 1].map((side) =>
    Math.expm1(mean(timed.map((sides) => sides[side] as number)) ?? 0),
  );
  const growth = (now + 1) / (before + 1) - 1;
  const text = `${duration(before)} a session before, ${duration(now)} now (${growth <= -0.005 ? "-" : "+"}${figure(Math.round(Math.abs(growth) * 100))}%)`;
  const cases = (): MeasuredCase[] =>
    pairs
      .map((pair) => ({
        case: pair.name,
        reference: timesOf(pair.reference.record),
        candidate: timesOf(pair.candidate.record),
      }))
      .filter(({ reference, candidate }) => reference.length > 0 && candidate.length > 0);
  return judged("latency", "latency", text, growth, tolerance, {
    details: { reference: before, candidate: now },
    measure: () => ({
      name: "time in which a session's calls ran",
      unit: "milliseconds",
      figures: [before, now],
      cases: cases(),
    }),
    locate: () => placeOfMost(pairs, "ms"),
  });
}

function retries(pairs: Pair[], tolerance: number | undefined): Weather {
  const [before = 0, now = 0] = (["reference", "candidate"] as const).map((side) => {
    const { retried, turns } = totalsOf(pairs.map((pair) => pair[side].record));
    return retried / (retried + turns) || 0;
  });
  const text = `${percent(before)} of model requests before, ${percent(now)} now`;
  const { notes, findings } = judged("retries", "retried requests", text, now - before, tolerance, {
    details: { reference: before, candidate: now },
    measure: () => ({ name: "model requests that were retried", unit: "share", figures: [before, now], cases: [] }),
    locate: () => placeOfMost(pairs, "retried"),
  });
  return { notes: now > 0 ? notes : [], findings };
}

function judged(
  check: "latency" | "retries",
  subject: string,
  text: string,
  rise: number,
  tolerance: number | undefined,
  { details, measure, locate }: Pick<Finding, "details" | "measure" | "locate">,
): Weather {
  const fails = tolerance !== undefined && rise > tolerance + 1e-9;
  const finding: Finding = {
    check,
    status: fails ? "changed" : "note",
    subject,
    text,
    details: { ...details, tolerance },
    measure,
    locate,
  };
  return { notes: fails ? [] : [`${subject}: ${text}`], findings: tolerance === undefined ? [] : [finding] };
}

export function weatherOf(pairs: Pair[], { latencyTolerance, retryTolerance }: Settings): Weather {
  const all = pairs.length > 0 ? [latency(pairs, latencyTolerance), retries(pairs, retryTolerance)] : [];
  return { notes: all.flatMap(({ notes }) => notes), findings: all.flatMap(({ findings }) => findings) };
}
