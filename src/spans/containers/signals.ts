import type { Container } from "./container.ts";
import { flatLogs } from "./flat-logs.ts";
import { otlpLogs } from "./otlp-logs.ts";

const UNREAD_PARTS = ["scopeMetrics", "instrumentationLibraryMetrics", "scopeProfiles"];
const UNREAD_LISTS = ["resourceMetrics", "resourceProfiles"];

/** OTLP/JSON metrics and profiles, which are passed over. */
export const otlpMetrics: Container = {
  lists: UNREAD_LISTS,
  recognises: (record) =>
    UNREAD_PARTS.some((key) => key in record) ||
    (UNREAD_LISTS.some((key) => key in record) && !("resourceSpans" in record)),
  rows: () => [],
};

/** What exporters write beside spans. */
export const OTHER_SIGNALS: readonly Container[] = [otlpLogs, flatLogs, otlpMetrics];
