import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { evaluateRun, loadOtelExport, loadRun, normalize, TraceStore, toSteps, verifyKg } from "../../src/index.ts";
import { folder } from "../support/files.ts";

const RELEASE = "fixtures/format-1.steps";
const TRIALS = "fixtures/trials.steps";

describe.each([
  ["a step trace that 0.1.0 saved", RELEASE, "revenue"],
  ["a saved file of several trials", TRIALS, "orders_by_city"],
])("%s", (_, run, task) => {
  const pathIn = (root) => join(root, "normalized_traces", `${task}.json`);
  const text = readFileSync(pathIn(run), "utf8");
  const stored = [JSON.parse(text)].flat();

  test("is valid, and opens with every key", async () => {
    const store = new TraceStore(run);
    expect(await store.validateAll()).toEqual({ [task]: { valid: true, errors: [] } });
    expect(await store.loadTrials(task)).toEqual(stored);
    expect(await loadRun(run)).toEqual(stored);
  });

  test("becomes a graph that verifies, and that gives each trace back", async () => {
    const graph = normalize(await loadOtelExport(pathIn(run)));
    expect((await verifyKg(graph.nodes, graph.edges)).ok).toBe(true);
    expect(toSteps(graph).sort((a, b) => a.trial - b.trial)).toEqual(stored);
  });

  test("is saved again byte for byte", async () => {
    await new TraceStore(folder).save(await loadRun(run));
    expect(readFileSync(pathIn(folder), "utf8")).toBe(text);
  });
});

test("the trace of 0.1.0 keeps its score, steps and tokens", async () => {
  const gold = new Map([["revenue", { columns: ["revenue"], rows: [["120.50"]] }]]);
  const { summary } = await evaluateRun(await loadRun(RELEASE), gold);
  expect(summary).toMatchObject({ score: 1, accuracy: 1, steps: 5, tokens: 1626, recovery_rate: 1, cost: null });
});

test("the saved trials are scored one by one", async () => {
  const rows = [
    ["Oslo", 1],
    ["Rome", 2],
  ];
  const gold = new Map([["orders_by_city", { columns: ["city", "orders"], rows }]]);
  const { summary, tasks } = await evaluateRun(await loadRun(TRIALS), gold);
  expect(tasks.map(({ exact }) => exact)).toEqual([true, false, true]);
  expect(summary.pass_k).toEqual({ 1: expect.closeTo(2 / 3), 2: expect.closeTo(1 / 3), 3: 0 });
});
