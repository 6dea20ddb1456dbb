/** What Pydantic AI adds to the GenAI conventions. */
import { dig } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { cachedByText } from "../read/cached.ts";
import { asToolNames } from "../read/tool-names.ts";
import { asCount, asJson, asObject, membersOf } from "../read/values.ts";
import { type Dialect, flag, from } from "./handler.ts";

const functionTools = cachedByText((parameters) => asToolNames(asObject(parameters)?.function_tools));

/** An agent's span lists all messages. Its input is those before the first response of this run. */
function promptIn(all: unknown, { attributes }: Span): unknown[] | undefined {
  const messages = membersOf(asJson(all));
  const firstNew = asCount(attributes["pydantic_ai.new_message_index"]) ?? 0;
  const response = messages.findIndex((message, at) => at >= firstNew && dig(message, "role") === "assistant");
  const prompt = response === -1 ? messages : messages.slice(0, response);
  // With content turned off, the parts have only their types.
  const hasText = (message: unknown): boolean => membersOf(dig(message, "parts")).some((part) => dig(part, "content"));
  return prompt.some(hasText) ? prompt : undefined;
}

export const pydanticAi: Dialect = {
  name: "otel-genai",
  handlers: [
    // It set no operation on these before version 1.
    {
      match: { name: "agent run", attribute: "agent_name" },
      read: (span) => ({ kind: "agent", name: span.attributes.agent_name }),
    },
    { match: { name: "running tool", attribute: "gen_ai.tool.name" }, read: () => ({ kind: "tool" }) },
  ],
  fields: {
    // A deferred tool throws in older versions, and has an attribute in newer ones.
    call: { interrupted: [flag("pydantic_ai.tool.deferral.name")] },
    agent: { input: [from("pydantic_ai.all_messages", promptIn)] },
    llm: { offeredTools: [from("model_request_parameters", functionTools)] },
  },
  interruptions: /^(ApprovalRequired|CallDeferred)\b/,
};
