/** Monocle. A span lists the things that it involves as numbered entities, and has its content and usage in events. */
import { dig, isObject, type JsonObject } from "../../base/json.ts";
import { toolCallPart } from "../../behaviour/messages.ts";
import type { Span } from "../../spans/span.ts";
import { asJson, asText, indexedAttributes, membersOf } from "../read/values.ts";
import { type Dialect, embedding, type Reading, SKIP, WRAPPER } from "./handler.ts";
import { serverName } from "./mcp.ts";

function inEvent({ events }: Span, event: string, ...keys: string[]): unknown {
  const holders = events.filter(({ name }) => name === event);
  return keys.flatMap((key) => holders.map(({ attributes }) => attributes[key])).find((value) => value !== undefined);
}

/** Numbered attributes, or a list where the spans come from a platform. The first is what the span is of. */
function entitiesOf({ attributes }: Span): JsonObject[] {
  return membersOf(asJson(attributes.entity) ?? indexedAttributes(attributes, "entity.")).filter(isObject);
}

/** The first entity whose type, such as `model.llm.gpt-4o`, starts so. */
function entity(span: Span, start: string): JsonObject | undefined {
  return entitiesOf(span).find(({ type }) => asText(type)?.toLowerCase().startsWith(start));
}

const ESCAPES = new Map(Object.entries({ n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'" }));

/** Early versions print a message as Python does: `{'user': 'Hello'}`. */
function printedMessage(text: string): unknown {
  const [, role, , content] = /^\{'(\w+)': (['"])(.*)\2\}$/s.exec(text) ?? [];
  return role && { [role]: content?.replace(/\\(.)/g, (whole, letter: string) => ESCAPES.get(letter) ?? whole) };
}

function request(call: unknown): unknown {
  const name = dig(call, "tool_name") ?? dig(call, "tool_function");
  return toolCallPart({ id: dig(call, "tool_id") ?? dig(call, "call_id"), name, args: dig(call, "tool_arguments") });
}

const ROLES = new Set(["system", "developer", "user", "human", "assistant", "ai", "model", "tool", "function"]);

/** A message is an object with its role as the one key. */
function toMessage(written: unknown): unknown {
  const item = asJson(written) ?? (typeof written === "string" ? printedMessage(written) : undefined);
  if (!isObject(item)) return undefined;
  if (item.tool_function !== undefined) return { role: "assistant", parts: [request(item)] };
  if (item.call_id !== undefined) return { ...item, type: "function_call_output" };
  const [only, other] = Object.entries(item);
  if (!only || other) return undefined;
  const [role, content] = only;
  if (role === "tools") return { role: "assistant", parts: membersOf(content).map(request) };
  return ROLES.has(role) ? { role, content } : undefined;
}

/** What is no list of messages stays as it is. */
function conversation(value: unknown): unknown {
  const parsed = asJson(value);
  const messages = (Array.isArray(parsed) ? parsed : [value]).map(toMessage);
  return messages.length > 0 && messages.every(Boolean) ? messages : lone(value);
}

/** Many values are recorded as a list of one text. */
function lone(value: unknown): unknown {
  const list = asJson(value);
  return Array.isArray(list) && list.length === 1 && typeof list[0] === "string" ? list[0] : value;
}

const inputOf = (span: Span): unknown =>
  inEvent(span, "data.input", "input", "Inputs", "query", "question", "context_input");
const outputOf = (span: Span): unknown => inEvent(span, "data.output", "response", "output", "context_output");

function modelCall(span: Span): Reading {
  const metadata = (...keys: string[]): unknown => inEvent(span, "metadata", ...keys);
  const provider = asText(entity(span, "inference.")?.type)?.slice("inference.".length);
  return {
    kind: "llm",
    name: entity(span, "model.llm")?.name,
    provider: provider?.replace(/^generic$/, "").replace(/^azure_oai$/i, "azure_openai"),
    input: conversation(inputOf(span)),
    // A failed request has its error there.
    output: span.hasErrorStatus ? undefined : conversation(outputOf(span)),
    inputTokens: metadata("prompt_tokens", "input_tokens"),
    outputTokens: metadata("completion_tokens", "output_tokens"),
    totalTokens: metadata("total_tokens"),
    temperature: metadata("temperature"),
    finishReason: metadata("finish_reason"),
  };
}

function agentCall(span: Span, { name, description, from_agent_span_id: before }: JsonObject): Reading {
  return {
    kind: "agent",
    name,
    description,
    input: conversation(inputOf(span)),
    output: conversation(outputOf(span)),
    // An agent that runs inside the one before it takes nothing over.
    handoffSpanIds: before === span.parentSpanId ? undefined : before,
  };
}

function toolCall(span: Span, { name, description, server_name, url }: JsonObject): Reading {
  return {
    kind: "tool",
    name,
    description,
    input: lone(inputOf(span)),
    output: lone(outputOf(span)),
    ownerNames: entity(span, "agent.")?.name,
    server: serverName(server_name) ?? serverName(url),
    unplaced: asText(name) === undefined,
  };
}

function byType(span: Span): Reading | undefined {
  const { attributes } = span;
  // The name `span.type` is not Monocle's alone.
  if ((attributes["monocle_apptrace.version"] ?? attributes["entity.1.type"]) === undefined) return undefined;
  const [subject = {}] = entitiesOf(span);
  switch (asText(attributes["span.type"])?.toLowerCase()) {
    // A framework's span has the content, and its `modelapi` child is the request. They merge as nested records.
    case "inference":
    case "inference.framework":
    case "inference.modelapi":
      return modelCall(span);
    case "agentic.invocation":
      return agentCall(span, subject);
    case "agentic.tool.invocation":
      return toolCall(span, subject);
    case "agentic.mcp.invocation":
      // A request that lists tools names none.
      return subject.name === undefined ? SKIP : toolCall(span, subject);
    case "agentic.delegation":
      // Under ADK it lies around a sub-agent's call, which the tree shows as a delegation.
      if (subject.type === "agent.adk") return WRAPPER;
      return { kind: "handoff", fromAgent: subject.from_agent, toAgent: subject.to_agent };
    case "retrieval":
      return { kind: "processing", name: "retrieval", input: lone(inputOf(span)), output: outputOf(span) };
    case "embedding":
    case "embedding.modelapi":
      return embedding(entity(span, "model.embedding")?.name);
    case "workflow":
    case "generic":
    case "agentic.request":
    case "agentic.turn":
      return WRAPPER;
    default:
      return undefined;
  }
}

export const monocle: Dialect = {
  name: "monocle",
  handlers: [{ match: { attribute: "span.type" }, read: byType }],
  sessionKeys: ["scope.agentic.session"],
};
