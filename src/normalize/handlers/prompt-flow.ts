/** Microsoft's Prompt flow. Its attribute names are too plain to look for on other spans. It marks no agents or tools. */
import { dig } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { asJson, asText } from "../read/values.ts";
import { type Dialect, embedding, type Reading, SKIP, WRAPPER } from "./handler.ts";

/** Some versions have a value as an attribute, some as an event, and some as both. */
function recorded(span: Span, event: string, attribute: string): unknown {
  return span.event(`promptflow.${event}`)?.payload ?? span.attributes[attribute];
}

function usageOf({ attributes }: Span): Partial<Reading> {
  return {
    inputTokens: attributes["llm.usage.prompt_tokens"] ?? attributes["llm.token_count.prompt"],
    outputTokens: attributes["llm.usage.completion_tokens"] ?? attributes["llm.token_count.completion"],
    totalTokens: attributes["llm.usage.total_tokens"],
  };
}

function modelCall(span: Span): Reading {
  const inputs = recorded(span, "function.inputs", "inputs");
  const request = asJson(inputs);
  const response = asJson(recorded(span, "function.output", "output"));
  return {
    ...usageOf(span),
    kind: "llm",
    name: dig(request, "model"),
    temperature: dig(request, "temperature"),
    responseModel: span.attributes["llm.response.model"] ?? dig(response, "model"),
    responseId: dig(response, "id"),
    finishReason: dig(response, "choices", 0, "finish_reason"),
    cacheReadTokens: dig(response, "usage", "prompt_tokens_details", "cached_tokens"),
    reasoningTokens: dig(response, "usage", "completion_tokens_details", "reasoning_tokens"),
    input: dig(request, "messages") ?? dig(request, "prompt") ?? inputs,
    output: recorded(span, "llm.generated_message", "llm.generated_message") ?? dig(response, "choices", 0, "message"),
  };
}

function byType(span: Span): Reading | undefined {
  const { name, attributes } = span;
  // This is the reading of a stream, with the type of the earlier span that opened it.
  if (name.startsWith("Iterated(")) return SKIP;
  switch (asText(attributes.span_type)?.toLowerCase()) {
    case "llm":
      return modelCall(span);
    case "embedding":
      return { ...usageOf(span), ...embedding(attributes["llm.response.model"] ?? attributes["embedding.model"]) };
    case "retrieval":
      return {
        kind: "processing",
        name: "retrieval",
        input: recorded(span, "retrieval.query", "retrieval.query"),
        output: recorded(span, "retrieval.documents", "retrieval.documents"),
      };
    case "flow":
    case "function":
    case "langchain":
      return WRAPPER;
    default:
      return undefined;
  }
}

export const promptFlow: Dialect = {
  name: "prompt-flow",
  handlers: [{ match: { attribute: "framework", equals: "promptflow" }, read: byType }],
};
