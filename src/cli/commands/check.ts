import { resolve } from "node:path";
import type { Command } from "commander";
import { InputError, OptionsError } from "../../base/errors.ts";
import type { Tallies } from "../../evaluate/rules/check-rules.ts";
import { assertOneStdin } from "../../pipeline/input.ts";
import { rulesSheet } from "../../report/rules-sheet.ts";
import { type InputFlags, reduceFiles } from "../input.ts";
import {
  FILES_HELP,
  type FormatFlag,
  formatOption,
  threadsOption,
  withExamples,
  withInputOptions,
} from "../options.ts";
import { printSheet } from "../output.ts";

interface Flags extends InputFlags, FormatFlag {
  rules?: string;
}

async function run(files: string[], flags: Flags): Promise<void> {
  if (flags.rules === undefined) throw new OptionsError("give --rules FILE, or name the rules in otel-kg.yaml");
  assertOneStdin([...files, flags.rules]);
  const { readRules } = await import("../../evaluate/rules/file.ts");
  const { needsOf, resultOf } = await import("../../evaluate/rules/check-rules.ts");
  const rules = await readRules(flags.rules);
  const caseKey = flags.caseKey ?? rules.caseKey;
  const { text, lineage, trials } = needsOf(rules);
  // Repeated runs often have the same session ids, and read as one run their trials would become one session.
  const distinct = new Map(files.map((file) => [resolve(file), [file]]));
  const runs = trials ? [...distinct.values()] : [files];
  const data: Tallies[] = [];
  for (const own of runs) {
    const args = { rules: { ...rules, caseKey }, prices: flags.prices, run: runs.length > 1 ? own[0] : undefined };
    const found = await reduceFiles(own, { ...flags, caseKey, lineage }, text ? "full" : "none", "rules", args);
    if (runs.length > 1 && found.data.every(({ calls }) => calls === 0))
      throw new InputError("the run holds no call, so there is nothing to check", { file: own[0] });
    data.push(...found.data);
  }
  await printSheet(rulesSheet(resultOf(data, rules)), flags.format);
}

export function addCheck(program: Command): void {
  const command = program
    .command("check")
    .description("check each session of a run against rules")
    .argument("<file...>", FILES_HELP)
    .option("--rules <file>", "the rules, in YAML (default: those of the project file)")
    .addOption(formatOption())
    .addOption(threadsOption())
    .action(run);
  withExamples(withInputOptions(command), "otel-kg check spans.jsonl --rules rules.yaml --format junit");
}
