import type { Command } from "commander";
import { InputError, OptionsError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Evaluation } from "../../evaluate/score/evaluate.ts";
import { assertOneStdin } from "../../pipeline/input.ts";
import { abBlocks } from "../../report/ab.ts";
import { EXIT } from "../exit.ts";
import { type BlocksFlag, withExamples } from "../options.ts";
import { printSheet } from "../output.ts";
import {
  type Evaluator,
  loadEvaluator,
  RUN_HELP,
  readRuns,
  type ScoringFlags,
  withScoringOptions,
} from "../scoring.ts";

interface Flags extends ScoringFlags, BlocksFlag {
  a?: string[];
  b?: string[];
}

/** Without gold answers, the runs say which tasks there are. A task that only one side ran scores 0 on the other. */
async function evaluateBoth(
  a: string[],
  b: string[],
  flags: Flags,
  evaluate: Evaluator,
): Promise<[Evaluation, Evaluation]> {
  if (flags.gold !== undefined)
    return [await evaluate(a, await readRuns(a, flags)), await evaluate(b, await readRuns(b, flags))];
  const [ofA, ofB] = [await readRuns(a, flags), await readRuns(b, flags)];
  const [idsA, idsB] = [new Set(ofA.map(({ task_id }) => task_id)), ofB.map(({ task_id }) => task_id)];
  if (idsA.size > 0 && idsB.length > 0 && !idsB.some((id) => idsA.has(id)))
    throw new InputError(
      `A and B have no task in common: A has ids such as ${quoted(ofA[0]?.task_id)}, and B such as ${quoted(idsB[0])}. ` +
        "Set eval.task.id on the spans, or name the attribute with --case-key",
    );
  return [await evaluate(a, ofA, idsB), await evaluate(b, ofB, [...idsA])];
}

async function run(runA: string | undefined, runB: string | undefined, flags: Flags, command: Command): Promise<void> {
  const [a, b] = runA !== undefined && runB !== undefined ? [[runA], [runB]] : [flags.a, flags.b];
  if (!a || !b || (runA !== undefined && (flags.a ?? flags.b)))
    throw new OptionsError("give two runs, or the runs of each side after -a and -b");
  assertOneStdin([...a, ...b]);
  const { compareRuns } = await import("../../evaluate/score/ab.ts");
  const result = compareRuns(...(await evaluateBoth(a, b, flags, await loadEvaluator(flags, command))));
  process.exitCode = result.better === "a" ? EXIT.found : EXIT.passed;
  await printSheet({ blocks: abBlocks(result, a, b), result }, flags.format);
}

export function addAb(program: Command): void {
  const command = program
    .command("ab")
    .description("say which of two runs is better, and whether that is more than noise")
    .argument("[run-a]", RUN_HELP)
    .argument("[run-b]", "the run after a change; if it is worse beyond noise, the exit code is 1")
    .option("-a <run...>", "in place of run-a: several runs, as repeated trials")
    .option("-b <run...>", "in place of run-b: several runs, as repeated trials")
    .action(run);
  withExamples(
    withScoringOptions(command),
    "otel-kg ab runs/react runs/planner --gold gold",
    "otel-kg ab -a before/*.jsonl -b after/*.jsonl --case-key test.case --score-key test.score",
  );
}
