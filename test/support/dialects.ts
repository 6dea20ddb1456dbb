import { WRITERS } from "../../bench/write-containers.ts";
import { failed, span } from "./spans.ts";

const text = (role, content) => ({ role, parts: [{ type: "text", content }] });
const indexed = (items, fields) => Object.fromEntries(items.flatMap((item, n) => Object.entries(fields(item, n))));

const openLLMetryModel = ({ prompt, answer, asks, input, output, cached }) => [
  "openai.chat",
  {
    "llm.request.type": "chat",
    "gen_ai.system": "OpenAI",
    "gen_ai.request.model": "gpt-4o",
    "gen_ai.usage.prompt_tokens": input,
    "gen_ai.usage.completion_tokens": output,
    "gen_ai.usage.cache_read_input_tokens": cached,
    "gen_ai.prompt.0.role": "user",
    "gen_ai.prompt.0.content": prompt,
    "gen_ai.completion.0.content": answer,
    "gen_ai.completion.0.finish_reason": answer ? "stop" : "tool_calls",
    ...indexed(asks, ({ id, name, args }, n) => ({
      [`gen_ai.completion.0.tool_calls.${n}.id`]: id,
      [`gen_ai.completion.0.tool_calls.${n}.name`]: name,
      [`gen_ai.completion.0.tool_calls.${n}.arguments`]: args,
    })),
  },
];

/** How each dialect writes an agent, a model request and a tool run: the span's name, attributes, child and events. */
const ESTABLISHED = {
  ioa_observe: {
    agent: (name) => [`${name}.agent`, { "ioa_observe.span.kind": "agent", "ioa_observe.entity.name": name }],
    model: openLLMetryModel,
    tool: ({ name, args, result }) => [
      `${name}.tool`,
      {
        "ioa_observe.entity.name": name,
        "ioa_observe.entity.input": { args: [], kwargs: args },
        "ioa_observe.entity.output": JSON.stringify(result),
      },
    ],
  },
  OpenLLMetry: {
    agent: (name) => [`${name}.agent`, { "traceloop.span.kind": "agent", "traceloop.entity.name": name }],
    model: openLLMetryModel,
    tool: ({ id, name, args, result }) => [
      `${name}.tool`,
      {
        "traceloop.span.kind": "tool",
        "traceloop.entity.name": name,
        "traceloop.entity.input": { input_str: "", inputs: args },
        "traceloop.entity.output": { output: { content: result, tool_call_id: id }, kwargs: {} },
      },
    ],
  },
  GenAI: {
    agent: (name) => [
      `invoke_agent ${name}`,
      { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name, "gen_ai.usage.input_tokens": 30 },
    ],
    model: ({ prompt, answer, asks, input, output, cached }) => [
      "chat gpt-4o",
      {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.usage.input_tokens": input,
        "gen_ai.usage.output_tokens": output,
        "gen_ai.usage.cache_read.input_tokens": cached,
        "gen_ai.response.finish_reasons": [answer ? "stop" : "tool_call"],
        "gen_ai.input.messages": [text("user", prompt)],
        "gen_ai.output.messages": [
          answer
            ? text("assistant", answer)
            : {
                role: "assistant",
                parts: asks.map(({ id, name, args }) => ({ type: "tool_call", id, name, arguments: args })),
              },
        ],
      },
    ],
    tool: ({ id, name, args, result }) => [
      `execute_tool ${name}`,
      {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": id,
        "gen_ai.tool.call.arguments": args,
        "gen_ai.tool.call.result": result,
      },
    ],
  },
  OpenInference: {
    agent: (name) => ["Runner.run", { "openinference.span.kind": "AGENT", "agent.name": name }],
    model: ({ prompt, answer, asks, input, output, cached }) => [
      "ChatCompletion",
      {
        "openinference.span.kind": "LLM",
        "llm.system": "openai",
        "llm.model_name": "gpt-4o",
        "llm.token_count.prompt": input,
        "llm.token_count.completion": output,
        "llm.token_count.prompt_details.cache_read": cached,
        "llm.finish_reason": answer ? "stop" : "tool_calls",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.contents.0.message_content.type": "text",
        "llm.input_messages.0.message.contents.0.message_content.text": prompt,
        "llm.output_messages.0.message.content": answer,
        ...indexed(asks, ({ id, name, args }, n) => ({
          [`llm.output_messages.0.message.tool_calls.${n}.tool_call.id`]: id,
          [`llm.output_messages.0.message.tool_calls.${n}.tool_call.function.name`]: name,
          [`llm.output_messages.0.message.tool_calls.${n}.tool_call.function.arguments`]: args,
        })),
      },
    ],
    tool: ({ name, args, result }) => [
      "FunctionTool",
      { "openinference.span.kind": "TOOL", "tool.name": name, "input.value": args, "output.value": result },
    ],
  },
  "Vercel AI SDK": {
    agent: (name) => [
      "ai.streamText",
      { "ai.operationId": "ai.streamText", "ai.telemetry.functionId": name, "ai.usage.inputTokens": 30 },
    ],
    model: ({ prompt, answer, asks, input, output, cached }) => [
      "ai.streamText.doStream",
      {
        "ai.operationId": "ai.streamText.doStream",
        "ai.model.provider": "openai.responses",
        "ai.model.id": "gpt-4o",
        "ai.usage.inputTokens": input,
        "ai.usage.outputTokens": output,
        "ai.usage.cachedInputTokens": cached,
        "ai.response.finishReason": answer ? "stop" : "tool-calls",
        "ai.prompt.messages": [{ role: "user", content: [{ type: "text", text: prompt }] }],
        "ai.response.text": answer,
        "ai.response.toolCalls": asks.map(({ id, name, args }) => ({
          toolCallId: id,
          toolName: name,
          input: JSON.stringify(args),
        })),
      },
    ],
    tool: ({ id, name, args, result }) => [
      "ai.toolCall",
      {
        "ai.operationId": "ai.toolCall",
        "ai.toolCall.name": name,
        "ai.toolCall.id": id,
        "ai.toolCall.args": args,
        "ai.toolCall.result": JSON.stringify(result),
      },
    ],
  },
  "Claude Code": {
    agent: () => ["claude_code.interaction", { "user.email": "someone@example.invalid" }],
    model: ({ answer, input, output, cached }) => [
      "claude_code.llm_request",
      {
        "gen_ai.system": "openai",
        model: "gpt-4o",
        input_tokens: input - cached,
        output_tokens: output,
        cache_read_tokens: cached,
        stop_reason: answer ? "end_turn" : "tool_use",
      },
    ],
    tool: ({ id, name, fails }) => [
      "claude_code.tool",
      { tool_name: name, tool_use_id: id },
      ["claude_code.tool.execution", { tool_use_id: id, success: !fails }],
    ],
  },
};

const { GenAI } = ESTABLISHED;

const openAiCalls = (asks) =>
  asks.map(({ id, name, args }) => ({ id, type: "function", function: { name, arguments: JSON.stringify(args) } }));
const openAiMessage = ({ answer, asks }) => ({ role: "assistant", content: answer, tool_calls: openAiCalls(asks) });
const finishReason = ({ answer }) => (answer ? "stop" : "tool_calls");

const monocle = (type, attributes) => ({ "monocle_apptrace.version": "0.6.0", "span.type": type, ...attributes });
const gemini = (operation, attributes) => [
  operation,
  { "gen_ai.operation.name": operation, "gen_ai.agent.name": "claude-code", ...attributes },
];

/** A dialect that has no span for an agent, a model or a tool borrows the GenAI conventions', as its users do. */
export const DIALECTS = {
  ...ESTABLISHED,
  MCP: {
    ...GenAI,
    tool: ({ name, args, result }) => {
      const call = { "mcp.method.name": "tools/call", "gen_ai.tool.name": name };
      const content = { "gen_ai.tool.call.arguments": args, "gen_ai.tool.call.result": result };
      return [`tools/call ${name}`, { ...call, ...content }, [`tools/call ${name}`, call]];
    },
  },
  Monocle: {
    agent: (name) => ["Agent.run", monocle("agentic.invocation", { "entity.1.name": name })],
    model: (request) => [
      "ChatOpenAI.invoke",
      monocle("inference.framework", {
        "entity.1.type": "inference.openai",
        "entity.2.type": "model.llm.gpt-4o",
        "entity.2.name": "gpt-4o",
      }),
      ["Completions.create", monocle("inference.modelapi")],
      {
        "data.input": { input: [JSON.stringify({ user: request.prompt })] },
        "data.output": {
          response: request.answer
            ? { assistant: request.answer }
            : {
                tools: request.asks.map(({ id, name, args }) => ({
                  tool_id: id,
                  tool_name: name,
                  tool_arguments: args,
                })),
              },
        },
        metadata: {
          prompt_tokens: request.input,
          completion_tokens: request.output,
          finish_reason: finishReason(request),
        },
      },
    ],
    tool: ({ name, args, result }) => [
      "Tool.run",
      monocle("agentic.tool.invocation", { "entity.1.name": name }),
      undefined,
      { "data.input": { input: args }, "data.output": { response: result } },
    ],
  },
  Laminar: {
    ...GenAI,
    model: (request) => [
      "completion",
      {
        "lmnr.span.type": "LLM",
        "gen_ai.system": "openai",
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.usage.input_tokens": request.input,
        "gen_ai.usage.output_tokens": request.output,
        "gen_ai.usage.cache_read_input_tokens": request.cached,
        "lmnr.span.input": [{ role: "user", content: request.prompt }],
        "gen_ai.output.messages": [{ message: openAiMessage(request), finish_reason: finishReason(request) }],
      },
    ],
    tool: ({ name, args, result }) => [
      name,
      { "lmnr.span.type": "TOOL", "lmnr.span.input": args, "lmnr.span.output": JSON.stringify(result) },
    ],
  },
  "Prompt flow": {
    ...GenAI,
    model: (request) => [
      "openai_chat",
      {
        framework: "promptflow",
        span_type: "LLM",
        "llm.usage.prompt_tokens": request.input,
        "llm.usage.completion_tokens": request.output,
      },
      undefined,
      {
        "promptflow.function.inputs": {
          payload: { model: "gpt-4o", messages: [{ role: "user", content: request.prompt }] },
        },
        "promptflow.llm.generated_message": { payload: openAiMessage(request) },
        "promptflow.function.output": {
          payload: {
            choices: [{ finish_reason: finishReason(request) }],
            usage: { prompt_tokens_details: { cached_tokens: request.cached } },
          },
        },
      },
    ],
  },
  "Spring AI": {
    ...GenAI,
    tool: ({ name, args, result }) => [
      `tool_call ${name}`,
      {
        "gen_ai.operation.name": "framework",
        "spring.ai.kind": "tool_call",
        "spring.ai.tool.definition.name": name,
        "spring.ai.tool.call.arguments": args,
        "spring.ai.tool.call.result": JSON.stringify(result),
      },
    ],
  },
  "Semantic Kernel": {
    ...GenAI,
    model: (request) => [
      "chat.completions gpt-4o",
      {
        "gen_ai.operation.name": "chat.completions",
        "gen_ai.system": "openai",
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.response.prompt_tokens": request.input,
        "gen_ai.response.completion_tokens": request.output,
        "gen_ai.response.finish_reason": request.answer ? "[Stop]" : "FinishReason.TOOL_CALLS",
      },
      undefined,
      {
        "gen_ai.user.message": { "gen_ai.event.content": { role: "user", content: request.prompt } },
        "gen_ai.choice": { "gen_ai.event.content": { index: 0, message: openAiMessage(request) } },
      },
    ],
  },
  LiveKit: {
    agent: (name) => ["agent_turn", { "lk.agent_label": name }],
    model: ({ prompt, answer, asks, input, output, cached }) => [
      "llm_node",
      {
        "lk.chat_ctx": { items: [{ type: "agent_handoff" }, { type: "message", role: "user", content: [prompt] }] },
        "lk.response.text": answer ?? "",
        "lk.response.function_calls": asks.map(({ id, name, args }) => ({
          call_id: id,
          name,
          arguments: JSON.stringify(args),
        })),
      },
      [
        "llm_request",
        {
          "gen_ai.provider.name": "openai",
          "gen_ai.request.model": "gpt-4o",
          "lk.llm_metrics": { prompt_tokens: input, completion_tokens: output, prompt_cached_tokens: cached },
        },
        ["llm_request_run", { "lk.retry_count": 0 }],
      ],
    ],
    tool: ({ id, name, args, result }) => [
      "function_tool",
      {
        "lk.function_tool.id": id,
        "lk.function_tool.name": name,
        "lk.pii.function_tool.arguments": args,
        "lk.pii.function_tool.output": result,
      },
    ],
  },
  "Gemini CLI": {
    agent: (name) => gemini(name === "expert" ? "agent_call" : "user_prompt", { "gen_ai.agent.name": name }),
    model: ({ prompt, answer, asks, input, output }) =>
      gemini("llm_call", {
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.usage.input_tokens": input,
        "gen_ai.usage.output_tokens": output,
        "gen_ai.input.messages": [{ role: "user", parts: [{ text: prompt }] }],
        "gen_ai.output.messages": [
          { role: "model", parts: [{ text: "Hmm.", thought: true }] },
          ...[...(answer ?? "")].map((letter) => ({ role: "model", parts: [{ text: letter }] })),
          { role: "model", parts: asks.map(({ id, name, args }) => ({ functionCall: { id, name, args } })) },
          null,
        ],
      }),
    tool: ({ id, name, args, result }) =>
      gemini("tool_call", {
        "gen_ai.tool.name": name,
        "gen_ai.tool.call_id": id,
        "gen_ai.input.messages": { name, args },
        "gen_ai.output.messages": {
          response: { responseParts: [{ functionResponse: { response: { output: result } } }] },
        },
      }),
  },
};

/** The `Events` column, from each event's attributes by its name. */
export const eventsOf = (events) => ({
  Events: Object.entries(events).map(([Name, attributes]) => {
    const { Timestamp, SpanAttributes } = span(Name, "", [0, 0], attributes);
    return { Timestamp, Name, Attributes: SpanAttributes };
  }),
});

export const hex = (number) => number.toString(16).padStart(16, "0");

/** One run: parallel tools of which one fails, and with `subAgent` an agent inside a tool, which Claude Code does not name. */
export function runIn(dialect, { subAgent = false, cached = 64 } = {}) {
  const write = DIALECTS[dialect];
  const rows = [];
  function add([name, attributes, child, events], at, parent, row) {
    const id = hex(rows.length + 1);
    rows.push(
      span(
        name,
        id,
        at,
        { "session.id": "s1", ...attributes },
        { trace: "ab".repeat(16), parent, ...(child ? {} : row), ...(events && eventsOf(events)) },
      ),
    );
    if (child) add(child, at, id, row);
    return id;
  }
  const asks = [
    { id: "c1", name: "forecast", args: { city: "Oslo" }, result: "Sun" },
    { id: "c2", name: "forecast", args: { city: "Bergen" }, result: "Rain" },
    { id: "c3", name: "book", args: { city: "Oslo" }, result: "Full", fails: true },
  ];
  const main = add(write.agent("claude-code"), [0, 1000]);
  add(write.model({ prompt: "Where to?", asks, input: 100, output: 20, cached: 0 }), [10, 100], main);
  const tools = asks.map((call, n) => add(write.tool(call), [110 + n, 500 - n], main, call.fails && failed()));
  if (subAgent) {
    const expert = add(write.agent("expert"), [120, 480], tools[0]);
    add(write.model({ prompt: "Oslo?", answer: "Sun", asks: [], input: 30, output: 2, cached: 0 }), [130, 470], expert);
  }
  add(write.model({ prompt: "And now?", answer: "Oslo.", asks: [], input: 150, output: 10, cached }), [510, 990], main);
  return rows;
}

export const CONTAINERS = Object.keys(WRITERS);

export const written = (container, rows) =>
  Buffer.concat([...WRITERS[container](rows)].map((piece) => Buffer.from(piece)));
