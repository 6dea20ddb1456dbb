/**
 * Inflates zstd (RFC 8878) in bounded memory. The library allocates whatever window a frame asks for, inflates all
 * that it is given at once, and skips checksums. So frames are walked here, and it gets one block at a time.
 */
import { Decompress } from "fzstd";
import { ByteReader } from "./byte-reader.ts";
import { InputError } from "./errors.ts";
import { MIB } from "./limits.ts";
import { Xxh64 } from "./xxh64.ts";

const FRAME_MAGIC = 0xfd2fb528;
/** Without the last four bits, which are free. */
const SKIPPABLE_MAGIC = 0x184d2a5;
const MAX_BLOCK_BYTES = MIB / 8;
const REPEATED_BYTE_BLOCK = 1;

/** The library moves its whole window after each block. `zstd -19` takes 8 MiB. */
const MAX_WINDOW_BYTES = 32 * MIB;

const damaged = (): InputError => new InputError("the zstd data is cut or damaged");

async function take(reader: ByteReader, length: number): Promise<Buffer> {
  const bytes = await reader.read(length);
  if (!bytes) throw damaged();
  return bytes;
}

interface Frame {
  /** What follows the magic number. */
  header: Buffer;
  checksumBytes: number;
  /** The inflated size, if the frame gives it. */
  size?: number;
}

async function readFrameHeader(reader: ByteReader): Promise<Frame> {
  const descriptor = await take(reader, 1);
  const flags = descriptor.readUInt8();
  const isOneSegment = (flags & 0x20) !== 0;
  const window = await take(reader, isOneSegment ? 0 : 1);
  const dictionary = await take(reader, (1 << (flags & 3)) >> 1);
  const sizeField = await take(reader, flags >> 6 ? 1 << (flags >> 6) : Number(isOneSegment));
  const size = sizeField.reduceRight((sum, byte) => sum * 256 + byte, 0) + (sizeField.length === 2 ? 256 : 0);
  const scale = window[0] ?? 0;
  if ((isOneSegment ? size : 2 ** (10 + (scale >> 3)) * (1 + (scale & 7) / 8)) > MAX_WINDOW_BYTES)
    throw new InputError(
      `the zstd data needs a window larger than the limit of ${MAX_WINDOW_BYTES / MIB} MiB; unpack it with zstd -d`,
    );
  if (dictionary.some(Boolean)) throw new InputError("the zstd data needs a dictionary; unpack it with zstd -d -D");
  return {
    header: Buffer.concat([descriptor, window, dictionary, sizeField]),
    checksumBytes: flags & 4,
    size: sizeField.length > 0 ? size : undefined,
  };
}

async function* inflateFrame(reader: ByteReader, magic: Buffer): AsyncGenerator<Buffer> {
  const { header, checksumBytes, size } = await readFrameHeader(reader);
  const blocks: Buffer[] = [];
  let inflated = 0;
  const hash = checksumBytes > 0 ? new Xxh64() : undefined;
  const inflater = new Decompress((block) => {
    inflated += block.length;
    hash?.update(block);
    blocks.push(Buffer.from(block));
  });
  const pending = [magic, header];
  for (let isLast = false; !isLast; ) {
    const blockHeader = await take(reader, 3);
    const bits = blockHeader.readUIntLE(0, 3);
    isLast = (bits & 1) === 1;
    if (bits >> 3 > MAX_BLOCK_BYTES) throw damaged();
    const length = ((bits >> 1) & 3) === REPEATED_BYTE_BLOCK ? 1 : bits >> 3;
    const content = await take(reader, length + (isLast ? checksumBytes : 0));
    pending.push(blockHeader, content);
    try {
      inflater.push(Buffer.concat(pending.splice(0)), isLast);
    } catch {
      throw damaged();
    }
    if (isLast && hash && content.readUInt32LE(length) !== Number(BigInt.asUintN(32, hash.digest()))) throw damaged();
    yield* blocks.splice(0);
  }
  if (size !== undefined && size !== inflated) throw damaged();
}

/** Any number of frames, one after another. */
export async function* inflateZstd(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Buffer> {
  const reader = new ByteReader(chunks);
  try {
    while (!(await reader.atEnd())) {
      const magic = await take(reader, 4);
      if (magic.readUInt32LE() === FRAME_MAGIC) yield* inflateFrame(reader, magic);
      else if (magic.readUInt32LE() >>> 4 !== SKIPPABLE_MAGIC) throw damaged();
      else
        for (let left = (await take(reader, 4)).readUInt32LE(); left > 0; left -= MIB)
          await take(reader, Math.min(left, MIB));
    }
  } finally {
    await reader.close();
  }
}
