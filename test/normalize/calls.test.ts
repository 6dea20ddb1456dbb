import { describe, expect, test } from "vitest";
import { normalize, OptionsError } from "../../src/index.ts";
import { bySpan, bytesOf, codes, findings, inputOf, names, outputOf, pairs } from "../support/graph.ts";
import { agent, chat, EPOCH, failed, genAi, smallRun, span, tool, usage } from "../support/spans.ts";

const owner = agent("a", "a", [0, 100]);
const inOwner = { parent: "a" };
const modelCall = (attributes, row) =>
  bySpan(normalize([owner, span("x.chat", "m", [1, 2], attributes, { ...inOwner, ...row })]), "m");

test("a model call's node", () => {
  const attributes = {
    "gen_ai.request.model": "gpt-4o",
    "gen_ai.response.model": "gpt-4o-2024-08-06",
    "gen_ai.system": "OpenAI",
    "gen_ai.request.temperature": 0,
    "gen_ai.response.id": "r1",
    "gen_ai.response.finish_reasons": ["stop"],
    "gen_ai.usage.cache_read.input_tokens": 8,
    ...usage(20, 5),
  };
  expect(bySpan(normalize([owner, span("x.chat", "m", [500, 1500], attributes, inOwner)]), "m")).toStrictEqual({
    id: expect.any(String),
    node_type: "LLMCall",
    layer: "execution",
    hierarchyLevel: "call",
    name: "gpt-4o",
    sessionId: "t1",
    startTime: EPOCH + 0.5,
    endTime: EPOCH + 1.5,
    duration: 1000,
    traceId: "t1",
    spanId: "m",
    parentSpanId: "a",
    success: true,
    ownerEvidence: "ancestor",
    promptTokenCount: 20,
    completionTokenCount: 5,
    totalTokenCount: 25,
    cacheReadTokenCount: 8,
    requestModel: "gpt-4o",
    responseModel: "gpt-4o-2024-08-06",
    servedBy: "openai",
    temperature: 0,
    finishReason: "stop",
    responseId: "r1",
  });
});

test("old and new attribute names give the same graph, alone or together", () => {
  const before = {
    "gen_ai.system": "Azure",
    "gen_ai.usage.prompt_tokens": 9,
    "gen_ai.usage.completion_tokens": 4,
    "gen_ai.usage.cache_read_input_tokens": 2,
    "gen_ai.prompt.0.role": "system",
    "gen_ai.prompt.0.content": "Be brief.",
    "gen_ai.prompt.1.role": "user",
    "gen_ai.prompt.1.content": "Hello",
    "gen_ai.completion.0.content": '""',
    "gen_ai.completion.0.finish_reason": "tool_calls",
    "gen_ai.completion.0.tool_calls.0.id": "c1",
    "gen_ai.completion.0.tool_calls.0.name": "search",
    "gen_ai.completion.0.tool_calls.0.arguments": '{"q": 1}',
  };
  const after = {
    "gen_ai.provider.name": "azure.ai.openai",
    ...usage(9, 4),
    "gen_ai.usage.cache_read.input_tokens": 2,
    "gen_ai.system_instructions": [{ type: "text", content: "Be brief." }],
    "gen_ai.input.messages": [{ role: "user", parts: [{ type: "text", content: "Hello" }] }],
    "gen_ai.output.messages": [
      { role: "assistant", parts: [{ type: "tool_call", id: "c1", name: "search", arguments: { q: 1 } }] },
    ],
    "gen_ai.response.finish_reasons": ["tool_call"],
  };
  const graphOf = (attributes) =>
    bytesOf(normalize([span("x.chat", "m", [1, 2], { "gen_ai.request.model": "m", ...attributes })]));
  expect(graphOf(before)).toContain("Be brief.");
  expect(graphOf(after)).toBe(graphOf(before));
  expect(graphOf({ ...before, ...after })).toBe(graphOf(before));
});

describe("an odd attribute costs that value alone", () => {
  test("text for a number", async () => {
    const graph = normalize([
      owner,
      chat("m", [1, 2], { ...inOwner, tokens: ["many", 5], attributes: { "gen_ai.request.temperature": "None" } }),
    ]);
    expect(bySpan(graph, "m")).toMatchObject({ completionTokenCount: 5 });
    expect(Object.keys(bySpan(graph, "m")).filter((key) => /prompt|total|temperature/.test(key))).toEqual([]);
    expect(await findings(graph)).toMatchObject([{ code: "missing_usage", severity: "warning", span_id: "m" }]);
  });

  test("JSON that was cut is kept as text, and equals nothing", () => {
    const cut = '{"args": [], "kwargs": {"q": "lon';
    const graph = normalize([
      agent("a", "a", [0, 9], { input: cut }),
      tool("s", "t", [1, 2], { ...inOwner, input: cut }),
    ]);
    expect(inputOf(graph, "t").content).toBe(cut);
    expect(inputOf(graph, "t").id).not.toBe(inputOf(graph, "a").id);
  });

  test("JSON nested beyond the limit", () => {
    const deep = `${"[".repeat(50_000)}${"]".repeat(50_000)}`;
    const graph = normalize([
      tool("s", "t", [1, 2], { input: deep }),
      chat("m", [3, 4], { attributes: { "gen_ai.input.messages": deep } }),
    ]);
    expect(inputOf(graph, "t").content).toBe(deep);
  });

  test("a BigInt in a typed value", () => {
    const row = {
      ...tool("s", "t", [1, 2]),
      SpanAttributes: { "ioa_observe.entity.input": [{ id: 1n }], "ioa_observe.entity.output": 2n },
    };
    expect([inputOf(normalize([row]), "t").content, outputOf(normalize([row]), "t").content]).toEqual([undefined, "2"]);
  });

  test("a dropped model name", async () => {
    const graph = normalize([owner, span("x.chat", "m", [1, 2], usage(1, 1), inOwner)]);
    expect(names(graph, "LLM")).toEqual([]);
    expect(await findings(graph)).toMatchObject([{ code: "missing_model", severity: "warning", span_id: "m" }]);
  });

  test("a negative count is kept and reported", async () => {
    expect(await codes(normalize([owner, chat("m", [1, 2], { ...inOwner, tokens: [-3, 5] })]))).toEqual([
      "negative_value",
    ]);
  });
});

test("long integers in recorded text keep their digits", () => {
  const graph = normalize([tool("s", "t", [1, 2], { input: '{"args": [], "kwargs": {"id": 12345678901234567891}}' })]);
  expect(inputOf(graph, "t").content).toContain("12345678901234567891");
});

test.each([
  [
    "included",
    { ...usage(100, 10), "gen_ai.usage.total_tokens": 110, "gen_ai.usage.cache_read.input_tokens": 60 },
    [100, 10, 110],
  ],
  [
    "apart, by the total",
    { ...usage(100, 10), "gen_ai.usage.total_tokens": 170, "gen_ai.usage.cache_read.input_tokens": 60 },
    [160, 10, 170],
  ],
  [
    "apart, being more",
    { ...usage(4, 10), "gen_ai.usage.total_tokens": 14, "gen_ai.usage.cache_creation.input_tokens": 60 },
    [64, 10, 74],
  ],
  [
    "reasoning apart",
    { ...usage(9, 30), "gen_ai.usage.total_tokens": 59, "gen_ai.usage.reasoning.output_tokens": 20 },
    [9, 50, 59],
  ],
  ["reasoning included", { ...usage(9, 30), "gen_ai.usage.reasoning.output_tokens": 20 }, [9, 30, 39]],
])("cached and reasoning tokens: %s", (_, attributes, expected) => {
  const call = modelCall(attributes);
  expect([call.promptTokenCount, call.completionTokenCount, call.totalTokenCount]).toEqual(expected);
});

describe("an agent keeps the usage that no call below it explains", () => {
  const using = (name, id, at, counts, row) => agent(name, id, at, { attributes: usage(...counts), ...row });
  const lead = using("lead", "a", [0, 99], [70, 7]);
  const request = (tokens, row) => chat("m", [11, 12], { ...inOwner, tokens, ...row });
  const helper = (counts) => using("helper", "h", [10, 20], counts, inOwner);

  test.each([
    ["nothing below", [lead], [70, 7, 77]],
    ["a part", [lead, request([10, 5])], [60, 2, 62]],
    ["all", [lead, request([70, 7])], []],
    ["more", [lead, request([90, 9])], []],
    ["more of one count", [lead, request([10, 9])], [60, 0, 60]],
    ["a sub-agent that repeats its request", [lead, helper([10, 5]), request([10, 5], { parent: "h" })], [60, 2, 62]],
    ["a sub-agent with a remainder", [lead, helper([30, 6]), request([10, 5], { parent: "h" })], [40, 1, 41]],
    ["a count that runs on from the last turn", [using("lead", "0", [-9, -1], [60, 2]), lead, request([10, 5])], []],
    ["a count for the agent's life", [{ ...lead, ScopeName: "strands.telemetry.tracer" }, request([10, 5])], []],
  ])("with %s", (_, rows, expected) => {
    const call = bySpan(normalize(rows), "a");
    const counts = [call.promptTokenCount, call.completionTokenCount, call.totalTokenCount];
    expect(counts.filter((count) => count !== undefined)).toEqual(expected);
  });
});

describe("a call's outcome", () => {
  const exception = (type) => ({ "Events.Name": ["exception"], "Events.Attributes": [{ "exception.type": type }] });
  test.each([
    [{}, { StatusCode: "STATUS_CODE_ERROR" }, false],
    [{}, { StatusCode: 2 }, false],
    [{}, { StatusCode: "Ok" }, true],
    [{ "error.type": "Timeout" }, {}, false],
    [{ "execution.success": "False" }, {}, false],
    [{ "execution.success": true }, failed(), true],
    [{}, { ...failed(), ...exception("langgraph.errors.ParentCommand") }, undefined],
  ])("with %j and %j", (attributes, row, success) => {
    expect(modelCall(attributes, row).success).toBe(success);
  });

  test("names the error, whose message is recorded text", () => {
    const rows = [tool("s", "t", [0, 1], { ...failed("SECRET"), ...exception("KeyError") })];
    expect(bySpan(normalize(rows), "t")).toMatchObject({ errorType: "KeyError", errorMessage: "SECRET" });
    expect(bytesOf(normalize([...smallRun(), ...rows], { content: "none" }))).not.toContain("SECRET");
  });

  test.each([[exception("langgraph.errors.GraphInterrupt")], [failed('[{"value": "ok?"}]\n\nGraphInterrupt: [')]])(
    "a pause for approval is no failure: %j",
    (row) => {
      const graph = normalize([
        agent("a", "a", [0, 1], { ...failed(), ...row, attributes: { "execution.success": false } }),
      ]);
      expect(bySpan(graph, "a").interrupted).toBe(true);
      expect(graph.nodes.filter((node) => node.success === false)).toEqual([]);
    },
  );
});

test("wrappers and look-alikes are no calls", () => {
  const graph = normalize([
    owner,
    genAi("invoke_agent", "LangGraph", "1", [1, 9], { "gen_ai.agent.name": "LangGraph" }, inOwner),
    genAi("create_agent", "helper", "2", [1, 2], { "gen_ai.agent.name": "helper" }),
    span("agent.task", "3", [1, 9], { "traceloop.span.kind": "task" }),
    span("goto helper", "4", [1, 2]),
    span("SELECT crm.agent", "5", [1, 2], { "db.system": "postgresql" }),
    chat("m", [2, 3], { parent: "1" }),
  ]);
  expect(names(graph, "AgentCall")).toEqual(["a"]);
  expect(pairs(graph, "hasLLMCall")).toEqual(["a>m"]);
});

test.each(["two words", 'say "hi"', "__proto__", "constructor", "検索 🔎", "a\ud800"])(
  "the name %j works everywhere",
  async (name) => {
    const graph = normalize([
      agent(name, name, [0, 9], { ServiceName: name, attributes: { "session.id": name } }),
      tool(name, "t", [1, 2], { parent: name }),
      chat("m", [3, 4], { parent: name, model: name }),
      span(name, "skipped", [0, 1]),
    ]);
    for (const type of ["MAS", "Agent", "Tool", "LLM"]) expect(names(graph, type)).toEqual([name]);
    expect(Object.entries(graph.coverage.skipped)).toEqual([[name, 1]]);
    expect(await codes(graph, { engine: "standard" })).toEqual([]);
  },
);

describe("a caller's handler", () => {
  const step = { match: { suffix: ".step" }, read: (span) => ({ kind: "tool", output: span.attributes.result }) };

  test("takes the route of the built-in rows", () => {
    const graph = normalize([owner, span("fetch.step", "t", [1, 2], { result: "page" }, { ...inOwner, ...failed() })], {
      handlers: [step],
    });
    expect(bySpan(graph, "t")).toMatchObject({ node_type: "ToolCall", name: "fetch", success: false });
    expect(pairs(graph, "hasToolCall")).toEqual(["a>t"]);
    expect(outputOf(graph, "t").content).toBe("page");
  });

  test("comes first, and can skip a span or pass it on", () => {
    const handlers = [
      { match: { suffix: ".agent" }, read: ({ name }) => (name === "writer.agent" ? { kind: "skip" } : undefined) },
    ];
    expect(names(normalize(smallRun(), { handlers }), "AgentCall")).toEqual(["planner"]);
  });

  test.each([
    [{ handlers: [{ match: { ending: ".x" }, read: () => undefined }] }, /ending/],
    [{ handlers: [{ match: { suffix: ".agent" }, read: () => ({ kind: "robot" }) }] }, /kind/],
    [{ handlers: [{ match: { suffix: ".agent" }, read: () => ({ kind: "agent", nmae: "x" }) }] }, /nmae/],
    [{ content: "some" }, /content/],
    [{ contents: "none" }, /contents/],
  ])("and other options are checked: %j", (options, message) => {
    expect(() => normalize(smallRun(), options)).toThrow(OptionsError);
    expect(() => normalize(smallRun(), options)).toThrow(message);
  });
});

test("a malformed row is named, and the rows are not changed", () => {
  expect(() => normalize([owner, { ...owner, SpanId: undefined }])).toThrow(
    "spans[1]: not a valid span row: SpanId is missing",
  );
  const rows = smallRun();
  normalize(rows);
  expect(rows).toEqual(smallRun());
});
