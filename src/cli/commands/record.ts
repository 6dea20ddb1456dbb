import type { Command } from "commander";
import { OptionsError } from "../../base/errors.ts";
import { counted } from "../../base/text.ts";
import { outputFile } from "../destination.ts";
import { EXIT } from "../exit.ts";
import { withExamples } from "../options.ts";
import { say } from "../output.ts";

async function run(command: string[], { output }: { output: string }): Promise<void> {
  if (output === "-")
    throw new OptionsError("record needs a file to write to, because standard output is the command's");
  if (command[0] === "") throw new OptionsError("the command is empty");
  const { record } = await import("../../connect/record/record.ts");
  const { exit, interruptedBy, spans, logRecords, losses } = await record(command, output);

  const logs = logRecords > 0 ? ` and ${counted(logRecords, "log record")}` : "";
  if (spans > 0) say(`recorded ${counted(spans, "span")}${logs} in ${output}`);
  else
    say(
      `no spans arrived, so ${output} was not written; the command must export OTLP to the endpoint in its environment, and flush before it exits`,
    );
  if (losses.length > 0)
    say(`the recording is incomplete, because ${counted(losses.length, "export")} failed: ${losses[0]}`);
  if (interruptedBy) say(`interrupted by ${interruptedBy}`);
  else if (exit !== 0)
    say(typeof exit === "number" ? `the command exited with ${exit}` : `the command was ended by ${exit}`);

  if (exit !== 0 && !interruptedBy) process.exitCode = EXIT.found;
  else process.exitCode = interruptedBy || spans === 0 || losses.length > 0 ? EXIT.couldNotEvaluate : EXIT.passed;
}

export function addRecord(program: Command): void {
  const command = program
    .command("record")
    .description("run a command and save the spans that it exports over OTLP")
    .argument("<command...>", "the program and its arguments, after --")
    .requiredOption("-o, --output <file>", "where to write the spans, as JSON Lines", outputFile)
    .passThroughOptions()
    .action(run);
  withExamples(
    command,
    "otel-kg record -o spans.jsonl -- python agent.py",
    "otel-kg record -o spans.jsonl -- npm run agent",
  );
}
