import { formatNanos, toNanos } from "../../src/spans/time.ts";
import { jsonl } from "./files.ts";

/** A log record of a span, `after` nanoseconds into it. */
export function logOf({ TraceId, SpanId, Timestamp }, name, body, after = 0, attributes = {}) {
  return { traceId: TraceId, spanId: SpanId, time: toNanos(Timestamp) + BigInt(after), name, body, attributes };
}

function anyValue(value) {
  if (value === undefined || value === null) return {};
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === "object") return { kvlistValue: { values: keyValues(value) } };
  return typeof value === "number" ? { intValue: String(value) } : { stringValue: value };
}

const keyValues = (map) => Object.entries(map).map(([key, value]) => ({ key, value: anyValue(value) }));
const asString = (value) => (typeof value === "string" ? value : JSON.stringify(value ?? ""));

export function otlpLogRequest(logs) {
  const logRecords = logs.map(({ traceId, spanId, time, name, body, attributes }) => ({
    timeUnixNano: String(time),
    eventName: name,
    traceId,
    spanId,
    body: anyValue(body),
    attributes: keyValues(attributes),
  }));
  return { resourceLogs: [{ resource: {}, scopeLogs: [{ scope: { name: "test" }, logRecords }] }] };
}

/** Each gives the text of a file. */
export const LOG_FILES = {
  OTLP: (logs) => JSON.stringify(otlpLogRequest(logs), null, 1),
  "OTLP lines": (logs) => jsonl(logs.map((log) => otlpLogRequest([log]))),
  otel_logs: (logs) =>
    jsonl(
      logs.map(({ traceId, spanId, time, name, body, attributes }) => ({
        Timestamp: formatNanos(time),
        TraceId: traceId,
        SpanId: spanId,
        Body: asString(body),
        LogAttributes: Object.fromEntries(
          Object.entries({ ...attributes, "event.name": name }).map(([key, value]) => [key, asString(value)]),
        ),
      })),
    ),
  // Its times are bare numbers, which a double cannot hold.
  flat: (logs) =>
    jsonl(
      logs.map(({ traceId, spanId, time, name, body, attributes }) => ({
        timeUnixNano: String(time),
        severityNumber: 9,
        body,
        attributes: { ...attributes, "event.name": name },
        traceId,
        spanId,
      })),
    ).replace(/(?<="timeUnixNano":)"(\d+)"/g, "$1"),
};

const textOf = ({ parts }) => parts.find(({ type }) => type === "text")?.content;
const callsOf = ({ parts }) => parts.filter(({ type }) => type === "tool_call");
const asOpenAi = (message) => ({
  content: textOf(message),
  tool_calls: callsOf(message).map(({ id, name, arguments: args }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  })),
});
const asGemini = (message) => ({
  role: message.role === "assistant" ? "model" : message.role,
  parts: message.parts.map(({ content, id, name, arguments: args }) => ({
    text: content ?? null,
    function_call: name ? { id, name, args } : null,
  })),
});
const asBedrock = ({ parts }) =>
  JSON.stringify(
    parts.map(({ content, id, name, arguments: input }) =>
      name ? { toolUse: { toolUseId: id, name, input } } : { text: content },
    ),
  );

/** How each emitter logs the GenAI messages of a model call. */
export const EMITTERS = {
  "an event a message": (row, input, [output]) => [
    ...input.map((message, at) => logOf(row, `gen_ai.${message.role}.message`, asOpenAi(message), at)),
    logOf(row, "gen_ai.choice", { index: 0, message: asOpenAi(output) }, 1000),
  ],
  "operation details": (row, input, output) => [
    logOf(row, "gen_ai.client.inference.operation.details", undefined, 0, { "gen_ai.input.messages": input }),
    logOf(row, "gen_ai.client.inference.operation.details", undefined, 1000, { "gen_ai.output.messages": output }),
  ],
  ADK: (row, input, [output]) => [
    logOf(row, "gen_ai.system.message", { content: null }),
    ...input.map((message, at) => logOf(row, "gen_ai.user.message", { content: asGemini(message) }, at + 1)),
    logOf(row, "gen_ai.choice", { index: 0, content: asGemini(output) }, 1000),
  ],
  AgentCore: (row, input, [output]) => [
    logOf(row, "strands.telemetry.tracer", {
      input: { messages: input.map((message) => ({ role: message.role, content: { content: asBedrock(message) } })) },
      output: {
        messages: [
          { role: "assistant", content: { content: '[{"text": "An earlier turn."}]' } },
          { role: "assistant", content: { message: asBedrock(output) } },
        ],
      },
    }),
  ],
};

/** Takes the messages off the model spans of the GenAI conventions, and gives them as log records. */
export function moveToLogs(rows, emitter) {
  const logs = [];
  const spans = rows.map((row) => {
    const { "gen_ai.input.messages": input, "gen_ai.output.messages": output, ...rest } = row.SpanAttributes;
    if (input) logs.push(...EMITTERS[emitter](row, JSON.parse(input), JSON.parse(output)));
    return { ...row, SpanAttributes: rest };
  });
  return { spans, logs };
}
