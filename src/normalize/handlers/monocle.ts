/** Monocle. A span lists the things that it involves as numbered entities, and has its content and usage in events. */
import { dig, isObject } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { toolCallPart } from "../read/messages.ts";
import { asJson, asText, indexedAttributes, membersOf } from "../read/values.ts";
import { type Dialect, embedding, type Reading, WRAPPER } from "./handler.ts";
import { serverName } from "./mcp.ts";

function inEvent({ events }: Span, event: string, ...keys: string[]): unknown {
  const holders = events.filter(({ name }) => name === event);
  return keys.flatMap((key) => holders.map(({ attributes }) => attributes[key])).find((value) => value !== undefined);
}

/** The first entity whose type, such as `model.llm.gpt-4o`, starts so. */
function entity({ attributes }: Span, type: string): unknown {
  return indexedAttributes(attributes, "entity.")?.find((each) =>
    asText(dig(each, "type"))?.toLowerCase().startsWith(type),
  );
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
  const provider = asText(dig(entity(span, "inference."), "type"))?.slice("inference.".length);
  return {
    kind: "llm",
    name: dig(entity(span, "model.llm"), "name"),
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

function namedCall(kind: "agent" | "tool", span: Span): Reading {
  const { attributes } = span;
  const read = kind === "agent" ? conversation : lone;
  return {
    kind,
    name: attributes["entity.1.name"],
    description: attributes["entity.1.description"],
    input: read(inputOf(span)),
    output: read(outputOf(span)),
  };
}

function toolCall(span: Span): Reading {
  const { attributes } = span;
  return {
    ...namedCall("tool", span),
    ownerNames: dig(entity(span, "agent."), "name"),
    server: serverName(attributes["entity.1.server_name"]) ?? serverName(attributes["entity.1.url"]),
    unplaced: asText(attributes["entity.1.name"]) === undefined,
  };
}

function byType(span: Span): Reading | undefined {
  const { attributes } = span;
  // The name `span.type` is not Monocle's alone.
  if ((attributes["monocle_apptrace.version"] ?? attributes["entity.1.type"]) === undefined) return undefined;
  switch (asText(attributes["span.type"])?.toLowerCase()) {
    // A framework's span has the content, and its `modelapi` child is the request. They merge as nested records.
    case "inference":
    case "inference.framework":
    case "inference.modelapi":
      return modelCall(span);
    case "agentic.invocation":
      return namedCall("agent", span);
    case "agentic.tool.invocation":
    case "agentic.mcp.invocation":
      return toolCall(span);
    case "agentic.delegation":
      // Under ADK it lies around a sub-agent's call, which the tree shows as a delegation.
      if (attributes["entity.1.type"] === "agent.adk") return WRAPPER;
      return {
        kind: "handoff",
        fromAgent: attributes["entity.1.from_agent"],
        toAgent: attributes["entity.1.to_agent"],
      };
    case "retrieval":
      return { kind: "processing", name: "retrieval", input: lone(inputOf(span)), output: outputOf(span) };
    case "embedding":
    case "embedding.modelapi":
      return embedding(dig(entity(span, "model.embedding"), "name"));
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
