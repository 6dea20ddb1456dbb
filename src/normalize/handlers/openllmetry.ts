/** Traceloop's OpenLLMetry. Its newer spans also carry the GenAI conventions. */
import { dig, isObject, type JsonObject } from "../../base/json.ts";
import type { Attributes } from "../../spans/row.ts";
import type { Span } from "../../spans/span.ts";
import { subjectOf } from "../read/spellings.ts";
import { asJson, asText, indexedAttributes } from "../read/values.ts";
import {
  type Dialect,
  embedding,
  type FieldSources,
  numbered,
  type Opened,
  type Reading,
  SKIP,
  WRAPPER,
} from "./handler.ts";

/** In JavaScript, LangChain's tools are tasks that go by their class. Only a result has the tool's own name. */
function toolTask(attributes: Attributes, defaultName: string): Reading {
  const name = dig(asJson(attributes["traceloop.entity.output"]), "kwargs", "name");
  return { kind: "tool", name, defaultName, input: dig(asJson(attributes["traceloop.entity.input"]), "args", 0) };
}

function byKind({ name, attributes }: Span): Reading | undefined {
  const defaultName = subjectOf(name);
  switch (attributes["traceloop.span.kind"]) {
    case "agent":
      // `create_agent` has this kind too.
      return attributes["gen_ai.operation.name"] === "create_agent"
        ? SKIP
        : { kind: "agent", defaultName, detached: true };
    case "tool":
      return { kind: "tool", defaultName };
    case "handoff":
      return { kind: "handoff" };
    case "task":
    case "workflow":
      if (attributes["gen_ai.operation.name"] === "execute_tool") return toolTask(attributes, defaultName);
      // Such a span may also say `invoke_agent`, and then repeats the agent span above it.
      if (attributes["embedding.model_name"] !== undefined) return embedding(attributes["embedding.model_name"]);
      return attributes["llm.request.type"] === undefined && attributes["gen_ai.operation.name"] !== "chat"
        ? WRAPPER
        : undefined;
    default:
      return undefined;
  }
}

function byRequestType({ attributes }: Span): Reading {
  // LiteLLM writes the name of its function: `aembedding`, `arerank`.
  const type = asText(attributes["llm.request.type"]) ?? "";
  if (type.includes("embed")) return embedding();
  return type.includes("rerank") ? { kind: "processing", name: "rerank" } : { kind: "llm" };
}

function messages(prefix: string, role: string): (span: Span) => unknown {
  return ({ attributes }) =>
    indexedAttributes(attributes, prefix)?.map((message) => (isObject(message) ? { role, ...message } : message));
}

/** A decorator's record of a Python call. */
function pythonCall({ args, kwargs }: JsonObject): Opened | undefined {
  if (!Array.isArray(args) || !isObject(kwargs)) return undefined;
  if (args.length === 0) return { value: kwargs };
  return { value: args.length === 1 && Object.keys(kwargs).length === 0 ? args[0] : { ...args, ...kwargs } };
}

const entity: FieldSources = {
  name: ["traceloop.entity.name"],
  input: ["traceloop.entity.input"],
  output: ["traceloop.entity.output"],
};

const usage: FieldSources = {
  inputTokens: ["gen_ai.usage.prompt_tokens"],
  outputTokens: ["gen_ai.usage.completion_tokens"],
  totalTokens: ["llm.usage.total_tokens"],
  cacheReadTokens: ["gen_ai.usage.cache_read_input_tokens"],
  cacheWriteTokens: ["gen_ai.usage.cache_creation_input_tokens"],
  reasoningTokens: ["gen_ai.usage.reasoning_tokens", "llm.usage.reasoning_tokens"],
};

/** These pass on the provider's count of input, which leaves out the cache. */
const CACHE_APART = new Set([
  "@traceloop/instrumentation-anthropic",
  "@traceloop/instrumentation-bedrock",
  "opentelemetry.instrumentation.bedrock",
]);

/** Its instrumentation of OpenAI Agents has no name for the SDK's spans around a turn or a task. */
function unknownStep({ scope, attributes }: Span): Reading | undefined {
  return scope.endsWith(".openai_agents") && attributes["gen_ai.operation.name"] === "unknown" ? WRAPPER : undefined;
}

export const openLLMetry: Dialect = {
  name: "openllmetry",
  handlers: [
    { match: { attribute: "traceloop.span.kind" }, read: byKind },
    { match: { attribute: "llm.request.type" }, read: byRequestType },
    { match: { name: "unknown" }, read: unknownStep },
  ],
  envelopes: [pythonCall],
  housekeeping: [{ prefix: "goto " }],
  fields: {
    agent: { ...entity, ...usage },
    tool: entity,
    processing: { ...usage, input: ["traceloop.entity.input"] },
    llm: {
      ...usage,
      offeredTools: [numbered("llm.request.functions.", ".name")],
      promptName: ["traceloop.prompt.key"],
      promptVersion: ["traceloop.prompt.version"],
      inputExcludesCache: [({ scope }) => CACHE_APART.has(scope) || undefined],
      finishReason: ["gen_ai.completion.0.finish_reason", "llm.response.finish_reason", "llm.response.stop_reason"],
      input: [messages("gen_ai.prompt.", "user")],
      output: [messages("gen_ai.completion.", "assistant")],
    },
  },
  sessionKeys: ["traceloop.association.properties.session_id", "traceloop.association.properties.thread_id"],
};
