/** The OpenTelemetry GenAI conventions, with the habits of Strands, Mastra, any-agent and Anthropic's SDK. */

import { dig, isObject, type JsonObject } from "../../base/json.ts";
import { toolCallPart } from "../../behaviour/messages.ts";
import type { Attributes } from "../../spans/row.ts";
import type { Span, SpanEvent } from "../../spans/span.ts";
import { subjectOf } from "../read/spellings.ts";
import { asJson, asObject, asText, membersOf } from "../read/values.ts";
import { openAiAgents } from "./agent-sdks.ts";
import type { Dialect, FieldSources, Reading } from "./handler.ts";
import { costInParts, EVALUATOR, embedding, from, GUARDRAIL, json, SKIP, UNNAMED_AGENT, WRAPPER } from "./handler.ts";
import { langGraph } from "./langgraph.ts";

const EVALUATION_EVENT = "gen_ai.evaluation.result";

const MODEL_OPERATIONS = new Set(["chat", "generate_content", "text_completion", "call_llm"]);

function byOperation({ name, attributes }: Span): Reading | undefined {
  const operation = asText(attributes["gen_ai.operation.name"]) ?? "";
  // The conventions name a span "{operation} {subject}".
  const rest =
    name[operation.length] === " " && name.startsWith(operation) ? name.slice(operation.length + 1) : undefined;
  const subject = rest?.startsWith("[") ? rest.replace(/^\[(.*)\]$/, "$1") : rest;
  if (MODEL_OPERATIONS.has(operation)) return { kind: "llm", defaultName: subject };
  switch (operation) {
    case "invoke_agent":
      // The AI SDK names the span of an agent without a name after its model.
      if (subject !== undefined && subject === attributes["gen_ai.request.model"]) return { kind: "agent" };
      if ([langGraph, openAiAgents].some(({ wrapperNames }) => wrapperNames?.test(name))) return { kind: "agent" };
      return {
        kind: "agent",
        defaultName: subject ?? /^(.+)\.agent$/.exec(name)?.[1] ?? attributes["gen_ai.agent.id"] ?? UNNAMED_AGENT,
      };
    case "execute_tool":
      return { kind: "tool", defaultName: subject ?? name.replace(/^tool |\.tool$/, "") };
    case "agent_handoff":
      return { kind: "handoff" };
    case "embeddings":
      return embedding();
    case "retrieval":
      return { kind: "processing", name: operation };
    case "create_agent":
    case "fetch_response":
      return SKIP;
    case "invoke_workflow":
    case "execute_task":
    case "agent_step":
    case "plan":
      return WRAPPER;
    default:
      return byWordOf(operation) ?? (attributes["mastra.span.type"] === undefined ? undefined : WRAPPER);
  }
}

function byWordOf(operation: string): Reading | undefined {
  if (/^[a-z]+_memory(_store)?$/.test(operation)) return { kind: "processing", name: operation };
  if (operation.includes("guardrail")) return GUARDRAIL;
  return /evaluat|judge/.test(operation) ? EVALUATOR : undefined;
}

/** A score may also stand on the call that it is of, which a later row reads. */
function evaluationSpan({ name }: Span): Reading | undefined {
  return /\.(agent|chat|tool)$/.test(name) ? undefined : EVALUATOR;
}

/** Content stands on the span, or on events of this name where it is opted into separately. */
function content(key: string): (span: Span) => unknown {
  const holdsIt = ({ name, attributes }: SpanEvent): boolean =>
    name === "gen_ai.client.inference.operation.details" && attributes[key] !== undefined;
  return (span) => span.attributes[key] ?? span.events.findLast(holdsIt)?.attributes[key];
}

const outputMessages = content("gen_ai.output.messages");

/** Semantic Kernel and Azure's SDKs put an event's body in one attribute. */
function bodyOf(attributes: JsonObject): JsonObject {
  return asObject(attributes["gen_ai.event.content"]) ?? attributes;
}

/** LiveKit lists each call as JSON of its own. */
function callsIn({ tool_calls }: JsonObject): unknown[] {
  return membersOf(asJson(tool_calls)).map((call) => asJson(call));
}

/** The older conventions, which Strands follows, have an event a message. */
function inputEvents(span: Span): unknown {
  const messages = span.events.flatMap(({ name, attributes }) => {
    const role = /^gen_ai\.(system|user|assistant|tool)\.message$/.exec(name)?.[1];
    if (!role) return [];
    const body = bodyOf(attributes);
    const content = asJson(body.content) ?? body.content;
    return [{ role, content, id: body.id ?? body.tool_call_id, tool_calls: callsIn(body) }];
  });
  return messages.length > 0 ? messages : undefined;
}

function choiceOf(span: Span): JsonObject | undefined {
  const attributes = span.event("gen_ai.choice");
  return attributes && bodyOf(attributes);
}

/** The message is its content, as in Strands, or an object, or the event itself. */
function choiceEvent(span: Span): unknown {
  const choice = choiceOf(span);
  if (!choice) return undefined;
  const { message = choice } = choice;
  if (!isObject(message)) return { role: "assistant", content: message };
  const calls = callsIn(message.tool_calls === undefined ? choice : message);
  return message.content === undefined && calls.length === 0
    ? undefined
    : { role: "assistant", content: message.content, tool_calls: calls };
}

/** any-agent writes the answer's text, or a list of the tools that it asks for. */
function anyAgentOutput(value: unknown): unknown {
  const output = asText(value);
  const calls = asJson(output);
  if (!Array.isArray(calls) || dig(calls, 0, "tool.name") === undefined) return output;
  return {
    role: "assistant",
    parts: calls.map((call) => toolCallPart({ name: dig(call, "tool.name"), args: dig(call, "tool.args") })),
  };
}

function finishReasonOfMessage(span: Span): unknown {
  return dig(asJson(outputMessages(span)), 0, "finish_reason");
}

function failedStatus({ attributes }: Span): false | undefined {
  return attributes["gen_ai.tool.status"] === "error" || attributes["gen_ai.task.status"] === "failure"
    ? false
    : undefined;
}

/** Routing tools of OpenAI Agents and LangGraph. */
function transferTarget({ attributes, name }: Span): string | undefined {
  const tool =
    asText(attributes["gen_ai.tool.name"] ?? attributes["tool.name"]) ?? name.replace(/^(execute_)?tool |\.tool$/, "");
  return /^transfer_(?:back_)?to_(.+)$/.exec(tool)?.[1];
}

function evaluationIn(attributes: Attributes): JsonObject {
  return {
    name: attributes["gen_ai.evaluation.name"],
    score: attributes["gen_ai.evaluation.score.value"],
    label: attributes["gen_ai.evaluation.score.label"],
    explanation: attributes["gen_ai.evaluation.explanation"],
    responseId: attributes["gen_ai.response.id"],
  };
}

function evaluationEvents({ events }: Span): JsonObject[] | undefined {
  const isResult = ({ name }: SpanEvent): boolean => name === EVALUATION_EVENT;
  return events.some(isResult) ? events.filter(isResult).map(({ attributes }) => evaluationIn(attributes)) : undefined;
}

const serviceVersion = [({ resource }: Span) => resource["service.version"], "service.version"];

const prompt: FieldSources = { promptName: ["gen_ai.prompt.name"], promptVersion: ["gen_ai.prompt.version"] };

const usage: FieldSources = {
  inputTokens: ["gen_ai.usage.input_tokens"],
  outputTokens: ["gen_ai.usage.output_tokens"],
  totalTokens: ["gen_ai.usage.total_tokens"],
  cacheReadTokens: ["gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.details.cache_read_tokens"],
  cacheWriteTokens: [
    "gen_ai.usage.cache_write.input_tokens",
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_write_input_tokens",
    "gen_ai.usage.details.cache_write_tokens",
  ],
  reasoningTokens: ["gen_ai.usage.reasoning.output_tokens"],
  // The conventions have no cost. These are of OpenLIT, LiteLLM, Pydantic AI and Logfire, OpenRouter and any-agent.
  cost: [
    "gen_ai.usage.cost",
    "gen_ai.cost.total_cost",
    "litellm.cost.total",
    "operation.cost",
    "gen_ai.usage.total_cost",
    costInParts("gen_ai.usage.input_cost", "gen_ai.usage.output_cost"),
  ],
};

const input = [content("gen_ai.input.messages"), inputEvents];
const output = [outputMessages, choiceEvent];

export const otelGenAi: Dialect = {
  name: "otel-genai",
  handlers: [
    { match: { attribute: "gen_ai.operation.name" }, read: byOperation },
    { match: { prefix: "execute_tool " }, read: ({ name }) => ({ kind: "tool", defaultName: subjectOf(name) }) },
    { match: { name: "invoke_agent" }, read: () => ({ kind: "agent", defaultName: UNNAMED_AGENT }) },
    { match: { attribute: "gen_ai.evaluation.name" }, read: evaluationSpan },
  ],
  artifacts: {
    evaluations: [
      from("gen_ai.evaluation.name", (_name, { attributes }) => evaluationIn(attributes)),
      evaluationEvents,
    ],
  },
  fields: {
    call: {
      errorType: ["error.type"],
      success: [failedStatus],
      serviceVersion,
      agentVersion: ["gen_ai.agent.version"],
    },
    session: { serviceVersion },
    agent: {
      ...usage,
      ...prompt,
      offeredTools: ["gen_ai.tool.definitions", "gen_ai.agent.tools"],
      name: ["gen_ai.agent.name"],
      description: ["gen_ai.agent.description"],
      input: [...input, "mastra.agent_run.input"],
      output: [...output, "final_result", json("mastra.agent_run.output", "text")],
    },
    llm: {
      ...usage,
      ...prompt,
      offeredTools: [content("gen_ai.tool.definitions")],
      name: ["gen_ai.request.model"],
      responseModel: ["gen_ai.response.model"],
      provider: ["gen_ai.provider.name", "gen_ai.system"],
      responseId: ["gen_ai.response.id"],
      temperature: ["gen_ai.request.temperature"],
      finishReason: [
        "gen_ai.response.finish_reasons",
        finishReasonOfMessage,
        "anthropic.message.stop_reason",
        (span) => choiceOf(span)?.finish_reason,
      ],
      instructions: [content("gen_ai.system_instructions")],
      input,
      output: [...output, from("gen_ai.output", anyAgentOutput)],
    },
    tool: {
      name: ["gen_ai.tool.name"],
      description: ["gen_ai.tool.description"],
      toolCallId: ["gen_ai.tool.call.id"],
      toAgent: [transferTarget],
      input: [
        "gen_ai.tool.call.arguments",
        "gen_ai.tool.args",
        "tool_arguments",
        (span) => span.event("gen_ai.tool.message")?.content,
      ],
      output: [
        "gen_ai.tool.call.result",
        "tool_response",
        "anthropic.tool_result.content",
        from("gen_ai.output", asText),
        (span) => span.event("gen_ai.choice")?.message,
      ],
    },
    processing: {
      ...usage,
      model: ["gen_ai.request.model"],
      input: ["gen_ai.retrieval.query.text", "gen_ai.memory.query.text"],
      output: ["gen_ai.retrieval.documents", "gen_ai.memory.records"],
    },
    handoff: {
      name: ["gen_ai.tool.name", "tool.name"],
      fromAgent: ["gen_ai.handoff.from_agent"],
      toAgent: ["gen_ai.handoff.to_agent"],
    },
  },
};
