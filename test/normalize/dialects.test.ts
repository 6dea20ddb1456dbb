import { SemanticConventions } from "@arizeai/openinference-semantic-conventions";
import * as semconv from "@opentelemetry/semantic-conventions/incubating";
import { describe, expect, test } from "vitest";
import { compareKg, loadOtelExport, normalize } from "../../src/index.ts";
import { openInference } from "../../src/normalize/handlers/openinference.ts";
import { otelGenAi } from "../../src/normalize/handlers/otel-genai.ts";
import { CONTAINERS, DIALECTS, runIn, written } from "../support/dialects.ts";
import { file } from "../support/files.ts";
import { bySpan, bytesOf, codes, inputOf, names, ofType, outputOf, pairs, precedes } from "../support/graph.ts";
import { agent, chat, failed, genAi, span, usage } from "../support/spans.ts";

const ALL = Object.keys(DIALECTS);
const WITH_CONTENT = ALL.filter((dialect) => dialect !== "Claude Code");

/** What a dialect has no place for. */
const UNRECORDED = {
  Monocle: ["cache"],
  "Prompt flow": ["provider"],
  "Semantic Kernel": ["cache"],
  LiveKit: ["finishReason"],
  "Gemini CLI": ["provider", "finishReason", "cache"],
};

// To the diff, cache hits that go unrecorded are lost.
const WITH_CACHE = ALL.filter((dialect) => !UNRECORDED[dialect]?.includes("cache"));

test.each([
  [ALL, { cached: 0 }],
  [WITH_CACHE, {}],
  [WITH_CONTENT, { cached: 0, subAgent: true }],
])("one run in each dialect and each container passes the diff pair by pair (%#)", async (dialects, options) => {
  // Equal graphs are compared once.
  const distinct = new Map();
  for (const dialect of dialects) {
    for (const container of CONTAINERS) {
      const graph = normalize(await loadOtelExport(file(written(container, runIn(dialect, options)))));
      distinct.set(bytesOf(graph), [`${dialect} in ${container}`, graph]);
    }
  }
  const graphs = [...distinct.values()];
  for (const [name, graph] of graphs) expect(await codes(graph), name).toEqual([]);
  expect(compareKg(graphs[0][1], graphs[0][1]).reference_stats).toMatchObject({
    tools: { book: 1, forecast: 2 },
    failed_calls: 1,
    input_tokens: options.subAgent ? 280 : 250,
  });
  for (const [name, graph] of graphs) {
    const differing = graphs.filter(([, other]) => !compareKg(graph, other, { tokenTolerance: 0 }).passed);
    expect(
      differing.map(([other]) => other),
      name,
    ).toEqual([]);
  }
});

test.each(WITH_CONTENT)("%s gives provider, finish reason, messages and requests in the one form", (dialect) => {
  const graph = normalize(runIn(dialect));
  const [first, second] = ofType(graph, "LLMCall");
  const recorded = (what, value) => (UNRECORDED[dialect]?.includes(what) ? undefined : value);
  expect(ofType(graph, "LLM").map(({ name, provider }) => [name, provider])).toEqual([
    ["gpt-4o", recorded("provider", "openai")],
  ]);
  expect(first.requestedTools).toEqual(["forecast", "forecast", "book"]);
  expect([first.finishReason, second.finishReason, second.cacheReadTokenCount]).toEqual([
    recorded("finishReason", "tool_call"),
    recorded("finishReason", "stop"),
    recorded("cache", 64),
  ]);
  expect([inputOf(graph, first.spanId).content, outputOf(graph, second.spanId).content]).toEqual([
    "Where to?",
    "Oslo.",
  ]);
  expect(JSON.parse(outputOf(graph, first.spanId).content)[0].parts[1]).toEqual({
    type: "tool_call",
    id: "c2",
    name: "forecast",
    arguments: { city: "Bergen" },
  });
  const tool = ofType(graph, "ToolCall")[0].spanId;
  expect([inputOf(graph, tool).content, outputOf(graph, tool).content]).toEqual(['{"city":"Oslo"}', "Sun"]);
  expect(pairs(graph, "requestedBy")).toHaveLength(3);
});

test("dialects mix within one trace", () => {
  const runs = ["OpenInference", "Vercel AI SDK", "GenAI", "OpenLLMetry"].map((dialect) =>
    runIn(dialect, { subAgent: true }),
  );
  const mixed = runs[0].map((_, n) => runs[n % runs.length][n]);
  expect(compareKg(normalize(mixed), normalize(runs[0])).passed).toBe(true);
});

test("attribute names are those that their makers publish, apart from the listed ones", () => {
  const keysOf = (dialect) =>
    Object.values(dialect.fields)
      .flatMap((fields) => Object.values(fields).flat())
      .filter((source) => typeof source === "string");
  const published = new Set([...Object.values(semconv), ...Object.values(SemanticConventions)]);
  const others = [...new Set([...keysOf(otelGenAi), ...keysOf(openInference)])].filter((key) => !published.has(key));
  expect(others.sort()).toEqual([
    "anthropic.message.stop_reason", // Anthropic's SDK
    "anthropic.tool_result.content",
    "final_result", // Pydantic AI
    "gen_ai.agent.tools", // Strands
    "gen_ai.cost.total_cost", // LiteLLM
    "gen_ai.handoff.from_agent", // OpenAI Agents
    "gen_ai.handoff.to_agent",
    "gen_ai.memory.query.text", // newer than the package
    "gen_ai.memory.records",
    "gen_ai.prompt.version",
    "gen_ai.tool.args", // any-agent
    "gen_ai.usage.cache_write.input_tokens", // newer than the package
    "gen_ai.usage.cache_write_input_tokens", // Strands
    "gen_ai.usage.cost", // OpenLIT
    "gen_ai.usage.details.cache_read_tokens", // Pydantic AI
    "gen_ai.usage.details.cache_write_tokens",
    "gen_ai.usage.total_cost", // gateways
    "gen_ai.usage.total_tokens", // Strands, OpenLLMetry
    "litellm.cost.total",
    "mastra.agent_run.input", // Mastra
    "operation.cost", // Pydantic AI
    "smolagents.tools_names",
    "tool_arguments", // Pydantic AI
    "tool_response",
  ]);
});

describe("Google ADK", () => {
  const adk = { ScopeName: "gcp.vertex.agent" };
  const request = { "gen_ai.request.model": "gpt-4o", ...usage(50, 5), "gen_ai.response.finish_reasons": ["stop"] };
  const response = {
    content: { role: "model", parts: [{ function_call: { id: "c1", name: "add", args: { a: 1 } } }] },
  };
  const graph = normalize([
    span("agent_run [math]", "a", [0, 100], {}, adk),
    span(
      "call_llm",
      "1",
      [1, 60],
      { ...request, "gen_ai.system": "gcp.vertex.agent", "gcp.vertex.agent.llm_response": response },
      { ...adk, parent: "a" },
    ),
    genAi(
      "generate_content",
      "gpt-4o",
      "2",
      [2, 59],
      { ...request, "gen_ai.system": "gemini" },
      { ...adk, parent: "1" },
    ),
    chat("3", [3, 40], { parent: "2", tokens: [50, 5], attributes: { "gen_ai.system": "openai" } }),
    genAi(
      "execute_tool",
      "add",
      "t",
      [41, 50],
      { "gcp.vertex.agent.tool_call_args": { a: 1 } },
      { ...adk, parent: "2" },
    ),
    genAi("execute_tool", "(merged)", "x", [51, 52], { "gen_ai.tool.name": "(merged tools)" }, { ...adk, parent: "2" }),
  ]);

  test("records one request as three spans, of which the innermost names the provider", () => {
    expect(ofType(graph, "LLMCall")).toMatchObject([
      { spanIds: ["1", "2", "3"], promptTokenCount: 50, servedBy: "openai", finishReason: "tool_call" },
    ]);
  });

  test("parents a tool under the model span, and adds one that is no call", () => {
    expect([names(graph, "AgentCall"), names(graph, "ToolCall"), pairs(graph, "hasToolCall")]).toEqual([
      ["math"],
      ["add"],
      ["a>t"],
    ]);
    expect([pairs(graph, "requestedBy"), precedes(graph, "1", "t")]).toEqual([["t>1"], true]);
  });

  test("hands off with a tool", () => {
    const transfer = genAi(
      "execute_tool",
      "transfer_to_agent",
      "t",
      [1, 2],
      { "gcp.vertex.agent.tool_call_args": { agent_name: "b" } },
      { parent: "a" },
    );
    const handed = normalize([
      genAi("invoke_agent", "a", "a", [0, 3]),
      transfer,
      genAi("invoke_agent", "b", "b", [3, 9]),
    ]);
    expect([names(handed, "ToolCall"), pairs(handed, "handsOffTo")]).toEqual([[], ["a>b"]]);
  });
});

test("messages in events are read, in the old conventions and the new", () => {
  const events = (...all) => ({ Events: all.map(([Name, Attributes]) => ({ Name, Attributes })) });
  const graph = normalize([
    genAi(
      "chat",
      "m",
      "1",
      [0, 1],
      {},
      events(
        ["gen_ai.user.message", { content: '[{"text": "Hi"}]' }],
        [
          "gen_ai.choice",
          { finish_reason: "tool_use", message: '[{"toolUse": {"toolUseId": "c", "name": "s", "input": {}}}]' },
        ],
      ),
    ),
    genAi(
      "chat",
      "m",
      "2",
      [2, 3],
      {},
      events([
        "gen_ai.client.inference.operation.details",
        { "gen_ai.input.messages": [{ role: "user", parts: [{ type: "text", content: "Ho" }] }] },
      ]),
    ),
  ]);
  expect([inputOf(graph, "1").content, inputOf(graph, "2").content]).toEqual(["Hi", "Ho"]);
  expect(bySpan(graph, "1")).toMatchObject({ finishReason: "tool_call", requestedTools: ["s"] });
});

describe("OpenInference", () => {
  const of = (kind, name, id, at, attributes, row) =>
    span(name, id, at, { "openinference.span.kind": kind, ...attributes }, row);

  test("has spans that are no agents and no tools, whatever their kind or name", () => {
    const sdk = { ScopeName: "openinference.instrumentation.openai_agents" };
    const graph = normalize([
      of("AGENT", "Checkout flow", "w", [0, 99], {}, sdk),
      of("AGENT", "triage", "a", [1, 9], { "graph.node.id": "triage" }, { ...sdk, parent: "w" }),
      of("TOOL", "mcp_tools", "l", [1, 2], {}, { parent: "a" }),
      of("TOOL", "handoff to billing", "h", [8, 9], {}, { parent: "a" }),
      of("AGENT", "billing", "b", [9, 98], { "graph.node.id": "billing" }, { ...sdk, parent: "w" }),
      of("CHAIN", "planner.agent", "c", [10, 20], {}, { parent: "b" }),
      of("RETRIEVER", "VectorStore", "r", [21, 40], {}, { parent: "b" }),
      of("EMBEDDING", "Embed", "e", [22, 30], { "embedding.model_name": "small" }, { parent: "r" }),
    ]);
    expect(["AgentCall", "ToolCall", "LLMCall", "ProcessingCall"].map((type) => names(graph, type))).toEqual([
      ["triage", "billing"],
      [],
      [],
      ["retrieval", "embeddings"],
    ]);
    expect(graph.edges.filter((edge) => edge.edge_type === "handsOffTo").map((edge) => edge.inferred)).toEqual([
      undefined,
    ]);
  });

  test("counts a request once that the provider's and the framework's instrumentations both record", () => {
    const request = {
      "llm.model_name": "m",
      "llm.input_messages.0.message.content": "Hi",
      "llm.output_messages.0.message.content": "Ho",
    };
    const graph = normalize([
      of("CHAIN", "writer", "n", [0, 20], { metadata: { langgraph_node: "writer" } }),
      of("LLM", "ChatOpenAI", "1", [1, 19], request, { parent: "n" }),
      of("LLM", "ChatCompletion", "2", [2, 18], request, { ScopeName: "openai" }),
    ]);
    expect([ofType(graph, "LLMCall").length, pairs(graph, "hasLLMCall")]).toEqual([1, ["n>1"]]);
  });
});

describe.each([
  [
    "OpenInference",
    (name) => [
      name,
      { "openinference.span.kind": name.includes("agent") ? "AGENT" : "CHAIN", metadata: { langgraph_node: name } },
    ],
  ],
  [
    "OpenLLMetry",
    (name) => [
      `${name}.task`,
      {
        "traceloop.span.kind": "task",
        "traceloop.entity.name": name,
        "traceloop.association.properties.langgraph_node": name,
      },
    ],
  ],
  ["LangSmith", (name) => [name, { "langsmith.span.kind": "chain", "langsmith.metadata.langgraph_node": name }]],
  [
    "Langfuse",
    (name) => [name, { "langfuse.observation.type": "span", "langfuse.observation.metadata.langgraph_node": name }],
  ],
])("plain LangGraph under %s", (_, write) => {
  const node = (name, id, at, parent) => span(write(name)[0], id, at, write(name)[1], { parent });
  const reactAgent = (parent) => [
    node("agent", "n1", [1, 9], parent),
    chat("m", [2, 8], { parent: "n1", asks: [["c", "search"]] }),
    node("tools", "n2", [10, 19], parent),
    genAi("execute_tool", "search", "t", [11, 18], {}, { parent: "n2" }),
  ];

  test("has the nodes that call a model as agents, and they own the tools that they ask for", async () => {
    const graph = normalize([
      ...reactAgent(),
      node("format", "n3", [20, 21]),
      node("writer", "n4", [22, 30]),
      chat("m2", [23, 29], { parent: "n4" }),
    ]);
    expect([names(graph, "AgentCall"), pairs(graph, "hasToolCall"), pairs(graph, "handsOffTo")]).toEqual([
      ["agent", "writer"],
      ["n1>t"],
      ["n1>n4"],
    ]);
    expect(await codes(graph)).toEqual([]);
  });

  test("names a prebuilt agent after the node that runs it", () => {
    const graph = normalize([node("team", "o", [0, 21]), node("researcher", "r", [0, 20], "o"), ...reactAgent("r")]);
    expect([names(graph, "AgentCall"), pairs(graph, "hasToolCall")]).toEqual([["researcher"], ["r>t"]]);
  });

  test.each([
    ["helper", undefined, ["helper"]],
    ["LangGraph", undefined, ["agent", "agent"]],
    ["helper", "plan", ["plan"]],
  ])("a prebuilt agent whose graph is %s, in the node %s, is %j", (name, outer, expected) => {
    // A graph's span has the marks of the node that it runs in.
    const graph = span(write(name)[0], "g", [0, 30], write(outer ?? "tools")[1], { parent: "o" });
    const around = outer ? node(outer, "o", [0, 31]) : span("request", "o", [0, 31]);
    const secondTurn = [node("agent", "n3", [20, 29], "g"), chat("m2", [21, 28], { parent: "n3" })];
    if (graph.SpanAttributes["traceloop.entity.name"]) graph.SpanAttributes["traceloop.entity.name"] = name;
    expect(names(normalize([around, graph, ...reactAgent("g"), ...secondTurn]), "AgentCall")).toEqual(expected);
  });

  test("makes no agents of the nodes inside a real one", () => {
    expect(names(normalize([agent("real", "a", [0, 20]), ...reactAgent("a")]), "AgentCall")).toEqual(["real"]);
  });
});

test("OpenLLMetry parents a sub-agent beside its caller", () => {
  const of = (kind, name, id, at, parent) =>
    span(`${name}.${kind}`, id, at, { "traceloop.span.kind": kind }, { parent });
  const graph = normalize([
    of("workflow", "run", "w", [0, 99]),
    of("agent", "boss", "a", [1, 98], "w"),
    of("tool", "consult", "t", [10, 50], "a"),
    of("agent", "expert", "e", [11, 49], "w"),
  ]);
  expect([pairs(graph, "delegatesTo"), pairs(graph, "handsOffTo")]).toEqual([["a>e"], []]);
});

test("the AI SDK's wrappers never add their usage, even cut off from their requests", () => {
  const rows = runIn("Vercel AI SDK").map((row, n) => ({ ...row, TraceId: `t${n}`, ParentSpanId: "" }));
  const graph = normalize(rows);
  expect([names(graph, "AgentCall"), graph.nodes.flatMap((node) => node.promptTokenCount ?? [])]).toEqual([
    [],
    [100, 150],
  ]);
});

describe("Claude Code", () => {
  test("keeps a user's email and account out of the graph, and its cache in the input", () => {
    const personal = {
      "user.email": "someone@example.invalid",
      "user.account_uuid": "someone",
      "organization.id": "someone",
    };
    const graph = normalize(
      runIn("Claude Code").map((row) => ({ ...row, SpanAttributes: { ...row.SpanAttributes, ...personal } })),
    );
    expect(bytesOf(graph)).not.toContain("someone");
    expect(ofType(graph, "LLMCall")[1]).toMatchObject({ promptTokenCount: 150, totalTokenCount: 160 });
  });

  test("has refused tools, and tools inside a sub-agent's tool", () => {
    const graph = normalize([
      span("claude_code.tool", "1", [0, 99], { tool_name: "Task" }),
      span("claude_code.tool.execution", "2", [1, 98], { success: true }, { parent: "1" }),
      span("claude_code.tool", "3", [2, 9], { tool_name: "Bash" }, { parent: "2" }),
      span("claude_code.tool.blocked_on_user", "4", [2, 8], { decision: "reject" }, { parent: "3" }),
    ]);
    expect(ofType(graph, "ToolCall")).toMatchObject([
      { name: "Task", success: true },
      { name: "Bash", success: false, errorType: "rejected" },
    ]);
  });
});

test("a tool that reports its failure only in its result or status attribute has failed", () => {
  const message = { output: { content: "no", tool_call_id: "c", status: "error" }, kwargs: {} };
  const graph = normalize([
    genAi("execute_tool", "s", "1", [0, 1], { "gen_ai.tool.call.result": message }),
    genAi("execute_tool", "s", "2", [2, 3], { "gen_ai.tool.status": "error" }),
    genAi("execute_tool", "s", "3", [4, 5]),
    span("GET", "4", [4, 5], {}, { parent: "3", ...failed() }),
  ]);
  expect(ofType(graph, "ToolCall").map((call) => call.success)).toEqual([false, false, true]);
});
