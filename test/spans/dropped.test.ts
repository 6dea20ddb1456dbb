import { BasicTracerProvider } from "@opentelemetry/sdk-trace-base";
import protobuf from "protobufjs";
import { expect, test } from "vitest";
import { toSpanRow } from "../../src/connect/live/readable-span.ts";
import { loadOtelExport } from "../../src/index.ts";
import { file } from "../support/files.ts";

const counts = { DroppedAttributesCount: 2, DroppedEventsCount: 3 };
const otlp = { traceId: "a1", spanId: "b1", startTimeUnixNano: 1, endTimeUnixNano: 2 };
const tags = [
  { key: "otel.dropped_attributes_count", value: 2 },
  { key: "otel.dropped_events_count", value: "3" },
];
const jaeger = { traceID: "a1", spanID: "b1", operationName: "x", startTime: 1, duration: 1, tags };

/** Written by field number, and so without the reader's schema. */
function protobufRequest() {
  const span = protobuf.Writer.create().uint32(0x0a).fork().uint32(0x12).fork().uint32(0x12).fork();
  span.uint32(0x0a).bytes(Buffer.alloc(16, 1)).uint32(0x12).bytes(Buffer.alloc(8, 1));
  span.uint32(0x39).fixed64(1).uint32(0x41).fixed64(2).uint32(0x50).uint32(2).uint32(0x60).uint32(3);
  return span.ldelim().ldelim().ldelim().finish();
}

test.each([
  [
    "OTLP/JSON",
    JSON.stringify({ scopeSpans: [{ spans: [{ ...otlp, droppedAttributesCount: 2, droppedEventsCount: 3 }] }] }),
  ],
  ["OTLP protobuf", protobufRequest()],
  ["Jaeger", JSON.stringify({ traceID: "a1", spans: [jaeger] })],
])("%s gives the counts of what the SDK dropped", async (_, content) => {
  expect(await loadOtelExport(file(content, "spans.txt"))).toMatchObject([counts]);
});

test("so does a span of the SDK", () => {
  const provider = new BasicTracerProvider({ spanLimits: { attributeCountLimit: 1, eventCountLimit: 1 } });
  const span = provider.getTracer("test").startSpan("x", { attributes: { a: 1, b: 2, c: 3 } });
  for (const name of "abcd") span.addEvent(name);
  span.end();
  expect(toSpanRow(span)).toMatchObject(counts);
});
