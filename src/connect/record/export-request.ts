import type { IncomingMessage } from "node:http";
import { gunzipSync, inflateSync } from "node:zlib";
import * as z from "zod";
import { checkInput } from "../../base/check.ts";
import { InputError } from "../../base/errors.ts";
import { isObject, type JsonObject, parseLossless } from "../../base/json.ts";
import { parseItem } from "../../base/json-items.ts";
import { MIB } from "../../base/limits.ts";
import { otlp } from "../../spans/containers/otlp.ts";
import { otlpLogs } from "../../spans/containers/otlp-logs.ts";
import { encodeStatus, protobufRows } from "../../spans/containers/otlp-protobuf.ts";
import { listOf } from "../../spans/containers/schema.ts";
import type { SpanRow } from "../../spans/row.ts";
import { Span } from "../../spans/span.ts";
import type { StoredSignal } from "./signals.ts";

/** The most bytes of one request, before and after inflation. A full batch of 4,096 spans may have 64 KiB a span. */
export const MAX_REQUEST_BYTES = 256 * MIB;

/** A request that is answered with an error status. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** One of OTLP/HTTP's two encodings. A response has the type of its request. */
export interface Encoding {
  type: string;
  rows(body: Buffer, signal: StoredSignal): Iterable<() => SpanRow>;
  success: string;
  failure(message: string): string | Uint8Array;
}

const JSON_FORMS = {
  traces: { list: "resourceSpans", container: otlp, name: "OTLP trace export" },
  logs: { list: "resourceLogs", container: otlpLogs, name: "OTLP log export" },
};

function jsonRows(body: Buffer, signal: StoredSignal): (() => SpanRow)[] {
  const { list, container, name } = JSON_FORMS[signal];
  // Protobuf's JSON form leaves out, or writes null for, whatever is empty.
  const schema = z.object({ [list]: listOf(z.custom<JsonObject>(isObject, "expected an object")) });
  const item = { text: new TextDecoder().decode(body), line: 1 };
  let request = parseItem(item, "request");
  const records = (): JsonObject[] => checkInput(schema, request, name)[list] ?? [];
  if (records().some((record) => container.isLossy?.(record))) request = parseLossless(item.text);
  return records().flatMap((record) => container.rows(record));
}

export const JSON_ENCODING: Encoding = {
  type: "application/json",
  rows: jsonRows,
  success: "{}",
  failure: (message) => JSON.stringify({ message }),
};

export const PROTOBUF_ENCODING: Encoding = {
  type: "application/x-protobuf",
  rows: (body, signal) => protobufRows(body, { signal }),
  success: "",
  failure: encodeStatus,
};

export function encodingOf({ headers }: IncomingMessage): Encoding | undefined {
  const type = headers["content-type"]?.split(";")[0]?.trim().toLowerCase();
  return [JSON_ENCODING, PROTOBUF_ENCODING].find((encoding) => encoding.type === type);
}

const tooLarge = (): Refusal =>
  new Refusal(413, `the body is larger than ${MAX_REQUEST_BYTES / MIB} MiB; export smaller batches`);

/** Reads to the end even past the limit, without keeping it: a client that is cut off never sees the 413, and retries. */
async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  if (size > MAX_REQUEST_BYTES) throw tooLarge();
  return Buffer.concat(chunks);
}

function inflate(body: Buffer, coding = "identity"): Buffer {
  if (coding === "identity") return body;
  if (coding !== "gzip" && coding !== "deflate")
    throw new Refusal(415, "the content encoding must be gzip, deflate or none");
  try {
    return (coding === "gzip" ? gunzipSync : inflateSync)(body, { maxOutputLength: MAX_REQUEST_BYTES });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge() : new Refusal(400, `the ${coding} data is cut or damaged`);
  }
}

/** All the rows of a request, or a `Refusal`: none is taken from a request that has a bad one. */
export function rowsOfRequest(body: Buffer, encoding: Encoding, signal: StoredSignal): SpanRow[] {
  try {
    return Array.from(encoding.rows(body, signal), (row) => new Span(row()).row);
  } catch (error) {
    throw error instanceof InputError ? new Refusal(400, error.reason) : error;
  }
}

export async function readExportRequest(
  request: IncomingMessage,
  encoding: Encoding,
  signal: StoredSignal,
): Promise<SpanRow[]> {
  const body = inflate(await readBody(request), request.headers["content-encoding"]?.toLowerCase());
  return rowsOfRequest(body, encoding, signal);
}
