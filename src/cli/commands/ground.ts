import type { Command } from "commander";
import { InputError } from "../../base/errors.ts";
import type { CostOptions } from "../../behaviour/cost/index.ts";
import type { Inspector } from "../../evaluate/grounding/episodes.ts";
import { assertOneStdin } from "../../pipeline/input.ts";
import { type GroundedRun, groundingBlocks } from "../../report/grounding.ts";
import type { InputFlags } from "../input.ts";
import { type BlocksFlag, blocksFormatOption, withExamples, withInputOptions } from "../options.ts";
import { printSheet } from "../output.ts";
import { importFunction, RUN_HELP, withRun } from "../scoring.ts";

interface Flags extends InputFlags, CostOptions, BlocksFlag {
  tasks: string;
  inspector?: string;
}

async function run(runs: string[], flags: Flags): Promise<void> {
  assertOneStdin([...runs, flags.tasks]);
  const { loadTasks, scoreGrounding, toEpisodes } = await import("../../index.ts");
  const { lackOf } = await import("../../evaluate/grounding/episodes.ts");
  const { costOfRun } = await import("../../evaluate/steps/usage.ts");
  const tasks = await loadTasks(flags.tasks);
  const [lack] = tasks.flatMap((task) => lackOf(task) ?? []);
  if (lack) throw new InputError(lack, { file: flags.tasks });
  const inspect = await importFunction<Inspector>(flags.inspector);
  const wanted = new Set(tasks.map(({ task_id }) => task_id));
  const results: GroundedRun[] = [];
  for (const run of runs) {
    await withRun(run, flags, (traces) => {
      const traced = new Set(traces.map(({ task_id }) => task_id));
      const missing_traces = tasks.map(({ task_id }) => task_id).filter((task) => !traced.has(task));
      const cost = costOfRun(
        traces.filter(({ task_id }) => wanted.has(task_id)),
        { prices: flags.prices },
      );
      results.push({ run, ...scoreGrounding(toEpisodes(traces, tasks, { inspect })), ...cost, missing_traces });
    });
  }
  results.sort((a, b) => b.groundedRc1 - a.groundedRc1 || b.rc1 - a.rc1);
  await printSheet({ blocks: groundingBlocks(results), result: results }, flags.format);
}

export function addGround(program: Command): void {
  const command = program
    .command("ground")
    .description("rank runs by whether they looked at the evidence for their diagnoses")
    .argument("<run...>", RUN_HELP)
    .requiredOption("--tasks <file>", "each task's dependencies, symptom and root cause")
    .option("--inspector <module>", "a JavaScript module whose default export says what a tool call inspected")
    .addOption(blocksFormatOption())
    .action(run);
  withExamples(withInputOptions(command), "otel-kg ground runs/small runs/large --tasks tasks.yaml");
}
