import type { Command } from "commander";
import { verifyInput } from "../../pipeline/verify-input.ts";
import { verifySheet } from "../../report/verify-sheet.ts";
import type { VerifyOptions } from "../../verify/verify.ts";
import { type InputFlags, readWith } from "../input.ts";
import {
  choice,
  FILES_HELP,
  type FormatFlag,
  formatOption,
  shardOption,
  threadsOption,
  type VerifyFlags,
  withExamples,
  withInputOptions,
  withVerifyOptions,
} from "../options.ts";
import { printSheet } from "../output.ts";

interface Flags extends InputFlags, FormatFlag, VerifyFlags, Pick<VerifyOptions, "engine"> {}

async function run(files: string[], flags: Flags): Promise<void> {
  const { strict, shapes, engine, format } = flags;
  await printSheet(
    verifySheet(
      await readWith(files, flags, (origins, options) =>
        verifyInput(origins, { ...options, threads: flags.threads }, { strict, shapes, engine }),
      ),
    ),
    format,
  );
}

export function addVerify(program: Command): void {
  const command = program
    .command("verify")
    .description("say what ran, and check the graph's structure and shapes")
    .argument("<file...>", FILES_HELP)
    .addOption(formatOption())
    .addOption(
      choice("--engine <engine>", "the SHACL engine; both give the same findings, and standard is much slower", [
        "screen",
        "standard",
      ]),
    )
    .addOption(shardOption())
    .addOption(threadsOption())
    .action(run);
  withExamples(
    withInputOptions(withVerifyOptions(command)),
    "otel-kg verify spans.jsonl --strict --shapes policy.ttl --format json",
    "otel-kg verify 'clickhouse:otel_traces?last=24h&application=shop'",
  );
}
