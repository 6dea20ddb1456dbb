import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { OptionsError } from "../../base/errors.ts";
import { bootstrapSums, DEFAULT_SEED, type Interval, middle95, signFlipP } from "../../statistics/resampling.ts";
import { byDifficulty, type Evaluation, metricsOf, type RunMetrics, type TaskResult } from "./evaluate.ts";

export interface Pair<T> {
  a: T;
  b: T;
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
  const interval = middle95(bootstrapSums([differences], seed).map(([total = 0]) => total / pairs.length)) as Interval;
  const p_value = signFlipP(differences, seed);
  const turned = (exact: boolean): string[] =>
    pairs.filter((pair) => pair.b.exact === exact && pair.a.exact !== exact).map((pair) => pair.a.task_id);
  const [classesA, classesB] = [a.summary.failure_classes, b.summary.failure_classes];
  const metrics = both(pairs);
  return {
    better: p_value > 0.05 ? null : interval[0] > 0 ? "b" : interval[1] < 0 ? "a" : null,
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
  };
}
