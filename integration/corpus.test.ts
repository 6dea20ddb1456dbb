import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  checkRules,
  compareKg,
  loadOtelExport,
  normalize,
  stepsToSpans,
  toSteps,
  toTurns,
  turnTotals,
  validateTrace,
} from "../src/index.ts";

/** Public span files with their right figures, where they lie beside the checkout. */
const CORPUS = "../shared/corpus";
const present = existsSync(CORPUS);
const expected = present ? JSON.parse(readFileSync(`${CORPUS}/expected.json`, "utf8")) : {};
const graphOf = async (name) => normalize(await loadOtelExport(`${CORPUS}/${name}`));

test.each(Object.entries(expected))(
  "%s gives valid step traces, and turns whose tokens add up",
  async (name, figures) => {
    const graph = await graphOf(name);
    const traces = toSteps(graph);
    expect(traces.flatMap((trace) => validateTrace(trace).errors)).toEqual([]);
    expect(traces.flatMap(({ steps }) => steps).filter(({ action }) => action)).toHaveLength(figures.toolCalls);
    expect(traces.flatMap((trace) => toSteps(normalize(stepsToSpans(trace))))).toEqual(traces);
    const { input_tokens, output_tokens } = turnTotals(toTurns(graph));
    expect([input_tokens, output_tokens]).toEqual([figures.inputTokens ?? null, figures.outputTokens ?? null]);
  },
);

test.runIf(present)("a real run without its tool call fails, with a message that names the tool", async () => {
  const { checks } = compareKg(
    await graphOf("otel-genai/kagent-helm-no-tool.json"),
    await graphOf("otel-genai/kagent-helm.json"),
  );
  expect(checks.find(({ name }) => name === "trajectory").messages[0]).toContain('expected tool "helm_list_releases"');
});

test.runIf(present)("real runs are judged, but for one whose calls lack their parents", async () => {
  const withheld = [];
  for (const name of Object.keys(expected)) {
    const graph = await graphOf(name);
    if (!checkRules(graph, { tools: { forbidden: ["unused"] } }).passed || !compareKg(graph, graph).passed)
      withheld.push(name);
  }
  expect(withheld).toEqual(["otel-genai/any-agent-google.otlp.json"]);
});
