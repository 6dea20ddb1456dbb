/**
 * Claude Code. Its attribute names are too plain to look for on other spans, so its rows read them themselves.
 * Every span also has a user's email and account ids, which nothing here reads.
 */
import type { Span } from "../../spans/span.ts";
import { type Dialect, type Reading, SKIP } from "./handler.ts";

const unlessRedacted = (value: unknown): unknown => (value === "<REDACTED>" ? undefined : value);

function request({ attributes }: Span): Reading {
  return {
    kind: "llm",
    name: attributes["gen_ai.request.model"] ?? attributes.model,
    responseId: attributes["gen_ai.response.id"] ?? attributes.request_id,
    inputTokens: attributes.input_tokens,
    outputTokens: attributes.output_tokens,
    cacheReadTokens: attributes.cache_read_tokens,
    cacheWriteTokens: attributes.cache_creation_tokens,
    inputExcludesCache: attributes.input_tokens !== undefined,
    cost: attributes.cost_usd,
    finishReason: attributes.stop_reason,
    success: attributes.success,
    errorMessage: attributes.error,
  };
}

/** A tool's span has the name, and its `.execution` child the outcome. They merge as nested records of one call. */
function tool(span: Span): Reading {
  const { attributes } = span;
  const result = span.event("tool.output");
  return {
    kind: "tool",
    name: attributes.tool_name,
    toolCallId: attributes.tool_use_id,
    input: unlessRedacted(attributes.tool_input ?? attributes.full_command ?? attributes.file_path),
    output: result?.output ?? result?.content,
    success: attributes.success,
    errorMessage: attributes.error,
  };
}

/** A tool that the user refuses has no `.execution`. */
function permission({ attributes }: Span): Reading {
  return attributes.decision === "reject" ? { kind: "tool", success: false, errorType: "rejected" } : SKIP;
}

export const claudeCode: Dialect = {
  name: "claude-code",
  handlers: [
    {
      match: { name: "claude_code.interaction" },
      read: ({ attributes }) => ({
        kind: "agent",
        defaultName: "claude-code",
        input: unlessRedacted(attributes.user_prompt),
      }),
    },
    { match: { name: "claude_code.llm_request" }, read: request },
    { match: { name: "claude_code.tool" }, read: tool },
    { match: { name: "claude_code.tool.execution" }, read: tool },
    { match: { name: "claude_code.tool.blocked_on_user" }, read: permission },
  ],
  housekeeping: [{ prefix: "claude_code.hook" }],
};
