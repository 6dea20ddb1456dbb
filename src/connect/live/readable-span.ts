import type { HrTime } from "@opentelemetry/api";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { makeRow } from "../../spans/make-row.ts";
import type { SpanRow } from "../../spans/row.ts";

function toNanos([seconds, nanos]: HrTime): bigint {
  return BigInt(Math.trunc(seconds)) * 1_000_000_000n + BigInt(Math.round(nanos));
}

/** A finished span of the OpenTelemetry SDK as a row for `normalize`. */
export function toSpanRow(span: ReadableSpan): SpanRow {
  const { traceId, spanId } = span.spanContext();
  return makeRow({
    traceId,
    spanId,
    parentSpanId: span.parentSpanContext?.spanId,
    name: span.name,
    // The API counts its kinds from 0, and OTLP from 1.
    kind: span.kind + 1,
    status: span.status.code,
    statusMessage: span.status.message,
    start: toNanos(span.startTime),
    end: toNanos(span.endTime),
    scope: span.instrumentationScope.name,
    scopeVersion: span.instrumentationScope.version,
    resource: span.resource.attributes,
    attributes: span.attributes,
    droppedAttributes: span.droppedAttributesCount,
    droppedEvents: span.droppedEventsCount,
    events: span.events.map(({ time, name, attributes = {} }) => ({ time: toNanos(time), name, attributes })),
    links: span.links.map(({ context, attributes = {} }) => ({
      traceId: context.traceId,
      spanId: context.spanId,
      attributes,
    })),
  });
}
