import type { NodeProperties } from "../graph/types.ts";
import type { Call } from "./calls/call.ts";
import type { Interval } from "./session.ts";

/** Unix seconds and milliseconds, as the graph has them. */
export function timesOf({ start, end }: Interval, durationNanos = (end - start) * 1000): NodeProperties {
  return { startTime: start / 1e6, endTime: end / 1e6, duration: durationNanos / 1e6 };
}

/** A model goes by the name that was asked for, and by the one that answered only where that is all there is. */
export function nameOf({ kind, facts, spans }: Call): string | undefined {
  return facts.name ?? (kind === "llm" ? facts.responseModel : spans[0].name || undefined);
}

function modelProperties(call: Call): NodeProperties {
  const { facts } = call;
  const requested = facts.requests?.map((request) => request.name).filter((name) => name !== undefined);
  return {
    requestModel: facts.name,
    responseModel: facts.responseModel,
    modelUnrecorded: nameOf(call) === undefined || undefined,
    servedBy: facts.provider,
    temperature: facts.temperature,
    // Gemini and others say "stop" where OpenAI says "tool_calls".
    finishReason: facts.finishReason === "stop" && facts.requests ? "tool_call" : facts.finishReason,
    responseId: facts.responseId,
    systemPromptDigest: facts.systemPromptDigest,
    requestedTools: requested?.length ? requested : undefined,
  };
}

export function propertiesOf(call: Call, sessionId: string): NodeProperties {
  const { facts, spans, kind } = call;
  const { outcome, usage } = facts;
  const { startTime, endTime, duration } = timesOf(call, call.durationNanos);
  const properties: NodeProperties = {
    name: nameOf(call),
    sessionId,
    startTime,
    endTime,
    duration,
    traceId: spans[0].traceId,
    spanId: spans[0].spanId,
    parentSpanId: spans[0].parentSpanId,
    spanIds: spans.length > 1 ? spans.map((span) => span.spanId) : undefined,
    success: outcome.success,
    interrupted: outcome.interrupted,
    errorType: outcome.errorType,
    errorMessage: outcome.errorMessage?.text,
    agentRole: facts.role,
    phase: facts.phase,
    extraFields: facts.extra,
    ownerEvidence: call.ownerEvidence,
    promptTokenCount: usage?.input,
    completionTokenCount: usage?.output,
    totalTokenCount: usage?.total,
    cacheReadTokenCount: usage?.cacheRead,
    cacheWriteTokenCount: usage?.cacheWrite,
    reasoningTokenCount: usage?.reasoning,
    toolCallId: kind === "tool" ? facts.toolCallId : undefined,
    requestModel: kind === "processing" ? facts.model : undefined,
  };
  return kind === "llm" ? Object.assign(properties, modelProperties(call)) : properties;
}
