import { expect, test } from "vitest";
import { compareKg, createBaseline, normalize, updateBaseline } from "../../src/index.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { chat } from "../support/spans.ts";

const prices = { "acme-1": { input: 1000, output: 2000, cacheRead: 100 } };
const call = (options = {}, at = 0) => chat("m", [at, at + 10], { model: "acme-1", tokens: [1000, 100], ...options });
const run = (...rows) => normalize(rows, rows[0].SpanAttributes["test.case"] ? { caseKey: "test.case" } : {});
const dollars = (result) => [result.reference_stats.cost?.dollars, result.candidate_stats.cost?.dollars];

test("cost is shown, and fails only past a tolerance", () => {
  const [before, now] = [run(call()), run(call({ tokens: [1120, 100] }))];
  expect(dollars(compareKg(now, before, { prices }))).toEqual([1.2, 1.32]);
  for (const costTolerance of [undefined, 0.1])
    expect(compareKg(now, before, { prices, costTolerance }).passed).toBe(true);
  expect(compareKg(before, now, { prices, costTolerance: 0 }).passed).toBe(true);
  expect(compareKg(now, before, { prices, costTolerance: 0.05 }).causes).toMatchObject([
    { status: "changed", check: "cost", message: "$1.20 before, $1.32 now (+10%)" },
  ]);
});

test("a baseline holds tokens and no price, so equal runs cost the same by any table", () => {
  const graph = run(call({ attributes: { "gen_ai.usage.cache_read.input_tokens": 500 } }));
  const baseline = createBaseline([graph, graph, graph]);
  const dearer = { "acme-1": { input: 3000, output: 7000 } };
  for (const [own, cost] of [
    [prices, 0.75],
    [dearer, 3.7],
  ]) {
    const result = compareKg(graph, baseline, { prices: own, costTolerance: 0 });
    expect([result.passed, ...dollars(result)]).toEqual([true, cost, cost]);
  }
});

test("the date of a run does not change its price", () => {
  // The table has o3 at a fifth of its price from June 2025.
  const early = { ...call({ model: "o3" }), Timestamp: "2025-05-01T00:00:00Z" };
  const [before, now] = dollars(compareKg(run(call({ model: "o3" })), run(early)));
  expect(before).toBeGreaterThan(0);
  expect(now).toBe(before);
});

test("more trials of a case are no growth", () => {
  const trial = (trace) => call({ trace, attributes: { "test.case": "a" } });
  expect(compareKg(run(trial("t1"), trial("t2")), run(trial("t1")), { prices, costTolerance: 0 }).passed).toBe(true);
});

test("an unknown cost is said, and is not judged", () => {
  const graph = run(call());
  expect(compareKg(graph, graph)).toMatchObject({
    passed: true,
    candidate_stats: { cost: { dollars: null, leftOut: [{ reason: "no_price", model: "acme-1", calls: 1 }] } },
  });
  expect(compareKg(graph, graph, { costTolerance: 1 }).causes).toMatchObject([{ status: "not judged", check: "cost" }]);
});

test("a baseline without tokens by model has no cost until it gets a run", () => {
  const graph = run(call());
  const baseline = createBaseline([graph]);
  delete baseline.cases[0].usage;
  const result = compareKg(graph, baseline, { prices, costTolerance: 1 });
  expect([dollars(result), result.causes[0].status]).toEqual([[undefined, 1.2], "not judged"]);
  expect(dollars(compareKg(graph, updateBaseline(baseline, [graph]), { prices }))).toEqual([1.2, 1.2]);
});

test("diff prints both costs, by the project's prices", () => {
  const [before, now] = [call(), call({ tokens: [1120, 100] })].map((row) => file(jsonl([row])));
  expect(cli(["diff", now, before]).stdout).toContain("cost unknown: 1 call with no known price (acme-1)");
  expect(
    cli(["diff", now, before, "--config", file(JSON.stringify({ prices })), "--cost-tolerance", "5%"]),
  ).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/cost \$1\.20\n.*cost \$1\.32\n/s),
  });
});
