/** Settles unconfirmed departures with fresh sessions of their cases. */
import { InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { type CaseRecord, joinRecords, type RecordPart } from "../case-record.ts";
import { departureOf, type Gate, TEST_SHARES, type Verdict } from "./gate.ts";
import { type Break, countBreaks } from "./habits.ts";
import { findShifts } from "./shifts.ts";
import type { Departure, Pair } from "./table.ts";

/** Each rerun before the last gets this part of the next one's budget, so that a plain change can end the test early. */
const EARLY_SHARE = 0.05;

/** Runs some cases again. `undefined` names the only case of a suite without a case key. */
export type Rerun = (cases: (string | undefined)[]) => Promise<CaseRecord[]>;

/** A shift is tested again in every case where its feature occurs. Only those that moved would be a biased choice. */
function casesOf({ feature }: Departure, pairs: Pair[]): Pair[] {
  return pairs.filter(({ reference, candidate }) => reference.features.has(feature) || candidate.features.has(feature));
}

/**
 * A departure is dropped as soon as a rerun does not show it, and is "changed" only once reruns have. A broken habit's
 * chance covers every habit of every case that the first run could have broken, so that run adds no evidence of its own.
 */
export async function settle(gate: Gate, pairs: Pair[], first: Verdict, rerun: Rerun): Promise<Departure[]> {
  const { options } = gate;
  const { falseAlarmRate, reruns = 0 } = options;
  const changed = first.departures.filter(({ status }) => status === "changed");
  let breaks = first.suspicions;
  let shifts = first.departures.filter(({ status, test }) => status === "unconfirmed" && test === "shift");
  const fresh = new Map<Pair, RecordPart[]>(pairs.map((pair) => [pair, []]));
  for (let left = reruns; left > 0 && changed.length === 0 && breaks.length + shifts.length > 0; left--) {
    const shifted = new Set(shifts.flatMap((shift) => casesOf(shift, pairs)));
    const open = pairs.filter((pair) => shifted.has(pair) || breaks.some((each) => each.pair === pair));
    const ran = new Map(
      gate.pairsOf(await rerun(open.map(({ name }) => name))).map(({ name, candidate }) => [name, candidate]),
    );
    for (const pair of open) {
      const table = ran.get(pair.name);
      if (!table) throw new InputError(`the command was asked to run case ${quoted(pair.name)} again, and did not`);
      fresh.get(pair)?.push({ record: table.record, runOf: () => 0 });
    }
    const share = (1 - EARLY_SHARE) * EARLY_SHARE ** (left - 1);
    breaks = breaks.flatMap((each): Break | [] => {
      const again = countBreaks(
        each.habit,
        each.pair.reference,
        ran.get(each.pair.name) ?? each.pair.candidate,
        options,
      );
      return again.hits > 0 ? { ...each, after: each.after + again.after, hits: each.hits + again.hits } : [];
    });
    const habitRate = falseAlarmRate * TEST_SHARES.habits * (left === 1 ? 1 : share);
    for (const each of breaks) if (gate.habits.isTelling(each, habitRate)) changed.push(departureOf(each, "changed"));
    if (shifts.length === 0) continue;
    const freshPairs = gate.pairsOf([...shifted].map((pair) => joinRecords(pair.name, fresh.get(pair) ?? [])));
    const again = findShifts(freshPairs, (falseAlarmRate * TEST_SHARES.shifts) / reruns, options);
    const statusOf = (shift: Departure): string | undefined =>
      again.find(({ feature, direction }) => feature === shift.feature && direction === shift.direction)?.status;
    for (const shift of shifts) if (statusOf(shift) === "changed") changed.push({ ...shift, status: "changed" });
    shifts = shifts.filter((shift) => statusOf(shift) === "unconfirmed");
  }
  // What no rerun could confirm stays listed, unless it came with a break that has gone.
  const wasRerun = new Set(first.suspicions.map(({ pair }) => pair));
  const beyondReruns = first.departures.filter(
    ({ status, test, pairs: [pair] }) => status === "unconfirmed" && test === "habit" && !wasRerun.has(pair as Pair),
  );
  return [...changed, ...beyondReruns, ...breaks.map((each) => departureOf(each, "unconfirmed")), ...shifts];
}
