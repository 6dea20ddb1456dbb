import type { Command } from "commander";
import { checkOptions } from "../../base/check.ts";
import { OptionsError } from "../../base/errors.ts";
import { labelOfFiles } from "../../base/text.ts";
import { compareBaselines } from "../../compare/compare.ts";
import { Comparison } from "../../compare/comparison.ts";
import { elementLevelDiff } from "../../compare/elements.ts";
import { compareOptionsSchema } from "../../compare/options.ts";
import type { CompareResult } from "../../compare/result.ts";
import { referenceFrom } from "../../compare/sides.ts";
import { needsLineage } from "../../compare/unsourced.ts";
import { assertOneStdin } from "../../pipeline/input.ts";
import { readStrictSide, type StrictSide } from "../../pipeline/strict-side.ts";
import { diffSheet } from "../../report/diff-sheet.ts";
import {
  type ComparingFlags,
  isBaseline,
  observeRun,
  openSide,
  optionsOf,
  readReference,
  withComparingOptions,
} from "../comparing.ts";
import { readInput } from "../input.ts";
import {
  FILES_HELP,
  type FormatFlag,
  formatOption,
  threadsOption,
  withExamples,
  withInputOptions,
} from "../options.ts";
import { printSheet } from "../output.ts";

async function compareStrictly(files: string[], flags: ComparingFlags): Promise<CompareResult> {
  if (files.length > 2) throw new OptionsError("a strict comparison needs one graph as its reference, not several");
  const settings = checkOptions(compareOptionsSchema, optionsOf(flags), "the comparison");
  const { toolArguments = {}, lineage } = settings;
  // The graphs are compared as they are, so the observer traces copies of their sessions.
  const read = async (file: string[], name: string, traces: boolean | undefined): Promise<StrictSide> =>
    readStrictSide(await readInput(file, { ...flags, lineage: false }, "full"), {
      name,
      toolArguments,
      countsTypes: true,
      lineage: traces,
    });
  const before = await read(files.slice(1), "the reference", lineage);
  const reference = referenceFrom([before.run], settings);
  const now = await read(files.slice(0, 1), "the candidate", needsLineage(reference.baseline, settings));
  const comparison = new Comparison(now.run, reference, settings);
  return comparison.result([elementLevelDiff(now.elements, before.elements)]);
}

async function compare(candidateFile: string, references: string[], flags: ComparingFlags): Promise<CompareResult> {
  if (flags.strict) return compareStrictly([candidateFile, ...references], flags);
  const { reference, settings, toolArguments, flags: reading } = await readReference(references, flags);
  const candidate = await openSide(candidateFile);
  if (isBaseline(candidate)) return compareBaselines(candidate, candidateFile, reference, settings);
  return new Comparison(await observeRun(candidate, reading, toolArguments), reference, settings).result();
}

async function run(candidate: string, references: string[], flags: ComparingFlags & FormatFlag): Promise<void> {
  assertOneStdin([candidate, ...references]);
  await printSheet(
    diffSheet(
      await compare(candidate, references, { ...flags, countsTypes: flags.format === "json" }),
      candidate,
      labelOfFiles(references),
    ),
    flags.format,
  );
}

export function addDiff(program: Command): void {
  const command = program
    .command("diff")
    .description("compare what a run did with what good runs did")
    .argument("<candidate>", `${FILES_HELP}; or a new baseline`)
    .argument("<reference...>", "a baseline, or one file for each good run")
    .option("--strict", "also compare every node, edge and property (for the same spans, normalized twice)")
    .addOption(formatOption())
    .addOption(threadsOption())
    .action(run);
  withExamples(
    withInputOptions(withComparingOptions(command)),
    "otel-kg diff spans.jsonl baseline.json --format markdown",
    "otel-kg diff today.jsonl yesterday.jsonl --mode traffic",
    "otel-kg diff spans.jsonl good/*.jsonl --mode in-order --tool-argument search:filter.city",
  );
}
