import { InputError } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { MAX_NESTING } from "../base/limits.ts";
import type { Attributes, SpanRow } from "./row.ts";
import { type Micros, toMicros } from "./time.ts";

export interface SpanEvent {
  name: string;
  attributes: Attributes;
}

export interface SpanLink {
  spanId: string;
  attributes: Attributes;
}

export const NO_ATTRIBUTES: Attributes = Object.freeze({});

function flattenInto(flat: Attributes, object: JsonObject, prefix: string, depth: number): Attributes {
  for (const key in object) {
    const value = object[key];
    if (!isObject(value)) flat[prefix + key] = value;
    else if (depth > 0) {
      // The object stays too: it may be a structured value, not a namespace.
      flat[prefix + key] ??= value;
      flattenInto(flat, value, `${prefix}${key}.`, depth - 1);
    }
  }
  return flat;
}

/** A JSON column gives dotted keys as nested objects. */
function flatten(attributes: unknown): Attributes {
  if (!isObject(attributes)) return NO_ATTRIBUTES;
  for (const key in attributes) {
    if (isObject(attributes[key])) return flattenInto(Object.create(null), attributes, "", MAX_NESTING);
  }
  return attributes;
}

function unreadable(column: string, value: unknown, expected: string): InputError {
  const shown = typeof value === "object" ? "" : ` ${JSON.stringify(String(value).slice(0, 40))}`;
  const problem = value === undefined || value === null ? "is missing" : `${shown} is not ${expected}`.trim();
  return new InputError(`not a valid span row: ${column} ${problem}`);
}

function textIn(column: string, value: unknown): string {
  if (typeof value !== "string") throw unreadable(column, value, "a string");
  if (value === "" && (column === "TraceId" || column === "SpanId")) throw unreadable(column, undefined, "an id");
  return value;
}

function attributesIn(column: string, value: unknown): Attributes {
  if (!isObject(value ?? NO_ATTRIBUTES)) throw unreadable(column, [value], "an object of attributes");
  return flatten(value);
}

function toDuration(value: unknown): number {
  const numeric =
    typeof value === "string" ? /^-?\d+(\.\d+)?(e\+?\d+)?$/i.test(value.trim()) : typeof value !== "object";
  const nanos = numeric && typeof value !== "boolean" ? Number(value) : Number.NaN;
  if (!(Math.abs(nanos) <= 2 ** 64)) throw unreadable("Duration", value, "a number of nanoseconds");
  // The column is unsigned, so an end before the start wraps around.
  return nanos >= 2 ** 63 ? Math.min(nanos - 2 ** 64, -1000) : nanos;
}

/** A checked row, with every spelling of its columns read into one. This is what a handler sees. */
export class Span {
  readonly traceId: string;
  readonly spanId: string;
  readonly parentSpanId: string | undefined;
  readonly name: string;
  readonly service: string | undefined;
  readonly scope: string;
  readonly start: Micros;
  readonly durationNanos: number;
  readonly statusMessage: string | undefined;
  /** By dotted key. Values are strings or typed, as the export has them. */
  readonly attributes: Attributes;
  readonly resource: Attributes;
  readonly row: SpanRow;
  #events: SpanEvent[] | undefined;

  constructor(row: SpanRow) {
    if (!isObject(row)) throw new InputError("not a valid span row: expected an object");
    this.traceId = textIn("TraceId", row.TraceId);
    this.spanId = textIn("SpanId", row.SpanId);
    const parent = textIn("ParentSpanId", row.ParentSpanId ?? "");
    this.parentSpanId = /^(0{16}|\0*)$/.test(parent) ? undefined : parent;
    this.name = textIn("SpanName", row.SpanName);
    this.scope = textIn("ScopeName", row.ScopeName ?? "");
    this.statusMessage = textIn("StatusMessage", row.StatusMessage ?? "") || undefined;
    this.attributes = attributesIn("SpanAttributes", row.SpanAttributes);
    this.resource = attributesIn("ResourceAttributes", row.ResourceAttributes);
    const start = toMicros(row.Timestamp);
    if (start === undefined)
      throw unreadable("Timestamp", row.Timestamp, "YYYY-MM-DD hh:mm:ss, ISO 8601 or an epoch number");
    this.start = start;
    this.durationNanos = toDuration(row.Duration);
    const service = textIn("ServiceName", row.ServiceName ?? "") || this.resource["service.name"];
    this.service = typeof service === "string" && service !== "" ? service : undefined;
    this.row = row;
  }

  get hasErrorStatus(): boolean {
    return /^(2|(STATUS_CODE_)?ERROR)$/i.test(word(this.row.StatusCode));
  }

  get isClient(): boolean {
    return /^(3|(SPAN_KIND_)?CLIENT)$/i.test(word(this.row.SpanKind));
  }

  get events(): SpanEvent[] {
    const { row } = this;
    const hasAny = row.Events ?? row["Events.Name"] ?? row.EventsName;
    this.#events ??= hasAny ? this.nested("Events", "Name").map(([name, attributes]) => ({ name, attributes })) : [];
    return this.#events;
  }

  get links(): SpanLink[] {
    return this.nested("Links", "SpanId").map(([spanId, attributes]) => ({ spanId, attributes }));
  }

  /** The attributes of the last event of that name. */
  event(name: string): Attributes | undefined {
    return this.events.findLast((event) => event.name === name)?.attributes;
  }

  private nested(column: string, field: string): [string, Attributes][] {
    const { row } = this;
    const objects = row[column];
    if (Array.isArray(objects))
      return objects.filter(isObject).map((item) => [word(item[field]), flatten(item.Attributes)]);
    const parallel = (name: string): unknown[] => {
      const list = row[`${column}.${name}`] ?? row[column + name] ?? (objects as JsonObject | undefined)?.[name];
      return Array.isArray(list) ? list : [];
    };
    return parallel(field).map((value, index) => [word(value), flatten(parallel("Attributes")[index])]);
  }
}

function word(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}
