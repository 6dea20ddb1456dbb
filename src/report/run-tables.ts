/** The tables and lines that the reports of `eval`, `ab` and `ground` share. */
import { compareNatural } from "../base/collections.ts";
import { counted } from "../base/text.ts";
import { dollarsText, leftOutParts } from "../behaviour/cost/wording.ts";
import type { RunMetrics } from "../evaluate/score/run-metrics.ts";
import type { StepCounts } from "../evaluate/steps/metrics.ts";
import type { RunCost } from "../evaluate/steps/usage.ts";
import { type Block, type Cell, decimals, percent } from "./table.ts";

/** The figures of some tasks, after the cells that say which tasks they are. */
export type MetricsRow = [cells: Cell[], metrics: RunMetrics];

/** A column of a table that has a row for each failure class or kind of step. */
export type MetricsColumn = [head: Cell, metrics: RunMetrics];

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
export function withCosts([head = [], ...rows]: Cell[][], costs: (number | null)[]): Block {
  if (costs.every((cost) => cost === null)) return { table: [head, ...rows] };
  const cells = costs.map((cost) => (cost === null ? null : dollarsText(cost)));
  return { table: [[...head, "cost"], ...rows.map((row, at) => [...row, cells[at]])] };
}

export function metricsTable(heads: string[], rows: MetricsRow[]): Block {
  return withCosts(
    [
      [...heads, ...METRICS.map(([name]) => name)],
      ...rows.map(([cells, metrics]) => [...cells, ...METRICS.map(([, of]) => of(metrics))]),
    ],
    rows.map(([, { cost }]) => cost),
  );
}

/** A run's total, and what it leaves out. Models are names from the input, and so cells of their own. */
export function costLine(subject: Cell[], total: RunCost["cost_total"], unknown: string[]): Block {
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

export function tasksLine(what: string, tasks: string[]): Block[] {
  return tasks.length > 0 ? [{ line: [`${what} (${tasks.length}): `, tasks.map((name) => ({ name }))] }] : [];
}

/** Whether a grouping says anything: it does not if no task has a label. */
export const isLabelled = (groups: object): boolean => Object.keys(groups).some((name) => name !== "unknown");

/** A row for each name that any column counts, with the largest of the first column on top. */
function countsTable(
  head: string,
  columns: MetricsColumn[],
  countsIn: (metrics: RunMetrics) => Record<string, number>,
  cellOf: (name: string) => Cell = (name) => name,
): Block {
  const counts = columns.map(([, metrics]) => new Map(Object.entries(countsIn(metrics))));
  const first = (name: string): number => counts[0]?.get(name) ?? 0;
  const names = [...new Set(counts.flatMap((each) => [...each.keys()]))];
  names.sort((a, b) => first(b) - first(a) || compareNatural(a, b));
  return {
    table: [
      [head, ...columns.map(([name]) => name)],
      ...names.map((name) => [cellOf(name), ...counts.map((each) => each.get(name) ?? 0)]),
    ],
  };
}

export const failuresTable = (columns: MetricsColumn[]): Block =>
  countsTable("tasks by failure", columns, (metrics) => metrics.failure_classes);

export const shapesTable = (columns: MetricsColumn[]): Block =>
  countsTable("tasks by shape", columns, (metrics) => metrics.shapes);

export function stepsTable(by: keyof StepCounts, columns: MetricsColumn[]): Block {
  const cellOf = (name: string): Cell => (by === "kind" ? name : { name });
  return countsTable(`mean steps by ${by}`, columns, (metrics) => metrics.steps_by[by], cellOf);
}

/** Beyond this, only the last k has a column. The JSON has every k. */
const MOST_K = 8;

export function trialsBlocks(heads: string[], rows: MetricsRow[]): Block[] {
  const sizes = rows.map(([, { pass_k }]) => Object.keys(pass_k).length);
  const most = sizes.reduce((a, b) => Math.max(a, b));
  const ks = [...new Set([...Array.from({ length: Math.min(most, MOST_K) }, (_, at) => at + 1), most])];
  return [
    {
      table: [
        [...heads, "trials", ...ks.map((k) => `pass^${k}`)],
        ...rows.map(([cells, { trials, pass_k }]) => [...cells, trials, ...ks.map((k) => decimals(pass_k[k] ?? null))]),
      ],
    },
    {
      line: [
        "pass^k is the chance that k trials of a task all pass. In counts of tasks, one of n trials counts as 1/n.",
      ],
    },
  ];
}
