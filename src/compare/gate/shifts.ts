/** Finds features that moved across the suite, by shuffling which sessions of each case are the candidate's. */
import { ensure } from "../../base/collections.ts";
import { type Direction, PermutationTest } from "../../statistics/permutation.ts";
import type { Feature } from "./features.ts";
import { isAllowed, type Limits, LOOP_CALLS, matters } from "./limits.ts";
import { type Departure, featuresOf, meanOf, type Pair } from "./table.ts";

/** In standard deviations between sessions: what Cohen calls a small effect. It is 50% → 60%, or 1% → 4%. */
const MIN_EFFECT = 0.2;
/** A shift that is less likely than this by chance is listed as unconfirmed. */
const SUSPICIOUS = 0.05;

/** Tokens grow by factors, and counts have long tails in which one session would outweigh all the others. */
function steadied({ kind }: Feature, value: number): number {
  return kind.scale === "tokens" || kind.scale === "count" ? Math.log1p(value) : value;
}

function pooledColumn({ reference, candidate }: Pair, feature: Feature): Float64Array {
  const column = new Float64Array(candidate.size + reference.size);
  column.set(candidate.column(feature));
  column.set(reference.column(feature), candidate.size);
  return column;
}

function median(values: Float64Array): number {
  const sorted = values.filter((value) => !Number.isNaN(value)).sort();
  return sorted[sorted.length >> 1] ?? 0;
}

/**
 * Loops in a few sessions, each of another tool, are lost in the sums of all calls. This gives each session the length of
 * its longest streak past what is usual for that tool, in its case and in the suite. What is usual is taken from both
 * sides alike, which leaves the test exact.
 */
function loopColumns(pairs: Pair[]): Float64Array[] {
  const streaks = pairs.map((pair) => [...featuresOf(pair)].filter(({ name }) => name === "streak"));
  const usual = new Map<Feature, number>();
  const usualFor = (feature: Feature): number =>
    ensure(usual, feature, () => median(Float64Array.from(pairs.flatMap((pair) => [...pooledColumn(pair, feature)]))));
  return pairs.map((pair, at) => {
    const loops = new Float64Array(pair.candidate.size + pair.reference.size);
    for (const feature of streaks[at] ?? []) {
      const column = pooledColumn(pair, feature);
      const limit = Math.max(usualFor(feature), median(column)) + LOOP_CALLS - 1;
      column.forEach((streak, session) => {
        if (streak > limit) loops[session] = Math.max(loops[session] as number, Math.min(streak - limit, LOOP_CALLS));
      });
    }
    return loops;
  });
}

export function permutationTestOf(pairs: Pair[], { mode }: Limits): PermutationTest<Feature> {
  const loops = loopColumns(pairs);
  const strata = pairs.map((pair, at) => ({
    size: pair.candidate.size + pair.reference.size,
    treated: pair.candidate.size,
    columns: [...featuresOf(pair)]
      .filter(({ kind }) => kind.shifts)
      .map((feature): [Feature, Float64Array] => [
        feature,
        feature.name === "repeat"
          ? (loops[at] as Float64Array)
          : pooledColumn(pair, feature).map((value) => steadied(feature, value)),
      ]),
  }));
  return new PermutationTest(strata, (feature) =>
    feature.kind.directions.filter((direction) => !isAllowed(feature, direction, mode)),
  );
}

interface Effect {
  /** The cases in which the feature occurs, and of those the ones in which it moved up or down. */
  pairs: Pair[];
  moved: Map<Direction, Pair[]>;
  before: number;
  now: number;
  deviations: number;
}

/** Each case counts by its candidate's sessions, on both sides, so that another mix of cases is no effect. */
function effectOf(feature: Feature, all: Pair[]): Effect {
  const isTokens = feature.kind.scale === "tokens";
  const effect: Effect = {
    pairs: [],
    moved: new Map([
      [1, []],
      [-1, []],
    ]),
    before: 0,
    now: 0,
    deviations: 0,
  };
  let [weights, variance] = [0, 0];
  for (const pair of all) {
    if (!pair.reference.features.has(feature) && !pair.candidate.features.has(feature)) continue;
    const sides = [pair.reference, pair.candidate].map((side) =>
      side.values(feature).map((value) => (isTokens ? Math.log1p(value) : value)),
    );
    const [before, now] = sides.map(meanOf) as [number, number];
    if (Number.isNaN(before + now)) continue;
    const weight = (sides[1] as Float64Array).length;
    effect.pairs.push(pair);
    if (Math.abs(now - before) > 1e-9) effect.moved.get(now > before ? 1 : -1)?.push(pair);
    effect.before += weight * before;
    effect.now += weight * now;
    weights += weight;
    for (const side of sides) {
      const mean = meanOf(side);
      variance += (weight * meanOf(side.map((value) => (value - mean) ** 2))) / 2;
    }
  }
  const mean = (total: number): number => (isTokens ? Math.expm1(total / weights) : total / weights);
  const deviations = Math.abs(effect.now - effect.before) / Math.sqrt(variance * weights);
  return { ...effect, before: mean(effect.before), now: mean(effect.now), deviations };
}

/** Whether there are enough ways to shuffle the sessions for any result to be as rare as `rate`. */
export function canReach(pairs: Pair[], rate: number): boolean {
  let ways = 1;
  for (const { reference, candidate } of pairs)
    for (let drawn = 1; drawn <= candidate.size && ways * rate < 1; drawn++) ways *= (reference.size + drawn) / drawn;
  return ways * rate >= 1;
}

/** `rate` is the chance of any "changed" departure if nothing changed. */
export function findShifts(pairs: Pair[], rate: number, limits: Limits): Departure[] {
  if (!canReach(pairs, rate)) return [];
  const effects = new Map<Feature, Effect>();
  const effectFor = (feature: Feature): Effect => ensure(effects, feature, () => effectOf(feature, pairs));
  const isLarge = (feature: Feature, direction: Direction): boolean => {
    const { before, now, deviations } = effectFor(feature);
    const hasTolerance = feature.kind.scale === "tokens" || feature.kind.scale === "share";
    return (
      (now - before) * direction > 0 &&
      matters(feature, before, now, limits) &&
      (hasTolerance || deviations >= MIN_EFFECT)
    );
  };
  return permutationTestOf(pairs, limits)
    .shifts(Math.max(SUSPICIOUS, rate), rate, isLarge)
    .map(({ key: feature, direction, p }) => {
      const { before, now, moved, pairs: over } = effectFor(feature);
      return {
        feature,
        direction,
        status: p <= rate ? "changed" : "unconfirmed",
        test: "shift",
        pairs: moved.get(direction) ?? [],
        over,
        before,
        now,
      };
    });
}
