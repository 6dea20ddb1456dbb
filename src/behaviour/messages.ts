/** Brings every provider's and framework's chat messages into the form of the OpenTelemetry GenAI conventions. */
import { asJson, asText, dig, isObject, type JsonObject, membersOf } from "../base/json.ts";

export interface Part extends JsonObject {
  type?: unknown;
}

export interface Message {
  role: string;
  parts: Part[];
}

const ROLES = new Map([
  ["human", "user"],
  ["ai", "assistant"],
  ["model", "assistant"],
  ["developer", "system"],
  ["function", "tool"],
]);

const TEXT_TYPES = new Set<unknown>([undefined, "text", "input_text", "output_text"]);
const CALL_TYPES = new Set<unknown>([
  "tool_call",
  "tool-call",
  "tool_use",
  "toolUse",
  "function_call",
  "custom_tool_call",
]);
const RESULT_TYPES = new Set<unknown>([
  "tool_call_response",
  "tool-result",
  "tool_result",
  "toolResult",
  "function_call_output",
]);

/** Where an instrumentation records a call that the provider ran as an ordinary request, the provider's id still tells. */
const SERVER_ID = /^(?:(?:srv|mcp)toolu_|(?:ws|fs|ci|ig|mcp)_[\da-f]{32})/;

/** Whether what looks like a request for a tool is one that the provider answered itself. */
function isRunByProvider(call: JsonObject, id: string | undefined): boolean {
  return call.providerExecuted === true || call.builtin === true || (id !== undefined && SERVER_ID.test(id));
}

function callId(part: JsonObject): string | undefined {
  return asText(
    part.call_id ??
      part.tool_call_id ??
      part.toolCallId ??
      part.callId ??
      part.toolUseId ??
      part.tool_use_id ??
      part.ref ??
      part.id,
  );
}

export function toolCallPart(call: unknown): Part {
  const outer = isObject(call) ? call : {};
  const inner = isObject(outer.function) ? outer.function : outer;
  const args = inner.arguments ?? inner.args ?? inner.input;
  const id = callId(outer);
  return {
    type: isRunByProvider(outer, id) ? "server_tool_call" : "tool_call",
    id,
    name: asText(inner.name ?? inner.toolName),
    arguments: asJson(args) ?? args,
  };
}

function resultPart(result: JsonObject): Part {
  const value = result.response ?? result.result ?? dig(result.output, "value") ?? result.output ?? result.content;
  return { type: "tool_call_response", id: callId(result), response: asJson(value) ?? value };
}

function toPart(part: unknown): Part | undefined {
  // OpenLLMetry writes an empty answer as two quotes.
  if (!isObject(part))
    return asText(part) === undefined || part === '""' ? undefined : { type: "text", content: String(part) };
  const call = CALL_TYPES.has(part.type)
    ? part
    : (part.function_call ?? part.functionCall ?? part.toolUse ?? part.toolRequest);
  if (call) return toolCallPart(call);
  const result = RESULT_TYPES.has(part.type)
    ? part
    : (part.function_response ?? part.functionResponse ?? part.toolResult ?? part.toolResponse);
  if (isObject(result)) return resultPart(result);
  const text = part.text ?? part.content;
  return TEXT_TYPES.has(part.type) && typeof text === "string" ? toPart(text) : part;
}

/** `flatMap` takes several times as long. */
export function partsOf(messages: Message[]): Part[] {
  const all: Part[] = [];
  for (const { parts } of messages) for (const part of parts) all.push(part);
  return all;
}

/** `parsed` is the content's JSON, where the caller has it already. */
export function toParts(content: unknown, parsed?: unknown): Part[] {
  const listed =
    typeof content === "string" && /^\[\s*\{\s*"(type|text|tool)/.test(content) ? (parsed ?? asJson(content)) : content;
  return (Array.isArray(listed) ? listed : [content]).map(toPart).filter((part) => part !== undefined);
}

/** LangChain serialises a message as its class's path and its constructor's arguments. */
export function fromLangChain(value: JsonObject): JsonObject | undefined {
  const role =
    value.lc !== undefined && Array.isArray(value.id)
      ? /^(\w+)Message/.exec(asText(value.id.at(-1)) ?? "")?.[1]
      : undefined;
  return role && isObject(value.kwargs) ? { ...value.kwargs, role: role.toLowerCase() } : undefined;
}

function toMessage(value: unknown): Message | undefined {
  if (!isObject(value)) return undefined;
  // The Responses API lists calls and results beside messages.
  if (value.role === undefined && CALL_TYPES.has(value.type))
    return { role: "assistant", parts: [toolCallPart(value)] };
  if (value.role === undefined && RESULT_TYPES.has(value.type)) return { role: "tool", parts: [resultPart(value)] };
  if (value.role === undefined && /_call$|^mcp_(list_tools|approval_request)$/.test(asText(value.type) ?? ""))
    return { role: "assistant", parts: [value] };
  // One of a response's choices stands for its message.
  const isChoice = value.role === undefined && isObject(value.message) && "finish_reason" in value;
  const message = isChoice ? (value.message as JsonObject) : (fromLangChain(value) ?? value);
  if (typeof message.role !== "string") return undefined;
  const role = ROLES.get(message.role) ?? message.role;
  const parts =
    role === "tool" && typeof message.content === "string"
      ? [resultPart(message)]
      : toParts(message.parts ?? message.content);
  // Anthropic's messages name a call in the content, and again in LangChain's list.
  if (!parts.some(({ type }) => type === "tool_call")) {
    for (const call of membersOf(message.tool_calls)) parts.push(toolCallPart(call));
    if (isObject(message.function_call)) parts.push(toolCallPart(message.function_call));
  }
  const onlyResults = parts.length > 0 && parts.every((part) => part.type === "tool_call_response");
  return { role: onlyResults ? "tool" : role, parts };
}

/** A provider's whole response stands for the messages in it. */
function opened(item: unknown): unknown {
  if (!isObject(item)) return item;
  if (item.object === "response") return membersOf(item.output).filter((each) => dig(each, "type") !== "reasoning");
  return item.object === "chat.completion" ? (dig(item.choices, 0, "message") ?? item) : item;
}

/** Such a list is read by other rules than its later pieces would be. */
export const opensWithResponse = (list: unknown): boolean => Boolean(dig(list, 0, "object"));

/** `undefined` unless the value is a message or a list of nothing but messages. */
export function toMessages(value: unknown): Message[] | undefined {
  const messages: Message[] = [];
  const items = Array.isArray(value) ? value : [value];
  for (const item of opensWithResponse(items) ? items.flatMap(opened) : items) {
    const message = toMessage(typeof item === "string" && item !== value ? asJson(item) : item);
    if (!message) return undefined;
    messages.push(message);
  }
  return messages.length > 0 ? messages : undefined;
}
