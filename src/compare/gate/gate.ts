/** Tells a change from chance, with one budget of false alarms for all cases, features and tests. */
import { maxBy } from "../../base/collections.ts";
import type { CaseRecord } from "../case-record.ts";
import type { Feature, RowMaker } from "./features.ts";
import { type Break, findBreaks, HabitModel } from "./habits.ts";
import type { Limits } from "./limits.ts";
import { canReach, findShifts } from "./shifts.ts";
import { findExactChanges, isSteady } from "./steady.ts";
import { findExactRises } from "./steady-sources.ts";
import { type Departure, meanOf, type Pair, Table } from "./table.ts";

export const DEFAULT_RERUNS = 4;

/** How `test` splits the budget: the first run, habits that the reruns break again, and shifts that they show again. */
export const TEST_SHARES = { firstRun: 0.2, habits: 0.75, shifts: 0.05 };
/** The most of the budget that habits take where the permutation test can use the rest. */
const HABITS_SHARE = 0.4;
/** What is then left unspent, for the rules that take no part of the budget and can still be wrong, such as a rare model. */
const RESERVE = 0.2;

/** A broken habit is listed if reruns could make it this unlikely, also where the references are too few to confirm it. */
const LISTED = 0.03;

export interface GateOptions extends Limits {
  falseAlarmRate: number;
  /** The part of the budget that this judgement may spend, where reruns will spend the rest. */
  share?: number;
  reruns?: number;
}

export interface Verdict {
  departures: Departure[];
  /** The broken habits that reruns could confirm. */
  suspicions: Break[];
}

export function departureOf({ habit: { feature, direction }, pair }: Break, status: Departure["status"]): Departure {
  const [before, now] = [meanOf(pair.reference.values(feature)), meanOf(pair.candidate.values(feature))];
  return { feature, direction, status, test: "habit", pairs: [pair], before, now };
}

export class Gate {
  readonly references: Map<string | undefined, Table>;
  readonly steady: boolean;
  readonly maker: RowMaker;
  readonly options: GateOptions;
  private readonly byRun: boolean;
  private model: HabitModel | undefined;

  /** `references` are all the cases, also those that are not judged now: they teach how the agent varies. */
  constructor(references: CaseRecord[], maker: RowMaker, options: GateOptions) {
    this.references = new Map(references.map((record) => [record.case, new Table(record, maker)]));
    this.maker = maker;
    this.options = options;
    this.byRun = references[0]?.case === undefined;
    this.steady = options.mode !== "traffic" && isSteady(references, this.byRun, maker);
  }

  get habits(): HabitModel {
    this.model ??= new HabitModel([...this.references.values()], this.options);
    return this.model;
  }

  /** The candidate's cases that the references have. */
  pairsOf(candidate: CaseRecord[]): Pair[] {
    return candidate.flatMap((record) => {
      const reference = this.references.get(record.case);
      return reference ? { name: record.case, reference, candidate: new Table(record, this.maker) } : [];
    });
  }

  /** How the budget is split between broken habits and shifts. */
  ratesFor(pairs: Pair[]): { habits: number; shifts: number } {
    const { falseAlarmRate, share = 1, mode } = this.options;
    const rate = falseAlarmRate * share;
    if (mode === "traffic") return { habits: 0, shifts: canReach(pairs, rate) ? rate : 0 };
    // Cases that are judged apart share the budget, so that a test for each case is as quiet as one for all.
    const part = pairs.length / this.references.size;
    if (!canReach(pairs, rate * part * (1 - RESERVE - HABITS_SHARE))) return { habits: rate, shifts: 0 };
    const habits = rate * HABITS_SHARE;
    const before = maxBy(pairs, ({ reference }) => reference.size)?.reference.size ?? 0;
    const single = pairs.every(({ candidate }) => candidate.size === 1);
    const spent = single ? this.habits.grant({ before, after: 1, hits: 1 }, habits).spent : habits;
    return { habits, shifts: (rate * (1 - RESERVE) - spent) * part };
  }

  judge(pairs: Pair[]): Verdict {
    if (!this.steady) return this.weigh(pairs, () => true);
    const references = [...this.references.values()];
    const exact = findExactChanges(pairs, references, this.byRun, this.maker, this.options);
    const rises = findExactRises(pairs, references, this.byRun, this.maker);
    const departures = [...exact.departures, ...rises.departures];
    const varying = new Set([...exact.varying, ...rises.varying]);
    if (varying.size === 0) return { departures, suspicions: [] };
    const rest = this.weigh(pairs, (feature) => varying.has(feature));
    return { ...rest, departures: [...departures, ...rest.departures] };
  }

  private weigh(pairs: Pair[], isOpen: (feature: Feature) => boolean): Verdict {
    const { falseAlarmRate, reruns = DEFAULT_RERUNS } = this.options;
    const rates = this.ratesFor(pairs);
    const verdict: Verdict = {
      departures: findShifts(pairs, rates.shifts, this.options).filter(({ feature }) => isOpen(feature)),
      suspicions: [],
    };
    for (const each of rates.habits > 0 ? findBreaks(pairs, this.options) : []) {
      if (!isOpen(each.habit.feature)) continue;
      const more = Math.max(reruns, DEFAULT_RERUNS) * each.after;
      const confirmed = { ...each, after: each.after + more, hits: each.hits + more };
      if (this.habits.isTelling(each, rates.habits)) verdict.departures.push(departureOf(each, "changed"));
      else if (this.habits.isTelling(confirmed, Math.max(LISTED, falseAlarmRate))) {
        verdict.departures.push(departureOf(each, "unconfirmed"));
        if (this.habits.isTelling(confirmed, falseAlarmRate * TEST_SHARES.habits)) verdict.suspicions.push(each);
      }
    }
    return verdict;
  }
}
