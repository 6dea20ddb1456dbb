/** What the commands that compare runs share. */
import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { checkOptions } from "../base/check.ts";
import { OptionsError } from "../base/errors.ts";
import { isFolder } from "../base/folder.ts";
import { openSource, type Source } from "../base/source.ts";
import type { ToolArguments } from "../compare/arguments.ts";
import { argumentsOf } from "../compare/baseline.ts";
import { type Baseline, isBaselineFile, readBaselineSource } from "../compare/baseline-file.ts";
import { assertKey, joinObservations, type Observation } from "../compare/observation.ts";
import { type CompareOptions, compareOptionsSchema, type Settings } from "../compare/options.ts";
import { TRAJECTORY_MODES } from "../compare/result.ts";
import { type Reference, referenceFrom } from "../compare/sides.ts";
import { needsLineage } from "../compare/unsourced.ts";
import { isQueryText } from "../connect/clickhouse/query.ts";
import { type InputFlags, reduceFiles } from "./input.ts";
import { choice, repeatable, scoreKeyOption, toolArgumentOption } from "./options.ts";

export interface ObservingFlags extends InputFlags {
  /** Only the JSON of a result shows nodes and edges by type, and only for that is the graph built. */
  countsTypes?: boolean;
}

/** Reads one run, and keeps of it only what a comparison needs. */
export async function observeRun(
  file: string | Source,
  flags: ObservingFlags,
  toolArguments: ToolArguments,
  name = typeof file === "string" ? file : file.file,
): Promise<Observation> {
  const content = Object.keys(toolArguments).length > 0 ? "full" : "none";
  const { countsTypes = false, threads, lineage = true } = flags;
  const reading = { ...flags, lineage, threads: countsTypes ? 1 : threads };
  return joinObservations(
    (await reduceFiles([file], reading, content, "observe", { name, toolArguments, countsTypes, lineage })).data,
  );
}

/** Reads files that are each one good run. */
export async function observeRuns(
  files: (string | Source)[],
  flags: InputFlags,
  toolArguments: ToolArguments,
): Promise<Observation[]> {
  const runs = new Map<string, Observation>();
  for (const file of files) {
    // Globs that overlap must not make one run count as several.
    const path = resolve(typeof file === "string" ? file : file.file);
    if (runs.has(path)) continue;
    const run = await observeRun(file, flags, toolArguments);
    if (flags.caseKey !== undefined) assertKey(run, "case", flags.caseKey);
    if (flags.scoreKey !== undefined) assertKey(run, "score", flags.scoreKey);
    runs.set(path, run);
  }
  return [...runs.values()];
}

export interface BaselineFlags extends ObservingFlags {
  toolArgument?: ToolArguments;
  optionalTool?: string[];
  warnOnly?: string[];
}

export interface ComparingFlags
  extends BaselineFlags,
    Omit<CompareOptions, "toolArguments" | "optionalTools" | "warnOnly" | "cases"> {
  case?: string[];
}

function parseShare(text: string): number {
  const [, number, percent] = /^(\d*\.?\d+)(%?)$/.exec(text) ?? [];
  // A bare 25 is more likely meant as 25% than as 2,500%.
  if (number === undefined || (!percent && Number(number) > 1)) throw new InvalidArgumentError("Give 25% or 0.25.");
  return Number(number) / (percent ? 100 : 1);
}

function parseRate(text: string): number {
  const rate = parseShare(text);
  if (!compareOptionsSchema.shape.falseAlarmRate.safeParse(rate).success)
    throw new InvalidArgumentError("Give a share from 0.01% to 50%.");
  return rate;
}

/** The options that a baseline remembers. */
export function baselineOptions(): Option[] {
  return [
    scoreKeyOption(),
    toolArgumentOption(),
    new Option("--no-lineage", "do not look for ids that the model invented, which saves time"),
    new Option("--optional-tool <name>", "a tool whose use may change without failing the gate (repeatable)").argParser(
      repeatable,
    ),
    new Option(
      "--warn-only <case>",
      "a case whose changes are listed, but do not fail the gate (repeatable)",
    ).argParser(repeatable),
  ];
}

function comparingOptions(): Option[] {
  const share = (flag: string, description: string): Option =>
    new Option(`${flag} <share>`, description).argParser(parseShare);
  return [
    choice("--mode <mode>", "how sessions are compared", [...TRAJECTORY_MODES]),
    new Option("--case <name>", "judge only this case (repeatable)").argParser(repeatable),
    share("--false-alarm-rate", "the chance of failing although nothing changed (default: 1%)").argParser(parseRate),
    share("--token-tolerance", "the growth in tokens that still passes (default: 25%)"),
    share("--latency-tolerance", "the growth in a session's time that still passes (default: no limit)"),
    share("--retry-tolerance", "the rise in retried model requests that still passes (default: no limit)"),
    share("--cost-tolerance", "the growth in cost that still passes (default: no limit)"),
    new Option("--lineage", "exit with 2 if one side lacks the text that is needed to compare unsourced arguments"),
    ...baselineOptions(),
  ];
}

export function withComparingOptions(command: Command): Command {
  return comparingOptions().reduce((each, option) => each.addOption(option), command);
}

/** One of the options for comparing that the user gave. */
export function comparingFlagIn(command: Command): string | undefined {
  return comparingOptions().find((option) => command.getOptionValueSource(option.attributeName()) === "cli")?.long;
}

export function optionsOf(flags: ComparingFlags): CompareOptions {
  const { strict, mode, falseAlarmRate, tokenTolerance, latencyTolerance, retryTolerance, warnOnly } = flags;
  const { costTolerance, prices, lineage } = flags;
  const tolerances = { tokenTolerance, latencyTolerance, retryTolerance, costTolerance };
  const renamed = { cases: flags.case, toolArguments: flags.toolArgument, optionalTools: flags.optionalTool };
  return { strict, mode, falseAlarmRate, warnOnly, prices, lineage, ...tolerances, ...renamed };
}

/** The flags with the keys that a baseline was saved with. Throws if they ask for others. */
export function withKeysOf(baseline: Baseline, file: string, flags: InputFlags): InputFlags {
  const keys = { caseKey: baseline.caseKey, scoreKey: baseline.baselineVersion === 1 ? undefined : baseline.scoreKey };
  for (const [key, flag] of [
    ["caseKey", "--case-key"],
    ["scoreKey", "--score-key"],
  ] as const) {
    if ((flags[key] ?? keys[key]) !== keys[key])
      throw new OptionsError(`${file} was not saved with ${flag} ${flags[key]}; save it again`);
  }
  return { ...flags, ...keys };
}

/** A baseline, or else what stands for the run. */
export async function openSide(file: string): Promise<Baseline | string | Source> {
  if (isQueryText(file) || (await isFolder(file))) return file;
  const source = await openSource(file);
  return isBaselineFile(source) ? readBaselineSource(source) : source;
}

export function isBaseline(side: Baseline | string | Source): side is Baseline {
  return typeof side === "object" && "baselineVersion" in side;
}

/** What a candidate is held against, and how it must be read for that. */
export interface Against {
  reference: Reference;
  settings: Settings;
  toolArguments: ToolArguments;
  flags: InputFlags;
}

/** Reads a saved baseline, or learns one from runs. */
export async function readReference([file = "", ...others]: string[], flags: ComparingFlags): Promise<Against> {
  const settings = checkOptions(compareOptionsSchema, optionsOf(flags), "the comparison");
  const first = others.length > 0 ? file : await openSide(file);
  const reference = isBaseline(first)
    ? { baseline: first }
    : referenceFrom(await observeRuns([first, ...others], flags, settings.toolArguments ?? {}), settings);
  const { baseline } = reference;
  // Traffic is one population, so its sessions need no case.
  const keys = {
    ...withKeysOf(baseline, file, flags),
    lineage: needsLineage(baseline, settings),
    ...(settings.mode === "traffic" && !settings.cases && { caseKey: undefined }),
  };
  return { reference, settings, toolArguments: argumentsOf(baseline, settings.toolArguments), flags: keys };
}
