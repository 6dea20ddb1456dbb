import { InputError } from "../../base/errors.ts";
import { dig, isObject, type JsonObject } from "../../base/json.ts";
import { isKeptEvent, makeLogRow, namesSpan } from "../log-row.ts";
import type { SpanRow } from "../row.ts";
import type { Container } from "./container.ts";
import { fromKeyValues } from "./otlp.ts";

/** Emitters leave an empty list out, or write null. */
function objectsIn(holder: JsonObject, key: string): JsonObject[] {
  const list = holder[key] ?? [];
  if (Array.isArray(list) && list.every(isObject)) return list;
  throw new InputError(`not valid OTLP logs: ${key} is not an array of objects`);
}

/** The records of each scope, in the order in which they were emitted. */
function batchesOf(record: JsonObject): JsonObject[][] {
  return ("resourceLogs" in record ? objectsIn(record, "resourceLogs") : [record])
    .flatMap((resource) => [...objectsIn(resource, "scopeLogs"), ...objectsIn(resource, "instrumentationLibraryLogs")])
    .map((scope) => objectsIn(scope, "logRecords"));
}

function valueAt(pairs: unknown, key: string): unknown {
  return Array.isArray(pairs) ? pairs.find((pair) => dig(pair, "key") === key)?.value : undefined;
}

function nameOf({ eventName, attributes }: JsonObject): unknown {
  return eventName || dig(valueAt(attributes, "event.name"), "stringValue");
}

function holdsMessages(log: JsonObject): boolean {
  const member = (map: unknown, key: string): unknown => valueAt(dig(map, "kvlistValue", "values"), key);
  const lists = (side: string): boolean => member(member(log.body, side), "messages") !== undefined;
  return namesSpan(log.traceId, log.spanId) && (isKeptEvent(nameOf(log)) || lists("input") || lists("output"));
}

function toRow(log: JsonObject, position: number): SpanRow {
  return makeLogRow({
    traceId: log.traceId,
    spanId: log.spanId,
    name: nameOf(log),
    time: log.timeUnixNano,
    observedTime: log.observedTimeUnixNano,
    attributes: fromKeyValues(objectsIn(log, "attributes")),
    body: fromKeyValues([{ key: "body", value: log.body }]).body,
    position,
  });
}

/**
 * Some emitters give all the messages of a request one time, so that only their place tells their order. Those that end
 * a batch count up to -1, because the next batch may go on with more of them, from 0.
 */
function rowsOfBatch(batch: JsonObject[]): (() => SpanRow)[] {
  const logs = batch.filter(holdsMessages);
  const last = logs.at(-1);
  const tail = logs.findLastIndex((log) => log.spanId !== last?.spanId || log.timeUnixNano !== last?.timeUnixNano) + 1;
  return logs.map((log, at) => () => toRow(log, tail > 0 && at >= tail ? at - logs.length : at));
}

function hasBareTimes(record: JsonObject): boolean {
  const listed = (holder: unknown, key: string): unknown[] => [dig(holder, key) ?? []].flat();
  return [record, ...listed(record, "resourceLogs")]
    .flatMap((resource) => listed(resource, "scopeLogs"))
    .flatMap((scope) => listed(scope, "logRecords"))
    .some(
      (log) => typeof dig(log, "timeUnixNano") === "number" || typeof dig(log, "observedTimeUnixNano") === "number",
    );
}

/** OTLP/JSON logs: a whole request, or one `ResourceLogs`. Only the records that hold a span's messages give rows. */
export const otlpLogs: Container = {
  lists: ["resourceLogs"],
  recognises: (record) =>
    "scopeLogs" in record ||
    "instrumentationLibraryLogs" in record ||
    ("resourceLogs" in record && !("resourceSpans" in record)),
  isLossy: hasBareTimes,
  rows: (record) => batchesOf(record).flatMap(rowsOfBatch),
};
