/** What the commands that score runs share. They load the code for it only when they run. */
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { causeOf, InputError, OptionsError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import type { CostOptions } from "../behaviour/cost/index.ts";
import type { EvaluateOptions, Evaluation } from "../evaluate/score/evaluate.ts";
import type { Scorer } from "../evaluate/score/scorer.ts";
import type { StepTrace } from "../spans/step-trace.ts";
import { type InputFlags, readWith } from "./input.ts";
import { blocksFormatOption, parseNumber, scoreKeyOption, withInputOptions } from "./options.ts";

export const RUN_HELP = "a run: its folder, or a file of spans or step traces";

export interface ScoringFlags extends InputFlags, CostOptions {
  gold?: string;
  goldAsIs?: boolean;
  scorer?: string;
  tasks?: string;
  lambda?: number;
  classifier?: string;
}

export function withScoringOptions(command: Command): Command {
  return withInputOptions(
    command
      .option("--gold <folder>", "the right answers, as TASK/gold.csv or TASK.csv")
      .option("--gold-as-is", "accept rows of totals and units in gold files as part of the answer")
      .option("--scorer <module>", "a JavaScript module whose default export scores each trial")
      .addOption(scoreKeyOption())
      .option("--tasks <file>", "each task's question, difficulty, type, sources and reference step count")
      .option("--lambda <weight>", "the weight of an answer's unmatched columns (default: 0.1)", parseNumber)
      .option("--classifier <module>", "a JavaScript module whose default export adds failure tags")
      .addOption(blocksFormatOption()),
  );
}

/** The default export of a user's module, which must be a function. */
async function loadDefault<T>(file: string | undefined): Promise<T | undefined> {
  if (file === undefined) return undefined;
  const module = await import(pathToFileURL(resolve(file)).href).catch((error) => {
    throw new OptionsError(`${file}: cannot be loaded (${causeOf(error)})`);
  });
  if (typeof module.default !== "function") throw new OptionsError(`${file}: its default export is not a function`);
  return module.default;
}

/** The same, wrapped so that an error of the function names the module. */
export async function importFunction<T>(file: string | undefined): Promise<T | undefined> {
  const own = await loadDefault<(...args: unknown[]) => unknown>(file);
  if (!own) return undefined;
  const failed = (error: unknown): never => {
    throw new OptionsError(`${file}: its function failed (${causeOf(error)})`);
  };
  const guarded = (...args: unknown[]): unknown => {
    try {
      const result = own(...args);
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

/** The traces of several runs together. Each run is read by itself, so that runs may use the same session ids. */
export async function readRuns(runs: string[], flags: ScoringFlags): Promise<StepTrace[]> {
  const paths = runs.map((run) => (existsSync(run) ? realpathSync(run) : run));
  const twice = runs.find((_, at) => paths.indexOf(paths[at] as string) !== at);
  if (twice !== undefined) throw new OptionsError(`${twice} is named twice, so each of its trials would count twice`);
  const { scoreKey } = flags;
  // A step trace has no attributes, so there the score key names a key of the trace.
  const withScore = (trace: StepTrace): StepTrace =>
    scoreKey !== undefined && Object.hasOwn(trace, scoreKey) ? { ...trace, score: trace[scoreKey] } : trace;
  const all: StepTrace[][] = [];
  for (const run of runs) all.push(await withRun(run, flags, (traces) => traces.map(withScore)));
  return all.flat();
}

/** Scores the traces of `runs`. `otherTasks` are ids that must be scored too, with 0 if they have no trace. */
export type Evaluator = (runs: string[], traces: StepTrace[], otherTasks?: string[]) => Promise<Evaluation>;

/** Reads the gold answers, the tasks and the user's modules once, for any number of runs. */
export async function loadEvaluator(flags: ScoringFlags, command: Command): Promise<Evaluator> {
  if (flags.gold !== undefined && flags.scorer === undefined && command.getOptionValueSource("scoreKey") === "cli")
    throw new OptionsError(
      "--gold and --score-key are two ways to score a trial; give one, or combine them in a --scorer",
    );
  const { evaluateRun, loadGold, loadTasks } = await import("../index.ts");
  const tasks = flags.tasks === undefined ? [] : await loadTasks(flags.tasks);
  const asIs = flags.goldAsIs ?? tasks.filter((task) => task.gold_as_is).map(({ task_id }) => task_id);
  const gold = flags.gold === undefined ? undefined : await loadGold(flags.gold, { asIs });
  const lacking = gold && tasks.find(({ task_id }) => !gold.has(task_id));
  if (lacking)
    throw new InputError(`there is no gold answer for task ${quoted(lacking.task_id)} of ${flags.tasks}`, {
      file: flags.gold,
    });
  const options = {
    lambda: flags.lambda,
    prices: flags.prices,
    scorer: await loadDefault<Scorer>(flags.scorer),
    classify: await importFunction<EvaluateOptions["classify"]>(flags.classifier),
  };
  const listed = new Set(tasks.map(({ task_id }) => task_id));
  return async (runs, traces, otherTasks = []) => {
    const more = [...new Set(otherTasks)].filter((id) => !listed.has(id)).map((task_id) => ({ task_id }));
    try {
      return await evaluateRun(traces, gold, { ...options, tasks: [...tasks, ...more] });
    } catch (error) {
      throw error instanceof InputError ? error.at({ file: runs.join(", ") }) : error;
    }
  };
}
