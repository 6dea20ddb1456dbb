import { expect, test } from "vitest";
import { Pricing, priceUsage, usageByModel } from "../../src/behaviour/cost/index.ts";
import { checkedSessions } from "../../src/behaviour/read-sessions.ts";
import { costOfKg, normalize, queryKg } from "../../src/index.ts";
import { genAi, usage } from "../support/spans.ts";

const prices = { "m*": { input: 1000, output: 0 } };
const agent = (id, at, dollars, parent) =>
  genAi("invoke_agent", id, id, at, { "gen_ai.usage.cost": dollars }, { parent });
const model = (name, at, tokens, parent) => genAi("chat", name, `m${at}`, [at, at + 5], usage(tokens, 0), { parent });
const dollars = (...rows) => costOfKg(normalize(rows), { prices }).dollars;
const compared = (...rows) =>
  priceUsage(usageByModel(checkedSessions(normalize(rows), "test")[0].calls), new Pricing(prices)).dollars;

test("an agent's cost stands for the calls below it, and is not divided among them", async () => {
  const graph = normalize([agent("a", [0, 99], 8), model("m1", 1, 100, "a"), model("other", 20, 300, "a")]);
  expect(costOfKg(graph, { prices })).toEqual({ dollars: 8, recordedCalls: 2, pricedCalls: 0, leftOut: [] });
  const { rows } = await queryKg(graph, "cost-by-agent");
  expect(rows).toMatchObject([{ agent: "a", cost_usd: 8, unpriced_calls: 0 }]);
});

test("it stands for a delegate's calls, and not for its caller's", () => {
  const calls = [model("m1", 11, 100, "b"), model("m1", 60, 300, "a")];
  expect(dollars(agent("a", [0, 99], 8), agent("b", [10, 50], undefined, "a"), ...calls)).toBe(8);
  expect(dollars(agent("a", [0, 99]), agent("b", [10, 50], 8, "a"), ...calls)).toBe(8.3);
});

test("a call without an owner is paid for only while such an agent runs", () => {
  const agents = [agent("a", [0, 50], 8), agent("b", [1, 51], 2)];
  expect(dollars(...agents, model("m1", 10, 100), model("m1", 60, 300))).toBe(10.3);
});

test("a comparison prices the tokens of one model, whatever the agent records", () => {
  expect(compared(agent("a", [0, 99], 8), model("m1", 1, 100, "a"), model("m1", 20, 300, "a"))).toBe(0.4);
  expect(compared(agent("a", [0, 99], 8), model("m1", 1, 100, "a"), model("m2", 20, 300, "a"))).toBe(8);
});
