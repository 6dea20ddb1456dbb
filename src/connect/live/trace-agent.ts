/** Lets a hand-written agent loop emit spans in the OpenTelemetry GenAI conventions. */
import {
  type Attributes,
  type Context,
  context,
  diag,
  type HrTime,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { toolCallPart } from "../../behaviour/messages.ts";

export interface AgentOptions {
  name: string;
  description?: string;
  input?: string;
  /** More attributes for the agent's span, such as a case key or `eval.agent.role`. */
  attributes?: Attributes;
}

export interface RootAgentOptions extends AgentOptions {
  /** Joins several runs into one session. Without it, each trace is one. */
  sessionId?: string;
  /** Also records prompts, answers, arguments, results and error messages. Off by default. */
  recordContent?: boolean;
  /** By default, one of the globally registered provider. */
  tracer?: Tracer;
}

export interface ModelRequest {
  model: string;
  provider?: string;
  temperature?: number;
  /** A prompt, or a list of messages with `role` and `content` or `parts`. */
  input?: string | object[];
}

export interface ModelResponse {
  /** Cached tokens included. */
  inputTokens?: number;
  /** Reasoning included. */
  outputTokens?: number;
  cacheReadTokens?: number;
  reasoningTokens?: number;
  id?: string;
  model?: string;
  finishReason?: string;
  text?: string;
  /** Ids and names are recorded even without content, since they tie tool calls to this response. */
  toolCalls?: { id?: string; name: string; arguments?: unknown }[];
}

export interface ToolOptions {
  name: string;
  /** The id that the model gave to its request. */
  callId?: string;
  arguments?: unknown;
}

export type Work<Argument, Result> = (argument: Argument) => Result | Promise<Result>;

interface Operation {
  name: "invoke_agent" | "chat" | "execute_tool";
  subject: string;
  attributes: Attributes;
}

function asAttribute(value: unknown): string | undefined {
  try {
    return typeof value === "string" ? value : JSON.stringify(value);
  } catch {
    // A value that JSON cannot hold must not fail the call that it belongs to.
    return undefined;
  }
}

/**
 * The SDK's own starts are whole milliseconds, too coarse to order the calls of a run with mock models. The monotonic
 * clock is finer. It is moved only in large steps, so that it follows the wall clock over a suspend and stays in order.
 */
function now(): HrTime {
  const monotonic = performance.timeOrigin + performance.now();
  const milliseconds = monotonic + Math.round((Date.now() - monotonic) / 50) * 50;
  return [Math.floor(milliseconds / 1000), Math.floor((milliseconds % 1000) * 1e6)];
}

function messages(role: string, content: unknown): string | undefined {
  return asAttribute(typeof content === "string" ? [{ role, parts: [{ type: "text", content }] }] : content);
}

/**
 * The place in a run where calls are made. Each method gives what its work gives, and passes on what it throws.
 * A scope knows its span, so calls nest rightly with or without a context manager.
 */
export class AgentScope {
  private readonly options: RootAgentOptions;
  private readonly parent: Context;

  constructor(options: RootAgentOptions, parent: Context) {
    this.options = options;
    this.parent = parent;
  }

  /** Runs another agent inside this one, or inside this tool call. */
  agent<T>({ name, description, input, attributes: own }: AgentOptions, work: Work<AgentScope, T>): Promise<T> {
    const attributes = {
      ...own,
      "gen_ai.agent.name": name,
      "gen_ai.agent.description": description,
      "gen_ai.input.messages": this.content(() => messages("user", input)),
    };
    return this.inSpan({ name: "invoke_agent", subject: name, attributes }, async (span, scope) => {
      const result = await work(scope);
      span.setAttributes({ "gen_ai.output.messages": this.content(() => messages("assistant", asAttribute(result))) });
      return result;
    });
  }

  /** Makes one request to a model. `describe` reads the usage and the rest from your client's response. */
  model<T>(request: ModelRequest, work: () => T | Promise<T>, describe: (response: T) => ModelResponse): Promise<T> {
    const attributes = {
      "gen_ai.request.model": request.model,
      "gen_ai.provider.name": request.provider,
      "gen_ai.request.temperature": request.temperature,
      "gen_ai.input.messages": this.content(() => messages("user", request.input)),
    };
    return this.inSpan({ name: "chat", subject: request.model, attributes }, async (span) => {
      const response = await work();
      try {
        span.setAttributes(this.responseAttributes(describe(response)));
      } catch (error) {
        // The request succeeded. Verification warns that its usage is missing.
        diag.error("otel-kg: a model's response could not be described", error);
      }
      return response;
    });
  }

  tool<T>({ name, callId, arguments: args }: ToolOptions, work: Work<AgentScope, T>): Promise<T> {
    const attributes = {
      "gen_ai.tool.name": name,
      "gen_ai.tool.call.id": callId,
      "gen_ai.tool.call.arguments": this.content(() => asAttribute(args)),
    };
    return this.inSpan({ name: "execute_tool", subject: name, attributes }, async (span, scope) => {
      const result = await work(scope);
      span.setAttributes({ "gen_ai.tool.call.result": this.content(() => asAttribute(result)) });
      return result;
    });
  }

  private content<T>(read: () => T): T | undefined {
    return this.options.recordContent ? read() : undefined;
  }

  private responseAttributes({ text, toolCalls = [], finishReason, ...response }: ModelResponse): Attributes {
    const parts = [
      ...(text && this.options.recordContent ? [{ type: "text", content: text }] : []),
      ...toolCalls.map((call) => toolCallPart({ ...call, arguments: this.content(() => call.arguments) })),
    ];
    return {
      "gen_ai.response.id": response.id,
      "gen_ai.response.model": response.model,
      "gen_ai.response.finish_reasons": finishReason === undefined ? undefined : [finishReason],
      "gen_ai.usage.input_tokens": response.inputTokens,
      "gen_ai.usage.output_tokens": response.outputTokens,
      "gen_ai.usage.cache_read.input_tokens": response.cacheReadTokens,
      "gen_ai.usage.reasoning.output_tokens": response.reasoningTokens,
      "gen_ai.output.messages":
        parts.length > 0 ? asAttribute([{ role: "assistant", parts, finish_reason: finishReason }]) : undefined,
    };
  }

  private async inSpan<T>(
    { name, subject, attributes }: Operation,
    work: (span: Span, scope: AgentScope) => Promise<T>,
  ): Promise<T> {
    const { tracer = trace.getTracer("otel-kg"), sessionId } = this.options;
    const all = { "gen_ai.operation.name": name, "gen_ai.conversation.id": sessionId, ...attributes };
    const span = tracer.startSpan(
      `${name} ${subject}`,
      { kind: name === "chat" ? SpanKind.CLIENT : SpanKind.INTERNAL, attributes: all, startTime: now() },
      this.parent,
    );
    const inside = trace.setSpan(this.parent, span);
    try {
      return await context.with(inside, () => work(span, new AgentScope(this.options, inside)));
    } catch (error) {
      const known = error instanceof Error ? error : undefined;
      span.setAttribute("error.type", known?.name ?? "_OTHER");
      span.setStatus({ code: SpanStatusCode.ERROR, message: this.content(() => known?.message) });
      throw error;
    } finally {
      span.end(now());
    }
  }
}

/** Runs `work` as one call of an agent, below the active span if there is one. */
export function traceAgent<T>(options: RootAgentOptions, work: Work<AgentScope, T>): Promise<T> {
  return new AgentScope(options, context.active()).agent(options, work);
}
