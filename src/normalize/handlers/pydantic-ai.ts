/** What Pydantic AI adds to the GenAI conventions. */
import { type Dialect, flag } from "./handler.ts";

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
  // A deferred tool throws in older versions, and has an attribute in newer ones.
  fields: { call: { interrupted: [flag("pydantic_ai.tool.deferral.name")] } },
  interruptions: /^(ApprovalRequired|CallDeferred)\b/,
};
