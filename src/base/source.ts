import { createReadStream, readFileSync, statSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { createGunzip } from "node:zlib";
import * as z from "zod";
import { ByteBuffer } from "./byte-buffer.ts";
import { causeOf, InputError } from "./errors.ts";
import { MIB } from "./limits.ts";

/** A path, a file URL, or "-" for standard input. */
export type FileName = string | URL;

export const fileNameSchema: z.ZodType<FileName> = z.union([z.string().min(1), z.instanceof(URL)], "expected a path");

/** The bytes of one input, inflated, with a look at their beginning. */
export interface Source {
  file: string;
  /** The first bytes. `chunks` yields them too. */
  head: Buffer;
  /** Whether `head` is all there is. */
  whole: boolean;
  chunks: AsyncIterable<Buffer>;
  close(): Promise<unknown>;
}

const HEAD_BYTES = 4 * MIB;

async function peek(file: string, stream: AsyncIterable<Buffer>, bytes: number): Promise<Source> {
  const iterator = stream[Symbol.asyncIterator]();
  const next = (): Promise<IteratorResult<Buffer>> =>
    iterator.next().catch((error: NodeJS.ErrnoException) => {
      if (error instanceof InputError) throw error.at({ file });
      const problem = error.code?.startsWith("Z_") ? "the gzip data is cut or damaged" : "cannot be read";
      throw new InputError(`${problem} (${causeOf(error)})`, { file });
    });
  const first: Buffer[] = [];
  let whole = false;
  for (let size = 0; size < bytes && !whole; ) {
    const step = await next();
    if (step.done) whole = true;
    else {
      first.push(step.value);
      size += step.value.length;
    }
  }
  const head = Buffer.concat(first);
  const close = async (): Promise<unknown> => iterator.return?.();
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield head;
      for (let step = await next(); !step.done; step = await next()) yield step.value;
    } finally {
      await close();
    }
  }
  return { file, head, whole, chunks: chunks(), close };
}

/** A stream costs a run of thousands of small files more than reading them does. */
async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  const stats = statSync(path);
  if (stats.isFile() && stats.size > 0 && stats.size < MIB) yield readFileSync(path);
  else yield* createReadStream(path, { highWaterMark: MIB });
}

function inflate(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  // Errors reach whoever reads the result.
  return pipeline(Readable.from(chunks, { highWaterMark: 1 }), createGunzip({ chunkSize: MIB }), () => {});
}

export const ZSTD_MAGIC = "28b52ffd";

export async function* fromZstd(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Buffer> {
  yield* (await import("./zstd.ts")).inflateZstd(chunks);
}

/** Windows PowerShell writes UTF-16 when a command's output is sent to a file. */
async function* fromUtf16(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

async function* withoutBom(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let skip = 3;
  for await (const chunk of chunks) {
    yield chunk.subarray(skip);
    skip = 0;
  }
}

/** The layers around a file's content, outermost first, by the bytes that they begin with. */
const LAYERS: [magic: string, unwrap: (chunks: AsyncIterable<Buffer>) => AsyncIterable<Buffer>][] = [
  ["1f8b", inflate],
  [ZSTD_MAGIC, fromZstd],
  // pzstd opens with a frame that holds no content.
  ["502a4d18", fromZstd],
  ["fffe", (chunks) => fromUtf16(chunks, "utf-16le")],
  ["feff", (chunks) => fromUtf16(chunks, "utf-16be")],
  ["efbbbf", withoutBom],
];

export function pathOf(name: FileName): string {
  return name instanceof URL ? fileURLToPath(name) : name;
}

export async function openSource(name: FileName): Promise<Source> {
  const path = pathOf(name);
  // An address may hold a password, so it is not repeated.
  if (/^\w{2,}:\/\//.test(path))
    throw new InputError(
      "an address cannot be read as a file; for ClickHouse, set CLICKHOUSE_URL and give clickhouse:TABLE",
    );
  const file = path === "-" ? "<stdin>" : path;
  let source = await peek(file, path === "-" ? process.stdin : chunksOf(path), HEAD_BYTES);
  for (const [magic, unwrap] of LAYERS) {
    if (source.head.toString("hex", 0, 4).startsWith(magic))
      source = await peek(file, unwrap(source.chunks), HEAD_BYTES);
  }
  return source;
}

/** All the bytes of an input that is one value, up to the size limit. */
export async function readAll({ file, chunks }: Source): Promise<Buffer> {
  const bytes = new ByteBuffer(file);
  for await (const chunk of chunks) bytes.add(chunk);
  return bytes.take();
}
