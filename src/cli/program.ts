import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { causeOf, InputError, OtelKgError } from "../base/errors.ts";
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

const GROUPS: Record<string, Record<string, () => Promise<(program: Command) => void>>> = {
  "Graphs:": {
    normalize: async () => (await import("./commands/normalize.ts")).addNormalize,
    verify: async () => (await import("./commands/verify.ts")).addVerify,
    why: async () => (await import("./commands/why.ts")).addWhy,
    report: async () => (await import("./commands/report.ts")).addReport,
    query: async () => (await import("./commands/query.ts")).addQuery,
  },
  "A gate for CI:": {
    record: async () => (await import("./commands/record.ts")).addRecord,
    baseline: async () => (await import("./commands/baseline.ts")).addBaseline,
    diff: async () => (await import("./commands/diff.ts")).addDiff,
    test: async () => (await import("./commands/test.ts")).addTest,
    check: async () => (await import("./commands/check.ts")).addCheck,
  },
  "Evaluation:": {
    steps: async () => (await import("./commands/steps.ts")).addSteps,
    turns: async () => (await import("./commands/turns.ts")).addTurns,
    eval: async () => (await import("./commands/eval.ts")).addEval,
    ab: async () => (await import("./commands/ab.ts")).addAb,
    ground: async () => (await import("./commands/ground.ts")).addGround,
  },
  "Many machines:": {
    merge: async () => (await import("./commands/merge.ts")).addMerge,
    submit: async () => (await import("./commands/submit.ts")).addSubmit,
    worker: async () => (await import("./commands/worker.ts")).addWorker,
    push: async () => (await import("./commands/push.ts")).addPush,
  },
};

/** Loads only the command that the first argument names. Without one, the help and its suggestions need them all. */
async function addCommands(first = ""): Promise<void> {
  const isNamed = Object.values(GROUPS).some((commands) => Object.hasOwn(commands, first));
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const [name, load] of Object.entries(commands)) if (!isNamed || name === first) (await load())(program);
  }
  for (const command of [program, ...program.commands]) withConfigOption(command);
}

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
    await addCommands(process.argv[2]);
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
