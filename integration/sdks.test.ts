import { copyFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { loadOtelExport, normalize } from "../src/index.ts";
import { expectDayPlanner, RECORDINGS } from "../test/support/day-planner.ts";
import { cli, folder } from "../test/support/files.ts";
import { codes, names } from "../test/support/graph.ts";

function record(name, script, args, env) {
  const output = `${folder}/${name}.jsonl`;
  // Set inside the command, since record overrides the settings that can lose spans.
  const settings = Object.entries(env ?? {}).map(([key, value]) => `${key}=${value}`);
  const command = ["env", ...settings, process.execPath, "--import", "tsx", `integration/agents/${script}.ts`, ...args];
  expect(cli(["record", "-o", output, "--", ...command], { cwd: process.cwd() })).toMatchObject({ status: 0 });
  return output;
}

describe.each([
  ["protobuf", {}],
  ["JSON", { EXPORTER: "json" }],
  ["gzipped protobuf", { OTEL_EXPORTER_OTLP_COMPRESSION: "gzip" }],
])("through the real OTLP exporter for %s", (exporter, env) => {
  test.each(RECORDINGS)(
    "%s gives the scripted run, and passes the diff against its fixture",
    async (name, script, args) => {
      const output = record(name, script, args, env);
      if (process.env.UPDATE_FIXTURES && exporter === "protobuf") copyFileSync(output, `fixtures/${name}.jsonl`);
      await expectDayPlanner(normalize(await loadOtelExport(output)), name);
      expect(cli(["diff", output, `fixtures/${name}.jsonl`], { cwd: process.cwd() }).status).toBe(0);
    },
  );
});

test("a real LangGraph interrupt is a pause, not a failure", async () => {
  const graph = normalize(await loadOtelExport(record("paused", "langgraph", ["--interrupt"])));
  expect(graph.nodes.filter((node) => node.interrupted).map((node) => node.name)).toEqual(["book_table"]);
  expect(graph.nodes.filter((node) => node.success === false)).toEqual([]);
});

test("under the SDK's length limit, cut attributes cost no call, and are reported", async () => {
  const graph = normalize(
    await loadOtelExport(record("cut", "vercel-ai", [], { OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT: "40" })),
  );
  expect([names(graph, "LLMCall").length, names(graph, "ToolCall").length]).toEqual([5, 5]);
  expect(new Set(await codes(graph))).toEqual(new Set(["incomplete_text"]));
});

test("under the SDK's count limit, dropped usage is absent and reported", async () => {
  const graph = normalize(
    await loadOtelExport(record("dropped", "vercel-ai", [], { OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT: "8" })),
  );
  expect(graph.nodes.filter((node) => "promptTokenCount" in node)).toEqual([]);
  expect([...new Set(await codes(graph))]).toEqual(["dropped_attributes", "missing_usage"]);
});
