/** What Pydantic AI adds to the GenAI conventions. */
import { cachedByText } from "../read/cached.ts";
import { asToolNames } from "../read/tool-names.ts";
import { asObject } from "../read/values.ts";
import { type Dialect, flag, from } from "./handler.ts";

const functionTools = cachedByText((parameters) => asToolNames(asObject(parameters)?.function_tools));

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
    llm: { offeredTools: [from("model_request_parameters", functionTools)] },
  },
  interruptions: /^(ApprovalRequired|CallDeferred)\b/,
};
