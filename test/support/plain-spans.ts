/** Rows written as SDKs, platforms and people's scripts write plain spans. */
import { toNanos } from "../../src/spans/time.ts";

const start = (row) => toNanos(row.Timestamp);
const end = (row) => start(row) + BigInt(row.Duration);
const iso = (nanos) => new Date(Number(nanos / 1_000_000n)).toISOString();
const hrTime = (nanos) => [Number(nanos / 1_000_000_000n), Number(nanos % 1_000_000_000n)];
const failed = (row) => row.StatusCode === "Error";
const service = (row) => ({ "service.name": row.ServiceName });
const lines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const indented = (value) => JSON.stringify(value, null, 2);
const prefixed = (prefix, object) => Object.fromEntries(Object.entries(object).map(([k, v]) => [prefix + k, v]));

export const snakeSpan = (row) => ({
  trace_id: row.TraceId,
  span_id: row.SpanId,
  parent_span_id: row.ParentSpanId || null,
  name: row.SpanName,
  start_time: iso(start(row)),
  end_time: iso(end(row)),
  attributes: row.SpanAttributes,
  resource_attributes: service(row),
  scope_name: row.ScopeName,
  status: { code: failed(row) ? 2 : 0, message: row.StatusMessage },
});

const camelSpan = (row) => ({
  traceId: row.TraceId,
  spanId: row.SpanId,
  parentSpanId: row.ParentSpanId,
  spanName: row.SpanName,
  startTime: Number(start(row) / 1_000_000n),
  durationMs: row.Duration / 1e6,
  attributes: JSON.stringify(row.SpanAttributes),
  serviceName: row.ServiceName,
  scopeName: row.ScopeName,
  status: failed(row) ? "error" : "ok",
  statusMessage: row.StatusMessage,
});

const tree = (rows, key, parent = "") =>
  rows
    .filter((row) => row.ParentSpanId === parent)
    .map((row) => {
      const { trace_id, parent_span_id, start_time, end_time, ...span } = snakeSpan(row);
      return {
        ...span,
        timestamp: start_time,
        duration: `PT${row.Duration / 1e9}S`,
        [key]: tree(rows, key, row.SpanId),
      };
    });

const readableSpan = (row) => ({
  name: row.SpanName,
  _spanContext: { traceId: row.TraceId, spanId: row.SpanId, traceFlags: 1 },
  parentSpanContext: row.ParentSpanId ? { traceId: row.TraceId, spanId: row.ParentSpanId } : undefined,
  kind: 0,
  startTime: hrTime(start(row)),
  endTime: hrTime(end(row)),
  _duration: hrTime(BigInt(row.Duration)),
  attributes: row.SpanAttributes,
  status: { code: failed(row) ? 2 : 0, message: row.StatusMessage },
  resource: { _rawAttributes: Object.entries(service(row)) },
  instrumentationScope: { name: row.ScopeName },
  events: [],
  links: [],
});

/** Its times are bare integers, which `JSON.stringify` cannot write. */
const cloudWatchText = (row) =>
  JSON.stringify({
    resource: { attributes: service(row) },
    scope: { name: row.ScopeName, version: "" },
    traceId: row.TraceId,
    spanId: row.SpanId,
    parentSpanId: row.ParentSpanId || undefined,
    name: row.SpanName,
    kind: "INTERNAL",
    startTimeUnixNano: String(start(row)),
    endTimeUnixNano: String(end(row)),
    durationNano: row.Duration,
    attributes: row.SpanAttributes,
    status: { code: failed(row) ? "ERROR" : "UNSET", message: row.StatusMessage },
  }).replace(/(?<=UnixNano":)"(\d+)"/g, "$1");

/** Dotted keys as objects and lists, as Phoenix stores them. */
function nested(attributes) {
  const root = {};
  for (const [key, value] of Object.entries(attributes)) {
    const path = key.split(".");
    let at = root;
    while (path.length > 1 && typeof at[path[0]] !== "string") {
      const step = path.shift();
      at[step] ??= /^\d+$/.test(path[0]) ? [] : {};
      at = at[step];
    }
    at[path.join(".")] = value;
  }
  return root;
}

const phoenixSpan = (row) => ({
  name: row.SpanName,
  span_kind: row.SpanAttributes["openinference.span.kind"] ?? "UNKNOWN",
  parent_id: row.ParentSpanId || null,
  start_time: iso(start(row)),
  end_time: iso(end(row)),
  status_code: failed(row) ? "ERROR" : "OK",
  status_message: row.StatusMessage ?? "",
  events: [],
});

const context = (row) => ({ trace_id: row.TraceId, span_id: row.SpanId });

function phoenixTable(rows) {
  const columns = rows.map((row) => prefixed("attributes.", nested(row.SpanAttributes)));
  const empty = Object.fromEntries(columns.flatMap(Object.keys).map((key) => [key, null]));
  return rows.map((row, at) => ({
    ...phoenixSpan(row),
    ...prefixed("context.", context(row)),
    ...empty,
    ...columns[at],
  }));
}

const tags = (row) => ({ ...row.SpanAttributes, "otel.scope.name": row.ScopeName });

export const zipkinSpan = (row) => ({
  traceId: row.TraceId,
  id: row.SpanId,
  parentId: row.ParentSpanId || undefined,
  name: row.SpanName,
  timestamp: Number(start(row) / 1000n),
  duration: row.Duration / 1000,
  localEndpoint: { serviceName: row.ServiceName },
  tags: { ...tags(row), error: row.StatusMessage },
});

const typedPairs = (attributes) =>
  Object.entries(attributes).map(([key, text]) => ({ key, value: { string_value: text } }));

const otlpSnakeSpan = (row) => {
  const { start_time, end_time, resource_attributes, scope_name, ...span } = snakeSpan(row);
  const times = { start_time_unix_nano: String(start(row)), end_time_unix_nano: String(end(row)) };
  return { ...span, ...times, attributes: typedPairs(row.SpanAttributes) };
};

export const PLAIN_WRITERS = {
  "snake case, one a line": (rows) => lines(rows.map(snakeSpan)),
  "camel case under any keys": (rows) => indented({ meta: { data: [1] }, run: { recorded: rows.map(camelSpan) } }),
  "each in a payload": (rows) => lines(rows.map((row) => ({ type: "span", payload: snakeSpan(row) }))),
  "by id": (rows) => indented(Object.fromEntries(rows.map((row) => [row.SpanId, snakeSpan(row)]))),
  "beside a final answer": (rows) => indented({ final_answer: "Oslo.", spans: rows.map(snakeSpan) }),
  child_spans: (rows) => indented({ trace_id: rows[0].TraceId, spans: tree(rows, "child_spans") }),
  children: (rows) => indented({ traceId: rows[0].TraceId, root: tree(rows, "children")[0] }),
  "OTLP in snake case": (rows) => {
    const scope_spans = [{ scope: { name: rows[0].ScopeName }, spans: rows.map(otlpSnakeSpan) }];
    return indented({ resource_spans: [{ resource: { attributes: typedPairs(service(rows[0])) }, scope_spans }] });
  },
  ReadableSpan: (rows) => rows.map((row) => `${indented(readableSpan(row))}\n`).join(""),
  AgentCore: (rows) => `{"sessionSpans": [\n${rows.map(cloudWatchText).join(",\n")}\n]}`,
  "CloudWatch log events": (rows) =>
    indented({ events: rows.map((row) => ({ timestamp: 1, message: cloudWatchText(row), ingestionTime: 2 })) }),
  "Logs Insights": (rows) => {
    const result = (row) => [
      { field: "@timestamp", value: row.Timestamp },
      { field: "spanId", value: row.SpanId },
      { field: "@message", value: cloudWatchText(row) },
    ];
    return indented({ results: rows.map(result), statistics: { recordsMatched: rows.length }, status: "Complete" });
  },
  "Splunk APM": (rows) =>
    JSON.stringify(
      rows.map((row) => ({
        objectType: "span",
        traceId: row.TraceId,
        spanId: row.SpanId,
        parentId: row.ParentSpanId || null,
        serviceName: row.ServiceName,
        operationName: row.SpanName,
        startTime: iso(start(row)),
        durationMicros: row.Duration / 1000,
        tags: { ...tags(row), ...(failed(row) && { error: true, "otel.status_description": row.StatusMessage }) },
        processTags: {},
        logs: [],
      })),
    ),
  "Zipkin spans": (rows) => JSON.stringify(rows.map(zipkinSpan)),
  "Zipkin traces": (rows) => indented([rows.slice(0, 2).map(zipkinSpan), [], rows.slice(2).map(zipkinSpan)]),
};

/** Phoenix keeps no resource and no scope. */
export const PHOENIX_WRITERS = {
  JSONL: (rows) =>
    lines(rows.map((row) => ({ ...phoenixSpan(row), context: context(row), attributes: nested(row.SpanAttributes) }))),
  dataframe: (rows) => lines(phoenixTable(rows)),
  REST: (rows) => {
    const data = rows.map((row) => {
      const { "openinference.span.kind": _, metadata = "{}", ...others } = row.SpanAttributes;
      const attributes = { ...others, ...prefixed("metadata.", JSON.parse(metadata)) };
      return { id: "U3Bhbjox", ...phoenixSpan(row), context: context(row), attributes };
    });
    return indented({ data, next_cursor: null });
  },
};
