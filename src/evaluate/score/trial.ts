/** Scores one trial: one attempt of an agent at a task. */
import { quoted } from "../../base/text.ts";
import type { Pricing } from "../../behaviour/cost/index.ts";
import type { StepTrace, Table } from "../../spans/step-trace.ts";
import { hasFailed, type StepCounts, stepCounts, unrecovered } from "../steps/metrics.ts";
import { taskCost, traceCost } from "../steps/usage.ts";
import type { Task } from "../tasks.ts";
import { type Classified, type Classifier, completeTags, type FailureTag, tag, tagsFromEvidence } from "./failures.ts";
import { columnsToCompare, scoreColumns } from "./score-answer.ts";
import { askScorer, recordedVerdict, type Scorer } from "./scorer.ts";
import { type TrajectoryShape, trajectoryShapes } from "./shapes.ts";

/**
 * The result of one trial of a task. It holds no recorded text. A task without a trace has one result, which scores 0
 * and has `null` for what it would have measured.
 */
export interface TaskResult {
  task_id: string;
  /** From 1 for each task. */
  trial: number;
  difficulty: string | null;
  task_type: string | null;
  has_trace: boolean;
  score: number;
  /** The share of the gold columns that are matched. `null` without gold answers. */
  recall: number | null;
  /** Whether the trial passed. */
  exact: boolean;
  num_steps: number | null;
  num_tool_calls: number | null;
  num_failed_tools: number | null;
  /** Failed calls whose tool succeeded later. */
  num_recovered_tools: number | null;
  tokens: number | null;
  /** In US dollars. `null` unless all of it is known. */
  cost: number | null;
  duration_seconds: number | null;
  steps_by: StepCounts | null;
  failures: FailureTag[];
  shapes: TrajectoryShape[];
}

export interface Judging {
  lambda: number;
  scorer?: Scorer;
  classify?: Classifier<Classified[] | undefined | Promise<Classified[] | undefined>>;
  pricing: Pricing;
}

type Outcome = Omit<TaskResult, "task_id" | "trial" | "difficulty" | "task_type">;

function withoutTrace(gold: Table | undefined): Outcome {
  return {
    has_trace: false,
    score: 0,
    recall: gold ? 0 : null,
    exact: false,
    num_steps: null,
    num_tool_calls: null,
    num_failed_tools: null,
    num_recovered_tools: null,
    tokens: null,
    cost: null,
    duration_seconds: null,
    steps_by: null,
    failures: [tag("no_trace", [], "the run has no trace of this task")],
    shapes: [],
  };
}

async function scoreTrial(
  trace: StepTrace,
  task: Task,
  gold: Table | undefined,
  name: string,
  { lambda, scorer, classify, pricing }: Judging,
): Promise<Outcome> {
  const attempt = { trace: { ...trace, question: trace.question ?? task.question ?? null }, gold, task };
  const columns = gold && columnsToCompare(trace.final_answer, gold);
  const compared = columns && { predicted: columns[0], gold: columns[1], score: scoreColumns(...columns, lambda) };
  const { score, exact } = scorer
    ? await askScorer(scorer, attempt, name)
    : (compared?.score ?? recordedVerdict(trace, name));
  const failing = { trace: attempt.trace, task, ...compared };
  const tags = exact ? [] : tagsFromEvidence(failing);
  const { steps, input_tokens: input, output_tokens: output } = trace;
  const failed = steps.filter(hasFailed).length;
  return {
    has_trace: true,
    score,
    recall: compared?.score.recall ?? null,
    exact,
    num_steps: steps.length,
    num_tool_calls: steps.filter(({ action }) => action !== null).length,
    num_failed_tools: failed,
    num_recovered_tools: failed - unrecovered(steps).length,
    tokens: (input ?? output ?? null) === null ? null : (input ?? 0) + (output ?? 0),
    cost: taskCost(traceCost(trace, pricing)),
    duration_seconds: trace.duration_seconds,
    steps_by: stepCounts(steps),
    failures: exact ? [] : completeTags(failing, tags, await classify?.(attempt, [...tags])),
    shapes: trajectoryShapes(trace),
  };
}

/** A result for each trace of a task, one after another, so that a scorer is never called twice at once. */
export async function scoreTrials(
  task: Task,
  traces: StepTrace[],
  gold: Table | undefined,
  judging: Judging,
): Promise<TaskResult[]> {
  const { task_id } = task;
  const label = (key: "difficulty" | "task_type"): string | null =>
    [task, ...traces].map((each) => (typeof each[key] === "string" ? each[key].trim() : "")).find(Boolean) ?? null;
  const labels = { difficulty: label("difficulty"), task_type: label("task_type") };
  const outcomes = traces.length === 0 ? [withoutTrace(gold)] : [];
  for (const [at, trace] of traces.entries()) {
    const trial = traces.length > 1 ? `, trial ${at + 1}` : "";
    const run = trace.run_id ? ` (run_id ${quoted(trace.run_id)})` : "";
    outcomes.push(await scoreTrial(trace, task, gold, `task ${quoted(task_id)}${trial}${run}`, judging));
  }
  return outcomes.map((outcome, at) => ({ task_id, trial: at + 1, ...labels, ...outcome }));
}
