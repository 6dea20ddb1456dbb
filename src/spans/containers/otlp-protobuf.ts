import protobuf from "protobufjs";
import { causeOf, InputError } from "../../base/errors.ts";
import { hasTooManyParts, type JsonObject } from "../../base/json.ts";
import { MAX_NESTING, MAX_PARTS, TOO_DEEP, TOO_MANY_PARTS } from "../../base/limits.ts";
import type { SpanRow } from "../row.ts";
import { otlpRows } from "./otlp.ts";
import { otlpLogs } from "./otlp-logs.ts";
import { signalOf } from "./otlp-signal.ts";

/**
 * The fields of OTLP 1.x that rows need, by their numbers in opentelemetry-proto. Resources and spans are declared as
 * bytes, which have the same wire form as messages, so that they are decoded one at a time. The requests of all signals
 * nest alike, so `Request` and `ResourceSpans` open those of logs and metrics too.
 */
const SCHEMA = `
  syntax = "proto2";
  message Request { repeated bytes resourceSpans = 1; }
  message ResourceSpans { optional Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { optional Scope scope = 1; repeated bytes spans = 2; }
  message Scope { optional string name = 1; optional string version = 2; }
  message Span {
    optional bytes traceId = 1; optional bytes spanId = 2; optional bytes parentSpanId = 4;
    optional string name = 5; optional int32 kind = 6;
    optional fixed64 startTimeUnixNano = 7; optional fixed64 endTimeUnixNano = 8;
    repeated KeyValue attributes = 9; optional uint32 droppedAttributesCount = 10;
    repeated Event events = 11; optional uint32 droppedEventsCount = 12;
    repeated Link links = 13; optional Status status = 15;
  }
  message Event { optional fixed64 timeUnixNano = 1; optional string name = 2; repeated KeyValue attributes = 3; }
  message Link { optional bytes traceId = 1; optional bytes spanId = 2; repeated KeyValue attributes = 4; }
  message Status { optional string message = 2; optional int32 code = 3; }
  message ResourceLogs { optional Resource resource = 1; repeated ScopeLogs scopeLogs = 2; }
  message ScopeLogs { optional Scope scope = 1; repeated LogRecord logRecords = 2; }
  message LogRecord {
    optional fixed64 timeUnixNano = 1; optional AnyValue body = 5; repeated KeyValue attributes = 6;
    optional bytes traceId = 9; optional bytes spanId = 10;
    optional fixed64 observedTimeUnixNano = 11; optional string eventName = 12;
  }
  message KeyValue { optional string key = 1; optional AnyValue value = 2; }
  message AnyValue {
    optional string stringValue = 1; optional bool boolValue = 2; optional int64 intValue = 3;
    optional double doubleValue = 4; optional ArrayValue arrayValue = 5; optional KeyValueList kvlistValue = 6;
    optional bytes bytesValue = 7;
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }
  message RpcStatus { optional string message = 2; }`;

export const MESSAGES: protobuf.Root = protobuf.parse(SCHEMA).root;

const REQUEST = MESSAGES.lookupType("Request");
const RESOURCE_SPANS = MESSAGES.lookupType("ResourceSpans");
const RESOURCE_LOGS = MESSAGES.lookupType("ResourceLogs");
const SPAN = MESSAGES.lookupType("Span");

/** A log record's attribute value is four messages into its resource, and each level of maps in it takes three more. */
const MAX_DEPTH = 4 + 3 * MAX_NESTING;

/** A field can take two bytes in the data and hundreds once it is decoded, so fields are counted, each as two parts. */
function readerOf(bytes: Buffer): protobuf.Reader {
  const reader = protobuf.Reader.create(bytes);
  if (bytes.length <= MAX_PARTS) return reader;
  const tag = reader.tag.bind(reader);
  let fields = 0;
  reader.tag = () => {
    if (++fields > MAX_PARTS / 2) throw new InputError(TOO_MANY_PARTS);
    return tag();
  };
  return reader;
}

function decode(type: protobuf.Type, bytes: unknown, options: protobuf.IConversionOptions): Record<string, unknown> {
  // The library's limits are global, so they are raised only for the length of this call.
  const { Reader, util } = protobuf;
  const limits = [Reader.recursionLimit, util.recursionLimit] as const;
  Reader.recursionLimit = util.recursionLimit = MAX_DEPTH;
  try {
    const data = bytes as Buffer;
    const holdsText = type === SPAN || type === RESOURCE_LOGS;
    if (holdsText && data.length > MAX_PARTS && hasTooManyParts(data.toString("latin1")))
      throw new InputError(TOO_MANY_PARTS);
    return type.toObject(type.decode(readerOf(data)), options);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      causeOf(error) === "max depth exceeded" ? TOO_DEEP : "the OTLP protobuf data is cut or damaged",
    );
  } finally {
    [Reader.recursionLimit, util.recursionLimit] = limits;
  }
}

/** The records of a resource are decoded together, because their order counts. */
function logRows(record: Buffer): (() => SpanRow)[] {
  const resource = decode(RESOURCE_LOGS, record, { longs: String, bytes: String, arrays: true });
  for (const { logRecords } of resource.scopeLogs as { logRecords: JsonObject[] }[]) {
    for (const log of logRecords) {
      for (const id of ["traceId", "spanId"]) log[id] = Buffer.from(String(log[id] ?? ""), "base64").toString("hex");
    }
  }
  return otlpLogs.rows(resource);
}

export interface ProtobufOptions {
  /** What the request holds. A file does not say, and there each resource is judged by its content. */
  signal?: "traces" | "logs";
  /** Called for each resource that has logs or metrics. */
  onOtherSignal?(): void;
}

/** The rows of an export request, or of several one after another. Throws `InputError` if it is cut. */
export function* protobufRows(bytes: Buffer, options: ProtobufOptions = {}): Generator<() => SpanRow> {
  const { resourceSpans } = decode(REQUEST, bytes, { arrays: true });
  for (const record of resourceSpans as Buffer[]) {
    const resource = decode(RESOURCE_SPANS, record, { longs: String, arrays: true });
    const signal =
      options.signal ?? signalOf((resource.scopeSpans as { spans: Buffer[] }[]).flatMap(({ spans }) => spans));
    // Base64 ids and quoted integers are forms that OTLP/JSON has too.
    if (signal === "traces") yield* otlpRows(resource, (span) => decode(SPAN, span, { longs: String, bytes: String }));
    else options.onOtherSignal?.();
    if (signal === "logs") yield* logRows(record);
  }
}

/** The body of an error response: a `google.rpc.Status`. */
export function encodeStatus(message: string): Uint8Array {
  return MESSAGES.lookupType("RpcStatus").encode({ message }).finish();
}
