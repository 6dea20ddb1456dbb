import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { causeOf, InputError, OtelKgError } from "../base/errors.ts";
import { addAb } from "./commands/ab.ts";
import { addBaseline } from "./commands/baseline.ts";
import { addCheck } from "./commands/check.ts";
import { addDiff } from "./commands/diff.ts";
import { addEval } from "./commands/eval.ts";
import { addGround } from "./commands/ground.ts";
import { addMerge } from "./commands/merge.ts";
import { addNormalize } from "./commands/normalize.ts";
import { addPush } from "./commands/push.ts";
import { addQuery } from "./commands/query.ts";
import { addRecord } from "./commands/record.ts";
import { addReport } from "./commands/report.ts";
import { addSteps } from "./commands/steps.ts";
import { addSubmit } from "./commands/submit.ts";
import { addTest } from "./commands/test.ts";
import { addTurns } from "./commands/turns.ts";
import { addVerify } from "./commands/verify.ts";
import { addWhy } from "./commands/why.ts";
import { addWorker } from "./commands/worker.ts";
import { applyConfig, withConfigOption } from "./config.ts";
import { EXIT } from "./exit.ts";
import { outOfMemory } from "./memory/estimate.ts";
import { leaveLastWords } from "./memory/watcher.ts";
import { chosenFormat, withExamples } from "./options.ts";
import { errorText, print, printError, say, tell } from "./output.ts";

const { version, description } = createRequire(import.meta.url)("../../package.json");

/** The help or the version, which is printed as any result is. */
const asked: string[] = [];

const program = new Command("otel-kg")
  .description(description)
  .version(version)
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({
    writeOut: (text) => asked.push(text),
    writeErr: tell,
    outputError: (text, write) => write(text.replace(/^error:/, "otel-kg:")),
  })
  .showHelpAfterError("(see --help)");
const GROUPS = {
  "Graphs:": [addNormalize, addVerify, addWhy, addReport, addQuery],
  "A gate for CI:": [addRecord, addBaseline, addDiff, addTest, addCheck],
  "Evaluation:": [addSteps, addTurns, addEval, addAb, addGround],
  "Many machines:": [addMerge, addSubmit, addWorker, addPush],
};
for (const [heading, commands] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const add of commands) add(program);
}
for (const command of [program, ...program.commands]) withConfigOption(command);
withExamples(program, "otel-kg verify spans.jsonl", "otel-kg diff spans.jsonl baseline.json");
program.addHelpText("afterAll", "\nExit codes: 0 passed, 1 found something, 2 could not evaluate.");

let chosen = program;
const errorOutput = (reason: string): string =>
  errorText(chosen.name(), reason, chosenFormat(chosen, process.argv.slice(2)));
program.hook("preSubcommand", (_, command) => {
  chosen = command;
});
program.hook("preAction", applyConfig);
program.hook("preAction", () => leaveLastWords(errorOutput(outOfMemory())));

function reasonOf(error: unknown): string {
  if (error instanceof CommanderError) return error.message.replace(/^error: /, "").replaceAll("\n", " ");
  if (error instanceof InputError && error.example.length > 0)
    return error.message.split(`\n${error.example[0]}\n`)[0] as string;
  if (error instanceof OtelKgError) return error.message;
  const isFull = (error as NodeJS.ErrnoException | undefined)?.code === "ERR_WORKER_OUT_OF_MEMORY";
  return isFull ? outOfMemory() : `stopped by an unexpected error: ${causeOf(error)}`;
}

export async function runProgram(): Promise<void> {
  // A message that cannot be written must not change the exit code.
  process.stderr.on("error", () => {});
  try {
    await program.parseAsync().catch((error) => {
      if (!(error instanceof CommanderError && error.exitCode === 0)) throw error;
      return print(asked);
    });
  } catch (error) {
    // Commander has printed its own message.
    if (!(error instanceof CommanderError)) say(reasonOf(error));
    if (error instanceof InputError) for (const line of error.example) tell(`${line}\n`);
    process.exitCode = EXIT.couldNotEvaluate;
    await printError(errorOutput(reasonOf(error)));
  }
}
