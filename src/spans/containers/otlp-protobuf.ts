import protobuf from "protobufjs";
import { causeOf, InputError } from "../../base/errors.ts";
import { hasTooManyParts } from "../../base/json.ts";
import { MAX_NESTING, MAX_PARTS, TOO_DEEP, TOO_MANY_PARTS } from "../../base/limits.ts";
import type { SpanRow } from "../row.ts";
import { otlpRows } from "./otlp.ts";

/**
 * The fields of OTLP 1.x that rows need, by their numbers in opentelemetry-proto. Resources and spans are declared as
 * bytes, which have the same wire form as messages, so that they are decoded one at a time.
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
const SPAN = MESSAGES.lookupType("Span");

/** An event's attribute value is three messages into its span, and each level of maps in it takes three more. */
const MAX_DEPTH = 3 + 3 * MAX_NESTING;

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
    if (type === SPAN && data.length > MAX_PARTS && hasTooManyParts(data.toString("latin1")))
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

/** The rows of an `ExportTraceServiceRequest`, or of several one after another. Throws `InputError` if it is cut. */
export function* protobufRows(bytes: Buffer): Generator<() => SpanRow> {
  const { resourceSpans } = decode(REQUEST, bytes, { arrays: true });
  for (const record of resourceSpans as Buffer[]) {
    // Base64 ids and quoted integers are forms that OTLP/JSON has too.
    yield* otlpRows(decode(RESOURCE_SPANS, record, { longs: String }), (span) =>
      decode(SPAN, span, { longs: String, bytes: String }),
    );
  }
}

/** The body of an error response: a `google.rpc.Status`. */
export function encodeStatus(message: string): Uint8Array {
  return MESSAGES.lookupType("RpcStatus").encode({ message }).finish();
}
