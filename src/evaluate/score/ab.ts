import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { OptionsError } from "../../base/errors.ts";
import type { CostTotal } from "../../behaviour/cost/index.ts";
import { mean } from "../../statistics/means.ts";
import { bootstrapSums, DEFAULT_SEED, type Interval, middle95, signFlipP } from "../../statistics/resampling.ts";
import { byDifficulty, type Evaluation, metricsOf, type RunMetrics, type TaskResult } from "./evaluate.ts";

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
  /** Exact in B and not in A, and the reverse. */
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

function costDifference(pairs: Pair<TaskResult>[], seed: number): CostDifference | null {
  // An evaluation that was stored before it had costs lacks the key.
  const known = pairs.flatMap(({ a, b }) =>
    typeof a.cost === "number" && typeof b.cost === "number" ? { a: a.cost, b: b.cost } : [],
  );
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
 * Compares two evaluations over the same tasks. On few tasks a bootstrap interval is too narrow, so a difference is
 * claimed only if a sign-flip test, which holds its 5% at any size, agrees.
 */
export function compareRuns(a: Evaluation, b: Evaluation, options: { seed?: number } = {}): AbResult {
  const { seed } = checkOptions(z.strictObject({ seed: z.int().default(DEFAULT_SEED) }), options, "compareRuns");
  const others = new Map(b.tasks.map((task) => [task.task_id, task]));
  const pairs = a.tasks.map((task) => ({ a: task, b: others.get(task.task_id) as TaskResult }));
  if (pairs.length === 0 || pairs.length !== others.size || pairs.some((pair) => !pair.b))
    throw new OptionsError("compareRuns: the two evaluations are not of the same tasks");
  const both = (some: Pair<TaskResult>[]): Pair<RunMetrics> => ({
    a: metricsOf(some.map((pair) => pair.a)),
    b: metricsOf(some.map((pair) => pair.b)),
  });
  const differences = pairs.map((pair) => pair.b.score - pair.a.score);
  const { interval, p_value, higher } = pairedTest(differences, seed);
  const turned = (exact: boolean): string[] =>
    pairs.filter((pair) => pair.b.exact === exact && pair.a.exact !== exact).map((pair) => pair.a.task_id);
  const [classesA, classesB] = [a.summary.failure_classes, b.summary.failure_classes];
  const metrics = both(pairs);
  return {
    better: higher,
    difference: metrics.b.score - metrics.a.score,
    interval,
    p_value,
    ...metrics,
    by_difficulty: Object.fromEntries(
      byDifficulty(pairs, (pair) => pair.a.difficulty ?? pair.b.difficulty).map(([name, own]) => [name, both(own)]),
    ),
    fixed: turned(true),
    regressed: turned(false),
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
