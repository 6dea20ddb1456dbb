/** Scores as reports for a person. They hold task ids and figures, and no question, answer or observation. */
import { counted } from "../base/text.ts";
import type { Evaluation, EvaluationSummary, RunMetrics, TaskResult } from "../evaluate/score/evaluate.ts";
import {
  costLine,
  failuresTable,
  isLabelled,
  type MetricsColumn,
  type MetricsRow,
  metricsTable,
  shapesTable,
  stepsTable,
  tasksLine,
  trialsBlocks,
  withCosts,
} from "./run-tables.ts";
import { type Block, type Cell, decimals } from "./table.ts";

const hasTrials = ({ summary, tasks }: Evaluation): boolean => tasks.length > summary.tasks;

const yesOrNo = (value: boolean | null): Cell => (value === null ? null : value ? "yes" : "no");

/** All tasks, and then each difficulty if there are several. */
function levelsOf(summary: EvaluationSummary): MetricsColumn[] {
  const levels = Object.entries(summary.by_difficulty).map(([name, own]): MetricsColumn => [{ name }, own]);
  return [["all", summary], ...(levels.length > 1 ? levels : [])];
}

/** A trial that left no trace cannot be scored, so tasks with fewer trials than the others are pointed out. */
function unevenTrials({ by_task }: Evaluation): Block[] {
  const counts = Object.entries(by_task).filter(([, { trials }]) => trials > 0);
  const most = counts.reduce((highest, [, { trials }]) => Math.max(highest, trials), 0);
  const fewer = counts.filter(([, { trials }]) => trials < most).map(([task]) => task);
  return tasksLine(`Fewer than ${counted(most, "trial")}, which limits k`, fewer);
}

export function summaryBlocks(evaluation: Evaluation): Block[] {
  const { summary } = evaluation;
  const levels = levelsOf(summary);
  const rows = levels.map(([name, metrics]): MetricsRow => [[name], metrics]);
  const types = Object.entries<RunMetrics>(summary.by_type).map(([name, own]): MetricsRow => [[{ name }], own]);
  return [
    metricsTable(["difficulty"], rows),
    ...(hasTrials(evaluation) ? [...trialsBlocks(["difficulty"], rows), ...unevenTrials(evaluation)] : []),
    ...(isLabelled(summary.by_type) ? [metricsTable(["type"], types)] : []),
    costLine(["The cost"], summary.cost_total, summary.cost_unknown),
    failuresTable(levels),
    shapesTable(levels),
    stepsTable("kind", levels),
    ...tasksLine("No trace, so scored 0", summary.missing_traces),
    ...tasksLine("No gold answer, so not scored", summary.unscored_traces),
  ];
}

export function reportBlocks(evaluation: Evaluation): Block[] {
  const { tasks, summary } = evaluation;
  const heads = hasTrials(evaluation) ? ["task", "trial"] : ["task"];
  const nameOf = ({ task_id, trial }: TaskResult): Cell[] => [{ name: task_id }, trial].slice(0, heads.length);
  const failures = tasks.flatMap((task) =>
    task.failures.map((tag): Cell[] => [
      ...nameOf(task),
      tag.class,
      tag.phase,
      tag.repairability,
      yesOrNo(tag.validation_could_catch),
      tag.steps.join(", ") || null,
      { name: tag.evidence },
    ]),
  );
  const rowOf = (task: TaskResult): Cell[] => [
    ...nameOf(task),
    decimals(task.score),
    yesOrNo(task.exact),
    task.num_steps,
    task.num_failed_tools,
    task.tokens,
    task.shapes.map(({ shape }) => shape).join(", ") || null,
  ];
  return [
    { heading: "Evaluation" },
    ...summaryBlocks(evaluation),
    ...(["phase", "role", "tool"] as const).map((by) => stepsTable(by, levelsOf(summary))),
    ...(failures.length > 0
      ? [
          { heading: "Failures" },
          {
            table: [
              [...heads, "class", "phase", "repairability", "validation could catch", "steps", "evidence"],
              ...failures,
            ],
          },
        ]
      : []),
    { heading: "Tasks" },
    withCosts(
      [[...heads, "score", "exact", "steps", "failed tools", "tokens", "shapes"], ...tasks.map(rowOf)],
      tasks.map(({ cost }) => cost),
    ),
  ];
}

export function csvRows({ tasks }: Evaluation): object[] {
  return tasks.map(({ failures, shapes, steps_by: _, ...figures }) => ({
    ...figures,
    failures: failures.map((tag) => tag.class).join(" "),
    validation_could_catch: failures.map((tag) => yesOrNo(tag.validation_could_catch) ?? "unknown").join(" "),
    shapes: shapes.map(({ shape }) => shape).join(" "),
  }));
}
