/** The habits of frameworks that the one run of `support/dialects.ts` does not show. */
import { describe, expect, test } from "vitest";
import { checkRules, normalize } from "../../src/index.ts";
import { eventsOf } from "../support/dialects.ts";
import { bySpan, codes, inputOf, names, ofType, outputOf, pairs } from "../support/graph.ts";
import { chat, genAi, span, usage } from "../support/spans.ts";

const unplaced = (graph) => ofType(graph, "Session").flatMap((session) => session.unplacedSpanIds ?? []);

describe("MCP", () => {
  const call = (id, at, attributes, row) =>
    span("tools/call search", id, at, { "mcp.method.name": "tools/call", ...attributes }, row);

  test.each([
    [{ "mcp.server.name": "docs", "server.address": "a.example" }, {}, "docs"],
    [{ "fastmcp.server.name": "docs" }, {}, "docs"],
    [{ "fastmcp.server.name": "FastMCP-3fa9" }, {}, undefined],
    [{ "mcp.server.name": "sse: https://me:pw@a.example:8443/s/KEY/mcp?token=KEY" }, {}, "a.example"],
    [{ "mcp.server.name": "https://KEY:1/2@a.example" }, {}, undefined],
    [{ "mcp.server.name": "localhost:51234" }, {}, undefined],
    [{ "server.address": "a.example", "server.port": 443, "mcp.session.id": "7" }, {}, "a.example"],
    ...["127.0.0.1", "::1", "localhost", "/tmp/x1.sock"].map((host) => [{ "server.address": host }, {}, undefined]),
    [{}, { SpanKind: "Server", ServiceName: "docs" }, "docs"],
    [{}, { SpanKind: "Server", ServiceName: "unknown_service:node" }, undefined],
    [{}, { SpanKind: "Client" }, undefined],
  ])("the server of %j %j is %s", (attributes, row, server) => {
    expect(bySpan(normalize([call("c", [0, 9], attributes, row)]), "c").server).toBe(server);
  });

  test("an ordinary tool's address is no server", () => {
    const graph = normalize([genAi("execute_tool", "get", "t", [0, 9], { "server.address": "a.example" })]);
    expect(bySpan(graph, "t").server).toBeUndefined();
  });
});

describe("Monocle", () => {
  const monocle = (type, id, at, attributes, events = {}, parent = "") =>
    span(
      "Class.method",
      id,
      at,
      { "monocle_apptrace.version": "1", "span.type": type, ...attributes },
      { parent, ...eventsOf(events) },
    );
  const agent = (name, id, at, parent) => monocle("agentic.invocation", id, at, { "entity.1.name": name }, {}, parent);

  test("printed messages are read, and an answer in JSON stays whole", () => {
    const events = {
      "data.input": { input: ["{'system': 'Be\\nbrief'}", `{'user': "It's late"}`] },
      "data.output": { response: { city: "Oslo" } },
    };
    const graph = normalize([monocle("inference", "m", [0, 9], {}, events)]);
    expect(JSON.parse(inputOf(graph, "m").content).map(({ role, parts }) => [role, parts[0].content])).toEqual([
      ["system", "Be\nbrief"],
      ["user", "It's late"],
    ]);
    expect(outputOf(graph, "m").content).toBe('{"city":"Oslo"}');
  });

  test("a tool and its MCP request are one call on that server", () => {
    const io = (input, output) => ({ "data.input": { input }, "data.output": output });
    const name = { "entity.1.name": "search" };
    const url = { ...name, "entity.1.url": "https://a.example:1/KEY" };
    const graph = normalize([
      monocle("agentic.tool.invocation", "t", [0, 9], name, io("{'q': 'x'}", { response: "hit" })),
      monocle("agentic.mcp.invocation", "r", [1, 8], url, io({ q: "x" }, { output: ["hit"] }), "t"),
    ]);
    expect(ofType(graph, "ToolCall")).toMatchObject([{ name: "search", server: "a.example" }]);
  });

  test.each([
    ["agent.adk", "d", "delegatesTo"],
    ["agent.langgraph", "", "handsOffTo"],
  ])("a delegation of %s", (type, parent, edge) => {
    const ends = { "entity.1.type": type, "entity.1.from_agent": "desk", "entity.1.to_agent": "hotel" };
    const graph = normalize([
      agent("desk", "a", [0, parent ? 90 : 20]),
      monocle("agentic.delegation", "d", [10, parent ? 80 : 15], ends, {}, "a"),
      agent("hotel", "b", [30, 70], parent),
    ]);
    const edges = ["delegatesTo", "handsOffTo"].flatMap((each) => pairs(graph, each).map((pair) => `${each} ${pair}`));
    expect(edges).toEqual([`${edge} a>b`]);
  });

  test("entities may come as a list, and an agent states the one that it takes over from", () => {
    const call = { name: "transfer", args: {}, id: "c1", type: "tool_call" };
    const model = { entity: [{ type: "inference.openai" }, { type: "model.llm.gpt-4o", name: "gpt-4o" }] };
    const graph = normalize([
      agent("desk", "a", [0, 20]),
      monocle("inference.framework", "m", [1, 9], model, { "data.output": { response: { ai: call } } }, "a"),
      monocle("agentic.mcp.invocation", "l", [10, 11], { "entity.1.type": "mcp.server" }, {}, "a"),
      monocle("agentic.invocation", "b", [30, 70], { entity: [{ name: "hotel", from_agent_span_id: "a" }] }),
    ]);
    expect(bySpan(graph, "m")).toMatchObject({ name: "gpt-4o", requestedTools: ["transfer"] });
    expect([names(graph, "AgentCall"), names(graph, "ToolCall")]).toEqual([["desk", "hotel"], []]);
    expect(graph.edges.filter((edge) => edge.edge_type === "handsOffTo").map((edge) => edge.inferred)).toEqual([
      undefined,
    ]);
  });

  test("another emitter's `span.type` is not read", () => {
    const graph = normalize([span("x", "x", [0, 9], { "span.type": "inference" }), chat("m", [10, 20])]);
    expect(ofType(graph, "LLMCall")).toHaveLength(1);
  });
});

test("Laminar's evaluators judge, and its session id joins traces", () => {
  const laminar = (type, id, attributes, row) =>
    span(id, id, [0, 9], { "lmnr.span.type": type, "lmnr.association.properties.session_id": "s", ...attributes }, row);
  const graph = normalize([
    laminar("LLM", "m", usage(5, 1)),
    laminar("EVALUATOR", "e", {}, { trace: "t2" }),
    laminar("LLM", "j", usage(7, 1), { trace: "t2", parent: "e" }),
  ]);
  expect(ofType(graph, "Session")).toMatchObject([{ sessionId: "s" }]);
  expect(["m", "j"].map((id) => bySpan(graph, id).evaluates)).toEqual([undefined, true]);
});

test("Prompt flow counts a streamed request once, and no sums", () => {
  const flow = (name, id, type, attributes, parent = "f") =>
    span(name, id, [0, 9], { framework: "promptflow", span_type: type, ...attributes }, { parent });
  const inputs = { inputs: { model: "gpt-4o", messages: [{ role: "user", content: "Hi" }] } };
  const graph = normalize([
    flow("agent", "f", "Flow", { "__computed__.cumulative_token_count.prompt": 9 }, ""),
    flow("openai_chat", "m", "LLM", inputs),
    flow("Iterated(openai_chat)", "i", "LLM", inputs),
    flow("embed", "e", "Embedding", { "llm.response.model": "ada", "llm.usage.prompt_tokens": 4 }),
    flow("search", "r", "Retrieval", {}),
  ]);
  expect([names(graph, "LLMCall"), names(graph, "AgentCall"), unplaced(graph)]).toEqual([["gpt-4o"], [], []]);
  expect(inputOf(graph, "m").content).toBe("Hi");
  expect([bySpan(graph, "e"), bySpan(graph, "r")]).toMatchObject([
    { name: "embeddings", requestModel: "ada", promptTokenCount: 4 },
    { name: "retrieval" },
  ]);
});

test("Semantic Kernel's first events are read, and its unknown count is absent", () => {
  const events = eventsOf({
    "gen_ai.content.prompt": { "gen_ai.prompt": [{ role: "user", content: "Hi" }] },
    "gen_ai.content.completion": { "gen_ai.completion": [{ role: "assistant", content: "Hello" }] },
  });
  const attributes = { "gen_ai.response.prompt_tokens": -1, "gen_ai.response.finish_reason": "[N/A]" };
  const graph = normalize([genAi("chat.streaming_completions", "m", "m", [0, 9], attributes, events)]);
  expect([inputOf(graph, "m").content, outputOf(graph, "m").content]).toEqual(["Hi", "Hello"]);
  expect([bySpan(graph, "m").promptTokenCount, bySpan(graph, "m").finishReason]).toEqual([undefined, undefined]);
});

test("LiveKit's speech is no model call, and turns without a label are the session's agent's", async () => {
  const lk = (name, id, at, parent, attributes = {}, row = {}) =>
    span(name, id, at, attributes, { parent, ScopeName: "livekit-agents", ...row });
  const model = (name) => ({ "gen_ai.request.model": name });
  const choice = { role: "assistant", tool_calls: [JSON.stringify({ id: "c1", function: { name: "book" } })] };
  const graph = normalize([
    lk("agent_session", "s", [0, 100], "", { "lk.agent_label": "desk" }),
    lk("start_agent_activity", "a", [0, 1], "s", { "lk.agent_label": "desk" }),
    lk("user_turn", "u", [1, 9], "s", model("nova-3")),
    lk("eou_detection", "e", [8, 9], "u", model("turns")),
    lk("agent_turn", "t", [10, 90], "s"),
    lk("llm_node", "n", [10, 30], "t"),
    lk(
      "llm_request",
      "r",
      [11, 29],
      "n",
      { ...model("gpt-4o"), ...usage(9, 2) },
      eventsOf({ "gen_ai.choice": choice }),
    ),
    lk("function_tool", "f", [31, 40], "t", { "lk.function_tool.name": "book", "lk.function_tool.is_error": true }),
    lk("tts_node", "v", [41, 80], "t", model("sonic")),
    lk("agent_speaking", "p", [50, 90], "t"),
  ]);
  expect(["AgentCall", "LLMCall"].map((type) => names(graph, type))).toEqual([["desk"], ["gpt-4o"]]);
  expect([bySpan(graph, "f").success, pairs(graph, "requestedBy").length]).toEqual([false, 1]);
  expect(await codes(graph)).toEqual([]);
});

test.each([
  ['{"status":"success","response":{}}', { success: true }],
  ['{"status":"error","response":{"errorType":"file_not_found"}}', { success: false, errorType: "file_not_found" }],
  ['{"status":"error","request":{"na...[TRUNCATED]', { success: false }],
  ['{"status":"cancelled"}', { interrupted: true }],
])("Gemini CLI's tool with the record %s", (record, outcome) => {
  const attributes = { "gen_ai.tool.name": "read_file", "gen_ai.output.messages": record };
  expect(bySpan(normalize([genAi("tool_call", "", "t", [0, 9], attributes)]), "t")).toMatchObject(outcome);
});

describe("Codex", () => {
  const codex = (name, id, at, parent, attributes = {}, row = {}) =>
    span(name, id, at, { "code.module.name": "codex_core::x", ...attributes }, { parent, ...row });
  const result = (attributes) =>
    eventsOf({ event: { "event.name": "codex.tool_result", "user.email": "a@example.invalid", ...attributes } });
  const dispatch = (name, id, at, call) => codex(name, id, at, "h", { tool_name: name, call_id: call, aborted: false });
  const graph = normalize([
    codex("session_task.turn", "a", [0, 100], "", { "turn.id": "1", "codex.turn.token_usage.input_tokens": 90 }),
    codex("built_tools", "b", [1, 2], "a"),
    codex("try_run_sampling_request", "m", [5, 90], "a", { model: "gpt-5" }),
    codex("function_call", "h", [10, 20], "m", { from: "output_item_done", tool_name: "shell" }),
    codex("build_tool_call", "c", [11, 12], "h"),
    codex("completed", "u", [20, 25], "m", { ...usage(90, 10), "codex.usage.total_tokens": 100 }),
    dispatch("shell", "t1", [15, 40], "c1"),
    codex(
      "dispatch_tool_call",
      "r1",
      [16, 39],
      "t1",
      {},
      result({ tool_name: "shell", call_id: "c1", success: false }),
    ),
    dispatch("mcp__docs__search", "t2", [15, 80], "c2"),
    codex(
      "dispatch_tool_call",
      "r2",
      [16, 79],
      "t2",
      {},
      result({ tool_name: "search", tool_namespace: "mcp__docs__", call_id: "c2", success: true }),
    ),
    codex("mcp.tools.call", "q", [17, 78], "r2", {
      "tool.name": "search",
      "tool.call_id": "c2",
      "mcp.server.name": "docs",
    }),
  ]);

  test("each request and each tool run is one call of the turn", async () => {
    expect(ofType(graph, "LLMCall")).toMatchObject([
      { name: "gpt-5", duration: 20, promptTokenCount: 90, completionTokenCount: 10 },
    ]);
    expect(
      ofType(graph, "ToolCall")
        .map(({ name, success, server }) => [name, success, server])
        .sort(),
    ).toEqual([
      ["mcp__docs__search", true, "docs"],
      ["shell", false, undefined],
    ]);
    expect([names(graph, "AgentCall"), bySpan(graph, "a").promptTokenCount]).toEqual([["codex"], undefined]);
    expect([pairs(graph, "requestedBy").length, await codes(graph)]).toEqual([2, []]);
    expect(JSON.stringify(graph)).not.toContain("example.invalid");
  });

  test("its own functions leave a rule decidable", () => {
    expect(checkRules(graph, { tools: { forbidden: ["apply_patch"] } }).passed).toBe(true);
  });
});

test.each([
  ["LLM", "llm", { "llm.token_count.prompt": 7 }],
  ["DECISION", "decision", { "decision.token_count.input": 7 }],
])("OpenInference's %s span tells the model asked for from the one that answered", (kind, prefix, tokens) => {
  const models = { [`${prefix}.request.model_name`]: "auto", [`${prefix}.response.model_name`]: "small" };
  const graph = normalize([span("x", "m", [0, 9], { "openinference.span.kind": kind, ...models, ...tokens })]);
  expect(ofType(graph, "LLMCall")).toMatchObject([
    { requestModel: "auto", responseModel: "small", promptTokenCount: 7 },
  ]);
});

test("a tool that only its span names loses the word before it", () => {
  const graph = normalize([span("tool lookup", "t", [0, 1], { "gen_ai.operation.name": "execute_tool" })]);
  expect(names(graph, "ToolCall")).toEqual(["lookup"]);
});
