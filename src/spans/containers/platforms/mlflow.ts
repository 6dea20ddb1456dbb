/** MLflow's traces, in versions 2 and 3 of its schema. Their spans are OpenTelemetry's, with every attribute's value as JSON. */
import { ensure, groupBy } from "../../../base/collections.ts";
import { InputError } from "../../../base/errors.ts";
import { dig, isObject, type JsonObject, parseIfJson } from "../../../base/json.ts";
import { makeRow } from "../../make-row.ts";
import type { Attributes, SpanRow } from "../../row.ts";
import type { Container } from "../container.ts";
import { toAttributes as fromPairs } from "../plain/attributes.ts";
import { hasRoundedNumbers, Members, objectOf, scoreEvent, toAttributes } from "./record.ts";

/** Texts lose their quotes. Numbers, lists and objects stay JSON, as in any other span. */
function decoded(value: unknown): unknown {
  if (value === "null") return undefined;
  return typeof value === "string" && value.startsWith('"') ? (parseIfJson(value) ?? value) : value;
}

/** The REST API has decoded values, in OTLP's list of keys and values. */
function listedAttributes({ record }: Members): Attributes | undefined {
  return Array.isArray(record.attributes) ? fromPairs(record.attributes) : undefined;
}

function attributesOf(span: Members): Attributes {
  const listed = listedAttributes(span);
  if (listed) return toAttributes(listed);
  const entries = Object.entries(span.object("attributes"));
  return toAttributes(Object.fromEntries(entries.map(([key, value]) => [key, decoded(value)])));
}

function toEvent(record: unknown): { time?: bigint; name: string; attributes: Attributes } {
  const event = new Members(record, "MLflow event");
  const time = event.time("time_unix_nano", "timestamp");
  return { time, name: event.text("name") ?? "", attributes: listedAttributes(event) ?? event.object("attributes") };
}

/** What a trace says of its spans. */
interface Trace {
  /** For its root. */
  attributes: Attributes;
  /** The names that spans had before MLflow numbered them. */
  names: Map<string, string>;
  /** By the span that they are of, in hex. Those of the whole trace are under "". */
  assessments: Map<unknown, JsonObject[]>;
}

/** An assessment may also be an expectation, which has no feedback, or have been overridden. */
function feedbackOn(spanId: string, isRoot: boolean, trace?: Trace): ReturnType<typeof scoreEvent>[] {
  const hex = spanId.endsWith("=") ? Buffer.from(spanId, "base64").toString("hex") : spanId.replace(/^0x/, "");
  return (isRoot ? [hex, ""] : [hex])
    .flatMap((id) => trace?.assessments.get(id) ?? [])
    .filter(({ feedback, valid }) => isObject(feedback) && valid !== false)
    .map(({ assessment_name, feedback, rationale }) => scoreEvent(assessment_name, dig(feedback, "value"), rationale));
}

function toRow(record: unknown, trace?: Trace): SpanRow {
  const span = new Members(record, "MLflow span");
  const ids = isObject(span.record.context) ? new Members(span.record.context, "MLflow span") : span;
  const status = isObject(span.record.status) ? new Members(span.record.status, "MLflow span") : span;
  const parentSpanId = span.text("parent_span_id", "parent_id");
  const name = span.text("name") ?? span.missing("name");
  const spanId = ids.text("span_id") ?? ids.missing("span_id");
  return makeRow({
    // Version 3.5.0 writes `tr-HEX` or `trace:/LOCATION/HEX`.
    traceId: (ids.text("trace_id") ?? ids.missing("trace_id")).replace(/^(tr-|trace:\/[^/]*\/(tr-)?)/, ""),
    spanId,
    parentSpanId,
    name: trace?.names.get(name) ?? name,
    status: status.value("code", "status_code"),
    statusMessage: status.text("message", "description", "status_message"),
    start: span.time("start_time_unix_nano", "start_time") ?? span.missing("start_time_unix_nano"),
    end: span.time("end_time_unix_nano", "end_time") || undefined,
    resource: {},
    attributes: { ...(parentSpanId === undefined && trace?.attributes), ...attributesOf(span) },
    events: [...span.list("events").map(toEvent), ...feedbackOn(spanId, parentSpanId === undefined, trace)],
    links: [],
  });
}

/** Older versions rename the spans that share a name to `name_1`, `name_2` and so on. Only such a whole series is undone. */
function namesBeforeNumbering(spans: unknown[]): Map<string, string> {
  const series = new Map<string, string[]>();
  for (const span of spans) {
    const name = dig(span, "name");
    if (typeof name !== "string" || decoded(dig(span, "attributes", "mlflow.spanFunctionName")) === name) continue;
    ensure(series, name.replace(/_\d{1,9}$/, ""), () => []).push(name);
  }
  const names = new Map<string, string>();
  for (const [stem, members] of series) {
    const distinct = new Set(members);
    if (members.length > 1 && members.every((_, index) => distinct.has(`${stem}_${index + 1}`)))
      for (const name of members) names.set(name, stem);
  }
  return names;
}

function rowsOfTrace(record: JsonObject): (() => SpanRow)[] {
  const data = new Members(isObject(record.data) ? record.data : record, "MLflow trace");
  if (data.value("spans") === undefined)
    throw new InputError("an MLflow trace without its spans; write it with mlflow.get_trace(ID).to_json()");
  const spans = data.list("spans");
  const info = [record.info, record.trace_info].find(isObject) ?? record;
  const metadata = objectOf(info.trace_metadata ?? info.request_metadata);
  const tags = objectOf(info.tags);
  const callers = Object.entries({ ...tags, ...metadata }).filter(([key]) => !key.startsWith("mlflow."));
  const trace: Trace = {
    attributes: toAttributes({
      ...Object.fromEntries(callers),
      "session.id": metadata["mlflow.trace.session"],
      "user.id": metadata["mlflow.trace.user"],
    }),
    // The Python versions that write this tag no longer number spans.
    names: "mlflow.trace.spansLocation" in tags ? new Map() : namesBeforeNumbering(spans),
    assessments: groupBy(
      Array.isArray(info.assessments) ? info.assessments.filter(isObject) : [],
      (each) => each.span_id ?? "",
    ),
  };
  return spans.map((span) => () => toRow(span, trace));
}

/** Other containers carry MLflow's attributes too, but not with these keys around them. */
function isSpan(record: unknown): boolean {
  if (dig(record, "attributes", "mlflow.traceRequestId") === undefined || !isObject(record)) return false;
  return "start_time_unix_nano" in record || ("context" in record && "status_code" in record);
}

function isTrace({ info, trace_info, data, spans }: JsonObject): boolean {
  if (dig(trace_info, "trace_location") !== undefined) return true;
  if (isObject(info) && ("trace_id" in info || "request_id" in info)) return isObject(data) || "trace_location" in info;
  return isSpan(dig(spans, 0));
}

/** A record is a trace, a row of `search_traces`, or one span. */
export const mlflow: Container = {
  lists: ["traces"],
  recognises: (record) => isTrace(record) || isSpan(record),
  isLossy: hasRoundedNumbers,
  rows: (record) => (isSpan(record) ? [() => toRow(record)] : rowsOfTrace(record)),
};
