import type { Command } from "commander";
import type { WorkerOptions } from "../../connect/queue/worker.ts";
import { parseNumber, queueOption, withExamples } from "../options.ts";
import { say } from "../output.ts";

async function run({ queue, stallSeconds, handlers }: WorkerOptions): Promise<void> {
  const { startWorker } = await import("../../connect/queue/worker.ts");
  const worker = await startWorker({ queue, stallSeconds, handlers, log: say });
  say("waiting for shards");
  await new Promise((stop) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, stop);
  });
  say("stopping after the shard in hand");
  await worker.close();
  // BullMQ gives the thread of an abandoned shard 30 seconds more, and may still be connecting to a silent queue.
  process.exit();
}

export function addWorker(program: Command): void {
  const command = program
    .command("worker")
    .description("verify the shards that submit queues, until it is stopped")
    .addOption(queueOption())
    .option(
      "--stall-seconds <seconds>",
      "how long to wait before a dead worker's shard goes to another worker (default: 30)",
      parseNumber,
    )
    .action(run);
  withExamples(command, "otel-kg worker --queue nightly");
}
