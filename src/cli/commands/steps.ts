import type { Command } from "commander";
import { compareNatural } from "../../base/collections.ts";
import { InputError, OptionsError } from "../../base/errors.ts";
import { counted, printable, quoted } from "../../base/text.ts";
import { trajectoryShapes } from "../../evaluate/score/shapes.ts";
import { stepMetrics } from "../../evaluate/steps/metrics.ts";
import { eachTrace } from "../../pipeline/each-trace.ts";
import { listing } from "../../report/listing.ts";
import { stepBlocks } from "../../report/steps.ts";
import { checkedTrace, type StepTrace } from "../../spans/step-trace.ts";
import { outputFolder } from "../destination.ts";
import { type InputFlags, readWith } from "../input.ts";
import { choice, FILES_HELP, scoreKeyOption, withExamples, withInputOptions } from "../options.ts";
import { printSheet, tell } from "../output.ts";
import { saveRun } from "../save-run.ts";

interface Flags extends InputFlags {
  task?: string;
  output?: string;
  showText?: boolean;
  format: "text" | "json";
}

async function run(files: string[], flags: Flags): Promise<void> {
  const { task, output, showText = false, format } = flags;
  const [listed, toSave] = [listing(format, compareNatural), [] as StepTrace[]];
  const blocksOf = (trace: StepTrace) => stepBlocks(trace, stepMetrics(trace.steps), trajectoryShapes(trace), showText);
  let example: string | undefined;
  await readWith(files, flags, async (origins, options) => {
    for await (const trace of eachTrace(origins, options)) {
      if (trace.task_id !== (task ?? trace.task_id)) {
        if (compareNatural(trace.task_id, example ?? trace.task_id) <= 0) example = trace.task_id;
      } else if (output !== undefined) toSave.push(trace);
      else listed.add(trace.task_id, checkedTrace(trace), () => blocksOf(trace));
    }
  });
  if (listed.size() + toSave.length === 0)
    throw example === undefined
      ? new InputError("the input holds no step trace that can be read")
      : new OptionsError(`there is no task ${quoted(task)}; the input has ids such as ${quoted(example)}`);
  if (output === undefined) return printSheet({ blocks: listed.blocks(), result: listed.items() }, format);
  await saveRun(output, toSave, files, task === undefined);
  tell(`Wrote ${counted(toSave.length, "step trace")} to ${printable(output)}\n`);
}

export function addSteps(program: Command): void {
  const command = program
    .command("steps")
    .description("show each session as a step trace, or save the traces as a run's folder")
    .argument("<file...>", FILES_HELP)
    .option("--task <id>", "only this task")
    .option("-o, --output <folder>", "write normalized_traces/TASK.json there, with all recorded text", outputFolder)
    .option("--show-text", "show thoughts, inputs and observations in the breakdown")
    .addOption(scoreKeyOption())
    .addOption(choice("--format <format>", "json prints the traces themselves", ["text", "json"]))
    .action(run);
  withExamples(
    withInputOptions(command),
    "otel-kg steps spans.jsonl --task task_22",
    "otel-kg steps spans.jsonl -o runs/react",
  );
}
