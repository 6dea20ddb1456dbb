/** Gemini CLI. It has operations of its own, and puts whatever goes in or out under the conventions' keys for messages. */
import { dig } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { asJson, asText, membersOf } from "../read/values.ts";
import { type Dialect, embedding, type Reading, WRAPPER } from "./handler.ts";

const attribute = "gen_ai.operation.name";
const AGENT = "gen_ai.agent.name";
const INPUT = "gen_ai.input.messages";
const OUTPUT = "gen_ai.output.messages";

/** A stream is recorded chunk by chunk, with `null` for a chunk without content. */
function joined(output: unknown): unknown {
  const chunks = asJson(output);
  if (!Array.isArray(chunks) || !chunks.some((chunk) => dig(chunk, "role") === "model")) return undefined;
  const parts = chunks.flatMap((chunk) => membersOf(dig(chunk, "parts"))).filter((part) => !dig(part, "thought"));
  const text = parts.map((part) => asText(dig(part, "text")) ?? "").join("");
  return { role: "model", parts: [text, ...parts.filter((part) => dig(part, "text") === undefined)] };
}

function modelCall({ attributes }: Span): Reading {
  const model = asText(attributes["gen_ai.request.model"]);
  if (model?.includes("embed")) return embedding(model);
  const instructions = asJson(attributes["gen_ai.system_instructions"]);
  return {
    kind: "llm",
    output: joined(attributes[OUTPUT]),
    instructions: typeof instructions === "string" ? instructions : undefined,
  };
}

/** A tool that returns an error leaves its span's status OK. The record opens with its own, which no limit cuts off. */
function toolCall({ attributes }: Span): Reading {
  const [request, record] = [asJson(attributes[INPUT]), asJson(attributes[OUTPUT])];
  const status = dig(record, "status") ?? /^\{\s*"status":\s*"(\w+)"/.exec(asText(attributes[OUTPUT]) ?? "")?.[1];
  const result = dig(record, "response", "responseParts", 0, "functionResponse", "response");
  return {
    kind: "tool",
    input: dig(request, "args") ?? attributes[INPUT],
    output: dig(result, "output") ?? result ?? attributes[OUTPUT],
    success: status === "error" ? false : undefined,
    interrupted: status === "cancelled",
    errorType: dig(record, "response", "errorType"),
    errorMessage: dig(result, "error"),
  };
}

export const geminiCli: Dialect = {
  name: "gemini-cli",
  handlers: [
    { match: { attribute: AGENT, name: "user_prompt" }, kind: "agent" },
    // The turn that hands tools' results back to the model.
    { match: { attribute: AGENT, name: "system_prompt" }, kind: "agent" },
    { match: { attribute: AGENT, name: "agent_call" }, kind: "agent" },
    { match: { attribute, equals: "llm_call", name: "llm_call" }, read: modelCall },
    { match: { attribute: "gen_ai.tool.name", name: "tool_call" }, read: toolCall },
    { match: { attribute, equals: "schedule_tool_calls" }, read: () => WRAPPER },
  ],
  fields: { tool: { toolCallId: ["gen_ai.tool.call_id"] } },
};
