import * as z from "zod";
import { checkInput } from "../../base/check.ts";
import { isObject } from "../../base/json.ts";
import { makeRow } from "../make-row.ts";
import type { SpanRow } from "../row.ts";
import { toNanos } from "../time.ts";
import type { Container } from "./container.ts";
import { anyObject, id, listOf, optionalText } from "./schema.ts";

const context = z.object({ trace_id: id, span_id: id });
const time = z.unknown().transform(toNanos).pipe(z.bigint("expected an ISO 8601 time"));
const spanSchema = z.object({
  name: z.string(),
  context,
  kind: z.unknown().optional(),
  parent_id: optionalText,
  start_time: time,
  end_time: time,
  status: z.object({ status_code: z.unknown().optional(), description: optionalText }).nullish(),
  attributes: anyObject,
  events: listOf(z.object({ name: z.string(), timestamp: z.unknown().optional(), attributes: anyObject })),
  links: listOf(z.object({ context, attributes: anyObject })),
  resource: anyObject,
  instrumentation_scope: z.object({ name: optionalText, version: optionalText }).nullish(),
});

function toRow(record: unknown): SpanRow {
  const span = checkInput(spanSchema, record, "console span");
  return makeRow({
    traceId: span.context.trace_id,
    spanId: span.context.span_id,
    parentSpanId: span.parent_id,
    name: span.name,
    kind: span.kind,
    status: span.status?.status_code,
    statusMessage: span.status?.description,
    start: span.start_time,
    end: span.end_time,
    scope: span.instrumentation_scope?.name,
    scopeVersion: span.instrumentation_scope?.version,
    // Older SDKs print the resource's attributes without a key around them.
    resource: isObject(span.resource?.attributes) ? span.resource.attributes : (span.resource ?? {}),
    attributes: span.attributes ?? {},
    events: (span.events ?? []).map(({ name, timestamp, attributes }) => ({
      time: toNanos(timestamp),
      name,
      attributes: attributes ?? {},
    })),
    links: (span.links ?? []).map((link) => ({
      traceId: link.context.trace_id,
      spanId: link.context.span_id,
      attributes: link.attributes ?? {},
    })),
  });
}

/** What the Python SDK's `ConsoleSpanExporter` prints. A record is one span. */
export const pythonConsole: Container = {
  lists: [],
  recognises: ({ context }) => isObject(context) && ("span_id" in context || "trace_id" in context),
  rows: (record) => [() => toRow(record)],
};
