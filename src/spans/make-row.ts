import { InputError } from "../base/errors.ts";
import type { Attributes, SpanRow } from "./row.ts";
import { formatNanos } from "./time.ts";

/** A span as the containers other than ClickHouse's have it. */
export interface SpanParts {
  traceId: string;
  spanId: string;
  parentSpanId?: string | null;
  name: string;
  /** OTLP's number, or any spelling of the name. */
  kind?: unknown;
  status?: unknown;
  statusMessage?: string | null;
  /** Unix nanoseconds. */
  start: bigint;
  /** Absent on a span that had not ended when it was exported. */
  end: bigint | undefined;
  scope?: string | null;
  scopeVersion?: string | null;
  resource: Attributes;
  attributes: Attributes;
  droppedAttributes?: number;
  droppedEvents?: number;
  events: { time?: bigint; name: string; attributes: Attributes }[];
  links: { traceId: string; spanId: string; attributes: Attributes }[];
}

const KINDS = ["Unspecified", "Internal", "Server", "Client", "Producer", "Consumer"];
const STATUSES = ["Unset", "Ok", "Error"];

/** ClickHouse's word for an enum given by number, or as `SPAN_KIND_CLIENT`, `SpanKind.CLIENT` or `client`. */
function enumName(names: string[], value: unknown): string {
  if (typeof value !== "string") return names[typeof value === "number" ? value : 0] ?? (names[0] as string);
  const word = value.toLowerCase().replace(/.*[._]/, "");
  return names.find((name, number) => name.toLowerCase() === word || String(number) === word) ?? (names[0] as string);
}

/** Lower-case hex of full length, from hex in any case, with `0x` or without its leading zeros, or from base64. */
function toHex(id: string, bytes: 8 | 16): string {
  const digits = /^(?:0x)?([\da-f]+)$/i.exec(id)?.[1];
  if (digits) return digits.toLowerCase().padStart(2 * bytes, "0");
  const decoded = /^[\w+/-]+={0,2}$/.test(id) ? Buffer.from(id, "base64") : undefined;
  return decoded?.length === bytes ? decoded.toString("hex") : id;
}

function timestampOf(nanos: bigint): string {
  if (nanos < 0n || nanos >= 2n ** 63n) throw new InputError("not a valid span: a time is before 1970 or after 2262");
  return formatNanos(nanos);
}

export function makeRow(parts: SpanParts): SpanRow {
  const service = parts.resource["service.name"];
  const row: SpanRow = {
    Timestamp: timestampOf(parts.start),
    TraceId: toHex(parts.traceId, 16),
    SpanId: toHex(parts.spanId, 8),
    ParentSpanId: toHex(parts.parentSpanId ?? "", 8),
    SpanName: parts.name,
    SpanKind: enumName(KINDS, parts.kind),
    ServiceName: typeof service === "string" ? service : "",
    ResourceAttributes: parts.resource,
    ScopeName: parts.scope ?? "",
    ScopeVersion: parts.scopeVersion ?? "",
    SpanAttributes: parts.attributes,
    Duration: Number((parts.end ?? parts.start) - parts.start),
    StatusCode: enumName(STATUSES, parts.status),
    StatusMessage: parts.statusMessage ?? "",
    Events: parts.events.map(({ time, name, attributes }) => ({
      Timestamp: timestampOf(time ?? parts.start),
      Name: name,
      Attributes: attributes,
    })),
    Links: parts.links.map(({ traceId, spanId, attributes }) => ({
      TraceId: toHex(traceId, 16),
      SpanId: toHex(spanId, 8),
      Attributes: attributes,
    })),
  };
  if (parts.droppedAttributes) row.DroppedAttributesCount = parts.droppedAttributes;
  if (parts.droppedEvents) row.DroppedEventsCount = parts.droppedEvents;
  if (parts.end === undefined) row.Unfinished = true;
  return row;
}
