/** Whether the sides can be compared on unsourced arguments, and which argument a rise is mostly of. */
import { ensure, maxBy, sum } from "../base/collections.ts";
import { counted, figure } from "../base/text.ts";
import type { Baseline } from "./baseline-file.ts";
import { type CaseRecord, sessionsKept } from "./case-record.ts";
import { type Finding, notJudged } from "./finding.ts";
import { type Feature, type RowMaker, toolsIn } from "./gate/features.ts";
import type { Departure, Pair } from "./gate/table.ts";
import type { Settings } from "./options.ts";
import type { Sides } from "./sides.ts";

/** Whether tracing a candidate can be of any use. */
export function needsLineage(baseline: Baseline, { lineage }: Pick<Settings, "lineage">): boolean {
  if (lineage === false || baseline.baselineVersion === 1) return false;
  return baseline.cases.some(({ behaviours }) => behaviours.some(({ unsourced }) => unsourced));
}

/** In sessions that call a tool, apart from `found`. */
interface Reach {
  all: number;
  traced: number;
  whole: number;
  found: number;
}

function reachOf(records: CaseRecord[]): Reach {
  const reach = { all: 0, traced: 0, whole: 0, found: 0 };
  for (const group of records.flatMap(({ behaviours }) => behaviours)) {
    const { unsourced, untraced, sessions } = group;
    if (unsourced || toolsIn(group).size > 0) reach.all += sessions.length;
    if (!unsourced) continue;
    reach.traced += sessions.length;
    reach.whole += untraced ? 0 : sessions.length;
    reach.found += sessions.length * sum(unsourced.map(([, , calls]) => calls));
  }
  return reach;
}

/** What cannot be compared is a note, unless the user demands lineage. */
export function lineageReach({ baseline, records, settings }: Sides, pairs: Pair[]): Finding[] {
  const isOld = baseline.baselineVersion === 1;
  const [before, now] = [
    reachOf(pairs.map(({ reference }) => reference.record)),
    reachOf(isOld ? records : pairs.map(({ candidate }) => candidate.record)),
  ];
  if (settings.lineage === false || now.all === 0) return [];
  const [check, subject] = ["unsourced_arguments", "unsourced arguments"] as const;
  const gap = (text: string): Finding =>
    settings.lineage
      ? { ...notJudged(check, text), subject }
      : { check, status: "note", subject, text: `are not comparable: ${text}`, isNoted: true, hasNoCheck: true };
  if (isOld) return [gap("a baseline of version 1 holds no lineage")];
  if (before.all === 0) return [gap("the reference calls no tool")];
  const lacking = before.traced === 0 ? "reference" : now.traced === 0 ? "candidate" : undefined;
  if (lacking)
    return [
      gap(
        `the ${lacking} has no lineage, or too little text to trace it; record prompts and arguments, or give --no-lineage`,
      ),
    ];
  const details = { reference: before.found / before.traced, candidate: now.found / now.traced };
  return [
    { check, status: "note", subject, text: "", messages: [], details },
    ...Object.entries({ reference: before, candidate: now }).flatMap(([side, { all, whole }]) =>
      whole < all
        ? gap(
            `in ${figure(all - whole)} of the ${side}'s ${counted(all, "session")} with tool calls, some could not be traced`,
          )
        : [],
    ),
  ];
}

/** A rise over all tools, as one of the argument that has the largest part in it, in the cases where that rose. */
export function mainArgument(departure: Departure, maker: RowMaker): Departure {
  const parts = new Map<Feature, { before: number; now: number; pairs: Set<Pair> }>();
  for (const pair of departure.pairs) {
    for (const [side, { record }] of [
      ["before", pair.reference],
      ["now", pair.candidate],
    ] as const) {
      const kept = sessionsKept(record);
      for (const { unsourced = [], sessions } of record.behaviours) {
        for (const [label, path, calls] of unsourced) {
          const feature = maker.feature("unsourced", label, undefined, path);
          const part = ensure(parts, feature, () => ({ before: 0, now: 0, pairs: new Set<Pair>() }));
          part[side] += (calls * sessions.length) / kept / departure.pairs.length;
          if (side === "now") part.pairs.add(pair);
        }
      }
    }
  }
  const main = maxBy([...parts], ([, { before, now }]) => now - before);
  if (!main) return departure;
  const [feature, { before, now, pairs }] = main;
  return { ...departure, feature, before, now, pairs: [...pairs] };
}
