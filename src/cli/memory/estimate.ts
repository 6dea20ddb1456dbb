/** Guesses from a command line alone, before anything is loaded, whether its input could exhaust the heap. */
import { closeSync, fstatSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { getHeapStatistics } from "node:v8";

/** The heap that a byte of input can come to take, with room to spare, and what gzip can make of a byte. */
const HEAP_PER_BYTE = 200;
const GZIP_RATIO = 1032;
/** The young generation and the program itself. */
const RESERVED = 96 * 2 ** 20;
/** Files count as at least this large, so that a large folder is not walked to its end. */
const LEAST_BYTES = 4096;

export function heapLimit(): number {
  return getHeapStatistics().heap_size_limit;
}

export function outOfMemory(): string {
  const megabytes = Math.round(heapLimit() / 2 ** 20);
  return `ran out of memory, with a heap of ${megabytes} MB; allow more with NODE_OPTIONS=--max-old-space-size=${2 * megabytes}, or give less input at a time`;
}

function isGzip(descriptor: number): boolean {
  const magic = Buffer.alloc(2);
  readSync(descriptor, magic, 0, 2, 0);
  return magic.toString("hex") === "1f8b";
}

/** The most bytes that reading a name can give, counted until `enough`. What is no input gives none. */
function bytesOf(name: string, enough: number): number {
  if (name.startsWith("clickhouse:")) return Infinity;
  let descriptor = 0;
  try {
    const stats = name === "-" ? fstatSync(0) : statSync(name);
    if (stats.isDirectory()) {
      const inside = readdirSync(name).map((each) => join(name, each));
      return LEAST_BYTES + bytesOfAll(inside, enough - LEAST_BYTES);
    }
    if (!stats.isFile()) return Infinity;
    if (name !== "-") descriptor = openSync(name, "r");
    return Math.max(LEAST_BYTES, stats.size * (isGzip(descriptor) ? GZIP_RATIO : 1));
  } catch {
    return 0;
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

function bytesOfAll(names: string[], enough: number): number {
  let bytes = 0;
  for (const name of names) if (bytes <= enough) bytes += bytesOf(name, enough - bytes);
  return bytes;
}

/** These hand the terminal to another program, or give a second Ctrl-C a meaning, so nothing may stand before them. */
const STAY_ALONE = /^(record|test|worker|submit|--runs(=.*)?)$/;

export function couldFillHeap([command = "", ...args]: string[]): boolean {
  if (STAY_ALONE.test(command) || args.some((arg) => arg.startsWith("--") && STAY_ALONE.test(arg))) return false;
  const names = args
    .flatMap((arg) => /^(--[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg)
    .filter((_, at, all) => all[at - 1] !== "-o" && all[at - 1] !== "--output");
  const safe = Math.max(0, heapLimit() - RESERVED) / HEAP_PER_BYTE;
  return bytesOfAll(names, safe) > safe;
}
