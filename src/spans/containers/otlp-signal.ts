/** Tells spans, log records and metrics apart in protobuf, where only the types of their fields differ. */
import { isUtf8 } from "node:buffer";
import protobuf from "protobufjs";

type Signal = "traces" | "logs" | "metrics";

const [VARINT, FIXED64, BYTES] = [0, 1, 2];
const tagOf = (field: number, wireType: number): number => (field << 3) | wireType;

/** A span's kind and its two times. Neither of the others has these. */
const SPAN_TAGS = [tagOf(6, VARINT), tagOf(7, FIXED64), tagOf(8, FIXED64)];
/** A span's trace id, or a metric's name. A log record has a time there. */
const FIRST_BYTES = tagOf(1, BYTES);
/** A span's id, or a metric's description. A log record has its severity there. */
const SECOND_BYTES = tagOf(2, BYTES);

const isName = (bytes: Uint8Array): boolean => isUtf8(bytes) && bytes.every((byte) => byte >= 0x20);

function signalOfItem(item: Buffer): Signal {
  const reader = protobuf.Reader.create(item);
  let first: Uint8Array | undefined;
  let hasSecond = false;
  try {
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      if (SPAN_TAGS.includes(tag)) return "traces";
      hasSecond ||= tag === SECOND_BYTES;
      if (tag === FIRST_BYTES) first = reader.bytes();
      else reader.skipType(tag & 7);
    }
  } catch {
    return "traces";
  }
  if (first) return isName(first) ? "metrics" : "traces";
  return hasSecond ? "traces" : "logs";
}

/** Of the items of one resource. Whatever is in doubt counts as spans, so that it gets an error and is not passed over. */
export function signalOf(items: Buffer[]): Signal {
  const signal = items[0] ? signalOfItem(items[0]) : "traces";
  return signal === "traces" || items.every((item) => signalOfItem(item) === signal) ? signal : "traces";
}
