/** Scores as reports for a person. They hold task ids and figures, and no question, answer or observation. */
import { counted } from "../base/text.ts";
import { dollarsText, leftOutParts } from "../behaviour/cost/wording.ts";
import type { GroundingScore } from "../evaluate/grounding/score-grounding.ts";
import type { AbResult } from "../evaluate/score/ab.ts";
import type { Evaluation, RunMetrics, TaskResult } from "../evaluate/score/evaluate.ts";
import type { RunCost } from "../evaluate/steps/usage.ts";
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

/** Adds a column of costs, one for each row below the head, if any is known. */
function withCosts([head = [], ...rows]: Cell[][], costs: (number | null)[]): Block {
  if (costs.every((cost) => cost === null)) return { table: [head, ...rows] };
  const cells = costs.map((cost) => (cost === null ? null : dollarsText(cost)));
  return { table: [[...head, "cost"], ...rows.map((row, at) => [...row, cells[at]])] };
}

function metricsTable(heads: string[], rows: [Cell[], RunMetrics][]): Block {
  return withCosts(
    [
      [...heads, ...METRICS.map(([name]) => name)],
      ...rows.map(([cells, metrics]) => [...cells, ...METRICS.map(([, of]) => of(metrics))]),
    ],
    rows.map(([, { cost }]) => cost),
  );
}

/** A run's total, and what it leaves out. Models are names from the input, and so cells of their own. */
function costLine(subject: Cell[], total: RunCost["cost_total"], unknown: string[]): Block {
  const leftOut = leftOutParts(total).flatMap(({ words, models, more }, at): Cell[] => [
    at > 0 ? ", " : total.dollars === null ? ": " : ", leaving out ",
    words,
    ...(models.length > 0 ? [" (", models.map((name) => ({ name })), `${more})`] : []),
  ]);
  if (total.dollars === null)
    return { line: [...subject, " is unknown", ...(leftOut.length > 0 ? leftOut : [": no trace has usage by model"])] };
  const amount = ` is ${unknown.length > 0 ? "at least " : ""}${dollarsText(total.dollars)} in all`;
  const tasks = unknown.length > 0 ? `. The means leave out ${counted(unknown.length, "task")} of unknown cost` : "";
  return { line: [...subject, amount, ...leftOut, tasks] };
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
    costLine(["The cost"], summary.cost_total, summary.cost_unknown),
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
    withCosts(
      [["task", "score", "exact", "steps", "failed tools", "tokens", "shapes"], ...tasks.map(rowOf)],
      tasks.map(({ cost }) => cost),
    ),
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

const chanceText = (p: number): string => (p < 0.001 ? "p < 0.001" : `p = ${decimals(p)}`);

function abCostBlocks({ cost, cost_total: totals, cost_unknown: unknown }: AbResult): Block[] {
  const lines = (["a", "b"] as const).map((run) =>
    costLine([`The cost of ${run.toUpperCase()}`], totals[run], unknown[run]),
  );
  if (!cost) return lines;
  const amount = (dollars: number): string => `${dollars > 0 ? "+" : ""}${dollarsText(dollars)}`;
  const verdict = cost.cheaper ? `${cost.cheaper.toUpperCase()} is cheaper` : "The difference in cost is within noise";
  const figures = `B − A is ${amount(cost.difference)} a task on ${counted(cost.tasks, "task")}`;
  return [
    ...lines,
    {
      line: [
        `${verdict}: ${figures} (95% interval ${cost.interval.map(amount).join(" to ")}, ${chanceText(cost.p_value)})`,
      ],
    },
  ];
}

export function abBlocks(result: AbResult, a: string, b: string): Block[] {
  const { better, difference, interval, p_value } = result;
  const levels = Object.entries(result.by_difficulty).flatMap(([name, pair]): [Cell[], RunMetrics][] => [
    [[{ name }, "A"], pair.a],
    [["", "B"], pair.b],
  ]);
  const verdict = better ? `${better.toUpperCase()} is better` : "The difference is within noise";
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
    ...abCostBlocks(result),
    ...tasksLine("Fixed", result.fixed),
    ...tasksLine("Regressed", result.regressed),
    ...tasksLine("No trace in A, so scored 0", result.missing_traces.a),
    ...tasksLine("No trace in B, so scored 0", result.missing_traces.b),
    {
      line: [
        `${verdict}: B − A is ${signed(difference)} on ${counted(result.a.tasks, "task")} (95% interval ${interval.map(signed).join(" to ")}, ${chanceText(p_value)})`,
      ],
    },
  ];
}

export interface GroundedRun extends GroundingScore, RunCost {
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
    withCosts(
      [
        ["rank", "run", "groundedRc1", "95% interval", "rc1", "gap", "cur", "recall", "F1", "fix", "worst environment"],
        ...runs.map(rowOf),
      ],
      runs.map(({ cost }) => cost),
    ),
    ...runs.map((run) => costLine(["The cost of ", { name: run.run }], run.cost_total, run.cost_unknown)),
    ...runs.flatMap(({ run, missing_traces: tasks }): Block[] =>
      tasks.length > 0
        ? [{ line: ["No trace in ", { name: run }, ", so counted as wrong: ", tasks.map((name) => ({ name }))] }]
        : [],
    ),
  ];
}
