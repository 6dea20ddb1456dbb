/** What the commands that score runs share. They load the code for it only when they run. */
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { causeOf, InputError, OptionsError } from "../base/errors.ts";
import type { CostOptions } from "../behaviour/cost/index.ts";
import type { EvaluateOptions, Evaluation } from "../evaluate/score/evaluate.ts";
import type { StepTrace } from "../spans/step-trace.ts";
import { type InputFlags, readWith } from "./input.ts";
import { blocksFormatOption, parseNumber, withInputOptions } from "./options.ts";

export const RUN_HELP = "a run: its folder, or a file of spans or step traces";

export interface ScoringFlags extends InputFlags, CostOptions {
  gold: string;
  tasks?: string;
  lambda?: number;
  classifier?: string;
}

export function withScoringOptions(command: Command): Command {
  return withInputOptions(
    command
      .requiredOption("--gold <folder>", "the right answers, as TASK/gold.csv or TASK.csv")
      .option("--tasks <file>", "each task's question, difficulty, sources and reference step count")
      .option("--lambda <weight>", "the weight of an answer's unmatched columns (default: 0.1)", parseNumber)
      .option("--classifier <module>", "a JavaScript module whose default export adds failure tags")
      .addOption(blocksFormatOption()),
  );
}

/** The default export of a user's module. */
export async function importFunction<T>(file: string | undefined): Promise<T | undefined> {
  if (file === undefined) return undefined;
  const module = await import(pathToFileURL(resolve(file)).href).catch((error) => {
    throw new OptionsError(`${file}: cannot be loaded (${causeOf(error)})`);
  });
  if (typeof module.default !== "function") throw new OptionsError(`${file}: its default export is not a function`);
  const failed = (error: unknown): never => {
    throw new OptionsError(`${file}: its function failed (${causeOf(error)})`);
  };
  const guarded = (...args: unknown[]): unknown => {
    try {
      const result = module.default(...args);
      return result instanceof Promise ? result.catch(failed) : result;
    } catch (error) {
      return failed(error);
    }
  };
  return guarded as T;
}

/** Gives a run's traces to `use`, and names the run in an error that names no file. */
export async function withRun<T>(
  run: string,
  flags: InputFlags,
  use: (traces: StepTrace[]) => T | Promise<T>,
): Promise<T> {
  const { readTraces, withPredictions } = await import("../pipeline/traces.ts");
  try {
    return await use(await withPredictions(await readWith([run], flags, readTraces), run));
  } catch (error) {
    throw error instanceof InputError ? error.at({ file: run }) : error;
  }
}

/** Reads the gold answers and tasks once, for any number of runs. */
export async function scorer(flags: ScoringFlags): Promise<(run: string) => Promise<[Evaluation, StepTrace[]]>> {
  const { evaluateRun, loadGold, loadTasks } = await import("../index.ts");
  const gold = await loadGold(flags.gold);
  const tasks = flags.tasks === undefined ? [] : await loadTasks(flags.tasks);
  const lacking = tasks.find(({ task_id }) => !gold.has(task_id));
  if (lacking)
    throw new InputError(`there is no gold answer for task "${lacking.task_id}" of ${flags.tasks}`, {
      file: flags.gold,
    });
  const options = {
    tasks,
    lambda: flags.lambda,
    prices: flags.prices,
    classify: await importFunction<EvaluateOptions["classify"]>(flags.classifier),
  };
  return (run) => withRun(run, flags, async (traces) => [await evaluateRun(traces, gold, options), traces]);
}
