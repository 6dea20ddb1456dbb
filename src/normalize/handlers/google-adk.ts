/** Google's Agent Development Kit: the spans that it adds to the GenAI conventions, and where it keeps its content. */

import { dig } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { cachedLast } from "../read/cached.ts";
import { asJson, asObject } from "../read/values.ts";
import { type Dialect, type FieldSource, from, json, type Reading, SKIP } from "./handler.ts";

const ARGUMENTS = "gcp.vertex.agent.tool_call_args";
const REQUEST = "gcp.vertex.agent.llm_request";

const parsed = cachedLast(asJson);
const request = (...path: string[]): FieldSource => from(REQUEST, (value) => dig(parsed(value), ...path));

function transfer({ attributes }: Span): Reading {
  const target = asObject(attributes[ARGUMENTS]);
  return { kind: "tool", defaultName: "transfer_to_agent", toAgent: target?.agent_name ?? target?.agentName };
}

/** A tool's attributes are set when it returns. In JavaScript, that they are missing is all that shows of a throw. */
function threw({ scope, attributes }: Span): false | undefined {
  const returned = attributes[ARGUMENTS] !== undefined || attributes["gen_ai.tool.name"] !== undefined;
  return scope === "gcp.vertex.agent" && !returned ? false : undefined;
}

export const googleAdk: Dialect = {
  name: "google-adk",
  handlers: [
    // It sums up parallel tool calls, each of which has its own span.
    { match: { prefix: "execute_tool (merged" }, read: () => SKIP },
    { match: { name: "execute_tool transfer_to_agent" }, read: transfer },
    { match: { name: "call_llm" }, read: () => ({ kind: "llm" }) },
    {
      match: { prefix: "agent_run [", suffix: "]" },
      read: ({ name }) => ({ kind: "agent", defaultName: name.slice(11, -1) }),
    },
  ],
  fields: {
    llm: {
      instructions: [request("config", "system_instruction")],
      input: [request("contents")],
      offeredTools: [request("config", "tools")],
      output: [json("gcp.vertex.agent.llm_response", "content")],
    },
    tool: { success: [threw], input: [ARGUMENTS], output: ["gcp.vertex.agent.tool_response"] },
  },
  // The A2A SDK, which serves its agents, traces its own methods.
  housekeeping: [{ prefix: "a2a.server." }, { prefix: "a2a.client." }, { prefix: "a2a.utils." }],
  notProvider: /^gcp\.vertex\.agent$/,
  sessionKeys: ["gcp.vertex.agent.session_id"],
};
