import fc from "fast-check";
import { expect, test } from "vitest";
import {
  addCosts,
  costOfKg,
  costText,
  dollarsText,
  isComplete,
  Pricing,
  priceUsage,
  sumCosts,
  sumUsage,
  totalCost,
  usageByModel,
} from "../../src/behaviour/cost/index.ts";
import { readSessions } from "../../src/behaviour/read-sessions.ts";
import { normalize } from "../../src/index.ts";
import { failed, genAi, usage } from "../support/spans.ts";

const prices = { m: { input: 1000, output: 2000 }, n: { input: 1, output: 1 } };
const agent = (id, at, attributes, parent) =>
  genAi("invoke_agent", id, id, at, { "gen_ai.agent.name": id, ...attributes }, { parent });
const model = (name, start, attributes, rest) =>
  genAi(
    "chat",
    name,
    `m${start}`,
    [start, start + 5],
    { "gen_ai.request.model": name, ...attributes },
    { parent: "a", ...rest },
  );
const costing = (dollars) => ({ "gen_ai.usage.cost": dollars });
const run = (attributes, ...calls) => normalize([agent("a", [0, 100], attributes), ...calls]);
const embedding = (attributes) =>
  genAi(
    "embeddings",
    "",
    "e",
    [1, 5],
    { "gen_ai.request.model": "text-embedding-3-small", ...attributes },
    { parent: "a" },
  );

test.each([
  ["calls", "$0.36", run({}, model("m", 10, usage(100, 10)), model("m", 20, usage(200, 20)))],
  ["an agent that repeats its calls' usage", "$0.12", run(usage(100, 10), model("m", 10, usage(100, 10)))],
  ["usage only on the agent", "$0.36", run(usage(300, 30), model("m", 10), model("m", 20))],
  ["usage partly on the agent", "$0.36", run(usage(300, 30), model("m", 10, usage(100, 10)), model("m", 20))],
  ["usage on the agent, costs on its calls", "$2.00", run(usage(300, 30), model("m", 10, costing(2)))],
  ["usage on an agent with no calls", "unknown: 1 call with no model name", run(usage(300, 30))],
  [
    "usage on an agent of two models",
    "unknown: 1 call with no model name, 2 calls with no token counts (m, n)",
    run(usage(300, 30), model("m", 10), model("n", 20)),
  ],
  [
    "an agent's cost beside its calls' tokens",
    "$5.00",
    run(costing(5), model("m", 10, usage(100, 10)), model("x", 20, usage(7, 1))),
  ],
  ["an agent's cost beside its calls' costs", "$5.00", run(costing(5), model("m", 10, costing(2)), model("m", 20))],
  [
    "an agent's cost over a silent agent",
    "$5.00",
    run(costing(5), agent("b", [5, 50], {}, "a"), model("m", 10, {}, { parent: "b" })),
  ],
  [
    "an unknown model",
    "at least $0.12, leaving out 1 call with no known price (x)",
    run({}, model("m", 10, usage(100, 10)), model("x", 20, usage(7, 1))),
  ],
  [
    "a failed call",
    "$0.12, leaving out 1 call that failed with no token counts (m)",
    run({}, model("m", 10, {}, failed()), model("m", 20, usage(100, 10))),
  ],
  ["a failed call with usage", "$0.12", run({}, model("m", 10, usage(100, 10), failed()))],
  ["zeros for usage", "unknown: 1 call with no token counts (m)", run({}, model("m", 10, usage(0, 0)))],
  ["half of the usage", "unknown: 1 call with no token counts (m)", run({}, model("m", 10, usage(100)))],
  ["a negative count", "unknown: 1 call with no token counts (m)", run({}, model("m", 10, usage(100, -5)))],
  ["an embedding", "$0.02", run({}, embedding(usage(1e6)))],
  ["an embedding without usage", "unknown: 1 call with no token counts (text-embedding-3-small)", run({}, embedding())],
  ["no model call", "unknown: no model call is recorded", run({})],
])("%s: %s", (_, text, graph) => {
  const total = costOfKg(graph, { prices });
  expect(costText(total)).toBe(text);
  expect(isComplete(total)).toBe(!/^at least|^unknown: \d/.test(text));
  const [session] = readSessions(graph);
  expect(priceUsage(usageByModel(session.calls), new Pricing(prices), "recorded")).toEqual(total);
  addCosts(session, new Pricing(prices));
  expect(session.calls.reduce((sum, { node }) => sum + (node.cost ?? 0), 0)).toBeCloseTo(total.dollars ?? 0, 9);
});

test("a cost on a node from earlier prices is neither trusted nor kept", () => {
  const graph = run({}, model("m", 10, usage(100, 10)));
  const [session] = readSessions(graph);
  addCosts(session, new Pricing(prices));
  expect(costOfKg(graph).dollars).toBeNull();
  addCosts(session, new Pricing());
  expect(graph.nodes.filter((node) => "cost" in node)).toEqual([]);
});

test("for a comparison, equal usage costs the same whatever its date or recorded cost", () => {
  const of = (more) => {
    const node = { requestModel: "o3", promptTokenCount: 1000, completionTokenCount: 100, ...more };
    return priceUsage(usageByModel([{ kind: "model", name: "o3", depth: 1, node }]), new Pricing()).dollars;
  };
  expect([of({ startTime: 1.745e9 }), of({ startTime: 1.79e9 }), of({ recordedCost: 9 })]).toEqual([
    0.0028, 0.0028, 0.0028,
  ]);
  expect(of({ requestModel: "acme", recordedCost: 9 })).toBe(9);
});

test("totals do not depend on how the calls are split or ordered", () => {
  const pricing = new Pricing({ m: { input: 0.1, output: 0.7 } });
  const node = fc.record({
    requestModel: fc.constantFrom("m", "x", "y"),
    promptTokenCount: fc.nat(300_000),
    completionTokenCount: fc.nat(1000),
    recordedCost: fc.option(fc.double({ min: 0, max: 9, noNaN: true }), { nil: undefined, freq: 2 }),
  });
  fc.assert(
    fc.property(fc.array(fc.array(node.map((node) => ({ kind: "model", node, depth: 1 })))), (parts) => {
      const sent = parts.toReversed().map((calls) => JSON.parse(JSON.stringify(totalCost(calls, pricing))));
      expect(sumCosts(sent)).toEqual(totalCost(parts.flat(), pricing));
      expect(sumUsage(parts.toReversed().flatMap(usageByModel))).toEqual(usageByModel(parts.flat()));
    }),
  );
});

test("no amount reads as zero, unless it is", () => {
  expect([0, 2e-9, 0.000123456, 0.1, 0.99999, 1234.567, -0.05].map(dollarsText)).toEqual([
    "$0.00",
    "$0.000000002",
    "$0.000123",
    "$0.10",
    "$1.00",
    "$1,234.57",
    "-$0.05",
  ]);
});
