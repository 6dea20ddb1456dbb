/** Platforms record a model call as the client's whole request and response. This finds the parts in each client's form. */
import { dig, isObject, type JsonObject } from "../../base/json.ts";
import { asCount, asJson } from "./values.ts";

export interface Request {
  input?: unknown;
  instructions?: unknown;
  name?: unknown;
  temperature?: unknown;
  offeredTools?: unknown;
}

export interface Counts {
  inputTokens?: number;
  outputTokens?: number;
  totalTokens?: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
}

export interface Response {
  output?: unknown;
  finishReason?: unknown;
  responseModel?: unknown;
  usage?: unknown;
}

const LANGCHAIN_TYPES = new Map<unknown, string>([
  ["system", "system"],
  ["human", "user"],
  ["ai", "assistant"],
  ["AIMessageChunk", "assistant"],
  ["tool", "tool"],
]);

/** A message may stand in a `message` key, have LangChain's `type` for a role, or hold its calls apart or as JSON text. */
function plainMessage(value: unknown): unknown {
  const message = isObject(value) && value.role === undefined && isObject(value.message) ? value.message : value;
  if (!isObject(message)) return message;
  const role = message.role ?? LANGCHAIN_TYPES.get(message.type);
  if (role === undefined) return message;
  const calls = message.tool_calls ?? dig(message.additional_kwargs, "tool_calls");
  const listed = typeof calls === "string" ? asJson(calls) : calls;
  const opened = Array.isArray(listed) ? listed.map((call) => dig(call, "tool_call") ?? call) : listed;
  return { ...message, role, tool_calls: opened };
}

/** LangChain records a batch of conversations, and the Responses API lists reasoning beside messages. */
function plainMessages(list: unknown[]): unknown[] {
  return list
    .flat()
    .filter((item) => dig(item, "type") !== "reasoning")
    .map(plainMessage);
}

/** `input` is absent where the value has no form that is known. */
export function readRequest(value: unknown): Request {
  const request = asJson(value);
  if (Array.isArray(request)) return { input: plainMessages(request) };
  if (!isObject(request)) return {};
  // Any function may have an argument called `input`.
  const ofResponsesApi = request.model === undefined ? undefined : request.input;
  const given = request.messages ?? request.contents ?? request.prompts ?? ofResponsesApi;
  const lone = Array.isArray(given) && given.length === 1 && typeof given[0] === "string" ? given[0] : given;
  const input = Array.isArray(lone) ? plainMessages(lone) : lone;
  const instructions = request.system ?? request.instructions ?? dig(request.config, "system_instruction");
  return {
    input,
    instructions: Array.isArray(input) ? instructions : undefined,
    name: request.model ?? request.modelId,
    temperature: request.temperature,
    offeredTools: request.tools ?? dig(request.toolConfig ?? request.config, "tools"),
  };
}

function fromLangChain({ generations, llm_output, llmOutput }: JsonObject): Response {
  const first = dig(generations, 0, 0) ?? dig(generations, 0);
  const message = dig(first, "message");
  const members = dig(message, "kwargs") ?? message;
  const metadata = dig(members, "response_metadata");
  return {
    output: message ? plainMessage(message) : dig(first, "text"),
    finishReason: dig(first, "generation_info", "finish_reason") ?? dig(metadata, "stop_reason"),
    responseModel: dig(metadata, "model_name") ?? dig(llm_output, "model_name"),
    usage: dig(members, "usage_metadata") ?? dig(llm_output, "token_usage") ?? dig(llmOutput, "tokenUsage"),
  };
}

function answerIn(response: JsonObject): unknown {
  if (response.role !== undefined || LANGCHAIN_TYPES.has(response.type)) return plainMessage(response);
  const list = response.messages ?? response.output;
  if (Array.isArray(list)) return plainMessages(list);
  // Strands and the older GenAI events have the parts as JSON text.
  if (typeof response.message === "string" && "finish_reason" in response)
    return { role: "assistant", content: response.message };
  const choice = dig(response.choices, 0);
  const message =
    dig(choice, "message") ??
    dig(response.candidates, 0, "content") ??
    dig(response.output, "message") ??
    response.message ??
    (dig(response.content, "parts") && response.content);
  return isObject(message) ? plainMessage(message) : dig(choice, "text");
}

/** `output` is absent where the value has no form that is known. */
export function readResponse(value: unknown): Response {
  const response = asJson(value);
  if (Array.isArray(response)) {
    // The Vercel AI SDK lists the calls alone.
    const onlyCalls = dig(response, 0, "toolName") !== undefined;
    return { output: onlyCalls ? { role: "assistant", tool_calls: response } : plainMessages(response) };
  }
  if (!isObject(response)) return {};
  if (Array.isArray(response.generations)) return fromLangChain(response);
  const choice = dig(response.choices ?? response.candidates, 0) ?? response;
  return {
    output: answerIn(response),
    finishReason: dig(choice, "finish_reason") ?? response.stop_reason ?? response.stopReason,
    responseModel: response.model,
    usage: response.usage_metadata ?? response.usage,
  };
}

/** A client's own record of usage. The input includes the cache, also where the provider counts it apart. */
export function readCounts(value: unknown): Counts {
  const usage = asJson(value);
  const count = (...paths: string[]): number | undefined =>
    paths.map((path) => asCount(dig(usage, ...path.split(".")))).find((found) => found !== undefined);
  const input = count("input_tokens", "prompt_tokens", "inputTokens", "promptTokens", "prompt_token_count");
  const readApart = count("cache_read_input_tokens", "cacheReadInputTokens");
  const writtenApart = count("cache_creation_input_tokens", "cacheWriteInputTokens");
  // LiteLLM repeats Anthropic's keys beside OpenAI's, whose count of input has the cache in it.
  const apart = count("prompt_tokens") === undefined ? (readApart ?? 0) + (writtenApart ?? 0) : 0;
  return {
    inputTokens: input === undefined ? undefined : input + apart,
    outputTokens: count(
      "output_tokens",
      "completion_tokens",
      "outputTokens",
      "completionTokens",
      "candidates_token_count",
    ),
    totalTokens: count("total_tokens", "totalTokens", "total_token_count"),
    cacheReadTokens:
      readApart ??
      count(
        "input_token_details.cache_read",
        "prompt_tokens_details.cached_tokens",
        "input_tokens_details.cached_tokens",
        "cached_content_token_count",
      ),
    cacheWriteTokens: writtenApart ?? count("input_token_details.cache_creation"),
    reasoningTokens: count(
      "output_token_details.reasoning",
      "completion_tokens_details.reasoning_tokens",
      "output_tokens_details.reasoning_tokens",
      "thoughts_token_count",
    ),
  };
}
