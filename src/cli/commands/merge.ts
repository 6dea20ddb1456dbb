import type { Command } from "commander";
import { inBatches } from "../../base/folder.ts";
import { readJson } from "../../base/json-items.ts";
import { openSource } from "../../base/source.ts";
import { assertOneStdin } from "../../pipeline/input.ts";
import { checkShardReport, mergeShards } from "../../pipeline/merge-shards.ts";
import { verifySheet } from "../../report/verify-sheet.ts";
import { type FormatFlag, formatOption, withExamples } from "../options.ts";
import { printSheet } from "../output.ts";

async function run(files: string[], { format }: FormatFlag): Promise<void> {
  assertOneStdin(files);
  const reports = await inBatches(files, async (file) => readJson(await openSource(file), checkShardReport));
  await printSheet(verifySheet(mergeShards(reports)), format);
}

export function addMerge(program: Command): void {
  const command = program
    .command("merge")
    .description("join the reports of all shards into the report of the whole")
    .argument("<report...>", "the output of verify --shard K/N --format json, one file for each K")
    .addOption(formatOption())
    .action(run);
  withExamples(command, "otel-kg merge shard-*.json --format junit");
}
