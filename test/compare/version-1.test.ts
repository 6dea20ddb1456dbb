import { expect, test } from "vitest";
import { compareKg, loadOtelExport, normalize, readBaseline, updateBaseline } from "../../src/index.ts";
import { scripted } from "../support/scripts.ts";

const baseline = await readBaseline("fixtures/format-1.cases.baseline.json");
const graph = (stages, options) =>
  normalize(scripted(stages, { attributes: { "test.case": "refund" }, ...options }), { caseKey: "test.case" });
const failing = (...args) =>
  compareKg(graph(...args), baseline).checks.flatMap(({ name, passed }) => (passed ? [] : name));

test.each([
  [["find", "pay", "mail"], []],
  [["find", "pay!", "pay!", "pay", "mail"], []],
  [
    ["find", "mail"],
    ["tool_coverage", "delegation_topology", "trajectory"],
  ],
  [
    ["find", "drop", "pay", "mail"],
    ["tool_coverage", "delegation_topology", "trajectory"],
  ],
  [["find", "mail", "pay"], ["trajectory"]],
  [["find", "pay", "pay", "mail"], ["node_distribution"]],
  [["find", "pay!", "mail"], ["failures"]],
  [["find!", "pay", "mail"], ["failures"]],
])("a baseline of version 1 holds %j to its ranges", (stages, expected) => {
  expect(failing(stages)).toEqual(expected);
});

test("it holds tokens, and says what it cannot do", () => {
  expect(failing(["find", "pay", "mail"], { tokens: [20, 10] })).toEqual(["token_usage"]);
  expect(() => updateBaseline(baseline, [])).toThrow(/version 1.*save it again/);
  expect(() => compareKg(graph([]), baseline, { mode: "traffic" })).toThrow(/version 1/);
});

test("a broken habit gives the first divergence, with its span", async () => {
  const changed = normalize(await loadOtelExport("fixtures/support-desk-changed.jsonl"));
  const { checks } = compareKg(changed, await readBaseline("fixtures/format-1.baseline.json"));
  expect(checks.find(({ name }) => name === "trajectory").divergence).toEqual({
    agent: null,
    expected: 'agent "billing"',
    actual: 'agent "orders"',
    session: "run-1",
    span_id: "0bd325e668a619a5",
  });
});
