import type { Command } from "commander";
import { OptionsError } from "../../base/errors.ts";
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
  const { text, lineage } = needsOf(rules);
  const { data } = await reduceFiles(files, { ...flags, caseKey, lineage }, text ? "full" : "none", "rules", {
    rules: { ...rules, caseKey },
    prices: flags.prices,
  });
  await printSheet(rulesSheet(resultOf(data, rules)), flags.format);
}

export function addCheck(program: Command): void {
  const command = program
    .command("check")
    .description("hold each session of a run to rules")
    .argument("<file...>", FILES_HELP)
    .option("--rules <file>", "the rules, in YAML (default: those of the project file)")
    .addOption(formatOption())
    .addOption(threadsOption())
    .action(run);
  withExamples(withInputOptions(command), "otel-kg check spans.jsonl --rules rules.yaml --format junit");
}
