import type { Command } from "commander";
import { assertOneStdin } from "../../pipeline/input.ts";
import { abBlocks } from "../../report/evaluation.ts";
import { EXIT } from "../exit.ts";
import { type BlocksFlag, withExamples } from "../options.ts";
import { printSheet } from "../output.ts";
import { RUN_HELP, type ScoringFlags, scorer, withScoringOptions } from "../scoring.ts";

async function run(a: string, b: string, flags: ScoringFlags & BlocksFlag): Promise<void> {
  assertOneStdin([a, b]);
  const { compareRuns } = await import("../../evaluate/score/ab.ts");
  const score = await scorer(flags);
  const result = compareRuns((await score(a))[0], (await score(b))[0]);
  process.exitCode = result.better === "a" ? EXIT.found : EXIT.passed;
  await printSheet({ blocks: abBlocks(result, a, b), result }, flags.format);
}

export function addAb(program: Command): void {
  const command = program
    .command("ab")
    .description("say which of two runs is better, and whether that is more than noise")
    .argument("<run-a>", RUN_HELP)
    .argument("<run-b>", "the run after a change; if it is worse beyond noise, the exit code is 1")
    .action(run);
  withExamples(withScoringOptions(command), "otel-kg ab runs/react runs/planner --gold gold");
}
