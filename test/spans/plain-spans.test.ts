import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareKg, InputError, loadOtelExport, normalize } from "../../src/index.ts";
import { runIn } from "../support/dialects.ts";
import { file, jsonl } from "../support/files.ts";
import { bytesOf, names, pairs } from "../support/graph.ts";
import { PHOENIX_WRITERS, PLAIN_WRITERS, snakeSpan, zipkinSpan } from "../support/plain-spans.ts";

const rows = runIn("GenAI", { subAgent: true });
const spans = rows.map(snakeSpan);
const load = (content, options) =>
  loadOtelExport(file(typeof content === "string" ? content : JSON.stringify(content), "spans.txt"), options);
const one = async (changes) => (await load({ ...spans[0], ...changes }))[0];

async function expectSameRun(write, run) {
  const [graph, reference] = [normalize(await load(write(run))), normalize(run)];
  expect(compareKg(graph, reference, { strict: true }).passed).toBe(true);
  expect(bytesOf(graph)).toBe(bytesOf(reference));
}

test.each(Object.keys(PLAIN_WRITERS))("%s gives the graph of the rows", (name) =>
  expectSameRun(PLAIN_WRITERS[name], rows),
);

describe.each(Object.keys(PHOENIX_WRITERS))("Phoenix %s gives the graph of the rows", (name) => {
  test.each(["OpenInference", "GenAI", "OpenLLMetry", "Vercel AI SDK"])("in %s", (dialect) => {
    const run = runIn(dialect).map((row) => ({ ...row, ServiceName: "", ScopeName: "" }));
    return expectSameRun(PHOENIX_WRITERS[name], run);
  });

  test("in a recording of LangGraph, whose agents are named in the metadata", async () => {
    const run = await loadOtelExport(new URL("../../fixtures/langgraph.jsonl", import.meta.url));
    const graph = normalize(await load(PHOENIX_WRITERS[name](run)));
    expect(new Set(names(graph, "AgentCall"))).toEqual(new Set(["planner", "researcher"]));
    expect(pairs(graph, "hasToolCall", "name")).toEqual(pairs(normalize(run), "hasToolCall", "name"));
  });
});

test("spans of the real JavaScript SDK, one of them still open", async () => {
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(new InMemorySpanExporter())] });
  const start = (name) => provider.getTracer("app").startSpan(name, { kind: 2, startTime: [1_790_000_000, 5] });
  const [done, open] = [start("done"), start("open")];
  done.addEvent("note", { n: 1 }, [1_790_000_000, 6]).setStatus({ code: 2, message: "no" }).end([1_790_000_001, 7]);
  const text = JSON.stringify([done, open], (key, value) => (key === "_spanProcessor" ? undefined : value));
  const [first, second] = await load(text);
  expect(first).toMatchObject({
    SpanId: done.spanContext().spanId,
    SpanKind: "Client",
    ScopeName: "app",
    ServiceName: expect.stringMatching(/^unknown_service/),
    Duration: 1_000_000_002,
    StatusCode: "Error",
    Events: [{ Name: "note", Timestamp: "2026-09-21 14:13:20.000000006", Attributes: { n: 1 } }],
  });
  expect(first).not.toHaveProperty("Unfinished");
  expect(second).toMatchObject({ Unfinished: true, Duration: 0 });
});

test.each([undefined, null, "", 0, "0001-01-01T00:00:00Z"])("an end of %j is an unfinished span", async (end_time) => {
  expect(await one({ end_time })).toMatchObject({ Unfinished: true, Duration: 0 });
});

test.each([
  [{ duration_ms: 1.5 }, 1_500_000],
  [{ durationMicros: "7" }, 7000],
  [{ duration: 3, duration_ns: 9 }, 9],
  [{ latency_seconds: 2 }, 2e9],
  [{ duration: "PT1M3.5S" }, 63.5e9],
  [{ duration: [1, 2] }, 1e9 + 2],
])("the duration %j", async (duration, nanos) => {
  expect((await one({ end_time: null, ...duration })).Duration).toBe(nanos);
});

test("bare nanoseconds stay exact, also in JSON text", async () => {
  const text = '{"traceId":"a","spanId":"b","name":"x","startTimeUnixNano":1790000000123456789,"durationNano":1}';
  for (const content of [`{"spans":[${text}]}`, { message: text }])
    expect((await load(content))[0].Timestamp).toBe("2026-09-21 14:13:20.123456789");
});

test("a kind's number is read only where its base is known", async () => {
  expect((await one({ kind: 2 })).SpanKind).toBe("Unspecified");
  expect((await one({ kind: 2, start_time_unix_nano: "1" })).SpanKind).toBe("Server");
});

test("a parent id refers to the id in the context, not to one added beside it", async () => {
  expect((await one({ context: { trace_id: "0xa", span_id: "0xb" } })).SpanId).toBe("000000000000000b");
});

test("Python's integer ids become hex", async () => {
  const context = `{"trace_id": ${2n ** 127n}, "span_id": ${2n ** 63n}}, "parent": {"span_id": ${2n ** 62n}}`;
  expect((await load(`{"name": "x", "start_time": 1, "context": ${context}}`))[0]).toMatchObject({
    TraceId: "8".padEnd(32, "0"),
    SpanId: "8".padEnd(16, "0"),
    ParentSpanId: "4".padEnd(16, "0"),
  });
});

test("attributes join from each key that has some, typed or not", async () => {
  const values = [
    { stringValue: "" },
    { bool_value: null, int_value: "7" },
    { Type: "BOOL", Value: false },
    { city: "Oslo" },
  ];
  const span_attributes = values.map((value, at) => ({ key: `k${at}`, value }));
  const { SpanAttributes } = await one({ attributes: { own: 1, absent: null }, span_attributes });
  expect(SpanAttributes).toEqual({ own: 1, k0: "", k1: 7, k2: false, k3: { city: "Oslo" } });
});

test("a trace with a start and attributes of its own is a wrapper, and lends its id", async () => {
  const bare = spans.map(({ trace_id, ...span }) => span);
  const read = await load({ trace: { trace_id: "ff" }, start_time: 1, attributes: { a: 1 }, spans: bare });
  expect(read.map((row) => row.TraceId)).toEqual(spans.map(() => "ff".padStart(32, "0")));
});

test("Logs Insights results with dotted fields in place of the message", async () => {
  const row = {
    traceId: "a",
    spanId: "b",
    name: "x",
    startTimeUnixNano: "5",
    durationNano: "2",
    "status.code": "ERROR",
  };
  const fields = Object.entries({ ...row, "attributes.a.b": "1", "attributes.none": "" });
  const [read] = await load({ results: [fields.map(([field, value]) => ({ field, value }))] });
  expect([read.Duration, read.StatusCode, read.SpanAttributes]).toEqual([2, "Error", { "a.b": "1" }]);
});

test("Splunk's logs are events", async () => {
  const { Events } = await one({ logs: [{ timestamp: spans[0].end_time, fields: { event: "exception", n: 1 } }] });
  expect(Events).toEqual([{ Name: "exception", Timestamp: "2026-09-21 14:13:21.000000000", Attributes: { n: 1 } }]);
});

test.each(['"note": {"n":1}', '{"note": {"n":1}}', 'note|{"n":1}|0'])("the Zipkin annotation %s", async (value) => {
  const [row] = await load([{ ...zipkinSpan(rows[0]), annotations: [{ timestamp: 1, value }, { value: "plain" }] }]);
  expect(row.Events).toMatchObject([{ Name: "note", Attributes: { n: 1 } }, { Name: "plain" }]);
});

test("a wrapper's scores and log lines are no spans", async () => {
  const note = { trace_id: spans[0].trace_id, span_id: spans[0].span_id, name: "x", timestamp: spans[0].end_time };
  expect(await load({ spans, scores: [note] })).toHaveLength(spans.length);
});

test("log records among AgentCore's spans join them", async () => {
  const { trace_id: traceId, span_id: spanId } = spans[1];
  const log = { traceId, spanId, timeUnixNano: 1, eventName: "gen_ai.user.message", body: { content: "Hello" } };
  const bare = { ...spans[1], attributes: { "gen_ai.operation.name": "chat", "gen_ai.request.model": "m" } };
  expect(bytesOf(normalize(await load({ sessionSpans: [log, bare] })))).toContain("Hello");
});

test("the JavaScript SDK's logs and metrics may stand between its spans", async () => {
  const _spanContext = { traceId: spans[1].trace_id, spanId: spans[1].span_id };
  const log = {
    hrTime: [1_790_000_000, 1],
    _spanContext,
    _eventName: "gen_ai.user.message",
    _body: { content: "Hello" },
  };
  const others = [
    log,
    { hrTime: [1, 0], attributes: { "event.name": "app.start" } },
    { resource: {}, scopeMetrics: [] },
  ];
  const bare = { ...rows[1], SpanAttributes: { "gen_ai.operation.name": "chat", "gen_ai.request.model": "m" } };
  const text = others.map((record) => JSON.stringify(record, null, 2)).join("\n") + PLAIN_WRITERS.ReadableSpan([bare]);
  expect(bytesOf(normalize(await load(text)))).toContain("Hello");
});

describe("bad input", () => {
  const second = (changes) => jsonl([spans[0], { ...spans[1], ...changes }, spans[2]]);
  const deep = (wrap) => JSON.stringify(Array.from({ length: 150 }).reduce(wrap, spans[0]));

  test.each([
    [second({ start_time: "SECRET" }), 2, /the start time is not ISO 8601/],
    [second({ start_time: undefined }), 2, /the start time is missing/],
    [second({ end_time: "01/02/2026" }), 2, /the end time is not/],
    [second({ end_time: undefined, duration: 5 }), 2, /duration has no unit/],
    [second({ trace_id: undefined }), 2, /the trace id is missing/],
    [second({ span_id: undefined }), 2, /the span id is missing/],
    [second({ parent_span_id: [1] }), 2, /the parent id is not a string/],
    [second({ name: undefined }), 2, /the name is missing/],
    [second({ attributes: "{'SECRET': 1}" }), 2, /the attributes are not an object/],
    [second({ events: [1] }), 2, /the events are not a list of objects/],
    [`{"sessionSpans": [\n${JSON.stringify(spans[0])},\n{"a": "SECRET"}]}`, 3, /an object with the keys "a"/],
    [{ any: [spans[0], { a: 1 }] }, 1, /an object with the keys "a".*record 2 of the 2/],
    [{ spans: [spans[0], { ...spans[1], name: null }, spans[2]] }, 1, /name is missing \(record 2 of the 3/],
    [{ events: [{ message: JSON.stringify(spans[0]) }, { message: '{"spanId', ingestionTime: 1 }] }, 1, /CloudWatch/],
    [deep((inner) => ({ inner })), 1, /nested deeper than the limit/],
    [deep((inner) => ({ ...spans[0], children: [inner] })), 1, /nested deeper than the limit/],
    [[{ ...zipkinSpan(rows[0]), binaryAnnotations: [] }], 1, /Zipkin v1.*api\/v2/],
    [{ spans: [] }, undefined, /holds no spans/],
  ])("is refused with its file and line (%#)", async (content, line, cause) => {
    const error = await load(content).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "InputError", file: expect.stringMatching(/spans.txt$/), line });
    expect(error.message).toMatch(cause);
    expect(error.message).not.toContain("SECRET");
  });

  test("a bad span costs only itself, not the spans nested in it", async () => {
    const errors = [];
    const read = await load(
      { ...spans[0], start_time: "?", children: spans.slice(1) },
      { onInvalid: (e) => errors.push(e) },
    );
    expect([read.length, errors.length]).toEqual([spans.length - 1, 1]);
  });

  test.each([
    [{ Traces: [{ Id: "1", Segments: [] }], UnprocessedTraceIds: [] }, /X-Ray.*aws\/spans/],
    [{ "context.span_id": { 0: "a" }, name: { 0: "x" }, start_time: { 0: 1 } }, /Phoenix table.*orient="records"/],
    [{ role: "user", content: "Hi" }, /a chat transcript.*otel-kg record/],
    [{ error: "Unauthorized" }, /a server's error message/],
    [{ nodes: spans, edges: [] }, /a graph document/],
    ["name,context.span_id,start_time\n", /CSV.*to_json/],
    ["version https://git-lfs.github.com/spec/v1\n", /git lfs pull/],
    ["{\n  resource: {\n    attributes: {}\n  },\n  traceId: 'a'\n}\n", /Node's console exporter/],
    ["2026-01-01T10:00:00Z info ResourceSpans #0\n", /debug exporter.*use its file exporter/],
  ])("a refusal has advice that fits (%#)", async (content, advice) => {
    const { message } = await load(content).catch((thrown) => thrown);
    expect(message).toMatch(advice);
    expect(message).not.toContain("clickhouse-client");
  });

  test("changed values give a graph or an InputError", async () => {
    const writers = Object.values({ ...PLAIN_WRITERS, ...PHOENIX_WRITERS });
    const documents = writers.map((write) => write(rows)).filter((text) => !text.endsWith("\n"));
    const odd = fc.constantFrom(
      null,
      "",
      -1,
      1e300,
      1e-9,
      "9".repeat(20),
      [],
      [null],
      [1, 2],
      {},
      { toString: 1 },
      true,
    );
    const edits = fc.array(fc.tuple(fc.nat(200), odd), { minLength: 1, maxLength: 6 });
    const property = fc.asyncProperty(fc.constantFrom(...documents), edits, async (text, list) => {
      const changes = new Map(list);
      let visited = 0;
      const changed = JSON.parse(text, (_, value) => (changes.has(++visited) ? changes.get(visited) : value));
      try {
        normalize(await load(JSON.stringify(changed), { onInvalid: () => {} }));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    });
    await fc.assert(property);
  });
});
