import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { compareNatural } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { type CostOptions, Pricing, pricesSchema } from "../../behaviour/cost/index.ts";
import { type StepTrace, type Table, traceSchema } from "../../spans/step-trace.ts";
import { type RunCost, runCost } from "../steps/usage.ts";
import { type Task, taskSchema, tracesByTask } from "../tasks.ts";
import type { Classified, Classifier } from "./failures.ts";
import { byLabel, metricsOf, type RunMetrics, summaryOf, type TaskSummary, type Trials } from "./run-metrics.ts";
import { goldSchema, lambdaSchema, type ScoreOptions } from "./score-answer.ts";
import type { Scorer } from "./scorer.ts";
import { scoreTrials, type TaskResult } from "./trial.ts";

export type { RunMetrics, TaskResult };

export interface EvaluationSummary extends RunMetrics, RunCost {
  by_difficulty: Record<string, RunMetrics>;
  by_type: Record<string, RunMetrics>;
  missing_traces: string[];
  /** Tasks that have a trace and no gold answer, and so are in no figure. */
  unscored_traces: string[];
}

export interface Evaluation {
  summary: EvaluationSummary;
  by_task: Record<string, TaskSummary>;
  /** One result for each trial of each task. */
  tasks: TaskResult[];
}

export interface EvaluateOptions extends ScoreOptions, CostOptions {
  tasks?: readonly Task[];
  /** Replaces the comparison with the gold answer. */
  scorer?: Scorer;
  classify?: Classifier<Classified[] | undefined | Promise<Classified[] | undefined>>;
}

/**
 * Scores each trial, and says why the failed ones failed. Traces with one `task_id` are trials of that task.
 * The score comes from the scorer, else from the gold answer, else from the trace's own `score`.
 * With gold answers, the tasks are theirs. Without, they are those of the traces and of `options.tasks`.
 */
export async function evaluateRun(
  traces: readonly StepTrace[],
  gold?: ReadonlyMap<string, Table> | null,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const callback = z.custom((value) => typeof value === "function", "expected a function").optional();
  const schema = z.object({
    traces: z.array(traceSchema),
    gold: z.map(z.string(), goldSchema).nullish(),
    options: z.strictObject({
      lambda: lambdaSchema,
      tasks: z.array(taskSchema).default([]),
      scorer: callback,
      classify: callback,
      prices: pricesSchema.optional(),
    }),
  });
  const { lambda, tasks, prices } = checkOptions(schema, { traces, gold, options }, "evaluateRun").options;
  const lacking = gold && tasks.find(({ task_id }) => !gold.has(task_id));
  if (lacking) throw new InputError(`task ${quoted(lacking.task_id)} has no gold answer`);
  const known = new Map(tasks.map((task) => [task.task_id, task]));
  const traced = traces.map(({ task_id }) => task_id);
  const wanted = [...(gold?.keys() ?? (known.size > 0 ? known.keys() : traced))].sort(compareNatural);
  const tracesOf = tracesByTask(traces, wanted);
  const ids = gold ? wanted : [...new Set([...wanted, ...traced])].sort(compareNatural);
  const judging = { lambda, scorer: options.scorer, classify: options.classify, pricing: new Pricing(prices) };
  const results: Trials[] = [];
  for (const id of ids)
    results.push(await scoreTrials(known.get(id) ?? { task_id: id }, tracesOf.get(id) ?? [], gold?.get(id), judging));
  const summary: EvaluationSummary = {
    ...metricsOf(results),
    ...runCost(
      ids.flatMap((id) => tracesOf.get(id) ?? []),
      judging.pricing,
    ),
    by_difficulty: byLabel(results, ([first]) => first?.difficulty, metricsOf),
    by_type: byLabel(results, ([first]) => first?.task_type, metricsOf),
    missing_traces: ids.filter((id) => !tracesOf.has(id)),
    unscored_traces: [...tracesOf.keys()].filter((id) => gold?.has(id) === false).sort(compareNatural),
  };
  const by_task = Object.fromEntries(results.map((trials, at) => [ids[at], summaryOf(trials)]));
  return { summary, by_task, tasks: results.flat() };
}
