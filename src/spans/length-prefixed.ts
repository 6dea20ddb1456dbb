/** The framing of the Collector's file exporter: each message follows its length, in four big-endian bytes. */
import { ByteBuffer } from "../base/byte-buffer.ts";
import { ByteReader } from "../base/byte-reader.ts";
import { InputError } from "../base/errors.ts";
import { MAX_VALUE_BYTES, TOO_LARGE } from "../base/limits.ts";
import { fromZstd, type Source, ZSTD_MAGIC } from "../base/source.ts";

const PREFIX_BYTES = 4;

/** The first byte of a length is one that no text begins with. An export request opens with 0x0a, or in JSON with 0x7b. */
export function isLengthPrefixed({ head }: Source): boolean {
  return new RegExp(`^(0{8})*0[0-8].{6}(0a|7b|${ZSTD_MAGIC})`).test(head.toString("hex", 0, 256));
}

async function inflated(message: Buffer, file: string, line: number): Promise<Buffer> {
  if (message.toString("hex", 0, 4) !== ZSTD_MAGIC) return message;
  const bytes = new ByteBuffer(file);
  try {
    for await (const block of fromZstd([message])) bytes.add(block, line);
  } catch (error) {
    throw error instanceof InputError ? error.at({ file, line }) : error;
  }
  return bytes.take();
}

/** One message at a time, inflated. Its number, from 1, stands for a line in errors. */
export async function* messagesOf({ file, chunks }: Source): AsyncGenerator<[message: Buffer, line: number]> {
  const reader = new ByteReader(chunks);
  for (let line = 1; !(await reader.atEnd()); line++) {
    const length = (await reader.read(PREFIX_BYTES))?.readUInt32BE();
    if (length !== undefined && length > MAX_VALUE_BYTES)
      throw new InputError(`the length before a message is damaged, or ${TOO_LARGE}`, { file, line });
    const message = length === undefined ? undefined : await reader.read(length);
    if (!message)
      throw new InputError("the file ends within a message; if the Collector still writes it, stop that first", {
        file,
        line,
      });
    yield [await inflated(message, file, line), line];
  }
}
