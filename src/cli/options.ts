import { parseArgs } from "node:util";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { ToolArguments } from "../compare/arguments.ts";
import { SHEET_FORMATS, type SheetFormat } from "../report/formats/index.ts";

export const FILES_HELP =
  'spans or step traces of one run, its folder, a graph document, or clickhouse:TABLE?from=…; "-" for standard input';

/** Collects an option that may be given several times. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function choice(flags: string, description: string, choices: string[]): Option {
  return new Option(flags, description).choices(choices).default(choices[0]);
}

export interface FormatFlag {
  format: SheetFormat;
}

class FormatOption extends Option {}

/** A command with this option also prints its errors in the chosen format. */
export function formatOption(): Option {
  return new FormatOption("--format <format>", "how to print the result")
    .choices(Object.keys(SHEET_FORMATS))
    .default("text");
}

/** The format that `args` ask of a command with `formatOption`, also where a usage error stopped the parser before it. */
export function chosenFormat(command: Command, args: string[]): SheetFormat | undefined {
  if (!command.options.some((option) => option instanceof FormatOption)) return undefined;
  if (command.getOptionValueSource("format") !== "default") return command.getOptionValue("format");
  const { values } = parseArgs({ args, options: { format: { type: "string" } }, strict: false });
  return (Object.keys(SHEET_FORMATS) as SheetFormat[]).find((format) => format === values.format);
}

export interface BlocksFlag {
  format: "text" | "json" | "markdown";
}

export function blocksFormatOption(): Option {
  return choice("--format <format>", "how to print the result", ["text", "json", "markdown"]);
}

export interface ContentFlag {
  content: "full" | "none";
}

export function contentOption(byDefault: ContentFlag["content"]): Option {
  return choice("--content <content>", "whether to include prompts, answers, arguments and results", [
    "full",
    "none",
  ]).default(byDefault);
}

export function shardOption(): Option {
  return new Option("--shard <k/n>", "split the sessions into N parts, and read only part K").argParser((text) => {
    const [, index, count] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).map(Number);
    if (!index || !count || index > count) throw new InvalidArgumentError("Give K/N with K from 1 to N, such as 2/8.");
    return { index, count };
  });
}

export function toolArgumentOption(): Option {
  const description = 'also compare this argument of a tool, such as search:filter.city; "." is all (repeatable)';
  return new Option("--tool-argument <tool:path>", description).argParser(
    (text, earlier: ToolArguments | undefined) => {
      const [, tool, path] = /^(.+):([^:]+)$/s.exec(text) ?? [];
      if (!tool || !path) throw new InvalidArgumentError("Give a tool and a path, such as search:query.");
      const paths = new Map(Object.entries(earlier ?? {}));
      return Object.fromEntries(paths.set(tool, [...(paths.get(tool) ?? []), path]));
    },
  );
}

export function parseNumber(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("Give a number.");
  return Number(text);
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d{1,6}$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Give a whole number from ${least}.`);
    return Number(text);
  };
}

export interface VerifyFlags {
  strict?: boolean;
  shapes?: string[];
}

export function withVerifyOptions(command: Command): Command {
  return command
    .option("--strict", "fail on warnings too")
    .option("--shapes <file>", "a Turtle file of SHACL shapes to check as well (repeatable)", repeatable);
}

export interface StoreFlags extends ContentFlag {
  graph?: string;
  replace?: boolean;
}

function parseName(text: string): string {
  if (text === "") throw new InvalidArgumentError("Give a name.");
  return text;
}

export function withStoreOptions(command: Command): Command {
  return command
    .option("--graph <name>", "the graph in the store (default: otel_kg)", parseName)
    .addOption(contentOption("none"))
    .option("--replace", "replace a stored session even where this input lacks some of its calls");
}

export function queueOption(): Option {
  return new Option("--queue <name>", "the queue's name (default: otel-kg)").argParser(parseName);
}

export function scoreKeyOption(): Option {
  return new Option("--score-key <attribute>", "an attribute that holds each session's score").argParser(parseName);
}

export function withSessionOptions(command: Command): Command {
  return command
    .option("--session-key <attribute>", "an attribute that names the session, tried first (repeatable)", repeatable)
    .option("--case-key <attribute>", "an attribute that names each session's test case")
    .option("--ontology <file>", "a Turtle file with your own classes, edges and properties (repeatable)", repeatable);
}

export function withAnalysisOptions(command: Command): Command {
  return command
    .option("--lineage", "add where the values in each tool call's arguments came from")
    .option("--cost", "add each call's cost in US dollars");
}

export function withInputOptions(command: Command): Command {
  return withSessionOptions(command).option(
    "--skip-invalid",
    "leave out unreadable lines and rows, and count them in a warning",
  );
}

export function threadsOption(): Option {
  return new Option(
    "--threads <count>",
    "how many threads read the input (default: all cores if the input is large)",
  ).argParser(wholeNumber(1));
}

export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);
}
