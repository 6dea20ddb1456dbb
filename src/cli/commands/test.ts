import { existsSync } from "node:fs";
import type { Command } from "commander";
import { OptionsError } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import { Comparison } from "../../compare/comparison.ts";
import { DEFAULT_RERUNS } from "../../compare/gate/gate.ts";
import { diffSheet } from "../../report/diff-sheet.ts";
import { type ComparingFlags, readReference, withComparingOptions } from "../comparing.ts";
import { type FormatFlag, formatOption, wholeNumber, withExamples, withInputOptions } from "../options.ts";
import { printSheet, say } from "../output.ts";
import { commandRunner, type RecordingFlags, recordingsOption } from "../recording.ts";

interface Flags extends ComparingFlags, RecordingFlags, FormatFlag {
  maxReruns: number;
}

async function run(baseline: string, command: string[], flags: Flags): Promise<void> {
  // Without a baseline, the first word of the command has taken its place.
  if (
    process.argv.at(-command.length - 2) === "--" &&
    process.argv.at(-command.length - 1) === baseline &&
    baseline !== "-" &&
    !existsSync(baseline)
  )
    throw new OptionsError("give the baseline before the --, as in otel-kg test baseline.json -- python suite.py");
  const { reference, settings, toolArguments, flags: reading } = await readReference([baseline], flags);
  const runCommand = commandRunner(command, { ...flags, ...reading }, toolArguments, baseline);
  const comparison = new Comparison(await runCommand(settings.cases), reference, settings, flags.maxReruns);
  await comparison.settle((cases) => {
    say(`running ${cases ? counted(cases.length, "unconfirmed case") : "the command"} again`);
    return runCommand(cases);
  });
  await printSheet(diffSheet(comparison.result(), "the command's first run", baseline, "test"), flags.format);
}

export function addTest(program: Command): void {
  const command = program
    .command("test")
    .description("run a command, compare it with a baseline, and run unconfirmed cases again")
    .argument("<baseline>", "a file from otel-kg baseline")
    .argument("<command...>", "the program and its arguments, after --")
    .option(
      "--max-reruns <count>",
      "how many times a case may be run again when its change could be chance",
      wholeNumber(0),
      DEFAULT_RERUNS,
    )
    .addOption(recordingsOption())
    .addOption(formatOption())
    .action(run);
  withExamples(
    withInputOptions(withComparingOptions(command)),
    "otel-kg test baseline.json -- python suite.py",
    "otel-kg test baseline.json --format markdown --recordings runs -- npm run suite",
  );
}
