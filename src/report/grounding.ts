/** The grounding of some runs, as a report for a person. */
import type { GroundingScore } from "../evaluate/grounding/score-grounding.ts";
import type { RunCost } from "../evaluate/steps/usage.ts";
import type { Interval } from "../statistics/resampling.ts";
import { costLine, withCosts } from "./run-tables.ts";
import { type Block, type Cell, decimals } from "./table.ts";

export interface GroundedRun extends GroundingScore, RunCost {
  run: string;
  missing_traces: string[];
}

function environmentsTable(runs: GroundedRun[]): Block {
  const rows = runs.flatMap(({ run, byEnvironment }) =>
    Object.entries(byEnvironment).map(([name, own], at): Cell[] => [
      at === 0 ? { name: run } : "",
      { name },
      own.episodes,
      decimals(own.groundedRc1),
      decimals(own.rc1),
      own.steps,
    ]),
  );
  return { table: [["run", "environment", "episodes", "groundedRc1", "rc1", "steps"], ...rows] };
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
    run.steps,
  ];
  return [
    withCosts(
      [
        [
          "rank",
          "run",
          "groundedRc1",
          "95% interval",
          "rc1",
          "gap",
          "cur",
          "recall",
          "F1",
          "fix",
          "worst environment",
          "steps",
        ],
        ...runs.map(rowOf),
      ],
      runs.map(({ cost }) => cost),
    ),
    environmentsTable(runs),
    ...runs.map((run) => costLine(["The cost of ", { name: run.run }], run.cost_total, run.cost_unknown)),
    ...runs.flatMap(({ run, missing_traces: tasks }): Block[] =>
      tasks.length > 0
        ? [{ line: ["No trace in ", { name: run }, ", so counted as wrong: ", tasks.map((name) => ({ name }))] }]
        : [],
    ),
  ];
}
