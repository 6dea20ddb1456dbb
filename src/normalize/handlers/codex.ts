/**
 * Codex. It exports a span for each function of its own, with no recorded text. Its attribute names are too plain to look
 * for on other spans, and a user's email and account id are not read.
 */
import type { Span } from "../../spans/span.ts";
import { asBoolean, asText } from "../read/values.ts";
import { type Dialect, flag, type Reading, SKIP } from "./handler.ts";

const TURN = "codex.turn.token_usage";

/** A tool's span has the name. Its outcome is an event, there or on a span below, which merges with it by call id. */
function toolCall({ attributes, events }: Span): Reading | undefined {
  const result = events.findLast((event) => event.attributes["event.name"] === "codex.tool_result")?.attributes;
  const dispatches = "aborted" in attributes && "tool_name" in attributes && "call_id" in attributes;
  if (!dispatches && !result) return undefined;
  // The event leaves out the namespace, which is part of the name that the model knows.
  const hasNamespace = (asText(result?.tool_namespace) ?? "functions") !== "functions";
  return {
    kind: "tool",
    name: dispatches ? attributes.tool_name : hasNamespace ? undefined : result?.tool_name,
    toolCallId: attributes.call_id ?? result?.call_id,
    success: result?.success,
    interrupted: asBoolean(attributes.aborted),
  };
}

/** Rust's tracing names each span's module, under a key that depends on its version. */
const MODULE_KEYS = ["code.module.name", "code.namespace", "target"];

export const codex: Dialect = {
  name: "codex",
  handlers: [
    { match: { prefix: "session_task.", attribute: "turn.id" }, read: () => ({ kind: "agent", defaultName: "codex" }) },
    // The request has the model, and the last event of its stream the usage. They merge as nested records.
    { match: { name: "try_run_sampling_request", attribute: "model" }, kind: "llm", fields: { name: "model" } },
    {
      match: { attribute: "codex.usage.total_tokens" },
      kind: "llm",
      fields: { totalTokens: "codex.usage.total_tokens", reasoningTokens: "codex.usage.reasoning_output_tokens" },
    },
    // These events of the stream name the tool that the model asks for, and run none.
    { match: { attribute: "from", equals: ["output_item_added", "output_item_done"] }, kind: "skip" },
    { match: { attribute: "aborted" }, read: toolCall },
    ...MODULE_KEYS.map((attribute) => ({
      match: { attribute },
      read: (span: Span) =>
        asText(span.attributes[attribute])?.startsWith("codex_") ? (toolCall(span) ?? SKIP) : undefined,
    })),
  ],
  fields: {
    llm: { partial: [flag("codex.usage.total_tokens")] },
    agent: {
      inputTokens: [`${TURN}.input_tokens`],
      outputTokens: [`${TURN}.output_tokens`],
      totalTokens: [`${TURN}.total_tokens`],
      cacheReadTokens: [`${TURN}.cached_input_tokens`],
      cacheWriteTokens: [`${TURN}.cache_write_input_tokens`],
      reasoningTokens: [`${TURN}.reasoning_output_tokens`],
    },
  },
};
