import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";

/** Starts a command. `says` waits for a line of its log. */
export function spawnCommand(env, ...args) {
  const child = spawn(process.execPath, [resolve(import.meta.dirname, "../dist/cli/main.js"), ...args], { env });
  const worker = { child, log: "", exit: once(child, "close") };
  child.stderr.on("data", (chunk) => {
    worker.log += chunk;
  });
  worker.says = async (pattern) => {
    const ended = worker.exit.then(() => Promise.reject(new Error(worker.log)));
    ended.catch(() => {});
    while (!pattern.test(worker.log)) await Promise.race([once(child.stderr, "data"), ended]);
  };
  return worker;
}

/** Starts `otel-kg worker`, and waits until it is ready. */
export async function spawnWorker(env, ...flags) {
  const worker = spawnCommand(env, "worker", ...flags);
  await worker.says(/waiting for shards/);
  return worker;
}
