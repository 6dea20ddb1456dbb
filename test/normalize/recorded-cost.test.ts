import { expect, test } from "vitest";
import { normalize } from "../../src/index.ts";
import { findings } from "../support/graph.ts";
import { genAi, span, usage } from "../support/spans.ts";

const costs = (rows, options) =>
  Object.fromEntries(
    normalize(rows, options).nodes.flatMap(({ spanId, recordedCost }) =>
      recordedCost === undefined ? [] : [[spanId, recordedCost]],
    ),
  );
const costing = (dollars) => ({ "gen_ai.usage.cost": dollars });
const model = (id, at, tokens, dollars, parent = "a") =>
  genAi("chat", "m", id, at, { ...usage(tokens, 0), ...costing(dollars) }, { parent });
const agent = (id, at, attributes, rest) => genAi("invoke_agent", id, id, at, attributes, rest);

test.each([
  { "gen_ai.usage.cost": 0.3 },
  { "gen_ai.usage.cost": 0, "operation.cost": 0.3 },
  { "gen_ai.cost.total_cost": 0.3, "gen_ai.cost.input_cost": 0.1 },
  { "litellm.cost.total": 0.3 },
  { "gen_ai.usage.input_cost": 0.1, "gen_ai.usage.output_cost": 0.2 },
  { "llm.cost.total": 0.3, "llm.cost.prompt": 0.1 },
  { "llm.cost.prompt": 0.1, "llm.cost.completion": 0.2 },
  { "langfuse.observation.cost_details": { input: 0.1, output: 0.2, total: 0.3 } },
  { "langfuse.observation.cost_details": { input: 0.1, input_cached_tokens: 0.05, output: 0.15 } },
  { "mlflow.llm.cost": { input_cost: 0.1, output_cost: 0.2, total_cost: 0.3 } },
  { "ai.response.providerMetadata": { gateway: { cost: "0.3" } } },
  { "ai.response.providerMetadata": { openrouter: { usage: { cost: 0.3 } } } },
  { "langsmith.span.kind": "llm", "langsmith.metadata.usage_metadata": { input_cost: 0.1, output_cost: 0.2 } },
])("a cost is read from %j", (attributes) => {
  expect(costs([genAi("chat", "m", "m1", [0, 9], attributes)])).toEqual({ m1: 0.3 });
});

test("Claude Code and a user's handler give a cost", () => {
  const handlers = [{ match: { name: "ocr" }, kind: "processing", fields: { cost: "price" } }];
  const rows = [
    span("claude_code.llm_request", "m1", [0, 9], { cost_usd: 2 }),
    span("ocr", "p", [10, 19], { price: 1 }),
  ];
  expect(costs(rows, { handlers })).toEqual({ m1: 2, p: 1 });
});

test.each([0, -1, "free", "1e999", { total: 0 }])("%j is no cost", (dollars) => {
  expect(costs([model("m1", [0, 9], 10, dollars, "")])).toEqual({});
});

test.each([
  ["is the sum of its calls'", 3, [1, 2], { m1: 1, m2: 2 }],
  ["is that sum but for rounding", 3.001, [1, 2], { m1: 1, m2: 2 }],
  ["is more than that sum", 5, [1, 2], { a: 2, m1: 1, m2: 2 }],
  ["covers one call without a cost", 5, [1, undefined], { a: 4, m1: 1 }],
  ["is the only one", 8, [undefined, undefined], { a: 8 }],
])("an agent's cost that %s counts once", async (_, total, [first, second], expected) => {
  const rows = [agent("a", [0, 99], costing(total)), model("m1", [1, 9], 10, first), model("m2", [20, 29], 30, second)];
  expect(costs(rows)).toEqual(expected);
  expect(await findings(normalize(rows))).toEqual([]);
});

test("a cost counts once through delegations", () => {
  const rows = [agent("a", [0, 99], costing(5)), agent("b", [1, 50], costing(3), { parent: "a" })];
  expect(costs(rows)).toEqual({ a: 2, b: 3 });
  expect(costs([...rows, model("m1", [2, 9], 10, undefined, "b")])).toEqual({ a: 2, b: 3 });
});

test("the cost of an agent that counts on from earlier sessions is dropped", () => {
  const rows = [agent("a", [0, 99], { ...usage(90, 0), ...costing(9) }, { ScopeName: "strands" })];
  expect(costs([...rows, model("m1", [1, 9], 10, 1)])).toEqual({ m1: 1 });
});

test("two records of one request, and a model span around two requests, count once", () => {
  const inner = { ...model("m2", [1, 8], 10, 1, "m1"), ScopeName: "client" };
  expect(costs([model("m1", [0, 9], 10, 1, ""), inner])).toEqual({ m1: 1 });
  const requests = [model("m2", [1, 8], 10, undefined, "m1"), model("m3", [20, 28], 30, undefined, "m1")];
  expect(costs([model("m1", [0, 99], 40, 4, ""), ...requests])).toEqual({});
  const partly = [model("m1", [0, 99], 40, 4, ""), model("m2", [1, 8], 10, 1, "m1"), requests[1]];
  expect(costs(partly)).toEqual({ m2: 1, m3: 3 });
});

test("a retrieval does not repeat the cost of its embedding", () => {
  const embedding = genAi("embeddings", "e", "e", [1, 8], costing(1), { parent: "r" });
  expect(costs([genAi("retrieval", "", "r", [0, 9], costing(1)), embedding])).toEqual({ e: 1 });
});
