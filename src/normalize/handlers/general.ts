/** The last row of the table. It goes by what a span holds, whatever its operation is called. */
import type { Attributes } from "../../spans/row.ts";
import type { Span } from "../../spans/span.ts";
import { asText } from "../read/values.ts";
import { embedding, followsOtherConventions, type Reading } from "./handler.ts";
import { mcpToolCall } from "./mcp.ts";

const TOOL_KEYS = [
  "gen_ai.tool.name",
  "tool.name",
  "tool_name",
  "ai.toolCall.name",
  "mcp.tool.name",
  "tool_call.function.name",
];
const MODEL_KEYS = [
  "gen_ai.request.model",
  "gen_ai.response.model",
  "llm.request.model_name",
  "llm.response.model_name",
  "llm.model_name",
  "embedding.model_name",
  "ai.model.id",
  "langfuse.observation.model.name",
];
const USAGE_KEYS = [
  ...["input", "output", "prompt", "completion", "total"].map((part) => `gen_ai.usage.${part}_tokens`),
  ...["prompt", "completion", "total"].map((part) => `llm.token_count.${part}`),
  ...["inputTokens", "outputTokens", "promptTokens", "completionTokens", "tokens"].map((part) => `ai.usage.${part}`),
  "llm.usage.total_tokens",
  "langfuse.observation.usage_details",
];

function firstOf(attributes: Attributes, keys: string[]): string | undefined {
  for (const key of keys) {
    const value = asText(attributes[key]);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** What the span says that it does, as lower-case words. */
function wordsOf({ name, attributes }: Span): string {
  return (asText(attributes["gen_ai.operation.name"]) ?? name.slice(0, 200))
    .replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z]+/g, " ")
    .toLowerCase();
}

export function toolCall(span: Span): Reading | undefined {
  const name = firstOf(span.attributes, TOOL_KEYS);
  return name === undefined ? mcpToolCall(span) : { kind: "tool", name };
}

/** `needsBoth`: a wrapper may inherit a model's name or sum up usage, so one of the two says nothing there. */
export function modelCall(span: Span, needsBoth: boolean): Reading | undefined {
  const { attributes } = span;
  const model = firstOf(attributes, MODEL_KEYS);
  const hasUsage = USAGE_KEYS.some((key) => attributes[key] !== undefined);
  if (needsBoth ? model === undefined || !hasUsage : model === undefined && !hasUsage) return undefined;
  // A model's name alone may have been handed down to a request that the model call made.
  if (!hasUsage && followsOtherConventions(span) && attributes["gen_ai.operation.name"] === undefined) return undefined;
  const said = `${wordsOf(span)} ${model}`;
  if (/embed/i.test(said) || attributes["embedding.model_name"] !== undefined) return embedding(model);
  return /rerank/i.test(said) ? { kind: "processing", name: "rerank", model } : { kind: "llm" };
}

/** Whether it goes by a word for what runs other calls, and so sums up their usage. */
export function isNamedLikeWrapper(span: Span): boolean {
  return /\b(agent|workflow|chain|graph|crew|flow|pipeline|session|turn|step|task|loop|run)\b/.test(wordsOf(span));
}

const TOOL_ATTRIBUTES =
  /^(gen_ai\.(operation\.name|tool\.call\.|memory\.)|tool_call\.|tool\.(id|args|arguments|parameters)|ai\.toolCall\.)/;
const AGENT_ATTRIBUTES =
  /^(gen_ai\.(request|response|usage|input|output|prompt|completion)\b|llm\.(input|output|token|prompts)|ai\.(prompt|response)\b|agent\.name|openinference\.span\.kind|mlflow\.spanType)/;
const REQUEST_OR_QUERY = /^(HTTP|GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|SELECT|INSERT|UPDATE)\b|^\//;

/**
 * How a span that is no call still looks like agent work: as a step of its own, or as a run, which calls below it would
 * account for.
 */
export function agentWorkIn(span: Span): "step" | "run" | undefined {
  if (followsOtherConventions(span) || REQUEST_OR_QUERY.test(span.name)) return undefined;
  const keys = Object.keys(span.attributes);
  const words = wordsOf(span);
  if (/\b(tool|tools call|function call)\b/.test(words) || keys.some((key) => TOOL_ATTRIBUTES.test(key))) return "step";
  const named = /\b((?<!user )(sub)?agent|llm|handoff|chat completions?)\b/.test(words);
  return named || keys.some((key) => AGENT_ATTRIBUTES.test(key)) ? "run" : undefined;
}
