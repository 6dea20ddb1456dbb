/** Google's Genkit. A flow that calls a model is an agent. */
import { dig } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { asJson } from "../read/values.ts";
import { type Dialect, EVALUATOR, embedding, type Reading, WRAPPER } from "./handler.ts";

function modelCall(name: unknown, request: unknown, response: unknown): Reading {
  const usage = (key: string): unknown => dig(response, "usage", key);
  return {
    kind: "llm",
    name,
    input: dig(request, "messages"),
    output: dig(response, "message"),
    offeredTools: dig(request, "tools"),
    finishReason: dig(response, "finishReason"),
    inputTokens: usage("inputTokens"),
    outputTokens: usage("outputTokens"),
    totalTokens: usage("totalTokens"),
    cacheReadTokens: usage("cachedContentTokens"),
    reasoningTokens: usage("thoughtsTokens"),
  };
}

function bySubtype({ attributes }: Span): Reading {
  const [name, input, output] = [attributes["genkit:name"], attributes["genkit:input"], attributes["genkit:output"]];
  switch (attributes["genkit:metadata:subtype"]) {
    case "flow":
      return { kind: "agent", name, input, output, tentative: true };
    case "model":
      return modelCall(name, asJson(input), asJson(output));
    case "tool":
      return { kind: "tool", name, input, output };
    case "embedder":
      return embedding(name);
    case "retriever":
      return { kind: "processing", name: "retrieval", input, output };
    case "evaluator":
      return EVALUATOR;
    default:
      return WRAPPER;
  }
}

export const genkit: Dialect = { name: "genkit", handlers: [{ match: { attribute: "genkit:type" }, read: bySubtype }] };
