import { describe, expect, test } from "vitest";
import { normalize } from "../../src/index.ts";
import { codes, names, ofType, outputOf, pairs, unreachableTransitions } from "../support/graph.ts";
import { agent, genAi, tool, usage } from "../support/spans.ts";

const owner = agent("a", "a", [0, 1000]);

describe("a tool that the provider ran", () => {
  const ran = (id, name) => ({ type: "server_tool_call", id, name, server_tool_call: { type: name } });
  const messages = [
    { role: "assistant", parts: [ran("s1", "web_search"), ran("s2", "run_code"), { type: "text", content: "42" }] },
  ];
  const model = (id, row) =>
    genAi("chat", "m", id, [10, 90], { ...usage(1, 1), "gen_ai.output.messages": messages }, { parent: "a", ...row });

  test("is a call of the model call's owner, which that requested", async () => {
    const graph = normalize([owner, model("m")]);
    expect(names(graph, "ToolCall").sort()).toEqual(["run_code", "web_search"]);
    expect([pairs(graph, "hasToolCall"), pairs(graph, "requestedBy")]).toEqual([
      ["a>m", "a>m"],
      ["m>m", "m>m"],
    ]);
    expect(outputOf(graph, "a").content).toContain("42");
    expect([await codes(graph), unreachableTransitions(graph)]).toEqual([[], []]);
    expect(graph.coverage).toMatchObject({ spans: 2, used: 2, merged: 0 });
  });

  test.each([
    ["a second record of the response", model("i", { parent: "m", ScopeName: "provider" })],
    [
      "a span with its id",
      tool("web_search", "t", [91, 92], { parent: "a", attributes: { "gen_ai.tool.call.id": "s1" } }),
    ],
    ["a span of its name within the model call", tool("web_search", "t", [20, 30], { parent: "m" })],
  ])("is one call with %s", (_, row) => {
    const graph = normalize([owner, model("m"), row]);
    expect(names(graph, "ToolCall").sort()).toEqual(["run_code", "web_search"]);
    expect(pairs(graph, "requestedBy")).toHaveLength(2);
  });

  test("is not a later call of that name", () => {
    const rows = [owner, model("m"), tool("web_search", "t", [200, 300], { parent: "a" })];
    expect(ofType(normalize(rows), "ToolCall")).toHaveLength(3);
  });
});
