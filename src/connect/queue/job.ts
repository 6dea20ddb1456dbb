import * as z from "zod";
import { OtelKgError } from "../../base/errors.ts";
import { pricesSchema } from "../../behaviour/cost/prices.ts";
import { portableHandlerSchema } from "../../normalize/portable-handlers.ts";
import { shardSchema } from "../../normalize/selection.ts";
import { causeWithoutSecrets, importPeer, redisUrl } from "../peers.ts";
import { storeOptionsSchema } from "../store/graph-store.ts";
import { answerTo, SILENCE_SECONDS } from "./answers.ts";

export const DEFAULT_QUEUE = "otel-kg";

const [time, name] = [z.number().optional(), z.string().optional()];

/** One shard of a run. It holds no credentials, which each worker takes from its own environment, and no recorded text. */
export const jobSchema = z.strictObject({
  query: z.strictObject({ table: z.string(), from: time, to: time, margin: time, application: name, session: name }),
  shard: shardSchema,
  strict: z.boolean().optional(),
  sessionKeys: z.array(z.string()).optional(),
  keep: z.array(z.string()).optional(),
  handlers: z.array(portableHandlerSchema).optional(),
  caseKey: name,
  scoreKey: name,
  prices: pricesSchema.optional(),
  /** Turtle text, which has a line end, and so is never taken for a path on the worker's machine. */
  shapes: z.array(z.string().includes("\n")).optional(),
  ontology: z.array(z.string().includes("\n")).optional(),
  lineage: z.boolean().optional(),
  cost: z.boolean().optional(),
  push: storeOptionsSchema.optional(),
});

export type ShardJob = z.infer<typeof jobSchema>;

export function queueFailure(error: unknown): OtelKgError {
  return error instanceof OtelKgError
    ? error
    : new OtelKgError(`the queue of REDIS_URL failed: ${causeWithoutSecrets(error, process.env.REDIS_URL)}`);
}

/** BullMQ, and a connection to the server of `REDIS_URL`. It must be there at first; later, the connection is made again as often as it breaks. */
export async function connectQueue(signal?: AbortSignal): Promise<{
  bullmq: typeof import("bullmq");
  connection: import("ioredis").Redis;
  /** BullMQ reads the version with INFO, which an ACL user may lack. */
  skipVersionCheck: boolean;
}> {
  const [bullmq, { Redis }] = await importPeer("bullmq ioredis", () =>
    Promise.all([import("bullmq"), import("ioredis")]),
  );
  const connection = new Redis(redisUrl("REDIS_URL"), { maxRetriesPerRequest: null, lazyConnect: true });
  let cause: unknown;
  connection.on("error", (error) => {
    cause ??= error;
  });
  const lacksInfo = (): Promise<boolean> =>
    connection.info("server").then(
      () => false,
      (error) => /NOPERM/.test(String(error)),
    );
  try {
    const skipVersionCheck = await answerTo(connection.connect().then(lacksInfo), SILENCE_SECONDS.running, signal);
    return { bullmq, connection, skipVersionCheck };
  } catch (error) {
    connection.disconnect();
    throw queueFailure(cause ?? error);
  }
}
