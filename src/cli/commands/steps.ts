import type { Command } from "commander";
import { OptionsError } from "../../base/errors.ts";
import { counted, printable, quoted } from "../../base/text.ts";
import { stepBlocks } from "../../report/steps.ts";
import { validateTrace } from "../../spans/step-trace.ts";
import { outputFolder } from "../destination.ts";
import { EXIT } from "../exit.ts";
import { type InputFlags, readWith } from "../input.ts";
import { choice, FILES_HELP, withExamples, withInputOptions } from "../options.ts";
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
  const { traceMetrics, trajectoryShapes } = await import("../../index.ts");
  const { readTraces } = await import("../../pipeline/traces.ts");
  const all = await readWith(files, flags, readTraces);
  const traces = all.filter(({ task_id }) => task === undefined || task_id === task);
  if (traces.length === 0)
    throw new OptionsError(`there is no task ${quoted(task)}; the ids are such as ${quoted(all[0]?.task_id)}`);
  if (output !== undefined) {
    await saveRun(output, traces, files, task === undefined);
    tell(`Wrote ${counted(traces.length, "step trace")} to ${printable(output)}\n`);
    return;
  }
  const breakdowns = traces.map((trace) => ({
    trace,
    validation: validateTrace(trace),
    metrics: traceMetrics(trace),
    shapes: trajectoryShapes(trace),
  }));
  process.exitCode = breakdowns.every(({ validation }) => validation.valid) ? EXIT.passed : EXIT.found;
  await printSheet(
    { blocks: breakdowns.flatMap((breakdown) => stepBlocks(breakdown, showText)), result: traces },
    format,
  );
}

export function addSteps(program: Command): void {
  const command = program
    .command("steps")
    .description("show each session as a step trace, or save the traces as a run's folder")
    .argument("<file...>", FILES_HELP)
    .option("--task <id>", "only this task")
    .option("-o, --output <folder>", "write normalized_traces/TASK.json there, with all recorded text", outputFolder)
    .option("--show-text", "show thoughts, inputs and observations in the breakdown")
    .addOption(choice("--format <format>", "json prints the traces themselves", ["text", "json"]))
    .action(run);
  withExamples(
    withInputOptions(command),
    "otel-kg steps spans.jsonl --task task_22",
    "otel-kg steps spans.jsonl -o runs/react",
  );
}
