import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { compareNatural, groupBy, sum } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { type CostOptions, Pricing, pricesSchema } from "../../behaviour/cost/index.ts";
import { type StepTrace, type Table, traceSchema } from "../../spans/step-trace.ts";
import { mean, ratio } from "../../statistics/means.ts";
import { countsOf, hasFailed, unrecovered } from "../steps/metrics.ts";
import { assertOneTraceEach } from "../steps/store.ts";
import { type RunCost, runCost, taskCost, traceCost } from "../steps/usage.ts";
import { type Task, taskSchema } from "../tasks.ts";
import { type Classified, type Classifier, completeTags, type FailureTag, tag, tagsFromEvidence } from "./failures.ts";
import {
  type AnswerScore,
  columnsToCompare,
  goldSchema,
  lambdaSchema,
  type ScoreOptions,
  scoreColumns,
} from "./score-answer.ts";
import { type TrajectoryShape, trajectoryShapes } from "./shapes.ts";

/** It holds no recorded text. A task without a trace scores 0, and has `null` for what it would have measured. */
export interface TaskResult extends AnswerScore {
  task_id: string;
  difficulty: string | null;
  has_trace: boolean;
  num_steps: number | null;
  num_tool_calls: number | null;
  num_failed_tools: number | null;
  /** Failed calls whose tool succeeded later. */
  num_recovered_tools: number | null;
  tokens: number | null;
  /** In US dollars. `null` unless all of it is known. */
  cost: number | null;
  duration_seconds: number | null;
  failures: FailureTag[];
  shapes: TrajectoryShape[];
}

export interface RunMetrics {
  tasks: number;
  /** Means over all tasks. Accuracy is the share of exact answers. */
  score: number;
  accuracy: number;
  /** Means over the tasks that record them. */
  steps: number | null;
  tokens: number | null;
  cost: number | null;
  /** Of tool calls, and of failed tool calls. */
  tool_error_rate: number | null;
  recovery_rate: number | null;
  timeouts: number;
}

export interface EvaluationSummary extends RunMetrics, RunCost {
  by_difficulty: Record<string, RunMetrics>;
  /** The tasks that have each. */
  failure_classes: Record<string, number>;
  shapes: Record<string, number>;
  missing_traces: string[];
  /** Tasks that have a trace and no gold answer, and so are in no figure. */
  unscored_traces: string[];
}

export interface Evaluation {
  summary: EvaluationSummary;
  tasks: TaskResult[];
}

export interface EvaluateOptions extends ScoreOptions, CostOptions {
  tasks?: readonly Task[];
  classify?: Classifier<Classified[] | undefined | Promise<Classified[] | undefined>>;
}

export function metricsOf(results: TaskResult[]): RunMetrics {
  const known = (
    key: "num_steps" | "num_tool_calls" | "num_failed_tools" | "num_recovered_tools" | "tokens" | "cost",
  ): number[] => results.flatMap((result) => result[key] ?? []);
  return {
    tasks: results.length,
    score: mean(results.map(({ score }) => score)) ?? 0,
    accuracy: mean(results.map(({ exact }) => Number(exact))) ?? 0,
    steps: mean(known("num_steps")),
    tokens: mean(known("tokens")),
    cost: mean(known("cost")),
    tool_error_rate: ratio(sum(known("num_failed_tools")), sum(known("num_tool_calls"))),
    recovery_rate: ratio(sum(known("num_recovered_tools")), sum(known("num_failed_tools"))),
    timeouts: results.filter(({ shapes }) => shapes.some(({ shape }) => shape === "timeout")).length,
  };
}

const LEVELS = ["easy", "medium", "hard", "extreme"];

export function byDifficulty<T>(items: T[], difficultyOf: (item: T) => string | null): [string, T[]][] {
  const rank = (name: string): number => LEVELS.indexOf(name.toLowerCase()) + 1 || LEVELS.length + 1;
  return [...groupBy(items, (item) => difficultyOf(item) ?? "unknown")].sort(
    ([a], [b]) => rank(a) - rank(b) || compareNatural(a, b),
  );
}

const NO_TRACE = {
  num_steps: null,
  num_tool_calls: null,
  num_failed_tools: null,
  num_recovered_tools: null,
  tokens: null,
  cost: null,
  duration_seconds: null,
};

async function scoreTask(
  task: Task,
  trace: StepTrace | undefined,
  table: Table,
  lambda: number,
  classify: EvaluateOptions["classify"],
  pricing: Pricing,
): Promise<TaskResult> {
  const about = {
    task_id: task.task_id,
    difficulty: task.difficulty || trace?.difficulty || null,
    has_trace: trace !== undefined,
  };
  if (!trace)
    return {
      ...about,
      score: 0,
      recall: 0,
      exact: false,
      ...NO_TRACE,
      failures: [tag("no_trace", [], "the run has no trace of this task")],
      shapes: [],
    };
  const [predicted, gold] = columnsToCompare(trace.final_answer, table);
  const score = scoreColumns(predicted, gold, lambda);
  const asked = { ...trace, question: trace.question ?? task.question ?? null };
  const tags = score.exact ? [] : tagsFromEvidence({ trace: asked, task, predicted, gold, score });
  const { steps, input_tokens: input, output_tokens: output } = trace;
  const failed = steps.filter(hasFailed).length;
  return {
    ...about,
    ...score,
    num_steps: steps.length,
    num_tool_calls: steps.filter(({ action }) => action !== null).length,
    num_failed_tools: failed,
    num_recovered_tools: failed - unrecovered(steps).length,
    tokens: (input ?? output ?? null) === null ? null : (input ?? 0) + (output ?? 0),
    cost: taskCost(traceCost(trace, pricing)),
    duration_seconds: trace.duration_seconds,
    failures: score.exact
      ? []
      : completeTags(trace, tags, await classify?.({ trace: asked, gold: table, task }, [...tags])),
    shapes: trajectoryShapes(trace),
  };
}

/** The traces by task. Throws if none is of a wanted task, because that is a mistake of naming and not a score of 0. */
export function tracesByTask(traces: readonly StepTrace[], wanted: string[]): Map<string, StepTrace> {
  assertOneTraceEach(traces);
  const byTask = new Map(traces.map((trace) => [trace.task_id, trace]));
  if (wanted.some((task) => byTask.has(task))) return byTask;
  const has = traces[0]
    ? `; its traces have ids such as ${quoted(traces[0].task_id)}, from eval.task.id where spans set it`
    : "";
  throw new InputError(`the run has no trace of any task, such as ${quoted(wanted[0])}${has}`);
}

/** Scores each task that has a gold answer, and says why the wrong ones are wrong. */
export async function evaluateRun(
  traces: readonly StepTrace[],
  gold: ReadonlyMap<string, Table>,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const classifier = z.custom((value) => typeof value === "function", "expected a function").optional();
  const schema = z.object({
    traces: z.array(traceSchema),
    gold: z.map(z.string(), goldSchema),
    options: z.strictObject({
      lambda: lambdaSchema,
      tasks: z.array(taskSchema).default([]),
      classify: classifier,
      prices: pricesSchema.optional(),
    }),
  });
  const { lambda, tasks, prices } = checkOptions(schema, { traces, gold, options }, "evaluateRun").options;
  const lacking = tasks.find(({ task_id }) => !gold.has(task_id));
  if (lacking) throw new InputError(`task ${quoted(lacking.task_id)} has no gold answer`);
  const ids = [...gold.keys()].sort(compareNatural);
  const [byTask, known] = [tracesByTask(traces, ids), new Map(tasks.map((task) => [task.task_id, task]))];
  const [results, pricing] = [[] as TaskResult[], new Pricing(prices)];
  for (const id of ids)
    results.push(
      await scoreTask(
        known.get(id) ?? { task_id: id },
        byTask.get(id),
        gold.get(id) as Table,
        lambda,
        options.classify,
        pricing,
      ),
    );
  const summary: EvaluationSummary = {
    ...metricsOf(results),
    ...runCost(
      ids.flatMap((id) => byTask.get(id) ?? []),
      pricing,
    ),
    by_difficulty: Object.fromEntries(
      byDifficulty(results, ({ difficulty }) => difficulty).map(([name, own]) => [name, metricsOf(own)]),
    ),
    failure_classes: countsOf(
      results.flatMap(({ failures }) => [...new Set(failures.map((failure) => failure.class))]),
    ),
    shapes: countsOf(results.flatMap(({ shapes }) => shapes.map(({ shape }) => shape))),
    missing_traces: ids.filter((id) => !byTask.has(id)),
    unscored_traces: [...byTask.keys()].filter((id) => !gold.has(id)).sort(compareNatural),
  };
  return { summary, tasks: results };
}
