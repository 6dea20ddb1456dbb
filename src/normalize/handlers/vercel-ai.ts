/** The Vercel AI SDK. */
import { dig } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { asCount, asJson, asObject, asText, asTexts, membersOf } from "../read/values.ts";
import { type Dialect, embedding, from, json, type Reading, WRAPPER } from "./handler.ts";

const textOf = ({ attributes }: Span): unknown =>
  attributes["ai.response.text"] ?? attributes["ai.response.object"] ?? attributes["ai.result.text"];

/**
 * `generateText` and its kin loop over model and tool calls, so one that the caller named is an agent. Their usage is
 * always the sum of their requests'.
 */
function loop(span: Span): Reading {
  const name = span.attributes["ai.telemetry.functionId"];
  // OpenInference's processor hands a tool's error up to a loop that went on to finish.
  const finished = /^(stop|length)$/.test(asText(span.attributes["ai.response.finishReason"]) ?? "");
  const success = (finished && span.hasErrorStatus && !span.event("exception")) || undefined;
  if (asText(name) === undefined) return { ...WRAPPER, success };
  const prompt = asObject(span.attributes["ai.prompt"]);
  const noUsage = { inputTokens: null, outputTokens: null, totalTokens: null };
  return {
    kind: "agent",
    name,
    success,
    tentative: true,
    input: prompt?.prompt ?? prompt?.messages,
    output: textOf(span),
    ...noUsage,
  };
}

function byOperation(span: Span): Reading | undefined {
  const operation = asText(span.attributes["ai.operationId"]) ?? "";
  if (/\.do(Generate|Stream)$/.test(operation) && !/image|speech/i.test(operation)) return { kind: "llm" };
  if (operation === "ai.toolCall") return { kind: "tool" };
  if (operation.endsWith(".doEmbed")) return embedding();
  if (operation.endsWith(".doRerank")) return { kind: "processing", name: "rerank" };
  if (/^ai\.(generate|stream)(Text|Object)$/.test(operation)) return loop(span);
  return /^ai\.(embed|rerank|generate|stream)\w*$/.test(operation) ? WRAPPER : undefined;
}

function answer(span: Span): unknown {
  const calls = asJson(span.attributes["ai.response.toolCalls"] ?? span.attributes["ai.result.toolCalls"]);
  const content = textOf(span);
  return content === undefined && calls === undefined
    ? undefined
    : { role: "assistant", content, tool_calls: membersOf(calls) };
}

const METADATA = "ai.response.providerMetadata";

/** Before version 6 the count of input is Anthropic's own, which leaves out the cache. */
function inputExcludesCache(metadata: unknown, span: Span): true | undefined {
  const anthropic = dig(asJson(metadata), "anthropic");
  if (anthropic === undefined) return undefined;
  const recorded = asCount(span.attributes["ai.usage.inputTokens"] ?? span.attributes["ai.usage.promptTokens"]);
  const isVersion4 = dig(anthropic, "cacheReadInputTokens") !== undefined;
  return isVersion4 || (recorded !== undefined && recorded === dig(anthropic, "usage", "input_tokens")) || undefined;
}

/** Vercel's AI Gateway and OpenRouter say what they charged. */
function gatewayCost(value: unknown): unknown {
  if (typeof value === "string" && !value.includes('"cost"')) return undefined;
  const metadata = asJson(value);
  return dig(metadata, "gateway", "cost") ?? dig(metadata, "openrouter", "usage", "cost");
}

export const vercelAi: Dialect = {
  name: "vercel-ai",
  handlers: [{ match: { attribute: "ai.operationId" }, read: byOperation }],
  fields: {
    llm: {
      name: ["ai.model.id"],
      responseModel: ["ai.response.model"],
      provider: ["ai.model.provider"],
      responseId: ["ai.response.id"],
      temperature: ["ai.settings.temperature"],
      finishReason: ["ai.response.finishReason", "ai.finishReason"],
      inputTokens: ["ai.usage.inputTokens", "ai.usage.promptTokens"],
      outputTokens: ["ai.usage.outputTokens", "ai.usage.completionTokens"],
      totalTokens: ["ai.usage.totalTokens"],
      cacheReadTokens: [
        "ai.usage.inputTokenDetails.cacheReadTokens",
        "ai.usage.cachedInputTokens",
        json(METADATA, "anthropic", "usage", "cache_read_input_tokens"),
        json(METADATA, "anthropic", "cacheReadInputTokens"),
      ],
      cacheWriteTokens: [
        "ai.usage.inputTokenDetails.cacheWriteTokens",
        json(METADATA, "anthropic", "cacheCreationInputTokens"),
        json(METADATA, "bedrock", "usage", "cacheWriteInputTokens"),
      ],
      offeredTools: ["ai.prompt.tools"],
      promptName: [json("ai.telemetry.metadata.langfusePrompt", "name")],
      promptVersion: [json("ai.telemetry.metadata.langfusePrompt", "version")],
      cost: [from(METADATA, gatewayCost)],
      inputExcludesCache: [from(METADATA, inputExcludesCache)],
      reasoningTokens: ["ai.usage.outputTokenDetails.reasoningTokens", "ai.usage.reasoningTokens"],
      input: ["ai.prompt.messages"],
      output: [answer],
    },
    tool: {
      name: ["ai.toolCall.name"],
      toolCallId: ["ai.toolCall.id"],
      input: ["ai.toolCall.args", "ai.toolCall.input"],
      output: ["ai.toolCall.result", "ai.toolCall.output"],
    },
    processing: {
      model: ["ai.model.id"],
      inputTokens: ["ai.usage.tokens"],
      input: [({ attributes }) => asTexts(attributes["ai.values"])?.map((value) => asJson(value) ?? value), "ai.value"],
    },
  },
  // It appends the provider's API: "openai.responses".
  notProvider: /\.(chat|responses|messages|completions?)$/,
  sessionKeys: ["ai.telemetry.metadata.sessionId"],
};
