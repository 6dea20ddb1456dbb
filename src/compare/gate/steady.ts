/** An agent whose references show no variation is held exactly. */
import { ensure, sum } from "../../base/collections.ts";
import { type CaseRecord, sessionsKept, type TrialGroup } from "../case-record.ts";
import type { Measures } from "../trial.ts";
import { type Feature, type Row, type RowMaker, valueIn } from "./features.ts";
import { type Limits, LOOP_CALLS, matters } from "./limits.ts";
import type { Departure, Pair, Table } from "./table.ts";

/** Tokens that differ by less than this share are the same but for an id or a date in the prompt. */
const SAME_TOKENS = 0.02;
/**
 * Tokens that vary show a real model, whose few runs can agree by chance. It counts as steady once sessions have
 * repeated the behaviour of their case this often, in all cases together.
 */
const MIN_REPEATS = 20;

/** A part of a case's references that should equal each other part: a session, or without cases a whole run. */
export type Unit = { group: TrialGroup; measures: Measures }[];

export function unitsOf(record: CaseRecord, byRun: boolean): Unit[] {
  const units = new Map<unknown, Unit>();
  for (const group of record.behaviours)
    for (const measures of group.sessions)
      ensure(units, byRun ? measures.run : measures, () => []).push({ group, measures });
  return [...units.values()];
}

function isNarrow(values: Iterable<number>): boolean {
  const sorted = Float64Array.from(values).sort();
  return (sorted.at(-1) ?? 0) - (sorted[0] ?? 0) <= SAME_TOKENS * Math.abs(sorted[0] ?? 0);
}

/** Equal for behaviours that differ at most in their optional tools. */
function signatureOf(group: TrialGroup, maker: RowMaker): string {
  const ofModels = ({ name, label }: Feature): boolean =>
    name === "turns" || (name === "calls" && Boolean(label?.startsWith("model ")));
  const counted = (feature: Feature): boolean =>
    feature.kind.behaviour && !(maker.options.optional.size > 0 && ofModels(feature));
  const features = [...maker.behaviourRow(group)].flatMap(([feature, value]) =>
    counted(feature) ? `${feature.key}=${value}` : [],
  );
  const paths = group.agents.map((work) =>
    work.agent === null && maker.options.unordered ? [] : maker.stagesOf(work),
  );
  return JSON.stringify([features.sort(), paths]);
}

/** `byRun` takes whole runs as the units, for references whose sessions have no cases. */
export function isSteady(references: CaseRecord[], byRun: boolean, maker: RowMaker): boolean {
  let [repeats, sameTokens] = [0, true];
  for (const record of references) {
    const { omitted, behaviours } = record;
    if (omitted && (omitted.behaviours > 0 || behaviours.length > 1)) return false;
    const units = unitsOf(record, byRun && !omitted);
    if (units.length === 1) continue;
    const signatures = new Map<TrialGroup, string>();
    const signature = (unit: Unit): string =>
      unit
        .map(({ group }) => ensure(signatures, group, () => signatureOf(group, maker)))
        .sort()
        .join();
    const first = signature(units[0] as Unit);
    if (!units.every((unit) => signature(unit) === first)) return false;
    repeats += sessionsKept(record) - (units[0] as Unit).length;
    const comparable = units.filter((unit) => !unit.some(({ group }) => maker.usesOptional(group)));
    for (const key of ["input", "output", "total"] as const)
      sameTokens &&= isNarrow(comparable.map((unit) => sum(unit.map(({ measures }) => measures[key] ?? 0))));
  }
  return sameTokens || repeats >= MIN_REPEATS;
}

interface Extent {
  mean: number;
  least: number;
  most: number;
}

/** Of each feature over all sessions, with no sample taken. */
function extentsOf(
  { behaviours }: CaseRecord,
  maker: RowMaker,
): { features: Feature[]; of(feature: Feature): Extent | undefined } {
  const sums = new Map<Feature, { total: number; present: number; absent: number; least: number; most: number }>();
  const add = (row: Row, weight: number): void => {
    for (const [feature, value] of row) {
      const own = ensure(sums, feature, () => ({
        total: 0,
        present: 0,
        absent: 0,
        least: Number.POSITIVE_INFINITY,
        most: Number.NEGATIVE_INFINITY,
      }));
      if (Number.isNaN(value)) own.absent += weight;
      else
        Object.assign(own, {
          total: own.total + weight * value,
          present: own.present + weight,
          least: Math.min(own.least, value),
          most: Math.max(own.most, value),
        });
    }
  };
  for (const group of behaviours) {
    add(maker.behaviourRow(group), group.sessions.length);
    for (const measures of group.sessions) add(maker.measureRow(group, measures), 1);
  }
  const sessions = sum(behaviours.map((group) => group.sessions.length));
  const of = (feature: Feature): Extent | undefined => {
    const { total = 0, present = 0, absent = 0, least = 0, most = 0 } = sums.get(feature) ?? {};
    const counted =
      feature.kind.scale !== "count"
        ? present
        : (feature.given ? (sums.get(feature.given)?.present ?? 0) : sessions) - absent;
    return counted > 0 ? { mean: total / counted, least: counted > present ? 0 : least, most } : undefined;
  };
  return { features: [...sums.keys()], of };
}

/** Whether a measure is the same in all references of each case, or in all runs where there are no cases. */
function measureIsSteady(feature: Feature, references: Table[], byRun: boolean, maker: RowMaker): boolean {
  return references.every((table) => {
    if (!byRun) return isNarrow(table.values(feature));
    const totals = new Map<number, number>();
    for (const group of table.record.runs > 1 ? table.record.behaviours : [])
      for (const measures of group.sessions)
        totals.set(
          measures.run,
          (totals.get(measures.run) ?? 0) + (valueIn(maker.measureRow(group, measures), feature) || 0),
        );
    return isNarrow(totals.values());
  });
}

const MEASURES = ["score", "firstPrompt", "input", "output", "total", "meanPrompt", "cache"] as const;

/** For steady references: every change in behaviour, and in each measure that is as steady. Gives the other measures too. */
export function findExactChanges(
  pairs: Pair[],
  references: Table[],
  byRun: boolean,
  maker: RowMaker,
  limits: Limits,
): { departures: Departure[]; varying: Set<Feature> } {
  const varying = new Set(
    MEASURES.map((name) => maker.feature(name)).filter(
      (feature) => !measureIsSteady(feature, references, byRun, maker),
    ),
  );
  const departures = pairs.flatMap((pair) => {
    const [before, now] = [extentsOf(pair.reference.record, maker), extentsOf(pair.candidate.record, maker)];
    return [...new Set([...before.features, ...now.features])].flatMap((feature): Departure | [] => {
      const isMeasure = (MEASURES as readonly string[]).includes(feature.name);
      const [was, is] =
        (feature.kind.behaviour || isMeasure || feature.name === "order") && !varying.has(feature)
          ? [before.of(feature), now.of(feature)]
          : [];
      if (!was || !is) return [];
      // An optional tool may or may not take a model call of its own.
      if (feature.name === "turns" && maker.options.optional.size > 0 && Math.abs(is.mean - was.mean) < LOOP_CALLS)
        return [];
      // One session is lost in the mean of many, and trials that move both ways can leave it where it was.
      const moves = [
        [was.mean, is.mean],
        [was.most, Math.max(is.most, was.most)],
        [was.least, Math.min(is.least, was.least)],
      ];
      const [from, to] = (moves as [number, number][]).find((move) => matters(feature, ...move, limits)) ?? [];
      if (from === undefined || to === undefined) return [];
      return {
        feature,
        direction: to > from ? 1 : -1,
        status: "changed",
        test: "exact",
        pairs: [pair],
        before: from,
        now: to,
      };
    });
  });
  return { departures, varying };
}
