import * as z from "zod";
import { checkInput } from "../../base/check.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { makeRow } from "../make-row.ts";
import type { Attributes, SpanRow } from "../row.ts";
import type { Container } from "./container.ts";
import { anyList, anyObject, id, listOf, optionalText, wholeNumber } from "./schema.ts";
import { partsInTags, textOf } from "./tags.ts";

const traceSchema = z.object({ spans: anyList, processes: anyObject });
const spanSchema = z.lazy(() =>
  z.object({
    traceID: id,
    spanID: id,
    parentSpanID: optionalText,
    operationName: z.string(),
    references: listOf(z.object({ refType: optionalText, traceID: optionalText, spanID: id })),
    startTime: wholeNumber,
    duration: wholeNumber,
    tags: anyList,
    logs: listOf(z.object({ timestamp: wholeNumber.nullish(), fields: anyList })),
    processID: optionalText,
    process: anyObject,
  }),
);

function fromTags(tags: unknown): Attributes {
  const pairs = (Array.isArray(tags) ? tags : []).filter(isObject).filter(({ key }) => typeof key === "string");
  return Object.fromEntries(pairs.map(({ key, value }) => [key, value]));
}

const nanosOf = (micros: string | number): bigint => BigInt(micros) * 1000n;

function toRow(value: unknown, processes: JsonObject): SpanRow {
  const span = checkInput(spanSchema, value, "Jaeger span");
  const tags = fromTags(span.tags);
  const process = span.process ?? processes[span.processID ?? ""];
  const references = span.references ?? [];
  const parent = references.find(
    ({ refType, traceID }) => refType !== "FOLLOWS_FROM" && (traceID ?? span.traceID) === span.traceID,
  );
  return makeRow({
    traceId: span.traceID,
    spanId: span.spanID,
    parentSpanId: parent?.spanID ?? span.parentSpanID,
    name: span.operationName,
    ...partsInTags(tags),
    start: nanosOf(span.startTime),
    end: nanosOf(span.startTime) + nanosOf(span.duration),
    resource: isObject(process) ? { ...fromTags(process.tags), "service.name": process.serviceName } : {},
    attributes: tags,
    events: (span.logs ?? []).map(({ timestamp, fields }) => {
      const { event, ...attributes } = fromTags(fields);
      return { time: timestamp ? nanosOf(timestamp) : undefined, name: textOf(event) ?? "", attributes };
    }),
    links: references
      .filter((reference) => reference !== parent)
      .map(({ traceID, spanID }) => ({ traceId: traceID ?? span.traceID, spanId: spanID, attributes: {} })),
  });
}

/** What Jaeger's query API and its UI's download give. A record is one trace. */
export const jaeger: Container = {
  lists: ["data"],
  recognises: (record) => "spans" in record && ("traceID" in record || "processes" in record),
  rows(record) {
    const { spans, processes } = checkInput(traceSchema, record, "Jaeger trace");
    return (spans ?? []).map((span) => () => toRow(span, processes ?? {}));
  },
};
