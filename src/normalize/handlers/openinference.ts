/** Arize's OpenInference. */
import { dig, isObject, type JsonObject } from "../../base/json.ts";
import { fromLangChain, toMessages, toolCallPart } from "../../behaviour/messages.ts";
import type { Span } from "../../spans/span.ts";
import { mentionsServerTool } from "../read/server-tools.ts";
import { withoutGeneratedId } from "../read/spellings.ts";
import { asJson, asObject, asText, indexedAttributes, membersOf } from "../read/values.ts";
import type { Dialect, FieldSource, FieldSources, Reading } from "./handler.ts";
import { costInParts, EVALUATOR, embedding, from, GUARDRAIL, json, numbered, SKIP, WRAPPER } from "./handler.ts";

/** The OpenAI Agents instrumentation gives the kind AGENT to the span around a whole trace too, under any name. */
function wrapsTrace({ scope, attributes }: Span): boolean {
  if (!/openai.agents/.test(scope) || attributes["graph.node.id"] !== undefined) return false;
  // Early Python versions set no node id on real agents either, but only those have a system.
  return scope.startsWith("@arizeai/") || attributes["llm.system"] === undefined;
}

/** A span is named after the method that ran. */
const METHOD = /(?<=.)\.(?:__call__|_?a?(?:call|run|invoke|forward|execute)(?:_async)?)$/;

/** LlamaIndex gives the kind LLM to every method of a model's class, also to those that send nothing. */
function onlyPrepares({ name, attributes }: Span): boolean {
  return /\._?a?prepare_\w+$/.test(name) && attributes["llm.token_count.prompt"] === undefined;
}

/** Some instrumentations put an agent's name here, and others an id that is new in each run. */
function nodeId({ attributes }: Span): string | undefined {
  return withoutGeneratedId(asText(attributes["graph.node.id"]));
}

function toolOrHandoff({ name, attributes }: Span): Reading {
  const tool = asText(attributes["tool.name"]);
  // This lists a server's tools, and calls none.
  if (name === "mcp_tools" && tool === undefined) return SKIP;
  const handoff = /^handoff(?:$| to (.+))/.exec(name);
  if (!handoff || (tool !== undefined && !tool.startsWith("handoff")))
    return { kind: "tool", defaultName: name.replace(METHOD, "") };
  return { kind: "handoff", toAgent: handoff[1], fromAgent: asObject(attributes["input.value"])?.from_agent };
}

function byKind(span: Span): Reading | undefined {
  switch (asText(span.attributes["openinference.span.kind"])?.toUpperCase()) {
    case "AGENT":
      return wrapsTrace(span) ? WRAPPER : { kind: "agent", defaultName: span.name };
    case "LLM":
      return onlyPrepares(span) ? SKIP : { kind: "llm" };
    case "DECISION":
      return { kind: "llm" };
    case "TOOL":
      return toolOrHandoff(span);
    case "EMBEDDING":
      return embedding();
    case "RETRIEVER":
      return { kind: "processing", name: "retrieval" };
    case "RERANKER":
      return { kind: "processing", name: "rerank" };
    case "GUARDRAIL":
      return GUARDRAIL;
    case "EVALUATOR":
      return EVALUATOR;
    case "CHAIN":
    case "PROMPT":
      return WRAPPER;
    default:
      // LangChain's prompt templates and output parsers have the kind UNKNOWN.
      return "llm.prompt_template.template" in span.attributes || /Parser$/.test(span.name) ? WRAPPER : undefined;
  }
}

function toMessage(entry: unknown, role: string): JsonObject {
  const message = dig(entry, "message");
  if (!isObject(message)) return { role };
  const parts = membersOf(message.contents).map((part) => {
    const call = dig(part, "tool_call");
    return call ? toolCallPart(call) : dig(part, "message_content");
  });
  return {
    role: message.role ?? role,
    content: parts.length > 0 ? parts : isObject(message.content) ? membersOf(message.content) : message.content,
    tool_calls: membersOf(message.tool_calls).map((call) => dig(call, "tool_call")),
    function_call: message.function_call_name && {
      name: message.function_call_name,
      arguments: message.function_call_arguments_json,
    },
    tool_call_id: message.tool_call_id,
  };
}

function messages(prefix: string, role: string): FieldSource {
  return ({ attributes }) => indexedAttributes(attributes, prefix)?.map((entry) => toMessage(entry, role));
}

/**
 * For LangChain in JavaScript, the listed messages lack the tool calls, the ids of their results, and content that is a
 * list of parts. LangChain's own record of the same messages has them.
 */
function inputMessages({ attributes }: Span): unknown {
  const listed = indexedAttributes(attributes, "llm.input_messages.")?.map((entry) => toMessage(entry, "user"));
  const hasCalls = ({ tool_calls }: JsonObject): boolean => membersOf(tool_calls).length > 0;
  const lacksSomething = (message: JsonObject): boolean =>
    message.role === "tool" ? !message.tool_call_id || !message.content : !message.content && !hasCalls(message);
  const recorded = asText(attributes["input.value"]);
  if (!listed?.some(lacksSomething) || !recorded?.startsWith('{"messages"')) return listed;
  const whole = membersOf(dig(asJson(recorded), "messages", 0));
  if (whole.length !== listed.length) return listed;
  return listed.map((message, at) => {
    const item = whole[at];
    const own = isObject(item) ? fromLangChain(item) : undefined;
    return {
      ...message,
      content: message.content || own?.content,
      tool_calls: hasCalls(message) ? message.tool_calls : own?.tool_calls,
      tool_call_id: message.tool_call_id ?? own?.tool_call_id,
    };
  });
}

/** LangChain's own record of an answer. In JavaScript it is often the only one with the tool calls. */
function generation(...path: string[]): FieldSource {
  return from("output.value", (output) =>
    asText(output)?.startsWith('{"generations"') ? dig(asJson(output), "generations", 0, 0, ...path) : undefined,
  );
}

/** The messages leave out the tools that the provider ran, which only the whole response has. */
function responseWithServerTools({ attributes }: Span): unknown {
  const output = asText(attributes["output.value"]);
  if (output === undefined || !mentionsServerTool(output)) return undefined;
  const response = dig(asJson(output), "candidates", 0, "content") ?? asJson(output);
  return toMessages(response) && response;
}

function modelIn(parameters: unknown): unknown {
  const { model, model_name, model_id } = asObject(parameters) ?? {};
  return [model, model_name, model_id].find((value) => value !== undefined);
}

function documents(prefix: string): FieldSource {
  return ({ attributes }) => indexedAttributes(attributes, prefix);
}

/** Annotations and evaluations are two words for one thing. Each may be of the span, its trace or its session. */
const FEEDBACK = ["annotation", "evaluation"].flatMap((word) =>
  ["", "trace.", "session."].map((scope) => {
    const prefix = `${scope}${word}s.`;
    return { word, prefix, firstKey: `${prefix}0.${word}.name`, ofSession: scope !== "" };
  }),
);

function feedback(_kind: unknown, { attributes }: Span): object[] | undefined {
  const present = FEEDBACK.filter(({ firstKey }) => attributes[firstKey] !== undefined);
  if (present.length === 0) return undefined;
  return present.flatMap(({ word, prefix, ofSession }) =>
    (indexedAttributes(attributes, prefix) ?? []).map((entry) => ({ ...asObject(dig(entry, word)), ofSession })),
  );
}

const values: FieldSources = { input: ["input.value"], output: ["output.value"] };

const usage: FieldSources = {
  inputTokens: ["llm.token_count.prompt", "decision.token_count.input"],
  outputTokens: ["llm.token_count.completion", "decision.token_count.output"],
  totalTokens: ["llm.token_count.total"],
  cacheReadTokens: ["llm.token_count.prompt_details.cache_read"],
  cacheWriteTokens: ["llm.token_count.prompt_details.cache_write"],
  reasoningTokens: ["llm.token_count.completion_details.reasoning"],
  cost: ["llm.cost.total", costInParts("llm.cost.prompt", "llm.cost.completion")],
};

export const openInference: Dialect = {
  name: "openinference",
  handlers: [{ match: { attribute: "openinference.span.kind" }, read: byKind }],
  artifacts: {
    documents: [documents("retrieval.documents."), documents("reranker.output_documents.")],
    evaluations: [from("openinference.span.kind", feedback)],
  },
  fields: {
    agent: {
      ...values,
      ...usage,
      offeredTools: ["smolagents.tools_names"],
      name: ["agent.name", "graph.node.name", nodeId],
    },
    tool: {
      ...values,
      name: ["tool.name"],
      description: ["tool.description"],
      toolCallId: ["tool.id", "tool_call.id"],
    },
    processing: {
      ...values,
      ...usage,
      input: ["input.value", "reranker.query"],
      model: ["embedding.model_name", "reranker.model_name"],
    },
    llm: {
      ...usage,
      // `llm.model_name` is the model that answered, wherever the instrumentation knows that.
      name: ["llm.request.model_name", "decision.request.model_name", from("llm.invocation_parameters", modelIn)],
      responseModel: [
        "llm.response.model_name",
        "llm.model_name",
        "decision.response.model_name",
        "decision.model_name",
      ],
      provider: ["llm.provider", "llm.system", "decision.provider", "decision.system"],
      offeredTools: [numbered("llm.tools.", ".tool.json_schema")],
      promptName: ["prompt.id"],
      promptVersion: ["llm.prompt_template.version"],
      temperature: [json("llm.invocation_parameters", "temperature")],
      finishReason: ["llm.finish_reason", generation("generation_info", "finish_reason")],
      input: [inputMessages, "input.value"],
      output: [
        responseWithServerTools,
        generation("message"),
        messages("llm.output_messages.", "assistant"),
        "output.value",
      ],
    },
  },
};
