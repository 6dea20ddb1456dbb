/** Spans that look like one call, a delegation or a handoff, and are none. */
import { describe, expect, test } from "vitest";
import { normalize } from "../../src/index.ts";
import { bySpan, bytesOf, codes, names, ofType, pairs } from "../support/graph.ts";
import { agent, chat, EPOCH, failed, genAi, span, tool, usage } from "../support/spans.ts";

const owner = agent("a", "a", [0, 1000]);
const inOwner = { parent: "a" };
const tokens = (graph) => graph.nodes.reduce((sum, node) => sum + (node.totalTokenCount ?? 0), 0);
const model = (name, id, at, attributes, row) => genAi("chat", name, id, at, attributes, { ScopeName: name, ...row });

describe("two models", () => {
  test("that get one prompt at once are two calls", () => {
    const prompt = { "gen_ai.input.messages": [{ role: "user", content: "Hi" }] };
    const rows = [
      model("gpt-4o", "1", [1, 90], { ...prompt, ...usage(5, 5) }, inOwner),
      model("claude", "2", [2, 9], prompt, { ...inOwner, ...failed() }),
    ];
    expect(ofType(normalize([owner, ...rows]), "LLMCall")).toMatchObject([
      { name: "gpt-4o", success: true },
      { name: "claude", success: false },
    ]);
  });

  test("of which one is the other's fallback are two calls", () => {
    const rows = [
      chat("o", [1, 90], inOwner),
      model("gpt-4o", "1", [2, 9], {}, { parent: "o", ...failed() }),
      model("claude", "2", [10, 89], usage(10, 5), { parent: "o" }),
    ];
    expect(ofType(normalize([owner, ...rows]), "LLMCall")).toMatchObject([
      { name: "gpt-4o", success: false },
      { name: "claude", success: true },
    ]);
  });
});

describe("a roll-up adds no tokens", () => {
  const rollUp = chat("o", [1, 90], { ...inOwner, tokens: [200, 20] });

  test("over spans without usage between it and the requests", () => {
    const request = (id, at) => [
      model("m", `${id}-mid`, at, {}, { parent: "o" }),
      model("m", id, at, usage(100, 10), { parent: `${id}-mid` }),
    ];
    const graph = normalize([owner, rollUp, ...request("1", [2, 9]), ...request("2", [10, 19])]);
    expect([ofType(graph, "LLMCall").length, tokens(graph)]).toEqual([2, 220]);
  });

  test("over a request that records none", async () => {
    const graph = normalize([
      owner,
      rollUp,
      model("m", "1", [2, 9], usage(100, 10), { parent: "o" }),
      model("m", "2", [10, 19], {}, { parent: "o" }),
    ]);
    expect([tokens(graph), await codes(graph)]).toEqual([110, ["missing_usage"]]);
  });

  test("on an agent whose model call has lost its owner", () => {
    expect(tokens(normalize([agent("a", "a", [0, 99], { attributes: usage(10, 5) }), chat("m", [1, 9])]))).toBe(15);
  });
});

describe("tools of two instrumentations", () => {
  const framework = (name, id, at, args, result, attributes) =>
    genAi(
      "execute_tool",
      name,
      id,
      at,
      { "gen_ai.tool.call.arguments": args, "gen_ai.tool.call.result": result, ...attributes },
      inOwner,
    );
  const toolsOf = (...rows) => names(normalize([owner, ...rows]), "ToolCall");

  test('that both answer "ok" are two calls', () => {
    const rows = [
      framework("send_email", "1", [1, 90], { to: "x" }, "ok"),
      tool("delete_file", "2", [2, 9], { ...inOwner, input: { path: "y" }, output: "ok" }),
    ];
    expect(toolsOf(...rows)).toEqual(["send_email", "delete_file"]);
  });

  test("are two calls where one is the other's helper", () => {
    expect(
      toolsOf(
        framework("book_trip", "1", [1, 90], undefined, "booked"),
        tool("charge_card", "2", [2, 9], { parent: "1", output: "paid" }),
      ),
    ).toHaveLength(2);
    expect(
      toolsOf(
        framework("tidy", "1", [1, 90]),
        tool("read", "2", [2, 9], { parent: "1" }),
        tool("delete", "3", [10, 19], { parent: "1" }),
      ),
    ).toHaveLength(3);
  });

  test("keep their names where one response gives every request the same id", () => {
    const twice = (name, id, at) => [
      framework(name, id, at, undefined, undefined, { "gen_ai.tool.call.id": "0" }),
      tool(name, `${id}x`, at, { parent: id }),
    ];
    const asking = chat("m", [1, 9], {
      ...inOwner,
      asks: [
        ["0", "weather"],
        ["0", "hotels"],
      ],
    });
    expect(toolsOf(asking, ...twice("weather", "1", [10, 19]), ...twice("hotels", "2", [20, 29]))).toEqual([
      "weather",
      "hotels",
    ]);
  });
});

test("a call id does not tie a tool to a later request for another tool", () => {
  const rows = [
    tool("x", "t", [1, 9], { attributes: { "gen_ai.tool.call.id": "0" } }),
    chat("m", [50, 59], { asks: [["0", "y"]] }),
  ];
  expect(pairs(normalize(rows), "requestedBy")).toEqual([]);
});

test("agents of one name in several services are several calls, unless one only waits for the other", () => {
  const remote = (id, at) => genAi("invoke_agent", "agent", id, at, {}, { parent: "f", ServiceName: id });
  const front = genAi("invoke_agent", "agent", "f", [0, 99]);
  const count = (...rows) => ofType(normalize([front, ...rows]), "AgentCall").length;
  expect([
    count(remote("1", [1, 9])),
    count(remote("1", [1, 9]), remote("2", [10, 19])),
    count(remote("1", [10, 19]), chat("m", [1, 9], { parent: "f" })),
  ]).toEqual([1, 3, 2]);
});

test.each([
  [
    "starts as a short tool of a like name ends",
    [tool("write", "t", [10, 10.2], inOwner), agent("write", "b", [10, 10.6])],
  ],
  ["shares a word with a long tool", [tool("web_search", "t", [10, 90], inOwner), agent("search", "b", [11, 89])]],
  [
    "is named by a tool, and fills little of it",
    [tool("ask_expert", "t", [10, 900], inOwner), agent("expert", "b", [11, 89])],
  ],
])("an agent that %s was not run by it", (_, rows) => {
  expect(pairs(normalize([owner, ...rows]), "delegatesTo")).toEqual([]);
});

test("a transfer tool that failed, or after which another agent ran first, stays a tool call", () => {
  const transfer = (row) => tool("transfer_to_savings", "t", [1, 9], { ...inOwner, ...row });
  const savings = agent("savings", "s", [3000, 3009]);
  expect(names(normalize([owner, transfer(failed()), savings]), "ToolCall")).toHaveLength(1);
  expect(names(normalize([owner, transfer(), agent("other", "o", [2000, 2009]), savings]), "ToolCall")).toHaveLength(1);
});

describe("a run that crashes outside any call", () => {
  const workflow = (id, at, row) => genAi("invoke_workflow", "flow", id, at, {}, row);
  const success = (...rows) =>
    ofType(normalize([agent("a", "a", [1, 9], { parent: "w" }), ...rows]), "Session")[0].success;

  test("fails its session", () => {
    expect(success(workflow("w", [0, 20], failed()))).toBe(false);
  });

  test("does not if the error was caught, retried, a pause, or only HTTP's", () => {
    expect([
      success(workflow("w", [0, 20]), workflow("step", [10, 20], { parent: "w", ...failed() })),
      success(workflow("w", [0, 20]), workflow("first", [-9, -1], failed())),
      success(workflow("w", [0, 20], failed("GraphInterrupt: wait"))),
      success(span("POST /run", "w", [0, 20], {}, failed())),
    ]).toEqual([true, true, true, true]);
  });
});

test("a session whose spans are all unrecognised has not passed strict", async () => {
  expect(await codes(normalize([span("session.start", "s", [0, 1]), span("my_agent", "1", [1, 9])]))).toEqual([
    "no_calls",
    "unplaced_span",
  ]);
});

test("an end time in milliseconds is not taken for seconds", () => {
  const graph = normalize([
    agent("a", "a", [0, 9]),
    span("session.end", "e", [9000, 9000], { "session.ended_at": (EPOCH + 2) * 1000 }),
  ]);
  expect(ofType(graph, "Session")[0].duration).toBe(2000);
});

test("a sentence in error.type is recorded text, in any script", () => {
  const rows = [tool("s", "t", [0, 1], { attributes: { "error.type": "密码错误" } })];
  expect(bySpan(normalize(rows), "t")).toMatchObject({ success: false, errorMessage: "密码错误" });
  expect(bytesOf(normalize(rows, { content: "none" }))).not.toContain("密码");
});
