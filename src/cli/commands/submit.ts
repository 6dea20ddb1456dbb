import type { Command } from "commander";
import { OptionsError } from "../../base/errors.ts";
import { counted, figure } from "../../base/text.ts";
import { verifySheet } from "../../report/verify-sheet.ts";
import type { InputFlags } from "../input.ts";
import {
  type FormatFlag,
  formatOption,
  parseNumber,
  queueOption,
  type StoreFlags,
  scoreKeyOption,
  type VerifyFlags,
  withAnalysisOptions,
  withExamples,
  withSessionOptions,
  withStoreOptions,
  withVerifyOptions,
} from "../options.ts";
import { printSheet, progress, say } from "../output.ts";

interface Flags extends InputFlags, FormatFlag, StoreFlags, VerifyFlags {
  shards: number;
  queue?: string;
  push?: boolean;
}

async function run(query: string, flags: Flags): Promise<void> {
  const { shards, queue, strict, shapes, sessionKey: sessionKeys, caseKey, scoreKey, graph, content, replace } = flags;
  if (!flags.push && (graph !== undefined || content === "full" || replace))
    throw new OptionsError("--graph, --content and --replace say how to store the graph, so they need --push");
  const { submitShards } = await import("../../connect/queue/submit.ts");
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  let warned = false;
  const onProgress = (done: number, workers: number | undefined): void => {
    if (workers === 0 && !warned) say("no worker is connected; waiting for otel-kg worker");
    warned ||= workers === 0;
    const connected = workers === undefined ? "" : `, ${counted(workers, "worker")}`;
    progress(`${figure(done)} of ${counted(shards, "shard")} done${connected}`);
  };
  const push = flags.push ? { graph, content, replace } : undefined;
  const verification = await submitShards(query, {
    shards,
    queue,
    strict,
    shapes,
    handlers: flags.handlers,
    keep: flags.keep,
    ontology: flags.ontology,
    prices: flags.prices,
    lineage: flags.lineage,
    cost: flags.cost,
    sessionKeys,
    caseKey,
    scoreKey,
    push,
    onProgress,
    log: say,
    signal: stop.signal,
  });
  await printSheet(verifySheet(verification), flags.format);
}

export function addSubmit(program: Command): void {
  const command = program
    .command("submit")
    .description("verify a ClickHouse range on workers, through the queue of REDIS_URL")
    .argument("<query>", "clickhouse:TABLE?from=…")
    .requiredOption("--shards <count>", "the number of parts to split the sessions into", parseNumber)
    .option("--push", "make the workers store the graph too")
    .addOption(scoreKeyOption())
    .addOption(queueOption())
    .addOption(formatOption())
    .action(run);
  withExamples(
    withSessionOptions(withStoreOptions(withAnalysisOptions(withVerifyOptions(command)))),
    "otel-kg submit 'clickhouse:otel_traces?last=24h&margin=6h' --shards 16 --push",
  );
}
