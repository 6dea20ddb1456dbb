import { expect, test } from "vitest";
import { loadOtelExport } from "../src/index.ts";
import { cli, folder } from "../test/support/files.ts";

const LOSSY = {
  OTEL_SDK_DISABLED: "true",
  OTEL_TRACES_SAMPLER: "always_off",
  OTEL_BSP_MAX_QUEUE_SIZE: "1",
  OTEL_BSP_MAX_EXPORT_BATCH_SIZE: "1",
  OTEL_BSP_EXPORT_TIMEOUT: "1",
  OTEL_EXPORTER_OTLP_TIMEOUT: "1",
  OTEL_EXPORTER_OTLP_TRACES_TIMEOUT: "1",
  OTEL_ATTRIBUTE_COUNT_LIMIT: "1",
  OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT: "1",
  OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT: "1",
  OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT: "1",
  OTEL_SPAN_EVENT_COUNT_LIMIT: "1",
  OTEL_SPAN_LINK_COUNT_LIMIT: "1",
};

test.each([
  ["the SDK's defaults", 20_000, {}],
  ["inherited limits", 100, LOSSY],
])("record loses nothing under %s", async (name, count, env) => {
  const output = `${folder}/${name}.jsonl`;
  const command = [process.execPath, "--import", "tsx", "integration/agents/burst.ts", String(count)];
  const options = { cwd: process.cwd(), env: { ...process.env, ...env } };
  expect(cli(["record", "-o", output, "--", ...command], options)).toMatchObject({ status: 0 });
  const rows = await loadOtelExport(output);
  expect(rows.length).toBe(count);
  const { SpanAttributes, Events, Links } = rows.find((row) => row.SpanName === "large");
  expect([Events.length, Links.length]).toEqual([200, 200]);
  for (const attributes of [SpanAttributes, Events[0].Attributes, Links[0].Attributes])
    expect(Object.values(attributes)).toEqual(Array(200).fill("a long value"));
});
