import type { Command } from "commander";
import { sum } from "../../base/collections.ts";
import { OutputError } from "../../base/errors.ts";
import { counted, figure, quoted } from "../../base/text.ts";
import type { PushResult } from "../../connect/store/graph-store.ts";
import { partialText } from "../../connect/store/plan.ts";
import { graphsOf } from "../../pipeline/input.ts";
import { graphOf, type InputFlags, readInput } from "../input.ts";
import {
  FILES_HELP,
  type StoreFlags,
  scoreKeyOption,
  shardOption,
  withAnalysisOptions,
  withExamples,
  withInputOptions,
  withStoreOptions,
} from "../options.ts";
import { print } from "../output.ts";

async function run(files: string[], flags: InputFlags & StoreFlags): Promise<void> {
  const { GraphStore, DEFAULT_GRAPH } = await import("../../connect/store/graph-store.ts");
  const { graph = DEFAULT_GRAPH, content, replace } = flags;
  const store = await GraphStore.open({ graph, content, replace, ontology: flags.ontology });
  const results: PushResult[] = [];
  try {
    const input = await readInput(files, flags, content);
    for (const part of input.document ? [graphOf(input, flags)] : graphsOf(input)) results.push(await store.push(part));
  } finally {
    await store.close();
  }
  const total = (key: Exclude<keyof PushResult, "partial">): number => sum(results.map((each) => each[key]));
  const partial = results.flatMap((result) => result.partial);
  const written = counted(total("sessions") - total("unchanged") - partial.length, "session");
  const size = `${counted(total("nodes"), "node")}, ${counted(total("edges"), "edge")}`;
  const text = content === "full" ? "with" : "without";
  await print([
    `Wrote ${written} (${size}) to the graph ${quoted(graph)}, ${text} recorded text; ${figure(total("unchanged"))} unchanged\n`,
  ]);
  if (partial.length > 0) throw new OutputError(partialText(partial));
}

export function addPush(program: Command): void {
  const command = program
    .command("push")
    .description("store the graph in the FalkorDB of FALKORDB_URL")
    .argument("<file...>", FILES_HELP)
    .addOption(shardOption())
    .addOption(scoreKeyOption())
    .action(run);
  withExamples(
    withInputOptions(withAnalysisOptions(withStoreOptions(command))),
    "otel-kg push spans.jsonl --graph shop",
  );
}
