/** LiveKit Agents. Its newer spans also carry the GenAI conventions, and have `lk.pii.` before what is recorded text. */
import { dig } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { asBoolean, asJson, membersOf } from "../read/values.ts";
import { type Dialect, type FieldSource, from, json, type Reading, SKIP, WRAPPER } from "./handler.ts";

const LABEL = "lk.agent_label";
const METRICS = "lk.llm_metrics";
const REALTIME_METRICS = "lk.realtime_model_metrics";

const keysOf = (name: string): string[] => [`lk.pii.${name}`, `lk.${name}`];

function recorded({ attributes }: Span, name: string): unknown {
  return attributes[`lk.pii.${name}`] ?? attributes[`lk.${name}`];
}

/** The context also lists handoffs and changes of settings. */
function history(context: unknown): unknown {
  const items = dig(asJson(context), "items");
  if (!Array.isArray(items)) return context;
  return items.filter((item) => /^(message|function_call|function_call_output)$/.test(`${dig(item, "type")}`));
}

function response(span: Span): unknown {
  const [content, calls] = [recorded(span, "response.text"), recorded(span, "response.function_calls")];
  return (content ?? calls) === undefined
    ? undefined
    : { role: "assistant", content, tool_calls: membersOf(asJson(calls)) };
}

const responses: FieldSource[] = [...keysOf("response.text"), ...keysOf("response.function_calls")].map((key) =>
  from(key, (_value, span) => response(span)),
);

/** Its span names are too plain to go by alone. */
function ifOurs(reading: Reading): (span: Span) => Reading | undefined {
  return ({ scope, attributes }) =>
    scope === "livekit-agents" || Object.keys(attributes).some((key) => key.startsWith("lk.")) ? reading : undefined;
}

/** The user's turn names the model that transcribes it. */
function unlabelledTurn(span: Span): Reading | undefined {
  if (span.name === "user_turn") return ifOurs(SKIP)(span);
  return span.attributes["gen_ai.agent.name"] === undefined ? ifOurs(WRAPPER)(span) : undefined;
}

export const liveKit: Dialect = {
  name: "livekit",
  handlers: [
    { match: { name: "agent_turn", attribute: LABEL }, kind: "agent", fields: { name: LABEL } },
    // Where turns have no label, the session's first agent stands for them.
    {
      match: { name: "agent_session", attribute: LABEL },
      read: ({ attributes }) => ({ kind: "agent", name: attributes[LABEL], tentative: true }),
    },
    {
      match: { name: "update_agent", attribute: LABEL },
      kind: "handoff",
      fields: { fromAgent: "lk.previous_agent_label", toAgent: LABEL },
    },
    {
      match: { attribute: "lk.function_tool.name" },
      kind: "tool",
      fields: {
        name: "lk.function_tool.name",
        toolCallId: "lk.function_tool.id",
        input: keysOf("function_tool.arguments"),
        output: keysOf("function_tool.output"),
      },
    },
    // The node has the content, and the request inside it the usage. They merge as nested records.
    { match: { name: "llm_node" }, read: ifOurs({ kind: "llm" }) },
    { match: { attribute: METRICS }, kind: "llm" },
    { match: { attribute: REALTIME_METRICS }, kind: "llm" },
    { match: { suffix: "_turn" }, read: unlabelledTurn },
  ],
  fields: {
    agent: { input: keysOf("user_input"), output: keysOf("response.text") },
    llm: {
      input: keysOf("chat_ctx").map((key) => from(key, history)),
      output: responses,
      inputTokens: [json(METRICS, "prompt_tokens"), json(REALTIME_METRICS, "input_tokens")],
      outputTokens: [json(METRICS, "completion_tokens"), json(REALTIME_METRICS, "output_tokens")],
      cacheReadTokens: [
        json(METRICS, "prompt_cached_tokens"),
        json(METRICS, "promptCachedTokens"),
        json(REALTIME_METRICS, "input_token_details", "cached_tokens"),
      ],
    },
    tool: { success: [from("lk.function_tool.is_error", (value) => (asBoolean(value) ? false : undefined))] },
  },
  // Speech names its models too, and an attempt lies within its request.
  housekeeping: [
    { name: "tts_node" },
    { prefix: "tts_request" },
    { name: "eou_detection" },
    { name: "llm_request_run" },
    { name: "agent_speaking" },
    { suffix: "_agent_activity" },
  ],
};
