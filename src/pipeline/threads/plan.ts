import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { sum } from "../../base/collections.ts";
import { MIB } from "../../base/limits.ts";
import { toPortable } from "../../normalize/portable-handlers.ts";
import { filesOfRun } from "../../spans/run-files.ts";
import type { InputOptions, Origins } from "../input.ts";

export interface Plan {
  threads: number;
  files: { path: string; size: number }[];
}

/** A thread takes about as long to start and warm up as reading this much does. */
const BYTES_PER_THREAD = 12 * MIB;

/** `undefined` where one thread must or should do it all. Only files can be read twice, and functions stay on their thread. */
export async function planThreads(
  origins: Origins,
  options: InputOptions,
  wanted: number | undefined,
): Promise<Plan | undefined> {
  if (!Array.isArray(origins) || wanted === 1 || !toPortable(options.handlers) || options.invalidRows) return undefined;
  const files: Plan["files"] = [];
  for (const origin of origins) {
    for (const path of typeof origin === "string" ? await filesOfRun(origin) : [origin.file]) {
      const stats = path === "-" ? undefined : statSync(path, { throwIfNoEntry: false });
      if (!stats?.isFile()) return undefined;
      files.push({ path, size: stats.size });
    }
  }
  const threads =
    wanted ?? Math.min(availableParallelism(), Math.floor(sum(files.map(({ size }) => size)) / BYTES_PER_THREAD));
  return threads > 1 ? { threads, files } : undefined;
}
