import type { SpanParts } from "../make-row.ts";
import type { Attributes } from "../row.ts";

const countOf = (value: unknown): number => (typeof value === "object" ? 0 : Number(value));
export const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** What OpenTelemetry's exporters put in tags where a format has no place for it, as in Jaeger, Zipkin and Splunk APM. */
export function partsInTags(tags: Attributes): Partial<SpanParts> {
  return {
    kind: tags["span.kind"],
    status: tags["otel.status_code"] ?? (tags.error === true || tags.error === "true" ? "Error" : undefined),
    statusMessage: textOf(tags["otel.status_description"]),
    scope: textOf(tags["otel.scope.name"] ?? tags["otel.library.name"]),
    scopeVersion: textOf(tags["otel.scope.version"] ?? tags["otel.library.version"]),
    droppedAttributes: countOf(tags["otel.dropped_attributes_count"]),
    droppedEvents: countOf(tags["otel.dropped_events_count"]),
  };
}
