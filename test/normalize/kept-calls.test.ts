/** What ran keeps its name and its place, however its spans lie. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { normalize } from "../../src/index.ts";
import { bySpan, names, ofType, pairs } from "../support/graph.ts";
import { agent, chat, failed, genAi, tool } from "../support/spans.ts";

const owner = agent("a", "a", [0, 1000]);
const namesOf = (call) => [call.name, ...(call.otherNames ?? [])];

test("a merged call keeps the name that it absorbed, and the evidence", () => {
  const same = { input: { id: 7 }, output: "ok" };
  const rows = [
    tool("tidy", "o", [1, 9], same),
    tool("erase", "i", [2, 8], { ...same, parent: "o", ScopeName: "mcp" }),
  ];
  expect(ofType(normalize(rows), "ToolCall")).toMatchObject([
    { name: "tidy", otherNames: ["erase"], mergeEvidence: ["input_and_output"] },
  ]);
});

test("no tool loses its name, however calls nest, overlap or differ in tracer", () => {
  const maybe = (...values) => fc.constantFrom(undefined, ...values);
  const record = fc.record({
    name: fc.constantFrom("order", "refund_order", "Order", "erase"),
    parent: fc.nat(5),
    at: fc.constantFrom([10, 90], [11, 89], [20, 30], [95, 99]),
    ScopeName: fc.constantFrom("x", "y", "z"),
    input: maybe({}, { id: 1 }, '{"id'),
    output: maybe("ok", "__REDACTED__"),
    id: maybe("c1"),
    status: maybe(failed()),
  });
  fc.assert(
    fc.property(fc.array(record, { minLength: 2, maxLength: 6 }), (records) => {
      const rows = records.map(({ name, parent, at, id, status, ...rest }, n) =>
        tool(name, `t${n}`, at, {
          parent: parent < n ? `t${parent}` : "a",
          attributes: { "gen_ai.tool.call.id": id },
          ...rest,
          ...status,
        }),
      );
      const calls = ofType(normalize([owner, ...rows]), "ToolCall");
      expect(new Set(calls.flatMap(namesOf))).toEqual(new Set(records.map(({ name }) => name)));
    }),
  );
});

describe("an agent call that begins after the one above it has ended", () => {
  const later = (name, row) => agent(name, "b", [5000, 6000], { parent: "a", ...row });
  const spawn = tool("spawn", "t", [1, 9], { parent: "a" });

  test.each([
    ["is a later turn", [later("a")], []],
    ["is one under another instrumentation", [later("a", { ScopeName: "other" })], []],
    ["is one below a tool", [spawn, later("a", { parent: "t" })], []],
    ["is a delegation to another agent", [later("b")], ["a>b"]],
    ["is delegated to by an agent that still runs", [agent("top", "top", [0, 9000]), later("a")], ["top>a", "top>b"]],
    ["is a delegation where a tool started another agent", [spawn, later("b", { parent: "t" })], ["a>b"]],
    ["is a delegation by the clock of another service", [later("b", { ServiceName: "remote" })], ["a>b"]],
  ])("%s", (_, rows, expected) => {
    const graph = normalize([{ ...owner, ParentSpanId: rows[0].SpanId === "top" ? "top" : "" }, ...rows]);
    expect([bySpan(graph, "b")?.node_type, pairs(graph, "delegatesTo")]).toEqual(["AgentCall", expected]);
  });
});

test.each([
  ["a transfer tool", tool("transfer_to_b", "t", [10, 19], { parent: "a" })],
  ["a handoff span", genAi("agent_handoff", "", "t", [10, 19], { "gen_ai.handoff.to_agent": "B" }, { parent: "a" })],
])("a session names the tool behind %s", (_, row) => {
  const asking = chat("m", [1, 9], { parent: "a", asks: [["c", "transfer_to_b"]] });
  const graph = normalize([owner, asking, row, agent("b", "b", [1010, 1020])]);
  expect([ofType(graph, "Session")[0].handoffTools, names(graph, "ToolCall")]).toEqual([["transfer_to_b"], []]);
});
