/** MLflow Tracing. Its SDK writes every attribute's value as JSON, which an export may or may not have decoded. */

import { dig } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { type Counts, readCounts, readRequest, readResponse } from "../read/exchange.ts";
import { asCount, asJson, asObject, asText } from "../read/values.ts";
import {
  type Dialect,
  EVALUATOR,
  embedding,
  type FieldSource,
  from,
  GUARDRAIL,
  json,
  type Reading,
  WRAPPER,
} from "./handler.ts";
import { graphNode } from "./langgraph.ts";

const INPUTS = "mlflow.spanInputs";
const PROMPTS = "mlflow.linkedPrompts";
const OUTPUTS = "mlflow.spanOutputs";

function decoded(value: unknown): unknown {
  if (value === "null") return undefined;
  return typeof value === "string" && value.startsWith('"') ? (asJson(value) ?? value) : value;
}

const read = ({ attributes }: Span, key: string): unknown => decoded(attributes[key]);

/** Older versions number the spans that share a name. Only a decorated function's span says what it was called. */
function nameOf(span: Span): string {
  const stem = span.name.replace(/_\d{1,9}$/, "");
  return stem === read(span, "mlflow.spanFunctionName") ? stem : span.name;
}

/** In older versions only the client's own record has the usage. */
function countsOf(span: Span, own: unknown): Counts {
  const usage = asObject(read(span, "mlflow.chat.tokenUsage"));
  if (!usage) return readCounts(own ?? read(span, "usage"));
  return {
    inputTokens: asCount(usage.input_tokens),
    outputTokens: asCount(usage.output_tokens),
    totalTokens: asCount(usage.total_tokens),
    cacheReadTokens: asCount(usage.cache_read_input_tokens),
    cacheWriteTokens: asCount(usage.cache_creation_input_tokens),
  };
}

function modelCall(span: Span): Reading {
  const request = readRequest(read(span, INPUTS));
  const { usage, ...response } = readResponse(read(span, OUTPUTS));
  const parameters = asObject(read(span, "invocation_params")) ?? {};
  // Version 2 lists the request's messages and the answer together, in OpenAI's form.
  const chat = asJson(read(span, "mlflow.chat.messages"));
  const answered = Array.isArray(chat) && dig(chat.at(-1), "role") === "assistant" && !span.hasErrorStatus;
  return {
    kind: "llm",
    ...request,
    ...response,
    ...(answered && { input: chat.slice(0, -1), output: chat.at(-1) }),
    ...countsOf(span, usage),
    name:
      request.name ??
      parameters.model ??
      parameters.model_name ??
      read(span, "mlflow.llm.model") ??
      read(span, "model"),
    provider: read(span, "mlflow.llm.provider") ?? asObject(read(span, "metadata"))?.ls_provider,
    temperature: request.temperature ?? parameters.temperature ?? read(span, "temperature"),
  };
}

function toolCall(span: Span): Reading {
  // The OpenAI Agents integration gives a guardrail this type.
  if (read(span, INPUTS) === undefined && /^\{"triggered": ?(true|false)\}$/.test(asText(read(span, OUTPUTS)) ?? ""))
    return GUARDRAIL;
  // Some integrations name the span after the method that runs every tool.
  const named = /^[A-Z]\w*\.\w+$/.test(span.name) ? read(span, "name") : undefined;
  return {
    kind: "tool",
    name: read(span, "tool_name") ?? named,
    defaultName: nameOf(span),
    toolCallId: read(span, "tool_call_id"),
  };
}

function chain(span: Span): Reading {
  const name = span.name.replace(/_\d{1,9}$/, "");
  const node = asText(asObject(read(span, "metadata"))?.langgraph_node);
  if (node === span.name || node === name) return graphNode(node);
  const toAgent = name === "Handoff" ? asObject(read(span, OUTPUTS))?.to_agent : undefined;
  return toAgent ? { kind: "handoff", toAgent, fromAgent: asObject(read(span, INPUTS))?.from_agent } : WRAPPER;
}

function agent(span: Span): Reading {
  if (/^AgentRunner\.run(_streamed)?(_\d+)?$/.test(span.name)) return WRAPPER;
  // The output of an agent of the OpenAI Agents SDK is only the name of its type.
  return { kind: "agent", defaultName: nameOf(span), output: "output_type" in span.attributes ? null : undefined };
}

function byType(span: Span): Reading | undefined {
  switch (asText(read(span, "mlflow.spanType"))?.toUpperCase()) {
    case "AGENT":
      return agent(span);
    case "LLM":
    case "CHAT_MODEL":
      return modelCall(span);
    case "TOOL":
      return toolCall(span);
    case "EMBEDDING":
      return {
        ...embedding(read(span, "mlflow.llm.model") ?? read(span, "model")),
        ...countsOf(span, asObject(read(span, OUTPUTS))?.usage),
      };
    case "RETRIEVER":
      return { kind: "processing", name: "retrieval" };
    case "RERANKER":
      return { kind: "processing", name: "rerank" };
    case "MEMORY":
      return { kind: "processing", name: "memory" };
    case "GUARDRAIL":
      return GUARDRAIL;
    case "EVALUATOR":
      return EVALUATOR;
    case "CHAIN":
      return chain(span);
    case "PARSER":
    case "WORKFLOW":
    case "TASK":
    case "UNKNOWN":
      return WRAPPER;
    default:
      return undefined;
  }
}

const content = (key: string): FieldSource[] => [from(key, decoded)];

export const mlflow: Dialect = {
  name: "mlflow",
  handlers: [{ match: { attribute: "mlflow.spanType" }, read: byType }],
  fields: {
    call: {
      cost: content("mlflow.llm.cost"),
      promptName: [json(PROMPTS, 0, "name")],
      promptVersion: [json(PROMPTS, 0, "version")],
      input: content(INPUTS),
      output: content(OUTPUTS),
    },
    llm: { offeredTools: ["mlflow.chat.tools"] },
  },
  sessionKeys: ["mlflow.trace.session"],
};
