import { InputError } from "../../base/errors.ts";
import { dig, isObject, type JsonObject, parseIfJson } from "../../base/json.ts";
import type { Container } from "./container.ts";
import { plainRows } from "./plain/index.ts";
import { textOf } from "./tags.ts";

/** An annotation is one text. The SDKs write an event in it as `"name": {…}`, with or without braces, and the Collector as `name|{…}|0`. */
function toEvent(annotation: unknown): JsonObject {
  const [timeMicros, text] = [dig(annotation, "timestamp"), textOf(dig(annotation, "value")) ?? ""];
  const parts = /^([^|{]*)\|(\{.*\})\|\d+$/s.exec(text);
  if (parts) return { timeMicros, name: parts[1], attributes: parts[2] };
  const parsed = parseIfJson(text.startsWith('"') ? `{${text}}` : text);
  const [only, ...others] = isObject(parsed) ? Object.entries(parsed) : [];
  return only && others.length === 0 ? { timeMicros, name: only[0], attributes: only[1] } : { timeMicros, name: text };
}

function toPlainSpan({ timestamp, duration, annotations, ...span }: JsonObject): JsonObject {
  if ("binaryAnnotations" in span) throw new InputError("this is a Zipkin v1 span; fetch the trace from /api/v2/trace");
  if (!isObject(span.tags ?? {})) throw new InputError("not a valid Zipkin span: the tags are not an object");
  // Whatever the `error` tag holds is the message of a failure.
  const error = textOf(dig(span.tags, "error"));
  return {
    name: "",
    ...(error !== undefined && error !== "false" && { statusCode: "Error", statusMessage: error }),
    ...(annotations !== undefined && { events: Array.isArray(annotations) ? annotations.map(toEvent) : annotations }),
    serviceName: dig(span.localEndpoint, "serviceName"),
    ...span,
    startMicros: timestamp,
    durationMicros: duration,
  };
}

/** Zipkin's v2 JSON. A record is one span. */
export const zipkin: Container = {
  lists: [],
  recognises: (record) =>
    "traceId" in record &&
    "id" in record &&
    // A time of fewer digits is not in microseconds.
    ("localEndpoint" in record || (typeof record.timestamp === "number" && record.timestamp > 1e14)),
  rows: (record) => plainRows(toPlainSpan(record)),
};
