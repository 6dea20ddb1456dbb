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

/** How each dialect writes an agent, a model request and a tool run: the span's name, its attributes, and any child. */
export const DIALECTS = {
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

export const hex = (number) => number.toString(16).padStart(16, "0");

/** One run: parallel tools of which one fails, and with `subAgent` an agent inside a tool, which Claude Code does not name. */
export function runIn(dialect, { subAgent = false } = {}) {
  const write = DIALECTS[dialect];
  const rows = [];
  function add([name, attributes, child], at, parent, row) {
    const id = hex(rows.length + 1);
    rows.push(
      span(
        name,
        id,
        at,
        { "session.id": "s1", ...attributes },
        { trace: "ab".repeat(16), parent, ...(child ? {} : row) },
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
  add(
    write.model({ prompt: "And now?", answer: "Oslo.", asks: [], input: 150, output: 10, cached: 64 }),
    [510, 990],
    main,
  );
  return rows;
}

export const CONTAINERS = Object.keys(WRITERS);

export const written = (container, rows) =>
  Buffer.concat([...WRITERS[container](rows)].map((piece) => Buffer.from(piece)));
