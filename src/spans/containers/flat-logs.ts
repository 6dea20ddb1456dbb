import { logRows } from "../log-row.ts";
import type { Container } from "./container.ts";

const LOG_KEYS = ["severityNumber", "severity_number", "observedTimeUnixNano", "observed_timestamp"];

/** One log record with plain attributes and body: AgentCore's in CloudWatch, and those of Python's console exporter. */
export const flatLogs: Container = {
  lists: [],
  recognises: (record) =>
    LOG_KEYS.some((key) => key in record) ||
    ("body" in record && !("name" in record) && ("timeUnixNano" in record || "spanId" in record)),
  isLossy: (record) => typeof record.timeUnixNano === "number" || typeof record.observedTimeUnixNano === "number",
  rows: (record) =>
    logRows({
      traceId: record.traceId ?? record.trace_id,
      spanId: record.spanId ?? record.span_id,
      name: record.eventName ?? record.event_name,
      time: record.timeUnixNano ?? record.timestamp,
      observedTime: record.observedTimeUnixNano ?? record.observed_timestamp,
      attributes: record.attributes,
      body: record.body,
    }),
};
