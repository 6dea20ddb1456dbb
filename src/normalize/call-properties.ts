import type { Interval } from "../behaviour/clock.ts";
import type { AnyNode, NodeProperties } from "../graph/types.ts";
import type { Call } from "./calls/call.ts";
import { keptAttributesOf } from "./labels.ts";
import type { Text } from "./read/payload.ts";
import { safeCallName, safeErrorType, safeFinishReason } from "./safe-names.ts";

/** Unix seconds and milliseconds, as the graph has them. */
export function timesOf({ start, end }: Interval, durationNanos = (end - start) * 1000): NodeProperties {
  return { startTime: start / 1e6, endTime: end / 1e6, duration: durationNanos / 1e6 };
}

/** A model goes by the name that was asked for, and by the one that answered only where that is all there is. */
export function nameOf({ kind, facts, spans }: Call): string | undefined {
  return facts.name ?? (kind === "llm" ? facts.responseModel : spans[0].name || undefined);
}

/** A name that a tool ran under is a program's. Any other may be a model's invention or a span's title, and so recorded text. */
export function makeNamesSafe(calls: Call[]): void {
  const ran = new Set(calls.filter(({ kind, facts }) => kind !== "processing" && facts.outcome.success).map(nameOf));
  const safe = (name: string | undefined): string | undefined =>
    name === undefined || ran.has(name) ? name : safeCallName(name);
  for (const call of calls) {
    const { kind, facts } = call;
    if (facts.requests?.some(({ name }) => safe(name) !== name))
      call.facts = { ...facts, requests: facts.requests.map(({ id, name }) => ({ id, name: safe(name) })) };
    if (kind === "llm" || kind === "agent") continue;
    const name = nameOf(call);
    if (safe(name) !== name) call.facts = { ...facts, name: safe(name) };
    if (call.otherNames.length > 0 && !ran.has(name)) call.otherNames = [...new Set(call.otherNames.map(safeCallName))];
  }
}

export function requestedToolsOf({ facts }: Call): string[] | undefined {
  const requested = facts.requests?.flatMap(({ name }) => name ?? []);
  return requested?.length ? requested : undefined;
}

function isIncomplete(text: Text | undefined): true | undefined {
  return text?.opaque === "cut" || text?.opaque === "hidden" || undefined;
}

/** Gemini and others say "stop" where OpenAI says "tool_calls". */
export function finishReasonOf({ facts }: Call): string | undefined {
  return facts.finishReason === "stop" && facts.requests ? "tool_call" : safeFinishReason(facts.finishReason);
}

const NODE_TYPES = { agent: "AgentCall", llm: "LLMCall", tool: "ToolCall", processing: "ProcessingCall" };

/** All calls get the same keys, which keeps reading them fast. The id is filled in later. */
export function propertiesOf(call: Call, sessionId: string): AnyNode {
  const { facts, spans, kind } = call;
  const { outcome, usage } = facts;
  const { startTime, endTime, duration } = timesOf(call, call.durationNanos);
  const [name, model] = [nameOf(call), kind === "llm" ? facts : undefined];
  return {
    id: "",
    node_type: NODE_TYPES[kind as keyof typeof NODE_TYPES],
    name,
    sessionId,
    startTime,
    endTime,
    duration,
    traceId: spans[0].traceId,
    spanId: spans[0].spanId,
    parentSpanId: spans[0].parentSpanId,
    spanIds: spans.length > 1 ? spans.map((span) => span.spanId) : undefined,
    otherNames: call.otherNames.length > 0 ? [...call.otherNames] : undefined,
    mergeEvidence: call.mergeEvidence.length > 0 ? [...call.mergeEvidence] : undefined,
    inputIncomplete: isIncomplete(facts.input),
    outputIncomplete: isIncomplete(facts.output),
    evaluates: call.evaluates || undefined,
    success: outcome.success,
    interrupted: outcome.interrupted,
    errorType: safeErrorType(outcome.errorType),
    errorMessage: outcome.errorMessage?.text,
    agentRole: facts.role,
    phase: facts.phase,
    graphInput: facts.graphState?.input,
    graphOutput: facts.graphState?.output,
    extraFields: facts.extra,
    ownerEvidence: call.ownerEvidence,
    promptTokenCount: usage?.input,
    completionTokenCount: usage?.output,
    totalTokenCount: usage?.total,
    cacheReadTokenCount: usage?.cacheRead,
    cacheWriteTokenCount: usage?.cacheWrite,
    reasoningTokenCount: usage?.reasoning,
    recordedCost: kind === "tool" ? undefined : facts.cost,
    toolCallId: kind === "tool" ? facts.toolCallId : undefined,
    server: kind === "tool" ? facts.server : undefined,
    keptAttributes: keptAttributesOf(spans),
    offeredTools: facts.offeredTools && (model || kind === "agent") ? [...facts.offeredTools] : undefined,
    promptName: facts.promptName,
    promptVersion: facts.promptVersion,
    agentVersion: facts.agentVersion,
    serviceVersion: call.otherServiceVersion,
    requestModel: kind === "processing" ? facts.model : model?.name,
    responseModel: model?.responseModel,
    modelUnrecorded: (model && name === undefined) || undefined,
    servedBy: model?.provider,
    temperature: model?.temperature,
    finishReason: model && finishReasonOf(call),
    responseId: model?.responseId,
    systemPromptDigest: model?.systemPromptDigest,
    requestedTools: model && requestedToolsOf(call),
  };
}
