/** What an input that holds no spans seems to be, and how to get one that does. */
import { isObject, type JsonObject } from "../base/json.ts";
import { quoted } from "../base/text.ts";

export type Refusal = [seems: string, advice: string];

export const FROM_CLICKHOUSE =
  'export with: clickhouse-client --query "SELECT * FROM otel_traces FORMAT JSONEachRow" > spans.jsonl';
export const FROM_DATAFRAME =
  'write the table as JSON, in pandas with to_json("spans.jsonl", orient="records", lines=True, date_unit="us")';
export const FROM_PROGRAM = "to get a program's spans, run it under otel-kg record";
export const WHAT_IS_READ =
  "give OTLP, ClickHouse rows, a tracing platform's JSON export, or JSON objects with a trace id, a span id, a name and a start time";

/** A record is of a kind if it has all the keys of one of the kind's sets. */
const KINDS: [keySets: string[], ...Refusal][] = [
  [["nodes", "node_type"], "a graph document", "give the spans that it was made of"],
  [["@context"], "JSON-LD", "give the spans, or the graph as normalize writes it with --format json"],
  [
    ["resourceLogs", "resourceMetrics", "resource_logs", "resource_metrics", "resourceProfiles"],
    "OTLP logs or metrics",
    "export the traces signal too",
  ],
  [["columns data", "columns index"], "a table with its column names apart", FROM_DATAFRAME],
  [["context.span_id", "context.trace_id"], "a Phoenix table without one whole span a row", FROM_DATAFRAME],
  [
    ["Segments", "Traces UnprocessedTraceIds", "TraceSummaries", "subsegments"],
    "an AWS X-Ray trace",
    "turn on Transaction Search, and export the log group aws/spans",
  ],
  [
    ["@message", "@timestamp", "@ptr", "message ingestionTime", "message logStreamName"],
    "a CloudWatch log event without a whole span",
    "query the log group aws/spans for the field @message",
  ],
  [
    ["rootServiceName", "rootTraceName", "traces metrics"],
    "the result of a Tempo search",
    "fetch each trace from /api/traces/ID",
  ],
  [
    ["htmlPath", "projectId timestamp"],
    "a Langfuse trace without its observations",
    "fetch each trace from /api/public/traces/ID",
  ],
  [["span_data"], "a span of the OpenAI Agents SDK's own tracing", "instrument the SDK with OpenTelemetry"],
  [["traceEvents", "ph ts pid"], "a Chrome trace", FROM_PROGRAM],
  [["role content", "messages", "choices", "sessionId message"], "a chat transcript", FROM_PROGRAM],
  [["level", "levelname", "severity", "msg"], "a log line", FROM_PROGRAM],
  [["error", "errors", "detail"], "a server's error message", "check the request that fetched this file"],
];

function refusalOf(record: unknown): Refusal {
  if (Array.isArray(record)) return ["an array without column names, as in FORMAT JSONCompact", FROM_CLICKHOUSE];
  if (!isObject(record)) return ["a JSON value that is no object", WHAT_IS_READ];
  if (isFailedQuery(record)) return ["ClickHouse's report of a query that failed before its end", "run it again"];
  const kind = KINDS.find(([keySets]) => keySets.some((keys) => keys.split(" ").every((key) => key in record)));
  if (kind) return [kind[1], kind[2]];
  const keys = Object.keys(record).slice(0, 5).map(quoted);
  return [keys.length > 0 ? `an object with the keys ${keys.join(", ")}` : "an empty object", WHAT_IS_READ];
}

export const isFailedQuery = (record: JsonObject): boolean => typeof record.exception === "string";

export function whyNoSpan(record: unknown): string {
  return `not a span, but ${refusalOf(record).join("; ")}`;
}
