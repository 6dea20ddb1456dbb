import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { OptionsError } from "../../base/errors.ts";
import type { CostTotal } from "../../behaviour/cost/index.ts";
import { mean } from "../../statistics/means.ts";
import { bootstrapSums, DEFAULT_SEED, type Interval, middle95, signFlipP } from "../../statistics/resampling.ts";
import type { Evaluation } from "./evaluate.ts";
import {
  byLabel,
  byTask,
  meanCost,
  metricsOf,
  passRate,
  type RunMetrics,
  summaryOf,
  type Trials,
} from "./run-metrics.ts";

export interface Pair<T> {
  a: T;
  b: T;
}

/** In US dollars a task, over the tasks whose whole cost is known in both runs. */
export interface CostDifference extends Pair<number> {
  tasks: number;
  /** `null` where the difference is within noise. */
  cheaper: "a" | "b" | null;
  difference: number;
  interval: Interval;
  p_value: number;
}

export interface AbResult extends Pair<RunMetrics> {
  /** `null` where the difference is within noise. */
  better: "a" | "b" | null;
  /** The mean score of B less that of A, its 95% paired bootstrap interval, and the chance of one as large between equals. */
  difference: number;
  interval: Interval;
  p_value: number;
  by_difficulty: Record<string, Pair<RunMetrics>>;
  by_type: Record<string, Pair<RunMetrics>>;
  /** The tasks of which a larger share of trials passes in B than in A, and the reverse. */
  fixed: string[];
  regressed: string[];
  failure_classes: Record<string, Pair<number>>;
  missing_traces: Pair<string[]>;
  /** `null` where no task has a known cost in both runs. It has no part in `better`. */
  cost: CostDifference | null;
  cost_total: Pair<CostTotal>;
  cost_unknown: Pair<string[]>;
}

/** Of paired differences B − A: the interval of their mean, and the run that is higher beyond noise. */
function pairedTest(
  differences: number[],
  seed: number,
): { interval: Interval; p_value: number; higher: "a" | "b" | null } {
  const means = bootstrapSums([differences], seed).map(([total = 0]) => total / differences.length);
  const [interval, p_value] = [middle95(means) as Interval, signFlipP(differences, seed)];
  return { interval, p_value, higher: p_value > 0.05 ? null : interval[0] > 0 ? "b" : interval[1] < 0 ? "a" : null };
}

function costDifference(pairs: Pair<Trials>[], seed: number): CostDifference | null {
  const known = pairs.flatMap((pair) => {
    const [a, b] = [meanCost(pair.a), meanCost(pair.b)];
    return a === null || b === null ? [] : { a, b };
  });
  const [a, b] = [mean(known.map((pair) => pair.a)), mean(known.map((pair) => pair.b))];
  if (a === null || b === null) return null;
  const { interval, p_value, higher } = pairedTest(
    known.map((pair) => pair.b - pair.a),
    seed,
  );
  const cheaper = higher && (higher === "a" ? "b" : "a");
  return { tasks: known.length, a, b, cheaper, difference: b - a, interval, p_value };
}

/**
 * Compares two evaluations over the same tasks. Trials of one task are not independent, so the tests resample tasks,
 * each with the mean of its trials. On few tasks a bootstrap interval is too narrow, so a difference is
 * claimed only if a sign-flip test, which holds its 5% at any size, agrees.
 */
export function compareRuns(a: Evaluation, b: Evaluation, options: { seed?: number } = {}): AbResult {
  const { seed } = checkOptions(z.strictObject({ seed: z.int().default(DEFAULT_SEED) }), options, "compareRuns");
  const others = byTask(b.tasks);
  const pairs = [...byTask(a.tasks)].map(([id, trials]) => ({ id, a: trials, b: others.get(id) as Trials }));
  if (pairs.length === 0 || pairs.length !== others.size || pairs.some((pair) => !pair.b))
    throw new OptionsError("compareRuns: the two evaluations are not of the same tasks");
  const both = (some: Pair<Trials>[]): Pair<RunMetrics> => ({
    a: metricsOf(some.map((pair) => pair.a)),
    b: metricsOf(some.map((pair) => pair.b)),
  });
  const differences = pairs.map((pair) => summaryOf(pair.b).score - summaryOf(pair.a).score);
  const { interval, p_value, higher } = pairedTest(differences, seed);
  const moved = (sign: 1 | -1): string[] =>
    pairs.filter((pair) => Math.sign(passRate(pair.b) - passRate(pair.a)) === sign).map(({ id }) => id);
  const [classesA, classesB] = [a.summary.failure_classes, b.summary.failure_classes];
  const metrics = both(pairs);
  return {
    better: higher,
    difference: metrics.b.score - metrics.a.score,
    interval,
    p_value,
    ...metrics,
    by_difficulty: byLabel(pairs, (pair) => pair.a[0]?.difficulty ?? pair.b[0]?.difficulty, both),
    by_type: byLabel(pairs, (pair) => pair.a[0]?.task_type ?? pair.b[0]?.task_type, both),
    fixed: moved(1),
    regressed: moved(-1),
    failure_classes: Object.fromEntries(
      Object.keys({ ...classesA, ...classesB })
        .sort()
        .map((name) => [name, { a: classesA[name] ?? 0, b: classesB[name] ?? 0 }]),
    ),
    missing_traces: { a: a.summary.missing_traces, b: b.summary.missing_traces },
    cost: costDifference(pairs, seed),
    cost_total: { a: a.summary.cost_total, b: b.summary.cost_total },
    cost_unknown: { a: a.summary.cost_unknown, b: b.summary.cost_unknown },
  };
}
