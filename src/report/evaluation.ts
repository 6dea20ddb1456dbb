/** Scores as reports for a person. They hold task ids and figures, and no question, answer or observation. */
import { counted } from "../base/text.ts";
import type { GroundingScore } from "../evaluate/grounding/score-grounding.ts";
import type { AbResult } from "../evaluate/score/ab.ts";
import type { Evaluation, RunMetrics, TaskResult } from "../evaluate/score/evaluate.ts";
import type { Interval } from "../statistics/resampling.ts";
import { type Block, type Cell, decimals, percent } from "./table.ts";

const METRICS: [string, (metrics: RunMetrics) => Cell][] = [
  ["tasks", ({ tasks }) => tasks],
  ["score", ({ score }) => decimals(score)],
  ["accuracy", ({ accuracy }) => percent(accuracy)],
  ["steps", ({ steps }) => steps],
  ["tool errors", (metrics) => percent(metrics.tool_error_rate)],
  ["recovered", (metrics) => percent(metrics.recovery_rate)],
  ["timeouts", ({ timeouts }) => timeouts],
  ["tokens", ({ tokens }) => tokens && Math.round(tokens)],
];

function metricsTable(heads: string[], rows: [Cell[], RunMetrics][]): Block {
  return {
    table: [
      [...heads, ...METRICS.map(([name]) => name)],
      ...rows.map(([cells, metrics]) => [...cells, ...METRICS.map(([, of]) => of(metrics))]),
    ],
  };
}

function tasksLine(what: string, tasks: string[]): Block[] {
  return tasks.length > 0 ? [{ line: [`${what} (${tasks.length}): `, tasks.map((name) => ({ name }))] }] : [];
}

export function summaryBlocks({ summary }: Evaluation): Block[] {
  const levels = Object.entries(summary.by_difficulty).map(([name, metrics]): [Cell[], RunMetrics] => [
    [{ name }],
    metrics,
  ]);
  const counts = (head: string, byName: Record<string, number>): Block => ({
    table: [[head, "tasks"], ...Object.entries(byName).sort(([, a], [, b]) => b - a)],
  });
  return [
    metricsTable(["difficulty"], [[["all"], summary], ...(levels.length > 1 ? levels : [])]),
    counts("failure", summary.failure_classes),
    counts("shape", summary.shapes),
    ...tasksLine("No trace, so scored 0", summary.missing_traces),
    ...tasksLine("No gold answer, so not scored", summary.unscored_traces),
  ];
}

export function reportBlocks(evaluation: Evaluation): Block[] {
  const { tasks } = evaluation;
  const failures = tasks.flatMap(({ task_id, failures }) =>
    failures.map((tag): Cell[] => [
      { name: task_id },
      tag.class,
      tag.phase,
      tag.repairability,
      tag.steps.join(", ") || null,
      { name: tag.evidence },
    ]),
  );
  const rowOf = (task: TaskResult): Cell[] => [
    { name: task.task_id },
    decimals(task.score),
    task.exact ? "yes" : "no",
    task.num_steps,
    task.num_failed_tools,
    task.tokens,
    task.shapes.map(({ shape }) => shape).join(", ") || null,
  ];
  return [
    { heading: "Evaluation" },
    ...summaryBlocks(evaluation),
    ...(failures.length > 0
      ? [
          { heading: "Failures" },
          { table: [["task", "class", "phase", "repairability", "steps", "evidence"], ...failures] },
        ]
      : []),
    { heading: "Tasks" },
    { table: [["task", "score", "exact", "steps", "failed tools", "tokens", "shapes"], ...tasks.map(rowOf)] },
  ];
}

export function csvRows({ tasks }: Evaluation): object[] {
  return tasks.map(({ failures, shapes, ...figures }) => ({
    ...figures,
    failures: failures.map((tag) => tag.class).join(" "),
    shapes: shapes.map(({ shape }) => shape).join(" "),
  }));
}

const signed = (value: number): string => `${value > 0 ? "+" : ""}${decimals(value)}`;

export function abBlocks(result: AbResult, a: string, b: string): Block[] {
  const { better, difference, interval, p_value } = result;
  const levels = Object.entries(result.by_difficulty).flatMap(([name, pair]): [Cell[], RunMetrics][] => [
    [[{ name }, "A"], pair.a],
    [["", "B"], pair.b],
  ]);
  const verdict = better ? `${better.toUpperCase()} is better` : "The difference is within noise";
  const chance = p_value < 0.001 ? "p < 0.001" : `p = ${decimals(p_value)}`;
  return [
    { line: ["A is ", { name: a }, ", and B is ", { name: b }] },
    metricsTable(
      ["difficulty", "run"],
      [[["all", "A"], result.a], [["", "B"], result.b], ...(levels.length > 2 ? levels : [])],
    ),
    {
      table: [
        ["failure", "A", "B"],
        ...Object.entries(result.failure_classes).map(([name, pair]) => [name, pair.a, pair.b]),
      ],
    },
    ...tasksLine("Fixed", result.fixed),
    ...tasksLine("Regressed", result.regressed),
    ...tasksLine("No trace in A, so scored 0", result.missing_traces.a),
    ...tasksLine("No trace in B, so scored 0", result.missing_traces.b),
    {
      line: [
        `${verdict}: B − A is ${signed(difference)} on ${counted(result.a.tasks, "task")} (95% interval ${interval.map(signed).join(" to ")}, ${chance})`,
      ],
    },
  ];
}

export interface GroundedRun extends GroundingScore {
  run: string;
  missing_traces: string[];
}

/** `runs` are ranked. */
export function groundingBlocks(runs: GroundedRun[]): Block[] {
  const range = (interval: Interval | null, { environments }: GroundedRun): Cell =>
    environments > 1 ? interval?.map(decimals).join(" to ") : null;
  const rowOf = (run: GroundedRun): Cell[] => [
    runs.findIndex(({ groundedRc1 }) => groundedRc1 === run.groundedRc1) + 1,
    { name: run.run },
    decimals(run.groundedRc1),
    range(run.intervals.groundedRc1, run),
    ...[run.rc1, run.gap, run.cur, run.evidenceRecall, run.evidenceF1, run.fix, run.worstEnvironment].map(decimals),
  ];
  return [
    {
      table: [
        ["rank", "run", "groundedRc1", "95% interval", "rc1", "gap", "cur", "recall", "F1", "fix", "worst environment"],
        ...runs.map(rowOf),
      ],
    },
    ...runs.flatMap(({ run, missing_traces: tasks }): Block[] =>
      tasks.length > 0
        ? [{ line: ["No trace in ", { name: run }, ", so counted as wrong: ", tasks.map((name) => ({ name }))] }]
        : [],
    ),
  ];
}
