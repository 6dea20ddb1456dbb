import { describe, expect, test } from "vitest";
import { compareKg, loadOtelExport, normalize } from "../../src/index.ts";
import { runIn } from "../support/dialects.ts";
import { file, jsonl } from "../support/files.ts";
import { codes, inputOf, names, ofType, outputOf, pairs } from "../support/graph.ts";
import { bareTimes, EXPORTS, langfuseTrace, mlflowTrace, observations, pretty, runs } from "../support/platforms.ts";

const load = (value) => loadOtelExport(file(typeof value === "string" ? value : pretty(value)));
const graphOf = async (value) => normalize(await load(value));

test.each(Object.keys(EXPORTS))("%s passes the diff against the ClickHouse rows of the same run", async (name) => {
  const graph = await graphOf(EXPORTS[name]());
  const reference = normalize(runIn("GenAI", { subAgent: true }));
  // Only the spans themselves name a service.
  expect(await codes(graph)).toEqual(name === "MLflow: the SDK's spans" ? [] : ["missing_application"]);
  expect(compareKg(graph, reference, { tokenTolerance: 0 }).passed).toBe(true);
  expect(compareKg(reference, graph, { tokenTolerance: 0 }).passed).toBe(true);
  expect(names(graph, "Session")).toEqual(["s1"]);
  expect(pairs(graph, "requestedBy")).toHaveLength(3);
  const last = ofType(graph, "LLMCall").find((call) => call.promptTokenCount === 150);
  expect(last).toMatchObject({ name: "gpt-4o", cacheReadTokenCount: 64 });
  expect([inputOf(graph, last.spanId).content, outputOf(graph, last.spanId).content]).toEqual(["And now?", "Oslo."]);
  const book = ofType(graph, "ToolCall").find((call) => call.name === "book");
  expect([book.errorMessage, inputOf(graph, book.spanId).content]).toEqual(["it broke", '{"city":"Oslo"}']);
});

const observation = (own) => ({ ...observations()[0], ...own });
const run = (own) => ({ ...runs()[0], ...own });
const mlflowSpan = (own) => ({ ...mlflowTrace().data.spans[0], ...own });
const trace = (spans, info) => ({ info: { ...mlflowTrace().info, ...info }, data: { spans } });

test.each([
  ["Langfuse", observation({ endTime: null }), true],
  ["Langfuse's event", observation({ type: "EVENT", endTime: null }), undefined],
  ["LangSmith", run({ end_time: null }), true],
  ["MLflow", trace([mlflowSpan({ end_time_unix_nano: null })]), true],
])("%s: a record without an end is unfinished, unless it is a point in time", async (_, record, unfinished) => {
  const [row] = await load(record);
  expect([row.Duration, row.Unfinished]).toEqual([0, unfinished]);
});

describe("bad input", () => {
  const deep = JSON.parse(`${"[".repeat(150)}${"]".repeat(150)}`);
  test.each([
    [observation({ id: null }), "not a valid Langfuse observation: id is missing"],
    [observation({ traceId: 7 }), "not a valid Langfuse observation: traceId: expected a string"],
    [observation({ endTime: "SECRET" }), "not a valid Langfuse observation: endTime: expected an ISO 8601 time"],
    [observation({ input: deep }), "nested deeper than the limit"],
    [langfuseTrace([observation(), 7]), "not a valid Langfuse observation: expected an object"],
    [langfuseTrace(["an-id"]), "a Langfuse trace without its observations; export the observations"],
    [langfuseTrace(undefined), "a Langfuse trace without its observations"],
    [run({ run_type: null }), "not a valid LangSmith run: run_type is missing"],
    [run({ start_time: null, dotted_order: "SECRET" }), "not a valid LangSmith run: start_time is missing"],
    [run({ trace_id: null, dotted_order: null, parent_run_id: "p" }), "not a valid LangSmith run: trace_id is missing"],
    [run({ child_runs: "SECRET" }), "not a valid LangSmith run: child_runs: expected an array"],
    [run({ child_runs: [null] }), "not a valid LangSmith run: expected an object"],
    [trace([mlflowSpan({ span_id: null })]), "not a valid MLflow span: span_id is missing"],
    [trace([mlflowSpan({ attributes: "SECRET" })]), "not a valid MLflow span: attributes: expected an object"],
    [trace([mlflowSpan({ start_time_unix_nano: -1 })]), "not a valid MLflow span: start_time_unix_nano: expected"],
    [trace(undefined), "an MLflow trace without its spans"],
  ])("is reported with its file and line (%#)", async (record, message) => {
    const path = file(jsonl([run(), record, run()]));
    const error = await loadOtelExport(path).catch((thrown) => thrown);
    expect(error.message).toContain(`${path}:2`);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain("SECRET");
  });

  test("costs only its own span", async () => {
    const errors = [];
    const path = file(pretty(langfuseTrace([observation({ startTime: null }), ...observations()])));
    const rows = await loadOtelExport(path, { onInvalid: (error) => errors.push(error) });
    expect([rows.length, errors.length]).toEqual([observations().length, 1]);
  });
});

describe("Langfuse", () => {
  const generation = (own) => observation({ type: "GENERATION", model: "m", ...own });

  test.each([
    [{ usage: { input: 7, output: 2, total: 9, unit: "TOKENS" } }, 7],
    [{ promptTokens: 7, completionTokens: 2 }, 7],
    [{ usage: { input: 7, output: 2, unit: "CHARACTERS" } }, undefined],
    [{ usage: { input: 0, output: 0, total: 0 } }, undefined],
    [
      {
        usageDetails: { input: 7, output: 2, input_cached_tokens: 4, total: 13 },
        metadata: { "attributes.gen_ai.usage.input_tokens": "7", "attributes.gen_ai.usage.output_tokens": "2" },
      },
      7,
    ],
  ])("counts only tokens that were measured, from one record (%#)", async (own, tokens) => {
    expect(ofType(await graphOf(generation(own)), "LLMCall").map((call) => call.promptTokenCount)).toEqual([tokens]);
  });

  test("finds LangChain's tools among plain spans", async () => {
    const step = (id, name, own) =>
      observation({ id, name, type: "SPAN", metadata: { langgraph_node: "tools" }, ...own });
    const output = { type: "tool", name: "weather", tool_call_id: "c", content: "rain" };
    const graph = await graphOf([
      step("a", "weather", { output }),
      step("b", "RunnableLambda", { output }),
      step("c", "book", { level: "ERROR" }),
      step("d", "tools", { level: "ERROR" }),
    ]);
    expect(names(graph, "ToolCall").sort()).toEqual(["book", "weather"]);
  });

  test("knows an agent of Pydantic AI that it has renamed", async () => {
    const metadata = { attributes: { agent_name: "desk", "logfire.msg": "desk run" } };
    expect(names(await graphOf(observation({ type: "SPAN", name: "desk run", metadata })), "AgentCall")).toEqual([
      "desk",
    ]);
  });
});

describe("LangSmith", () => {
  test("a tool keeps all its arguments, and their long numbers", async () => {
    const text = pretty(run({ run_type: "tool", inputs: { input: "x", order: "9007199254740993123" } }));
    const graph = await graphOf(bareTimes(text));
    expect(inputOf(graph, run().id).content).toBe('{"input":"x","order":"9007199254740993123"}');
  });

  test("a failed tool has no result", async () => {
    const graph = await graphOf(run({ run_type: "tool", error: "full", outputs: {} }));
    expect(outputOf(graph, run().id).content).toBeUndefined();
  });

  test("a wrapper of other spans is no run", async () => {
    expect(await load({ run_type: "nightly", start_time: 1, spans: runIn("GenAI") })).toEqual(runIn("GenAI"));
  });

  test("a project is no session", async () => {
    expect(names(await graphOf(run({ run_type: "tool", extra: {} })), "Session")).not.toContain("the-project");
  });
});

describe("MLflow", () => {
  const typed = (type, name, n, values = {}) =>
    mlflowSpan({
      name,
      span_id: `0${n}`,
      attributes: Object.fromEntries(
        Object.entries({ "mlflow.spanType": type, ...values }).map(([key, value]) => [key, JSON.stringify(value)]),
      ),
    });

  test("keeps every digit of a time, and reads the ids of version 3.5.0", async () => {
    const span = mlflowSpan({ trace_id: `tr-${"cd".repeat(16)}`, start_time_unix_nano: "1790000000000000001" });
    expect(await load(bareTimes(pretty(trace([span]))))).toMatchObject([
      { TraceId: "cd".repeat(16), Timestamp: "2026-09-21 14:13:20.000000001" },
    ]);
  });

  test.each([
    [["get_1", "get_2"], {}, ["get", "get"]],
    [["get_1"], {}, ["get_1"]],
    [["get_2", "get_3"], {}, ["get_2", "get_3"]],
    [["get", "get_1", "get_2"], {}, ["get", "get_1", "get_2"]],
    [["get_1", "get_2"], { "mlflow.trace.spansLocation": "TRACKING_STORE" }, ["get_1", "get_2"]],
  ])("undoes only its own numbering of %j", async (given, tags, expected) => {
    const rows = await load(
      trace(
        given.map((name, n) => typed("TOOL", name, n + 1)),
        { tags },
      ),
    );
    expect(rows.map((row) => row.SpanName)).toEqual(expected);
  });

  test("a graph node that calls a model is an agent, and version 2's chat messages are split", async () => {
    const chat = [
      { role: "user", content: "Rain?" },
      { role: "assistant", content: "No." },
    ];
    const graph = await graphOf(
      trace([
        typed("CHAIN", "planner", 1, { metadata: { langgraph_node: "planner" } }),
        { ...typed("LLM", "call", 2, { model: "m", "mlflow.chat.messages": chat }), parent_span_id: "01" },
      ]),
    );
    const [{ spanId, name }] = ofType(graph, "LLMCall");
    expect([names(graph, "AgentCall"), name]).toEqual([["planner"], "m"]);
    expect([inputOf(graph, spanId).content, outputOf(graph, spanId).content]).toEqual(["Rain?", "No."]);
  });

  test("OpenAI Agents: the runner is no agent, and a guardrail no tool", async () => {
    const graph = await graphOf(
      trace([
        typed("AGENT", "AgentRunner.run", 1),
        typed("AGENT", "desk", 2),
        typed("TOOL", "polite", 3, { "mlflow.spanOutputs": { triggered: false } }),
      ]),
    );
    expect(["AgentCall", "ToolCall", "ProcessingCall"].map((type) => names(graph, type))).toEqual([
      ["desk"],
      [],
      ["guardrail"],
    ]);
  });
});

const asked = { id: "c", name: "weather", args: {} };

test.each([
  [
    "LangChain",
    {
      generations: [
        [
          {
            message: {
              type: "ai",
              content: "",
              tool_calls: [asked],
              usage_metadata: { input_tokens: 12, input_token_details: { cache_read: 5 } },
            },
          },
        ],
      ],
    },
  ],
  [
    "Anthropic",
    {
      role: "assistant",
      content: [{ type: "tool_use", ...asked }],
      usage: { input_tokens: 7, cache_read_input_tokens: 5 },
    },
  ],
  [
    "Responses",
    {
      output: [{ type: "reasoning" }, { type: "function_call", ...asked }],
      usage: { input_tokens: 12, input_tokens_details: { cached_tokens: 5 } },
    },
  ],
  [
    "Gemini",
    {
      candidates: [{ content: { role: "model", parts: [{ function_call: asked }] } }],
      usage_metadata: { prompt_token_count: 12, cached_content_token_count: 5 },
    },
  ],
  [
    "Bedrock",
    {
      output: { message: { role: "assistant", content: [{ toolUse: asked }] } },
      usage: { inputTokens: 7, cacheReadInputTokens: 5 },
    },
  ],
])("a whole response of %s gives its requests and its usage", async (_, outputs) => {
  const graph = await graphOf(run({ run_type: "llm", prompt_tokens: 0, inputs: { model: "m" }, outputs }));
  expect(ofType(graph, "LLMCall")).toMatchObject([
    { name: "m", requestedTools: ["weather"], promptTokenCount: 12, cacheReadTokenCount: 5 },
  ]);
});
