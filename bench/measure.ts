import { spawnSync } from "node:child_process";
import { createWriteStream, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { sum } from "../src/base/collections.ts";

export const CLI = "dist/cli/main.js";

/** The built package, which is what users run. */
export const library: typeof import("../src/index.ts") = await import(
  new URL("../dist/index.js", import.meta.url).href
);

/** BENCH_SCALE multiplies the size of the inputs, for a quick try. The goals hold at 1. */
export const SCALE = Number(process.env.BENCH_SCALE ?? 1);
export const scaled = (size: number): number => Math.ceil(size * SCALE);

/** BENCH_ONLY lists the commands or functions to measure, with commas. `diff` reads what `baseline` wrote. */
const ONLY = process.env.BENCH_ONLY?.split(",");
export const isWanted = (name: string): boolean =>
  !ONLY || ONLY.includes(name) || (name === "baseline" && ONLY.includes("diff"));

export interface Row {
  what: string;
  measured: string;
  goal?: string;
  met?: boolean;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

/** The median of several runs, in milliseconds. */
export async function time(runs: number, work: () => unknown): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times);
}

function run(args: string[], env = process.env): void {
  const { status, signal, stderr } = spawnSync(process.execPath, args, { stdio: ["ignore", "ignore", "pipe"], env });
  if (status !== 0) throw new Error(`${args[1]} ended with ${status ?? signal}: ${String(stderr).slice(0, 200)}`);
}

/** Runs Node. A run that does not succeed measures nothing, and throws. */
export const node = (...args: string[]): void => run(args);

/** Runs Node, and gives the sum of the peaks of all its processes in MB. They are noted in `file`. */
export function peakMemory(file: string, ...args: string[]): number {
  writeFileSync(file, "");
  const NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} -r ./bench/report-memory.cjs`;
  run(args, { ...process.env, NODE_OPTIONS, BENCH_PEAKS: file });
  return (sum(readFileSync(file, "utf8").split("\n").map(Number)) * 1024) / 1e6;
}

/** The median times of some commands, run in turns so that all meet the same load. */
export async function timeInTurns<T extends string[][]>(
  runs: number,
  ...commands: T
): Promise<{ [K in keyof T]: number }> {
  const times = commands.map((): number[] => []);
  for (let turn = 0; turn < runs; turn++)
    for (const [at, args] of commands.entries()) times[at]?.push(await time(1, () => run(args)));
  return times.map(median) as { [K in keyof T]: number };
}

/** Gives `work` a folder that is removed afterwards. */
export async function withFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "otel-kg-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function withFile<T>(content: Iterable<string | Uint8Array>, work: (file: string) => Promise<T>): Promise<T> {
  return withFolder(async (folder) => {
    await pipeline(Readable.from(content), createWriteStream(join(folder, "spans"), { highWaterMark: 2 ** 22 }));
    return work(join(folder, "spans"));
  });
}

/** The times for an input and for ten times as much. */
export function growthRow(what: string, small: number, large: number): Row {
  return {
    what,
    measured: `${times(large / small)} (${ms(small)} to ${ms(large)})`,
    goal: "≤ 12×",
    met: large / small <= 12,
  };
}

export function failedRow(what: string, error: unknown): Row {
  return { what, measured: String(error).replace(/[\s|]+/g, " "), met: false };
}

export const ms = (milliseconds: number): string => `${Math.round(milliseconds).toLocaleString("en")} ms`;
export const times = (ratio: number): string => `${ratio.toFixed(1)}×`;
