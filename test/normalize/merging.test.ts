import { describe, expect, test } from "vitest";
import { normalize } from "../../src/index.ts";
import { names, ofType, pairs } from "../support/graph.ts";
import { agent, chat, failed, genAi, span, tool, usage } from "../support/spans.ts";

/** The spans of each call of a type. */
const records = (rows, type) =>
  ofType(normalize([agent("a", "a", [0, 1000]), ...rows]), type).map((call) =>
    (call.spanIds ?? [call.spanId]).join("+"),
  );

describe("nested tool spans", () => {
  const outer = (attributes) => genAi("execute_tool", "search", "o", [10, 50], attributes, { parent: "a" });
  const inner = (options, name = "search") => tool(name, "i", [11, 49], { parent: "o", ...options });
  const args = (value) => ({ "gen_ai.tool.call.arguments": value });
  const result = (value) => ({ "gen_ai.tool.call.result": value });

  test.each([
    ["one name", [outer(), inner()], ["o+i"]],
    ["a name that holds the other", [outer(), inner({}, "search_impl")], ["o", "i"]],
    ["two names, and only equal arguments", [outer(args({ q: 1 })), inner({ input: { q: 1 } }, "x")], ["o", "i"]],
    [
      "two names, and equal arguments and results",
      [outer({ ...args({ q: 1 }), ...result("r") }), inner({ input: { q: 1, limit: 5 }, output: "r" }, "x")],
      ["o+i"],
    ],
    [
      "two names, and equal text that was cut",
      [outer({ ...args('{"q": "l'), ...result('{"r') }), inner({ input: '{"q": "l', output: '{"r' }, "x")],
      ["o", "i"],
    ],
    ["another result", [outer(result("r")), inner({ output: "s" })], ["o", "i"]],
    ["a start after the outer one's end", [outer(), tool("search", "i", [60, 70], { parent: "o" })], ["o", "i"]],
    [
      "the same arguments in two envelopes",
      [outer(args({ input_str: "{'q': 1}", inputs: { q: 1 } })), inner({ input: { args: [1], kwargs: {} } })],
      ["o+i"],
    ],
    [
      "a default argument added",
      [outer(args({ q: "x" })), inner({ input: { args: [], kwargs: { q: "x", limit: 5 } } })],
      ["o+i"],
    ],
    ["cut arguments", [outer(args('{"q": "lo')), inner({ input: { q: "long" } })], ["o+i"]],
    ["other arguments", [outer(args({ q: "x" })), inner({ input: { q: "y" } })], ["o", "i"]],
    [
      "another call id",
      [outer({ "gen_ai.tool.call.id": "1" }), inner({ attributes: { "gen_ai.tool.call.id": "2" } })],
      ["o", "i"],
    ],
    [
      "another name from one instrumentation",
      [
        tool("find", "o", [10, 50], { parent: "a", input: { q: 1 }, output: "r" }),
        inner({ input: { q: 1 }, output: "r" }),
      ],
      ["o", "i"],
    ],
    [
      "an agent between them",
      [outer(), agent("b", "b", [11, 49], { parent: "o" }), inner({ parent: "b" })],
      ["o", "i"],
    ],
    [
      "two attempts inside",
      [
        outer(),
        tool("search", "1", [11, 20], { parent: "o", ...failed() }),
        tool("search", "2", [21, 49], { parent: "o" }),
      ],
      ["o+2", "1"],
    ],
  ])("with %s", (_, rows, expected) => {
    expect(records(rows, "ToolCall")).toEqual(expected);
  });

  test("take the name that the model asked for, and fail if either record does", () => {
    const graph = normalize([
      chat("m", [1, 9], { asks: [["c1", "search"]] }),
      tool("search_impl", "o", [10, 50], { attributes: { "gen_ai.tool.call.id": "c1" } }),
      genAi("execute_tool", "search", "i", [11, 49], { "gen_ai.tool.call.id": "c1" }, { parent: "o", ...failed() }),
    ]);
    expect(ofType(graph, "ToolCall")).toMatchObject([{ name: "search", success: false, toolCallId: "c1" }]);
    expect(names(graph, "Tool")).toEqual(["search"]);
    expect(graph.coverage).toMatchObject({ used: 2, merged: 1 });
  });
});

describe("nested model spans", () => {
  const outer = (options) => chat("o", [10, 90], { parent: "a", ...options });
  const inner = (id, at, attributes, row) => genAi("chat", "gpt-4o", id, at, attributes, { parent: "o", ...row });

  test.each([
    ["the same usage", [outer(), inner("i", [11, 89], usage(10, 5))], ["o+i"]],
    ["zeros for unseen usage", [outer({ tokens: [0, 0] }), inner("i", [11, 89], usage(10, 5))], ["o+i"]],
    ["other usage", [outer(), inner("i", [11, 89], usage(99, 5))], ["o", "i"]],
    [
      "another response id",
      [outer({ attributes: { "gen_ai.response.id": "1" } }), inner("i", [11, 89], { "gen_ai.response.id": "2" })],
      ["o", "i"],
    ],
    ["a retry", [outer(), inner("1", [11, 20], {}, failed()), inner("2", [30, 89], usage(10, 5))], ["1", "o+2"]],
    [
      "a roll-up",
      [outer({ tokens: [30, 9] }), inner("1", [11, 20], usage(10, 4)), inner("2", [30, 89], usage(20, 5))],
      ["1", "2"],
    ],
    [
      "a tool between them",
      [outer(), tool("s", "t", [20, 80], { parent: "o" }), inner("i", [30, 70], usage(10, 5), { parent: "t" })],
      ["o", "i"],
    ],
  ])("with %s", (_, rows, expected) => {
    expect(records(rows, "LLMCall")).toEqual(expected);
  });

  test("count their tokens once, with the inner span's provider", () => {
    const attributes = {
      ...usage(4, 5),
      "gen_ai.usage.cache_read.input_tokens": 6,
      "gen_ai.provider.name": "anthropic",
    };
    const graph = normalize([outer({ attributes: { "gen_ai.system": "openai" } }), inner("i", [11, 89], attributes)]);
    expect(ofType(graph, "LLMCall")).toMatchObject([
      { promptTokenCount: 10, totalTokenCount: 15, servedBy: "anthropic" },
    ]);
  });
});

describe("spans of two instrumentations, apart from each other", () => {
  const inSession = { "session.id": "s" };
  const framework = (id, at, query, result, name = "a") =>
    span(
      "search.tool",
      id,
      at,
      {
        ...inSession,
        agent_id: name,
        "traceloop.span.kind": "tool",
        "traceloop.entity.input": { input_str: "", inputs: { query } },
        "traceloop.entity.output": { output: result, kwargs: {} },
      },
      { trace: "t2" },
    );
  const decorator = (id, at, query, result) =>
    tool("Search tool", id, at, {
      parent: "a",
      attributes: inSession,
      input: { args: [], kwargs: { query } },
      output: JSON.stringify(result),
    });

  test.each([
    ["all equal", [framework("f", [10, 50], "x", "1"), decorator("d", [11, 49], "x", "1")], ["f+d"]],
    ["another result", [framework("f", [10, 50], "x", "1"), decorator("d", [11, 49], "x", "2")], ["f", "d"]],
    ["other arguments", [framework("f", [10, 50], "x", "1"), decorator("d", [11, 49], "y", "1")], ["f", "d"]],
    ["nothing in common", [framework("f", [10, 50], "x", "1"), decorator("d", [11, 49], "y", "2")], ["f", "d"]],
    ["times that only overlap", [framework("f", [10, 50], "x", "1"), decorator("d", [30, 70], "x", "1")], ["f", "d"]],
    [
      "two owners",
      [agent("b", "b", [0, 99]), framework("f", [10, 50], "x", "1", "b"), decorator("d", [11, 49], "x", "1")],
      ["f", "d"],
    ],
    [
      "an owner on one side only, and only the result equal",
      [framework("f", [10, 50], "x", "1", "nobody"), decorator("d", [11, 49], "y", "1")],
      ["f", "d"],
    ],
    [
      "an owner on one side only, and all else equal",
      [framework("f", [10, 50], "x", "1", "nobody"), decorator("d", [11, 49], "x", "1")],
      ["f+d"],
    ],
    [
      "parallel calls of one result",
      [
        framework("f1", [10, 50], "x", "none"),
        framework("f2", [11, 51], "y", "none"),
        decorator("d2", [12, 48], "y", "none"),
        decorator("d1", [13, 47], "x", "none"),
      ],
      ["f1+d1", "f2+d2"],
    ],
  ])("with %s", (_, rows, expected) => {
    expect(records(rows, "ToolCall")).toEqual(expected);
  });

  test("with one response id", () => {
    const attributes = { "gen_ai.response.id": "r" };
    const rows = [
      chat("1", [10, 50], { parent: "a", attributes }),
      genAi("chat", "gpt-4o", "2", [11, 49], attributes, { parent: "a" }),
    ];
    expect(records(rows, "LLMCall")).toEqual(["1+2"]);
  });
});

test("siblings from one instrumentation never merge, whatever they share", () => {
  const same = { parent: "a", input: { q: 1 }, output: "r", attributes: { "gen_ai.tool.call.id": "c" } };
  expect(
    records(
      [1, 2, 3, 4, 5].map((n) => tool("search", `t${n}`, [10 + n, 50 - n], same)),
      "ToolCall",
    ),
  ).toHaveLength(5);
});

test.each([
  ["one response id and the same times", "r", [10, 50], ["1+2"]],
  ["another time", "r", [10, 51], ["1", "2"]],
  ["another response id", "s", [10, 50], ["1", "2"]],
])("model spans of one instrumentation with %s", (_, id, at, expected) => {
  const copy = (spanId, times, responseId) =>
    chat(spanId, times, { parent: "a", attributes: { "gen_ai.response.id": responseId } });
  const found = records([copy("1", [10, 50], "r"), copy("2", at, id)], "LLMCall");
  expect(found.map((ids) => ids.split("+").sort().join("+"))).toEqual(expected);
});

describe("nested agent spans", () => {
  const invoke = (name, id, at, row) => genAi("invoke_agent", name, id, at, {}, row);

  test.each([
    ["a decorator and a framework", [invoke("a", "i", [1, 9], { parent: "a" })], ["a+i"]],
    [
      "a client and a server",
      [invoke("b-c", "c", [2000, 2009], { SpanKind: "Client" }), invoke("b_c", "s", [2001, 2008], { parent: "c" })],
      ["a", "c+s"],
    ],
    ["two instrumentations side by side", [invoke("a", "i", [1, 9])], ["a+i"]],
    ["an agent that calls itself", [agent("a", "i", [1, 9], { parent: "a" })], ["a", "i"]],
    ["another agent", [invoke("b", "i", [1, 9], { parent: "a" })], ["a", "i"]],
    [
      "a tool between them",
      [tool("t", "t", [1, 9], { parent: "a" }), invoke("a", "i", [2, 8], { parent: "t" })],
      ["a", "i"],
    ],
  ])("of %s", (_, rows, expected) => {
    expect(records(rows, "AgentCall")).toEqual(expected);
  });

  test("own the calls of both records once merged", () => {
    const graph = normalize([
      agent("a", "a", [0, 9]),
      invoke("a", "i", [1, 8], { parent: "a" }),
      chat("m", [2, 3], { parent: "i" }),
    ]);
    expect([pairs(graph, "hasLLMCall"), pairs(graph, "delegatesTo")]).toEqual([["a>m"], []]);
  });
});
