/** A log record that holds a call's messages travels as a row, so that whatever carries spans carries it too. */
import { InputError } from "../base/errors.ts";
import { dig, isObject, type JsonObject, parseIfJson } from "../base/json.ts";
import { makeRow } from "./make-row.ts";
import type { Attributes, SpanRow } from "./row.ts";
import { toNanos } from "./time.ts";

/** What marks a row as a log record. Its ids are those of its span, and `SpanName` is the event's name. */
export interface LogColumn {
  /** A map, or its JSON. */
  Body?: unknown;
  /** Its place in its batch, which orders the records of one span that have the same time. */
  Position?: number;
}

export function isLogRow(row: SpanRow): row is SpanRow & { Log: LogColumn } {
  return isObject(row.Log);
}

export const DETAILS_EVENT = "gen_ai.client.inference.operation.details";

export const EVALUATION_EVENT = "gen_ai.evaluation.result";

/** Whether a record of that name holds messages, or the result of an evaluation. */
export function isKeptEvent(name: unknown): boolean {
  if (typeof name !== "string") return false;
  return (
    name === DETAILS_EVENT ||
    name === EVALUATION_EVENT ||
    /^gen_ai\.((system|user|assistant|tool)\.message|choice)$/.test(name)
  );
}

/** A record without a span has no id, an empty one, or zeros. */
export function namesSpan(traceId: unknown, spanId: unknown): boolean {
  return [traceId, spanId].every((id) => !/^(0x)?[0\0]*$/.test(String(id ?? "")));
}

/** AgentCore's records are named after their scope, so only the body tells them. */
function listsMessages(body: unknown): boolean {
  const map = typeof body === "string" && body.includes('"messages"') ? parseIfJson(body) : body;
  return ["input", "output"].some((side) => Array.isArray(dig(map, side, "messages")));
}

/** Older tables have no column for the event's name. Some emitters repeat it, and one event shows by its attributes. */
function nameIn(attributes: unknown): unknown {
  const at = (key: string): unknown => dig(attributes, key) ?? dig(attributes, ...key.split("."));
  const hasDetails = (at("gen_ai.input.messages") ?? at("gen_ai.output.messages")) !== undefined;
  const hasResult = at("gen_ai.evaluation.name") !== undefined;
  return at("event.name") ?? (hasDetails ? DETAILS_EVENT : hasResult ? EVALUATION_EVENT : undefined);
}

export interface LogParts {
  traceId: unknown;
  spanId: unknown;
  name: unknown;
  time: unknown;
  observedTime?: unknown;
  attributes: unknown;
  body: unknown;
  position?: number;
}

function invalid(problem: string): InputError {
  return new InputError(`not a valid log record: ${problem}`);
}

/** Zero is OTLP's way to give no time. */
function nanosOf(time: unknown): bigint | undefined {
  if (time === undefined || time === null || time === "") return undefined;
  const nanos = toNanos(time);
  if (nanos === undefined) throw invalid("its time is not YYYY-MM-DD hh:mm:ss, ISO 8601 or an epoch number");
  return nanos || undefined;
}

export function makeLogRow({
  traceId,
  spanId,
  name,
  time,
  observedTime,
  attributes,
  body,
  position,
}: LogParts): SpanRow {
  if (typeof traceId !== "string" || typeof spanId !== "string") throw invalid("its trace or span id is not a string");
  if (!isObject(attributes ?? {})) throw invalid("its attributes are not an object");
  const start = nanosOf(time) ?? nanosOf(observedTime) ?? 0n;
  const parts = { traceId, spanId, name: "", start, end: start, resource: {}, attributes: {}, events: [], links: [] };
  const { Timestamp, TraceId, SpanId } = makeRow(parts);
  const Log: LogColumn = { Body: body, Position: position };
  const SpanName = typeof name === "string" ? name : "";
  return { Timestamp, TraceId, SpanId, SpanName, Duration: 0, SpanAttributes: (attributes ?? {}) as Attributes, Log };
}

/** The row of a record whose attributes and body are plain JSON, if it holds messages of a span. */
export function logRows(parts: LogParts): (() => SpanRow)[] {
  const { traceId, spanId, attributes, body } = parts;
  const name = parts.name || nameIn(attributes);
  const isKept = namesSpan(traceId, spanId) && (isKeptEvent(name) || listsMessages(body));
  return isKept ? [() => makeLogRow({ ...parts, name })] : [];
}

export function isLogsTableRow(row: JsonObject): boolean {
  return row.SpanName === undefined && ("Body" in row || "LogAttributes" in row);
}

/** Of a row of ClickHouse's `otel_logs`. */
export function logsTableRows(row: JsonObject): (() => SpanRow)[] {
  const { TraceId, SpanId, EventName, Timestamp, LogAttributes, Body } = row;
  return logRows({
    traceId: TraceId,
    spanId: SpanId,
    name: EventName,
    time: Timestamp,
    attributes: LogAttributes,
    body: Body,
  });
}
