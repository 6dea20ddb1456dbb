/** BullMQ runs this in a thread of its own, so that a shard's computing cannot keep its lock from being renewed. */

import { workerData } from "node:worker_threads";
import { checkInput } from "../../base/check.ts";
import { OutputError } from "../../base/errors.ts";
import { loadOntology } from "../../graph/load-ontology.ts";
import { fromPortable } from "../../normalize/portable-handlers.ts";
import { type ShardReport, verifyInput } from "../../pipeline/verify-input.ts";
import { feedOf } from "../clickhouse/feed.ts";
import { GraphStore } from "../store/graph-store.ts";
import { partialText } from "../store/plan.ts";
import { jobSchema } from "./job.ts";

export default async function processShard({ data }: { data: unknown }): Promise<ShardReport> {
  const { query, strict, shapes, push, handlers: portable = [], ...options } = checkInput(jobSchema, data, "job");
  const handlers = await fromPortable(portable, workerData?.modules ?? {});
  const ontology = await loadOntology(options.ontology);
  const store = push && (await GraphStore.open({ ...push, ontology }));
  const partial: string[][] = [];
  try {
    const { report, coverage, shard } = await verifyInput(
      feedOf(query),
      { ...options, handlers, ontology, content: push?.content },
      { strict, shapes },
      async (part) => store && partial.push((await store.push(part.graph())).partial),
    );
    if (partial.flat().length > 0) throw new OutputError(partialText(partial.flat()));
    return { ...report, coverage, shard } as ShardReport;
  } finally {
    await store?.close();
  }
}
