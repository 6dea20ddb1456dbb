import * as z from "zod";
import { checkInput } from "../../base/check.ts";
import { InputError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { MAX_NESTING, TOO_DEEP } from "../../base/limits.ts";
import { makeRow } from "../make-row.ts";
import type { Attributes, SpanRow } from "../row.ts";
import type { Container } from "./container.ts";
import { anyList, id, listOf, optionalText, wholeNumber } from "./schema.ts";

const scopeSchema = z.object({ name: optionalText, version: optionalText }).nullish();
const scopesSchema = z.lazy(() =>
  listOf(z.object({ scope: scopeSchema, instrumentationLibrary: scopeSchema, spans: anyList })),
);
const resourceSpansSchema = z.object({
  resource: z.object({ attributes: anyList }).nullish(),
  scopeSpans: scopesSchema,
  instrumentationLibrarySpans: scopesSchema,
});
const spanSchema = z.lazy(() =>
  z.object({
    traceId: id,
    spanId: id,
    parentSpanId: optionalText,
    name: optionalText,
    kind: z.unknown().optional(),
    startTimeUnixNano: wholeNumber,
    endTimeUnixNano: wholeNumber,
    attributes: anyList,
    droppedAttributesCount: wholeNumber.nullish(),
    droppedEventsCount: wholeNumber.nullish(),
    events: listOf(z.object({ timeUnixNano: wholeNumber.nullish(), name: optionalText, attributes: anyList })),
    links: listOf(z.object({ traceId: optionalText, spanId: optionalText, attributes: anyList })),
    status: z.object({ code: z.unknown().optional(), message: optionalText }).nullish(),
  }),
);

/** An `AnyValue`. An integer too long for a number stays a string. */
function fromAnyValue(value: unknown, depth: number): unknown {
  if (!isObject(value)) return undefined;
  if (depth > MAX_NESTING) throw new InputError(TOO_DEEP);
  const { stringValue, intValue, arrayValue, kvlistValue } = value;
  const scalar = stringValue ?? value.boolValue ?? value.doubleValue ?? value.bytesValue ?? intValue;
  if (typeof intValue === "string" && /^-?\d{1,15}$/.test(intValue)) return Number(intValue);
  if (scalar !== undefined) return typeof scalar === "object" ? undefined : scalar;
  if (isObject(arrayValue))
    return Array.isArray(arrayValue.values) ? arrayValue.values.map((item) => fromAnyValue(item, depth + 1)) : [];
  return isObject(kvlistValue) ? fromKeyValues(kvlistValue.values, depth + 1) : undefined;
}

/** In a row, an object stands for dotted keys, so a map that is an attribute's value becomes JSON, as in ClickHouse. */
export function fromKeyValues(list: unknown, depth = 0): Attributes {
  const entries: [string, unknown][] = [];
  for (const pair of Array.isArray(list) ? list : []) {
    const value = isObject(pair) && typeof pair.key === "string" ? fromAnyValue(pair.value, depth) : undefined;
    if (value !== undefined) entries.push([pair.key, depth === 0 && isObject(value) ? JSON.stringify(value) : value]);
  }
  return Object.fromEntries(entries);
}

function toRow(value: unknown, resource: Attributes, scope: z.infer<typeof scopeSchema>): SpanRow {
  const span = checkInput(spanSchema, value, "OTLP span");
  return makeRow({
    traceId: span.traceId,
    spanId: span.spanId,
    parentSpanId: span.parentSpanId,
    name: span.name ?? "",
    kind: span.kind,
    status: span.status?.code,
    statusMessage: span.status?.message,
    start: BigInt(span.startTimeUnixNano),
    end: BigInt(span.endTimeUnixNano),
    scope: scope?.name,
    scopeVersion: scope?.version,
    resource,
    attributes: fromKeyValues(span.attributes),
    droppedAttributes: Number(span.droppedAttributesCount),
    droppedEvents: Number(span.droppedEventsCount),
    events: (span.events ?? []).map(({ timeUnixNano, name, attributes }) => ({
      time: timeUnixNano ? BigInt(timeUnixNano) : undefined,
      name: name ?? "",
      attributes: fromKeyValues(attributes),
    })),
    links: (span.links ?? []).map(({ traceId, spanId, attributes }) => ({
      traceId: traceId ?? "",
      spanId: spanId ?? "",
      attributes: fromKeyValues(attributes),
    })),
  });
}

/** The rows of one `ResourceSpans`. `decode` gives a span its OTLP/JSON form, where it has another. */
export function otlpRows(record: unknown, decode: (span: unknown) => unknown = (span) => span): (() => SpanRow)[] {
  const { resource, scopeSpans, instrumentationLibrarySpans } = checkInput(
    resourceSpansSchema,
    record,
    "OTLP resource",
  );
  const attributes = fromKeyValues(resource?.attributes);
  return [...(scopeSpans ?? []), ...(instrumentationLibrarySpans ?? [])].flatMap(
    ({ scope, instrumentationLibrary, spans }) =>
      (spans ?? []).map((span) => () => toRow(decode(span), attributes, scope ?? instrumentationLibrary)),
  );
}

function hasBareTimes({ scopeSpans, instrumentationLibrarySpans }: JsonObject): boolean {
  const isBare = (span: unknown): boolean =>
    isObject(span) && (typeof span.startTimeUnixNano === "number" || typeof span.endTimeUnixNano === "number");
  return [scopeSpans, instrumentationLibrarySpans]
    .flat()
    .some((scope) => isObject(scope) && [scope.spans].flat().some(isBare));
}

/** OTLP/JSON, and Tempo's older names for its parts. A record is one `ResourceSpans`. */
export const otlp: Container = {
  lists: ["resourceSpans", "batches"],
  recognises: (record) =>
    "scopeSpans" in record ||
    "instrumentationLibrarySpans" in record ||
    ("resource" in record && Object.keys(record).every((key) => key === "resource" || key === "schemaUrl")),
  isLossy: hasBareTimes,
  rows: (record) => otlpRows(record),
};
