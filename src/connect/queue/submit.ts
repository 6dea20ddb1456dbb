import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job, Queue } from "bullmq";
import { z } from "zod";
import { checkOptions } from "../../base/check.ts";
import { OptionsError, OtelKgError } from "../../base/errors.ts";
import { loadShapes, readShapes } from "../../verify/shacl/load-shapes.ts";
import type { VerifyOptions } from "../../verify/verify.ts";
import { type ClickHouseQuery, fixQuery, isQueryText, parseQuery } from "../clickhouse/query.ts";
import { checkShardReport, mergeShards } from "../merge-shards.ts";
import type { StoreOptions } from "../store/graph-store.ts";
import { assertShardable, type ShardReport, type Verification } from "../verify-input.ts";
import { connectQueue, DEFAULT_QUEUE, jobSchema, queueFailure } from "./job.ts";

export interface SubmitOptions extends Pick<VerifyOptions, "strict" | "shapes"> {
  shards: number;
  queue?: string;
  sessionKeys?: string[];
  caseKey?: string;
  scoreKey?: string;
  /** Makes the workers store each session too. */
  push?: StoreOptions;
  /** Stops the wait, and takes the shards that have not begun off the queue. */
  signal?: AbortSignal;
  onProgress?: (done: number, workers: number) => void;
}

const WEEK = 7 * 24 * 3600;
const JOB_OPTIONS = {
  attempts: 3,
  backoff: { type: "exponential", delay: 1000 },
  removeOnComplete: { age: WEEK },
  removeOnFail: { age: WEEK },
};
const POLL_MILLISECONDS = 200;
const MAX_SHARDS = 10_000;

/** Asks for the jobs' states rather than listening for events, which a broken connection would lose. */
async function reportsOf(queue: Queue, jobs: Job[], { onProgress, signal }: SubmitOptions): Promise<ShardReport[]> {
  const reports = new Map<Job, ShardReport>();
  while (reports.size < jobs.length) {
    await sleep(POLL_MILLISECONDS + jobs.length - reports.size, undefined, { signal });
    const open = jobs.filter((job) => !reports.has(job));
    const now = await Promise.all(open.map((job) => queue.getJob(job.id as string)));
    open.forEach((job, at) => {
      const { finishedOn, returnvalue, failedReason = "it is no longer in the queue" } = now[at] ?? { finishedOn: 1 };
      if (returnvalue) reports.set(job, checkShardReport(returnvalue));
      else if (finishedOn) throw new OtelKgError(`${job.name} failed for good: ${failedReason}`);
    });
    onProgress?.(reports.size, await queue.getWorkersCount());
  }
  return [...reports.values()];
}

export async function submitShards(source: ClickHouseQuery | string, options: SubmitOptions): Promise<Verification> {
  const { shards, queue: name = DEFAULT_QUEUE, shapes: sources = [], signal, onProgress: _, ...settings } = options;
  const count = checkOptions(z.int().min(1).max(MAX_SHARDS), shards, "the number of shards");
  if (typeof source === "string" && !isQueryText(source))
    throw new OptionsError("workers read from ClickHouse, so give a query such as clickhouse:otel_traces?last=24h");
  assertShardable(await loadShapes([sources].flat()));
  const query = typeof source === "string" ? parseQuery(source) : fixQuery(source);
  const shapes = await Promise.all([sources].flat().map(async (each) => `${await readShapes(each)}\n`));
  const run = randomUUID();
  const entries = Array.from({ length: count }, (_, at) => ({
    name: `shard ${at + 1}/${count}`,
    data: checkOptions(jobSchema, { ...settings, query, shapes, shard: { index: at + 1, count } }, "submit"),
    // With an id of its own, a job that is sent again after a broken connection is added once.
    opts: { ...JOB_OPTIONS, jobId: `${run}-${at + 1}` },
  }));
  const { bullmq, connection } = await connectQueue();
  let queue: Queue | undefined;
  try {
    queue = new bullmq.Queue(name, { connection }).on("error", () => {});
    return mergeShards(await reportsOf(queue, await queue.addBulk(entries), options));
  } catch (error) {
    throw signal?.aborted ? new OtelKgError("the run was interrupted") : queueFailure(error);
  } finally {
    if (connection.status === "ready") await Promise.allSettled(entries.map(({ opts }) => queue?.remove(opts.jobId)));
    await queue?.close();
    connection.disconnect();
  }
}

/** Queues the shards of a query and waits for workers to verify them. The report is that of `verify --format json`. */
export async function submit(
  source: ClickHouseQuery | string,
  options: SubmitOptions,
): Promise<Omit<ShardReport, "shard">> {
  const { report, coverage } = await submitShards(source, options);
  return { ...report, coverage } as ShardReport;
}
