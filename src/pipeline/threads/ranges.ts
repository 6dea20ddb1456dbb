/** Reads files together with other threads. A file with one value a line is shared out in ranges, and any other as a whole. */
import { closeSync, openSync, readSync } from "node:fs";
import { InputError } from "../../base/errors.ts";
import { hasObjectLines } from "../../base/json-items.ts";
import { MIB } from "../../base/limits.ts";
import { openSource } from "../../base/source.ts";
import { isBaselineFile } from "../../compare/baseline-file.ts";
import { isGraphDocument } from "../../graph/document.ts";
import { readSpans } from "../../spans/read.ts";
import type { Span } from "../../spans/span.ts";
import type { Plan } from "./plan.ts";

const RANGE_BYTES = MIB;
/** How far to read at a time for the end of a range's last line. */
const TAIL_BYTES = 2 ** 15;
const [NEWLINE, BRACE] = [0x0a, 0x7b];

/** Takes the numbers below `count` that no other thread has taken. */
export function* claims(counters: Int32Array, at: number, count: number): Generator<number> {
  for (let next = Atomics.add(counters, at, 1); next < count; next = Atomics.add(counters, at, 1)) yield next;
}

function readAt(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
}

/** The lines that begin in a range. */
function* linesOf(descriptor: number, range: number): Generator<Buffer> {
  const from = Math.max(0, range * RANGE_BYTES - 1);
  let position = (range + 1) * RANGE_BYTES;
  const bytes = readAt(descriptor, from, position - from);
  const first = range === 0 ? 0 : bytes.indexOf(NEWLINE) + 1;
  if (range > 0 && (first === 0 || first === bytes.length)) return;
  yield bytes.subarray(first);
  for (let tail = bytes; tail.at(-1) !== NEWLINE; position += TAIL_BYTES) {
    const more = readAt(descriptor, position, TAIL_BYTES);
    tail = more.length === 0 ? Buffer.from("\n") : more.subarray(0, more.indexOf(NEWLINE) + 1 || undefined);
    yield tail;
  }
}

/** `counters` has one for each file. Line numbers are not known here, so an error says only that there was one. */
export async function readShare(files: Plan["files"], counters: Int32Array, take: (span: Span) => void): Promise<void> {
  for (const [at, { path, size }] of files.entries()) {
    const ranges = Math.max(1, Math.ceil(size / RANGE_BYTES));
    const own = claims(counters, at, ranges);
    const first = own.next();
    if (first.done) continue;
    const source = await openSource(path);
    const descriptor = openSync(path, "r");
    try {
      if (isBaselineFile(source) || isGraphDocument(source)) throw new InputError("no spans");
      // Compressed and re-encoded files begin with other bytes than their text does.
      if (ranges === 1 || readAt(descriptor, 0, 1)[0] !== BRACE || !hasObjectLines(source)) {
        if (first.value === 0) await readSpans(source, take, {});
        continue;
      }
      const lines = (function* () {
        yield* linesOf(descriptor, first.value);
        for (const range of own) yield* linesOf(descriptor, range);
      })();
      const head = lines.next();
      if (head.done) continue;
      const chunks = (async function* () {
        yield head.value as Buffer;
        yield* lines;
      })();
      await readSpans({ ...source, chunks }, take, {});
    } finally {
      closeSync(descriptor);
      await source.close();
    }
  }
}
