/** The comparison of two scored runs, as a report for a person. */
import { counted } from "../base/text.ts";
import { dollarsText } from "../behaviour/cost/wording.ts";
import type { AbResult, Pair } from "../evaluate/score/ab.ts";
import type { RunMetrics } from "../evaluate/score/run-metrics.ts";
import {
  costLine,
  failuresTable,
  isLabelled,
  type MetricsColumn,
  type MetricsRow,
  metricsTable,
  stepsTable,
  tasksLine,
  trialsBlocks,
} from "./run-tables.ts";
import { type Block, type Cell, decimals } from "./table.ts";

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

type Group = [name: Cell, metrics: Pair<RunMetrics>];

const groupsOf = (byName: Record<string, Pair<RunMetrics>>): Group[] =>
  Object.entries(byName).map(([name, pair]) => [{ name }, pair]);

const rowsOf = (groups: Group[]): MetricsRow[] =>
  groups.flatMap(([name, { a, b }]): MetricsRow[] => [
    [[name, "A"], a],
    [["", "B"], b],
  ]);

/** `a` and `b` are the names of each side's runs. */
export function abBlocks(result: AbResult, a: string[], b: string[]): Block[] {
  const { better, difference, interval, p_value } = result;
  const levels = Object.keys(result.by_difficulty).length > 1 ? result.by_difficulty : {};
  const rows = rowsOf([["all", result], ...groupsOf(levels)]);
  const columns: MetricsColumn[] = [
    ["A", result.a],
    ["B", result.b],
    ...Object.entries(levels).flatMap(([name, pair]): MetricsColumn[] => [
      [{ name: `${name} A` }, pair.a],
      [{ name: `${name} B` }, pair.b],
    ]),
  ];
  const hasTrials = (["a", "b"] as const).some(
    (run) => result[run].trials + result.missing_traces[run].length > result[run].tasks,
  );
  const verdict = better ? `${better.toUpperCase()} is better` : "The difference is within noise";
  return [
    { line: ["A is ", a.map((name) => ({ name })), ", and B is ", b.map((name) => ({ name }))] },
    metricsTable(["difficulty", "run"], rows),
    ...(hasTrials ? trialsBlocks(["difficulty", "run"], rows) : []),
    ...(isLabelled(result.by_type) ? [metricsTable(["type", "run"], rowsOf(groupsOf(result.by_type)))] : []),
    failuresTable(columns),
    stepsTable("kind", columns),
    ...abCostBlocks(result),
    ...tasksLine(hasTrials ? "Passes more often in B" : "Fixed", result.fixed),
    ...tasksLine(hasTrials ? "Passes less often in B" : "Regressed", result.regressed),
    ...tasksLine("No trace in A, so scored 0", result.missing_traces.a),
    ...tasksLine("No trace in B, so scored 0", result.missing_traces.b),
    {
      line: [
        `${verdict}: B − A is ${signed(difference)} on ${counted(result.a.tasks, "task")} (95% interval ${interval.map(signed).join(" to ")}, ${chanceText(p_value)})`,
      ],
    },
  ];
}
