import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "bullmq";
import type { Redis } from "ioredis";
import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import type { Handler } from "../../normalize/handlers/handler.ts";
import { modulesOf } from "../../normalize/portable-handlers.ts";
import { handlerSchema } from "../../normalize/read/rows.ts";
import { clickHouseUrl } from "../clickhouse/read.ts";
import { answerTo, SILENCE_SECONDS } from "./answers.ts";
import { connectQueue, DEFAULT_QUEUE, queueFailure } from "./job.ts";

export interface WorkerOptions {
  queue?: string;
  /** After how long without a sign of life from its worker a shard goes to another. 30 by default. */
  stallSeconds?: number;
  /** Those of `loadConfig`. A run may use the modules among them, and no other code. */
  handlers?: readonly Handler[];
  /** Gets a line for each shard that starts, ends or fails, and for a broken connection. */
  log?: (line: string) => void;
}

export interface ShardWorker {
  /** Finishes the shard in hand, and takes no more. If the queue does not answer, the shard is left to another worker. */
  close(): Promise<void>;
}

const optionsSchema = z.strictObject({
  queue: z.string().min(1).default(DEFAULT_QUEUE),
  stallSeconds: z.number().min(1).default(30),
  handlers: z.array(handlerSchema).optional(),
  log: z.custom<WorkerOptions["log"]>((value) => typeof value === "function").optional(),
});

/** How often a shard may lose its worker before it counts as failed. */
const STALLS = 3;

/** How long an idle worker waits for a shard in one go, and so how soon it sees that it is to stop. */
const IDLE_SECONDS = 1;
const PING_MILLISECONDS = 100;

/**
 * Waits for the shard in hand, and fails once the queue stops answering. BullMQ's own ways to wait for it have no end
 * without the queue, and cannot be called off.
 */
async function finishShard(worker: Worker, connection: Redis): Promise<void> {
  await worker.pause(true);
  while (worker.isRunning()) {
    // A refusal is an answer too.
    await answerTo(
      connection.ping().catch(() => {}),
      SILENCE_SECONDS.stopping,
    );
    await sleep(PING_MILLISECONDS);
  }
}

/** Works on one shard at a time. For more, start more workers. */
export async function startWorker(options: WorkerOptions = {}): Promise<ShardWorker> {
  const { queue, stallSeconds, log = () => {} } = checkOptions(optionsSchema, options, "startWorker");
  // A worker that cannot read would use up the attempts of every shard.
  await clickHouseUrl();
  const { bullmq, connection, skipVersionCheck } = await connectQueue();
  const timing = { lockDuration: stallSeconds * 1000, stalledInterval: stallSeconds * 1000, maxStalledCount: STALLS };
  // The build puts this module into dist/chunks, and the processor into dist/connect/queue.
  const processor = new URL("../connect/queue/processor.js", import.meta.url);
  const worker = new bullmq.Worker(queue, processor, {
    connection,
    skipVersionCheck,
    useWorkerThreads: true,
    workerThreadsOptions: { workerData: { modules: modulesOf(options.handlers) } },
    drainDelay: IDLE_SECONDS,
    ...timing,
  });
  worker.on("active", (job) => log(`${job.name} started`));
  worker.on("completed", (job) => log(`${job.name} done`));
  worker.on("failed", (job, error) => log(`${job?.name ?? "a shard"} failed: ${error.message}`));
  // Each attempt to connect again fails with the same words.
  const said = new Set<string>();
  connection.on("ready", () => said.clear());
  worker.on("error", (error) => {
    const { message } = queueFailure(error);
    if (!said.has(message)) log(message);
    said.add(message);
  });
  const end = async (): Promise<void> => {
    await answerTo(worker.close(true), SILENCE_SECONDS.stopping).catch(() => {});
    connection.disconnect();
  };
  await answerTo(worker.waitUntilReady(), SILENCE_SECONDS.running).catch(async (error) => {
    await end();
    throw queueFailure(error);
  });
  return {
    async close() {
      await finishShard(worker, connection).catch((error) => log(`${queueFailure(error).message}; stopping now`));
      await end();
    },
  };
}
