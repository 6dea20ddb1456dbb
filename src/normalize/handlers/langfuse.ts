/** Langfuse's SDKs. They mark a failure with a level, and leave the span's status unset. */
import type { Span } from "../../spans/span.ts";
import { cachedLast } from "../read/cached.ts";
import { readRequest, readResponse } from "../read/exchange.ts";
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

const INPUT = "langfuse.observation.input";
const OUTPUT = "langfuse.observation.output";
const COST = "langfuse.observation.cost_details";
const MODEL = "langfuse.observation.model.name";

const requestIn = cachedLast(readRequest);

function success({ attributes }: Span): false | undefined {
  return attributes["langfuse.observation.level"] === "ERROR" ? false : undefined;
}

function byType(span: Span): Reading {
  const type = span.attributes["langfuse.observation.type"];
  if (type === "agent" || type === "tool") return { kind: type, defaultName: span.name };
  if (type === "generation") return { kind: "llm" };
  if (type === "embedding") return embedding(span.attributes[MODEL]);
  if (type === "guardrail") return GUARDRAIL;
  if (type === "retriever") return { kind: "processing", name: "retrieval" };
  return { ...(type === "evaluator" ? EVALUATOR : WRAPPER), success: success(span) };
}

/** Langfuse renames a span after its `logfire.msg`, which hides the name that Pydantic AI's older agent spans go by. */
function renamedAgent({ name, attributes }: Span): Reading | undefined {
  return name === attributes["logfire.msg"] ? { kind: "agent", name: attributes.agent_name } : undefined;
}

/** Each integration has its own keys. The total tells whether the parts are counted apart. */
function tokens(...keys: string[]): FieldSource[] {
  return keys.map((key) => json("langfuse.observation.usage_details", ...key.split(".")));
}

export const langfuse: Dialect = {
  name: "langfuse",
  handlers: [
    { match: { suffix: " run", attribute: "agent_name" }, read: renamedAgent },
    { match: { attribute: "langfuse.observation.type" }, read: byType },
  ],
  fields: {
    call: {
      success: [success],
      errorMessage: ["langfuse.observation.status_message"],
      cost: [COST],
      serviceVersion: ["langfuse.release"],
      input: [INPUT],
      output: [OUTPUT],
    },
    agent: { agentVersion: ["langfuse.version"] },
    processing: {
      model: [MODEL],
      inputTokens: tokens("input", "input_tokens", "prompt_tokens"),
      totalTokens: tokens("total", "total_tokens"),
    },
    llm: {
      responseModel: [MODEL],
      temperature: [json("langfuse.observation.model.parameters", "temperature")],
      instructions: [from(INPUT, (request) => requestIn(request).instructions)],
      input: [from(INPUT, (request) => requestIn(request).input)],
      offeredTools: [from(INPUT, (request) => requestIn(request).offeredTools)],
      promptName: ["langfuse.observation.prompt.name"],
      promptVersion: ["langfuse.observation.prompt.version"],
      output: [from(OUTPUT, (response) => readResponse(response).output)],
      finishReason: [from(OUTPUT, (response) => readResponse(response).finishReason)],
      inputTokens: tokens("input", "input_tokens", "prompt_tokens"),
      outputTokens: tokens("output", "output_tokens", "completion_tokens"),
      totalTokens: tokens("total", "total_tokens"),
      cacheReadTokens: tokens(
        "input_cached_tokens",
        "input_cache_read",
        "cache_read_input_tokens",
        "prompt_tokens_details.cached_tokens",
      ),
      cacheWriteTokens: tokens("input_cache_creation", "cache_creation_input_tokens"),
      reasoningTokens: tokens(
        "output_reasoning_tokens",
        "output_reasoning",
        "completion_tokens_details.reasoning_tokens",
      ),
    },
  },
  sessionKeys: ["langfuse.session.id"],
};
