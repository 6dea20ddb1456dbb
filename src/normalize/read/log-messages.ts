/** Reads the messages of one log record, in the forms of the GenAI conventions, Google's ADK and Bedrock AgentCore. */
import { dig, isObject, type JsonObject } from "../../base/json.ts";
import { toMessages } from "../../behaviour/messages.ts";
import { DETAILS_EVENT } from "../../spans/log-row.ts";
import type { Attributes } from "../../spans/row.ts";
import { asCount, asJson, asObject, asText, membersOf } from "./values.ts";

/** The messages are in any form that `toMessages` reads. */
export interface Logged {
  input?: JsonObject[];
  output?: JsonObject[];
  instructions?: unknown;
  finishReason?: unknown;
  /** Of a choice among those of one response. */
  index?: number;
}

/** What ADK writes while content capture is off. */
const ELIDED = "<elided>";

function messageOf(role: string, body: JsonObject): JsonObject {
  const content = body.content === ELIDED ? undefined : (body.content ?? undefined);
  // ADK sends every turn as a user's message, with the true role inside.
  const inner = isObject(content) && Array.isArray(content.parts) ? content : undefined;
  const named = role === "system" ? role : (asText(inner?.role ?? body.role) ?? role);
  if (inner) return { role: named, parts: inner.parts };
  return { role: named, content, id: body.id ?? body.tool_call_id, tool_calls: body.tool_calls };
}

function ofChoice(body: JsonObject): Logged {
  const { message = body, finish_reason: finishReason, index } = body;
  const output = [messageOf("assistant", isObject(message) ? message : { content: message })];
  return { output, finishReason, index: asCount(index) };
}

function objectsIn(value: unknown): JsonObject[] | undefined {
  const list = asJson(value);
  return Array.isArray(list) && list.length > 0 ? list.filter(isObject) : undefined;
}

/** With content capture off, a text part is sent without its text. */
function withoutEmptyTexts(message: JsonObject): JsonObject {
  const isEmpty = (part: unknown): boolean =>
    dig(part, "type") === "text" && !(dig(part, "content") ?? dig(part, "text"));
  return Array.isArray(message.parts) ? { ...message, parts: message.parts.filter((part) => !isEmpty(part)) } : message;
}

function ofDetails(attributes: Attributes, body: JsonObject): Logged {
  const at = (key: string): unknown => attributes[key] ?? body[key];
  const output = objectsIn(at("gen_ai.output.messages"))?.map(withoutEmptyTexts);
  const instructions = at("gen_ai.system_instructions");
  return {
    input: objectsIn(at("gen_ai.input.messages"))?.map(withoutEmptyTexts),
    output,
    instructions: asText(instructions) ?? asJson(instructions),
    finishReason: output?.[0]?.finish_reason,
  };
}

/** AgentCore's content is the value of a span's attribute, or all the attributes of a span's event. */
function fromAgentCore(message: JsonObject): JsonObject[] {
  const { content, parts } = message;
  const role = asText(message.role) ?? "user";
  if (parts !== undefined) return [message];
  if (isObject(content) && ["message", "content", "finish_reason"].some((key) => key in content))
    return [{ role, content: content.message ?? content.content, id: content.id }];
  const listed = toMessages(asJson(content)) && objectsIn(content);
  return listed ?? [{ role, content }];
}

function ofAgentCore(body: JsonObject): Logged {
  const [input, output] = ["input", "output"].map((side) => objectsIn(dig(body, side, "messages")));
  // It files messages by role, so the assistant's earlier turns stand beside the answer.
  const answers = membersOf(output).filter((message) => dig(message, "content", "message") !== undefined);
  return {
    input: input?.flatMap(fromAgentCore),
    output: (objectsIn(answers) ?? output)?.flatMap(fromAgentCore),
    finishReason: dig(answers, 0, "content", "finish_reason"),
  };
}

export function readLogged(event: string, attributes: Attributes, rawBody: unknown): Logged {
  const body = asObject(rawBody) ?? { content: asText(rawBody) };
  const role = /^gen_ai\.(system|user|assistant|tool)\.message$/.exec(event)?.[1];
  if (role) {
    const message = messageOf(role, body);
    // ADK sends this record also for a request without a system prompt.
    return role === "system" && (message.content ?? message.parts) === undefined ? {} : { input: [message] };
  }
  if (event === "gen_ai.choice") return ofChoice(body);
  return event === DETAILS_EVENT ? ofDetails(attributes, body) : ofAgentCore(body);
}
