/** LangSmith's runs and its OpenTelemetry export. Model and tool spans follow the GenAI conventions, but hold their client's own JSON. */
import { dig, isObject } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { readCounts, readRequest, readResponse } from "../read/exchange.ts";
import { asJson } from "../read/values.ts";
import { type Dialect, embedding, type FieldSource, from, type Reading, WRAPPER } from "./handler.ts";

const KIND = "langsmith.span.kind";
const PROMPT = "gen_ai.prompt";
const COMPLETION = "gen_ai.completion";

/** The attributes come first where they and the recorded exchange both tell something. */
function modelCall({ attributes }: Span): Reading {
  const { name, temperature, ...request } = readRequest(attributes[PROMPT]);
  const { usage, ...response } = readResponse(attributes[COMPLETION]);
  const reported = asJson(attributes["langsmith.metadata.usage_metadata"] ?? usage);
  const counts = readCounts(reported);
  return {
    kind: "llm",
    ...request,
    ...response,
    ...counts,
    cost: dig(reported, "total_cost") ?? { input: dig(reported, "input_cost"), output: dig(reported, "output_cost") },
    name: attributes["gen_ai.request.model"] ?? name,
    temperature: attributes["gen_ai.request.temperature"] ?? temperature,
    inputTokens: attributes["gen_ai.usage.input_tokens"] ?? counts.inputTokens,
    outputTokens: attributes["gen_ai.usage.output_tokens"] ?? counts.outputTokens,
    totalTokens: attributes["gen_ai.usage.total_tokens"] ?? counts.totalTokens,
  };
}

function byKind(span: Span): Reading | undefined {
  const kind = span.attributes[KIND];
  if (kind === "llm") return modelCall(span);
  if (kind === "retriever") return { kind: "processing", name: "retrieval" };
  if (kind === "embedding") return embedding();
  // A prompt template has the operation `chat`.
  return kind === "chain" || kind === "prompt" || kind === "parser" ? WRAPPER : undefined;
}

/** Inputs and outputs are always objects, so a value that is none stands alone under one of `keys`. */
function content(attribute: string, ...keys: string[]): FieldSource[] {
  const read = (kind: unknown, { attributes }: Span): unknown => {
    const value = kind && (asJson(attributes[attribute]) ?? attributes[attribute]);
    if (!isObject(value)) return value;
    const [only, ...others] = Object.keys(value);
    // A run that failed has empty outputs.
    if (only === undefined) return attribute === COMPLETION ? undefined : value;
    return others.length === 0 && keys.includes(only) ? value[only] : value;
  };
  return [from(KIND, read)];
}

const input = content(PROMPT, "input");
const output = content(COMPLETION, "output", "outputs");

export const langSmith: Dialect = {
  name: "langsmith",
  handlers: [{ match: { attribute: KIND }, read: byKind }],
  fields: {
    call: {
      promptName: ["langsmith.metadata.lc_hub_repo"],
      promptVersion: ["langsmith.metadata.lc_hub_commit_hash"],
      serviceVersion: ["langsmith.metadata.revision_id"],
    },
    llm: { input, output },
    tool: { name: ["langsmith.trace.name"], input, output },
    processing: { input, output },
  },
  sessionKeys: ["langsmith.metadata.session_id", "langsmith.metadata.thread_id", "langsmith.metadata.conversation_id"],
};
