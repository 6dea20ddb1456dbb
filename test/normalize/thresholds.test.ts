/** Each threshold of the passes over calls, from both sides. */
import { expect, test } from "vitest";
import { normalize } from "../../src/index.ts";
import { ofType, pairs } from "../support/graph.ts";
import { agent, chat, genAi, span, tool } from "../support/spans.ts";

const owner = agent("a", "a", [0, 1000]);
const delegates = (...rows) => pairs(normalize([owner, ...rows]), "delegatesTo").length === 1;
const sameResponse = { "gen_ai.response.id": "r" };
const twinsMerge = (rows, parent, at) => {
  const twins = [
    chat("1", [10, 110], { parent, attributes: sameResponse }),
    genAi("chat", "gpt-4o", "2", at, sameResponse, { parent }),
  ];
  return ofType(normalize([...rows, ...twins]), "LLMCall").length === 1;
};
const beside = (name, at, other) => delegates(tool(name, "t", at, { parent: "a" }), other);
const chainOf = (length) =>
  Array.from({ length }, (_, n) => agent(`a${n + 1}`, `a${n + 1}`, [0, 1000], { parent: n ? `a${n}` : "" }));

function roundsToMilliseconds(wholeStarts) {
  const later = Array.from({ length: 98 }, (_, n) => {
    const start = 100 + 10 * n + (n < wholeStarts - 2 ? 0 : 0.5);
    return agent("z", `z${n}`, [start, start + 2]);
  });
  return pairs(normalize([agent("x", "x", [0, 10.5]), agent("y", "y", [10, 20]), ...later]), "handsOffTo").includes(
    "x>y",
  );
}

test.each([
  [
    "clocks agree to a millisecond",
    (start) => delegates(agent("a", "b", [start, 2000], { parent: "a" })),
    1000.999,
    1001,
  ],
  ["a search looks at 64 candidates", (depth) => twinsMerge(chainOf(depth), `a${depth}`, [11, 109]), 64, 65],
  ["two records share 90% of their time", (start) => twinsMerge([owner], "a", [start, start + 100]), 20, 20.01],
  ["a tool that runs an agent takes 2 ms", (end) => beside("ask_b", [10, end], agent("b", "b", [10, end])), 12, 11.999],
  ["an agent fills half of its tool", (end) => beside("ask_b", [10, 110], agent("b", "b", [20, end])), 70, 69.99],
  [
    "a detached agent fills 80% of any tool",
    (end) =>
      beside(
        "work",
        [10, 110],
        span(
          "b.agent",
          "b",
          [20, end],
          { "traceloop.span.kind": "agent" },
          { ScopeName: "opentelemetry.instrumentation.openai_agents" },
        ),
      ),
    100,
    99.99,
  ],
  ["a coarse clock has more than half of its starts on whole milliseconds", roundsToMilliseconds, 51, 50],
])("%s", (_, holds, within, beyond) => {
  expect([holds(within), holds(beyond)]).toEqual([true, false]);
});
