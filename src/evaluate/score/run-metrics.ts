/** Figures over tasks. Every task weighs the same, however many trials it has. */
import { compareNatural, groupBy, increment, sortedRecord, sum } from "../../base/collections.ts";
import { mean, meanOfAll, ratio } from "../../statistics/means.ts";
import { type Passes, passK } from "../../statistics/pass-k.ts";
import type { StepCounts } from "../steps/metrics.ts";
import type { TaskResult } from "./trial.ts";

/** The results of one task. */
export type Trials = TaskResult[];

export interface RunMetrics {
  tasks: number;
  /** The traces that were scored. */
  trials: number;
  /** Means over all tasks. Accuracy is the share of trials that pass. */
  score: number;
  accuracy: number;
  /** By k, the chance that k trials of a task all pass. k goes up to the fewest trials of a task that has a trace. */
  pass_k: Record<string, number>;
  /** Means over the tasks that record them. */
  steps: number | null;
  steps_by: StepCounts;
  tokens: number | null;
  cost: number | null;
  /** Of tool calls, and of failed tool calls. */
  tool_error_rate: number | null;
  recovery_rate: number | null;
  /** Counts of tasks, in which one of a task's n trials counts as 1/n. */
  timeouts: number;
  failure_classes: Record<string, number>;
  shapes: Record<string, number>;
}

/** One task over all its trials. */
export interface TaskSummary extends Passes {
  /** The mean. */
  score: number;
}

export function byTask(results: readonly TaskResult[]): Map<string, Trials> {
  return groupBy(results, ({ task_id }) => task_id);
}

export function summaryOf(trials: Trials): TaskSummary {
  return {
    trials: trials.filter(({ has_trace }) => has_trace !== false).length,
    passed: trials.filter(({ exact }) => exact).length,
    score: mean(trials.map(({ score }) => score)) ?? 0,
  };
}

export const passRate = (trials: Trials): number => summaryOf(trials).passed / trials.length;

export const meanCost = (trials: Trials): number | null => meanOfAll(trials.map(({ cost }) => cost));

/** By name, the sum over tasks of the mean over their trials, divided by `per`. */
function weighted(
  tasks: Trials[],
  countsIn: (trial: TaskResult) => [string, number][],
  per = 1,
): Record<string, number> {
  const totals = new Map<string, number>();
  for (const trials of tasks) {
    const own = new Map<string, number>();
    for (const [name, count] of trials.flatMap(countsIn)) increment(own, name, count);
    for (const [name, count] of own) increment(totals, name, count / trials.length);
  }
  return sortedRecord(new Map([...totals].map(([name, total]) => [name, total / per])));
}

const once = (names: string[]): [string, number][] => [...new Set(names)].map((name) => [name, 1]);

export function metricsOf(tasks: Trials[]): RunMetrics {
  const known = (
    key: "num_steps" | "num_tool_calls" | "num_failed_tools" | "num_recovered_tools" | "tokens",
  ): number[] => tasks.flatMap((trials) => mean(trials.flatMap((trial) => trial[key] ?? [])) ?? []);
  const summaries = tasks.map(summaryOf);
  const traced = summaries.map(({ trials }) => trials).filter(Boolean);
  const fewest = traced.reduce((least, count) => Math.min(least, count), traced[0] ?? 1);
  const stepsBy = (key: keyof StepCounts): Record<string, number> =>
    weighted(tasks, ({ steps_by }) => Object.entries(steps_by?.[key] ?? {}), traced.length);
  const shapes = weighted(tasks, (trial) => once(trial.shapes.map(({ shape }) => shape)));
  return {
    tasks: tasks.length,
    trials: sum(traced),
    score: mean(summaries.map(({ score }) => score)) ?? 0,
    accuracy: mean(tasks.map(passRate)) ?? 0,
    pass_k: Object.fromEntries(passK(summaries, fewest).map((chance, at) => [at + 1, chance])),
    steps: mean(known("num_steps")),
    steps_by: { kind: stepsBy("kind"), phase: stepsBy("phase"), role: stepsBy("role"), tool: stepsBy("tool") },
    tokens: mean(known("tokens")),
    cost: mean(tasks.flatMap((trials) => meanCost(trials) ?? [])),
    tool_error_rate: ratio(sum(known("num_failed_tools")), sum(known("num_tool_calls"))),
    recovery_rate: ratio(sum(known("num_recovered_tools")), sum(known("num_failed_tools"))),
    timeouts: shapes.timeout ?? 0,
    failure_classes: weighted(tasks, ({ failures }) => once(failures?.map((failure) => failure.class) ?? [])),
    shapes,
  };
}

const LEVELS = ["easy", "medium", "hard", "extreme"];

/** Figures for each difficulty or type. Labels that differ in letter case are one, under their first spelling. */
export function byLabel<Item, Figures>(
  items: Item[],
  labelOf: (item: Item) => string | null | undefined,
  figuresOf: (items: Item[]) => Figures,
): Record<string, Figures> {
  const nameOf = (item: Item): string => labelOf(item) ?? "unknown";
  const rank = (name: string): number => LEVELS.indexOf(name) + 1 || LEVELS.length + 1;
  return Object.fromEntries(
    [...groupBy(items, (item) => nameOf(item).normalize("NFKC").toLowerCase())]
      .sort(([a], [b]) => rank(a) - rank(b) || compareNatural(a, b))
      .map(([, own]) => [nameOf(own[0] as Item), figuresOf(own)]),
  );
}
