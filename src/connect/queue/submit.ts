import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job, Queue } from "bullmq";
import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { OptionsError, OtelKgError } from "../../base/errors.ts";
import type { CostOptions } from "../../behaviour/cost/index.ts";
import { loadOntology } from "../../graph/load-ontology.ts";
import type { NormalizeOptions } from "../../normalize/normalizer.ts";
import { toPortable } from "../../normalize/portable-handlers.ts";
import { checkShardReport, mergeShards } from "../../pipeline/merge-shards.ts";
import { assertShardable, type ShardReport, type Verification } from "../../pipeline/verify-input.ts";
import { loadShapes, readShapes } from "../../verify/shacl/load-shapes.ts";
import type { VerifyOptions } from "../../verify/verify.ts";
import { type ClickHouseQuery, fixQuery, isQueryText, parseQuery } from "../clickhouse/query.ts";
import type { StoreOptions } from "../store/graph-store.ts";
import { answersTo, answerTo, QueueSilence, SILENCE_SECONDS } from "./answers.ts";
import { connectQueue, DEFAULT_QUEUE, jobSchema, queueFailure } from "./job.ts";

export interface SubmitOptions
  extends Pick<VerifyOptions, "strict" | "shapes" | "ontology">,
    Pick<NormalizeOptions, "handlers" | "keep" | "lineage" | "cost">,
    CostOptions {
  shards: number;
  queue?: string;
  sessionKeys?: string[];
  caseKey?: string;
  scoreKey?: string;
  /** Makes the workers store each session too. */
  push?: Omit<StoreOptions, "ontology">;
  /** Stops the wait, and takes the shards that have not begun off the queue. */
  signal?: AbortSignal;
  /** `workers` is undefined where the server does not tell, as to a user without CLIENT LIST. */
  onProgress?: (done: number, workers: number | undefined) => void;
  /** Gets a line when the connection to the queue breaks. */
  log?: (line: string) => void;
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
const JOBS_AT_ONCE = 100;

/** Asks for the jobs' states rather than listening for events, which a broken connection would lose. */
async function reportsOf(queue: Queue, jobs: Job[], { onProgress, signal }: SubmitOptions): Promise<ShardReport[]> {
  const reports = new Map<Job, ShardReport>();
  let workers: number | undefined = 0;
  while (reports.size < jobs.length) {
    await sleep(POLL_MILLISECONDS + jobs.length - reports.size, undefined, { signal });
    const open = jobs.filter((job) => !reports.has(job));
    const now = await answersTo(
      open.map((job) => queue.getJob(job.id as string)),
      SILENCE_SECONDS.running,
      signal,
    );
    open.forEach((job, at) => {
      const { finishedOn, returnvalue, failedReason = "it is no longer in the queue" } = now[at] ?? { finishedOn: 1 };
      if (returnvalue) reports.set(job, checkShardReport(returnvalue));
      else if (finishedOn) throw new OtelKgError(`${job.name} failed for good: ${failedReason}`);
    });
    // A server that has refused is not asked again, because it logs each refusal.
    if (onProgress && workers !== undefined)
      workers = await answerTo(
        queue.getWorkersCount().catch(() => undefined),
        SILENCE_SECONDS.running,
        signal,
      );
    onProgress?.(reports.size, workers);
  }
  return [...reports.values()];
}

export async function submitShards(source: ClickHouseQuery | string, options: SubmitOptions): Promise<Verification> {
  const {
    shards,
    queue: name = DEFAULT_QUEUE,
    shapes: sources = [],
    signal,
    log,
    onProgress: _,
    ...settings
  } = options;
  const handlers = toPortable(options.handlers);
  if (!handlers) throw new OptionsError("a function cannot be sent to a worker; name its module in the project file");
  const count = checkOptions(z.int().min(1).max(MAX_SHARDS), shards, "the number of shards");
  if (typeof source === "string" && !isQueryText(source))
    throw new OptionsError("workers read from ClickHouse, so give a query such as clickhouse:otel_traces?last=24h");
  const ontology = await loadOntology(options.ontology);
  assertShardable(await loadShapes([sources].flat(), ontology));
  const query = typeof source === "string" ? parseQuery(source) : fixQuery(source);
  const shapes = await Promise.all([sources].flat().map(async (each) => `${await readShapes(each)}\n`));
  const run = randomUUID();
  const entries = Array.from({ length: count }, (_, at) => ({
    name: `shard ${at + 1}/${count}`,
    data: checkOptions(
      jobSchema,
      {
        ...settings,
        handlers: handlers.length > 0 ? handlers : undefined,
        query,
        shapes,
        ontology: ontology.texts.length > 0 ? ontology.texts : undefined,
        shard: { index: at + 1, count },
      },
      "submit",
    ),
    // With an id of its own, a job that is sent again after a broken connection is added once.
    opts: { ...JOB_OPTIONS, jobId: `${run}-${at + 1}` },
  }));
  const failure = (error: unknown): OtelKgError =>
    signal?.aborted ? new OtelKgError("the run was interrupted") : queueFailure(error);
  const { bullmq, connection, skipVersionCheck } = await connectQueue(signal).catch((error) => {
    throw failure(error);
  });
  const onBreak = (): void => log?.("the connection to the queue of REDIS_URL broke; trying again");
  connection
    .once("reconnecting", onBreak)
    .on("ready", () => connection.off("reconnecting", onBreak).once("reconnecting", onBreak));
  let queue: Queue | undefined;
  let silent = false;
  try {
    queue = new bullmq.Queue(name, { connection, skipVersionCheck }).on("error", () => {});
    const jobs: Job[] = [];
    for (let at = 0; at < count; at += JOBS_AT_ONCE)
      jobs.push(
        ...(await answerTo(queue.addBulk(entries.slice(at, at + JOBS_AT_ONCE)), SILENCE_SECONDS.running, signal)),
      );
    return mergeShards(await reportsOf(queue, jobs, options));
  } catch (error) {
    silent = error instanceof QueueSilence;
    throw failure(error);
  } finally {
    if (queue) await leave(queue, silent ? [] : entries.map(({ opts }) => opts.jobId));
    connection.disconnect();
  }
}

/** Takes a run's jobs off the queue, as far as that answers. */
async function leave(queue: Queue, ids: string[]): Promise<void> {
  const removals = ids.map((id) => queue.remove(id).catch(() => {}));
  await answersTo(removals, SILENCE_SECONDS.stopping).catch(() => {});
  await answerTo(queue.close(), SILENCE_SECONDS.stopping).catch(() => {});
}

/** Queues the shards of a query and waits for workers to verify them. The report is that of `verify --format json`. */
export async function submit(
  source: ClickHouseQuery | string,
  options: SubmitOptions,
): Promise<Omit<ShardReport, "shard">> {
  const { report, summary, coverage } = await submitShards(source, options);
  return { ...report, cost: summary.cost(), coverage } as ShardReport;
}
