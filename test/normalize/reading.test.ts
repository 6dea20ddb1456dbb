/** What one span is read as, whatever it is called. */
import { describe, expect, test } from "vitest";
import { Normalizer } from "../../src/normalize/normalizer.ts";
import { SpanTable } from "../../src/normalize/span-table.ts";
import { Span } from "../../src/spans/span.ts";
import { chat, failed, span, usage } from "../support/spans.ts";

function entries(rows) {
  const [normalizer, table] = [new Normalizer(), new SpanTable()];
  for (const row of rows) table.add(normalizer.entryOf(new Span(row)));
  return table.groups().flatMap(({ spans }) => spans);
}

const read = (name, attributes = {}, row = {}) => entries([span(name, "s", [0, 9], attributes, row)])[0];
const op = (operation) => ({ "gen_ai.operation.name": operation });
const model = { "gen_ai.request.model": "m" };
const kind = (value) => ({ "openinference.span.kind": value });
const toolWith = (attributes, row) => read("execute_tool t", attributes, row).facts;
const answering = (output) => read("chat m", { ...op("chat"), "gen_ai.output.messages": JSON.stringify(output) }).facts;

describe("what a span holds makes it a call", () => {
  test.each([
    ["x", { ...op("chat.completions"), ...model }, { kind: "llm", name: "m" }],
    ["x", usage(7, 2), { kind: "llm", usage: { total: 9 } }],
    ["x", { ...kind("NEW"), "llm.model_name": "m" }, { kind: "llm" }],
    ["x", { "tool.name": "wipe" }, { kind: "tool", name: "wipe" }],
    ["x", { ...kind("CHAIN"), "tool.name": "wipe" }, { kind: "tool", name: "wipe" }],
    ["x", { ...op("framework"), "spring.ai.tool.definition.name": "wipe" }, { kind: "tool", name: "wipe" }],
    ["tools/call wipe", { "mcp.method.name": "tools/call", "rpc.system": "jsonrpc" }, { kind: "tool", name: "wipe" }],
    ["wipe.__call__", kind("TOOL"), { kind: "tool", name: "wipe" }],
    ["x", op("upsert_memory"), { kind: "processing", name: "upsert_memory" }],
    ["x", kind("GUARDRAIL"), { kind: "processing", name: "guardrail" }],
    ["x", { "llm.request.type": "aembedding", ...usage(40, 0) }, { name: "embeddings", usage: { input: 40 } }],
    ["invoke_agent", op("invoke_agent"), { kind: "agent", name: "unnamed-agent" }],
    ["invoke_agent asst_a1B2c3D4e5F6g7H8i9J0k1L2", op("invoke_agent"), { name: "unnamed-agent" }],
    ["Crew_0b9c7a52-1d3e-4f60-8a7b-9c0d1e2f3a4b", kind("AGENT"), { name: "Crew" }],
    ["desk", { ...kind("AGENT"), "graph.node.id": "0a1b2c3d4e5f6071" }, { name: "desk" }],
  ])("%s with %j", (name, attributes, facts) => {
    expect(read(name, attributes).facts).toMatchObject(facts);
  });

  test.each([[{ "ai.operationId": "ai.generateText" }], [kind("CHAIN")], [op("invoke_workflow")], [op("run_loop")]])(
    "the wrapper %j is one only where it has the only record",
    (marker) => {
      const wrapper = span("w", "w", [0, 9], { ...marker, ...model, ...usage(10, 5) });
      const rows = [wrapper, span("x", "x", [0, 9], {}, { parent: "w" }), chat("m", [1, 2], { parent: "x" })];
      expect(entries(rows).flatMap(({ facts, spanId }) => (facts ? [spanId] : []))).toEqual(["m"]);
      expect(entries([wrapper])[0].facts.usage.total).toBe(15);
    },
  );
});

test.each([
  ["tool wipe", {}, "unplaced"],
  ["x", op("teleport"), "unplaced"],
  ["x", { "gen_ai.tool.call.id": "c1" }, "unplaced"],
  ["my_agent.run", {}, "unplaced"],
  ["judge", kind("EVALUATOR"), "evaluator"],
  ["judge", { "langfuse.observation.type": "evaluator" }, "evaluator"],
  ["POST /agent/tool", { "http.request.method": "POST", ...model }, undefined],
  ["SELECT tool", {}, undefined],
  ["parseUserAgent", { "gen_ai.conversation.id": "c" }, undefined],
  ["tools/list", { "mcp.method.name": "tools/list" }, undefined],
  ["agent_end_event", {}, undefined],
  ["OpenAI._prepare_chat_with_tools", { ...kind("LLM"), "llm.model_name": "m" }, undefined],
])("%s with %j is no call, and its role is %s", (name, attributes, role) => {
  expect(read(name, attributes)).toMatchObject({ facts: undefined, role });
});

test("a run is placed by the calls below it, and a tool without a name is not", () => {
  const rows = [span("my_agent.run", "w", [0, 9]), chat("m", [1, 2], { parent: "w" })];
  expect(entries(rows)[0].role).toBeUndefined();
  expect(read("tools/call", { "mcp.method.name": "tools/call" }).role).toBe("unplaced");
});

test("dropped events are noted", () => {
  expect([2, 0].map((count) => read("x", {}, { DroppedEventsCount: count }).droppedEvents)).toEqual([true, false]);
});

test.each([
  [[{ type: "server_tool_call", id: "1", name: "browse", server_tool_call: {} }], "browse", true],
  [
    [
      { type: "server_tool_use", id: "1", name: "web_fetch", input: {} },
      { type: "web_fetch_tool_result", tool_use_id: "1", content: { type: "web_fetch_tool_result_error" } },
    ],
    "web_fetch",
    false,
  ],
  [
    [{ executableCode: { code: "1/0" } }, { codeExecutionResult: { outcome: "OUTCOME_FAILED" } }],
    "code_execution",
    false,
  ],
  [[{ type: "tool-call", toolName: "search", providerExecuted: true }], "search", true],
  [{ type: "web_search_call", status: "completed" }, "web_search", true],
  [{ type: "mcp_call", name: "wipe", error: "no" }, "wipe", false],
])("a tool that the provider ran is no request: %j", (output, name, success) => {
  const facts = answering([Array.isArray(output) ? { role: "assistant", parts: output } : output]);
  expect(facts.serverTools).toMatchObject([{ kind: "tool", name, outcome: { success } }]);
  expect(facts.requests).toBeUndefined();
});

test.each([
  ["__REDACTED__", true],
  ["redacted-by-litellm", true],
  ["The card is [REDACTED].", true],
  ["It ships ...[truncated]", true],
  ["<truncated due to size exceeding limit>", true],
  ['{"order": "A', true],
  ["The file was truncated", false],
  ["Well...", false],
  ['{"a": 1} is the result', false],
])("%s within a message or an argument is opaque: %s", (content, opaque) => {
  expect(answering([{ role: "assistant", content }]).output.opaque !== undefined).toBe(opaque);
  const facts = toolWith({ "gen_ai.tool.call.arguments": JSON.stringify({ a: [content] }) });
  expect([facts.input.opaque !== undefined, facts.arguments === undefined]).toEqual([opaque, opaque]);
});

describe("outcomes", () => {
  test.each([
    ['{"content":[],"isError":true}', false],
    ['{"output":{"result":"{\\"is_error\\":true}"},"kwargs":{}}', false],
    ["meta=None content=[TextContent(text='no')] isError=True", false],
    ['{"content":[],"isError":false}', true],
    ['{"rows":[{"isError":true}]}', true],
  ])("the result %s", (result, success) => {
    expect(toolWith({ "gen_ai.tool.call.result": result }).outcome).toEqual({ success });
  });

  test.each([
    [{ "error.type": "asyncio.exceptions.CancelledError" }, {}, true],
    [{ "pydantic_ai.tool.deferral.name": "ApprovalRequired" }, {}, true],
    [{ "strands.cancellation.type": "CancelledError" }, {}, true],
    [{}, failed("GeneratorExit: "), true],
    [{}, failed("Command(graph='a', goto='b')"), true],
    [{}, failed("ValueError: bad state\n\nGraphInterrupt: earlier"), false],
    [{ "error.type": "ValueError" }, failed("GraphInterrupt: quoted"), false],
  ])("%j with %j is interrupted: %s", (attributes, row, interrupted) => {
    expect(toolWith(attributes, row).outcome).toMatchObject(interrupted ? { interrupted } : { success: false });
  });
});

test("the cache is added where the emitter leaves it out, and only there", () => {
  const cached = { ...op("chat"), ...usage(50, 1), "gen_ai.usage.cache_read.input_tokens": 20 };
  const inScope = (ScopeName) => read("chat m", cached, { ScopeName }).facts.usage.input;
  expect(["opentelemetry.instrumentation.bedrock", "app"].map(inScope)).toEqual([70, 50]);
  const metadata = JSON.stringify({ anthropic: { usage: { input_tokens: 50 }, cacheCreationInputTokens: 20 } });
  const sdk = { "ai.operationId": "ai.streamText.doStream", "ai.response.providerMetadata": metadata };
  const recorded = (count) => read("x", { ...sdk, "ai.usage.inputTokens": count }).facts.usage.input;
  expect([50, 70].map(recorded)).toEqual([70, 70]);
});
