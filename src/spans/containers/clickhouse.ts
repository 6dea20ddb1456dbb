import { isObject, type JsonObject } from "../../base/json.ts";
import { isLogsTableRow, logsTableRows } from "../log-row.ts";
import type { SpanRow } from "../row.ts";
import type { Container } from "./container.ts";

const isRounded = (value: unknown): boolean => typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;

/** A JSON column that holds both `a` and `a.b` prints the key `a` twice. */
function losesAttributes(attributes: unknown): boolean {
  for (const key in attributes as JsonObject) {
    const value = (attributes as JsonObject)[key];
    if (typeof value !== "string" && (isObject(value) || isRounded(value))) return true;
  }
  return false;
}

/** Rows of `otel_traces` and `otel_logs`: JSONEachRow, an array, or `FORMAT JSON`. */
export const clickhouse: Container = {
  lists: ["data"],
  recognises: (record) => "SpanId" in record || "TraceId" in record || "SpanName" in record,
  isLossy: ({ Timestamp, SpanAttributes, LogAttributes }) =>
    isRounded(Timestamp) || losesAttributes(SpanAttributes ?? LogAttributes),
  rows: (record) => (isLogsTableRow(record) ? logsTableRows(record) : [() => record as SpanRow]),
};
