import { mkdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import protobuf from "protobufjs";
import { expect, test } from "vitest";
import { MAX_VALUE_BYTES } from "../../src/base/limits.ts";
import { loadOtelExport } from "../../src/index.ts";
import { MESSAGES } from "../../src/spans/containers/otlp-protobuf.ts";
import { runIn, written } from "../support/dialects.ts";
import { file, folder } from "../support/files.ts";

const rows = runIn("GenAI");
const halves = (format) => [rows.slice(0, 2), rows.slice(2)].map((part) => written(format, part));
const [first, second] = halves("OTLP protobuf");
const jsonHalves = halves("OTLP/JSON document").map((text) => JSON.stringify(JSON.parse(text)));

function prefixed(...messages) {
  return Buffer.concat(
    messages.flatMap((message) => {
      const length = Buffer.alloc(4);
      length.writeUInt32BE(Buffer.byteLength(message));
      return [length, Buffer.from(message)];
    }),
  );
}

function blockHeader(size, type, isLast) {
  const header = Buffer.alloc(3);
  header.writeUIntLE((size << 3) | (type << 1) | Number(isLast), 0, 3);
  return header;
}

const frameHeader = (windowLog = 17) => Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3]);

/** Node 20 cannot compress, so this frame stores its content, in blocks of 500 bytes. */
function zstd(content, windowLog) {
  const bytes = Buffer.from(content);
  const parts = [frameHeader(windowLog)];
  for (let at = 0; at < bytes.length; at += 500) {
    const block = bytes.subarray(at, at + 500);
    parts.push(blockHeader(block.length, 0, at + 500 >= bytes.length), block);
  }
  return Buffer.concat(parts);
}

/** A request with one resource and one scope around an item, whose fields `write` gives. */
function requestOf(write) {
  const writer = protobuf.Writer.create().uint32(0x0a).fork().uint32(0x12).fork().uint32(0x12).fork();
  return Buffer.from(write(writer).ldelim().ldelim().ldelim().finish());
}

/** Its name and description are as long as a span's ids, and its gauge stands where a span's name does. */
const metrics = requestOf((metric) =>
  metric.uint32(0x0a).string("queue.depth.peak").uint32(0x12).string("The peak").uint32(0x2a).string(""),
);
const plainLog = requestOf((log) => log.uint32(0x2a).fork().uint32(0x0a).string("started").ldelim());

const log = {
  timeUnixNano: "1790000000000000001",
  traceId: rows[1].TraceId,
  spanId: rows[1].SpanId,
  eventName: "gen_ai.user.message",
  body: { kvlistValue: { values: [{ key: "content", value: { stringValue: "Where is it?" } }] } },
};
const jsonLogs = JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords: [log] }] }] });
const jsonMetrics = '{"resourceMetrics":[{"scopeMetrics":[{"metrics":[{"name":"depth"}]}]}]}';
const LOGS = MESSAGES.lookupType("ResourceLogs");
const ids = { traceId: Buffer.from(log.traceId, "hex"), spanId: Buffer.from(log.spanId, "hex") };
const resourceLogs = LOGS.fromObject({
  scopeLogs: [
    {
      logRecords: [
        { ...log, ...ids },
        { ...log, ...ids, spanId: Buffer.alloc(8) },
      ],
    },
  ],
});
const logs = Buffer.from(protobuf.Writer.create().uint32(0x0a).bytes(LOGS.encode(resourceLogs).finish()).finish());

const load = (content) => loadOtelExport(file(content));
const protobufMessages = [metrics, first, "", plainLog, logs, second];
const jsonMessages = [jsonMetrics, jsonHalves[0], jsonLogs, jsonHalves[1]];
const skippable = Buffer.from("502a4d1802000000ffff", "hex");

test.each([
  ["length-prefixed protobuf", prefixed("", ...protobufMessages)],
  ["the same, gzipped", gzipSync(prefixed(...protobufMessages))],
  ["the same in zstd", zstd(prefixed(...protobufMessages))],
  ["protobuf with zstd for each message", prefixed(...protobufMessages.filter(Boolean).map((each) => zstd(each)))],
  ["protobuf without lengths", Buffer.concat(protobufMessages.filter(Boolean))],
  ["length-prefixed JSON", prefixed(...jsonMessages)],
  ["JSON with zstd for each message", prefixed(...jsonMessages.map((each) => zstd(each)))],
  ["JSON lines in several zstd frames", Buffer.concat(jsonMessages.flatMap((each) => [skippable, zstd(`${each}\n`)]))],
])("%s gives the spans and messages of JSON lines", async (_, content) => {
  const expected = await load(jsonMessages.join("\n"));
  expect(expected).toHaveLength(rows.length + 1);
  expect(await load(content)).toEqual(expected);
});

test("reads what the zstd program wrote, and verifies its checksum", async () => {
  const compressed = Buffer.from(
    "KLUv/QRoHQMAkkUTGICrDlrYD9G5GHHVgo8HOixScpXKBjinB4ztAs/iR+XNXhri6YJyoMwUraqlaljd8yXsyTj42tMXkm4y5zvYhsaWx9NXn58UDuml3QkHAINIQHIKUAaJ+DIEAI8NYd4BAduU2g==",
    "base64",
  );
  expect((await load(compressed)).map((row) => row.SpanName)).toEqual(["step 1", "step 2", "step 3"]);
  compressed[compressed.length - 1] ^= 1;
  await expect(load(compressed)).rejects.toThrow(/the zstd data is cut or damaged/);
});

test("reads messages that lie across the chunks of a large file", async () => {
  const padded = jsonHalves.map((text) => text.padEnd(3 * 2 ** 20));
  expect(await load(prefixed(...padded, ...padded))).toHaveLength(2 * rows.length);
});

const spaces = Buffer.concat([blockHeader(2 ** 17, 1, false), Buffer.from(" ")]);
const bomb = Buffer.concat([frameHeader(), ...Array(MAX_VALUE_BYTES / 2 ** 17 + 1).fill(spaces)]);
const timeless = requestOf((span) => span.uint32(0x0a).bytes(ids.traceId).uint32(0x12).bytes(ids.spanId));

test.each([
  [prefixed(first, second).subarray(0, -1), /:2: the file ends within a message/],
  [Buffer.concat([prefixed(first), Buffer.alloc(2)]), /:2: the file ends within a message/],
  [Buffer.concat([prefixed(first), Buffer.alloc(9, 0xff)]), /:2: the length before a message is damaged/],
  [prefixed(first, second.subarray(0, -1)), /:2: the OTLP protobuf data is cut or damaged/],
  [prefixed(first, timeless), /:2: .*OTLP span/],
  [prefixed(jsonHalves[0], "{"), /:2: the JSON value is cut short/],
  [prefixed(zstd(first), zstd(second).subarray(0, -1)), /:2: the zstd data is cut or damaged/],
  [zstd(jsonHalves[0]).subarray(0, 509), /file-\d+: the zstd data is cut or damaged/],
  [Buffer.concat([zstd(jsonHalves[0]), Buffer.from("more")]), /the zstd data is cut or damaged/],
  [zstd(jsonHalves[0], 30), /window larger than the limit of 32 MiB/],
  [prefixed(bomb), /:1: one value is larger than the limit/],
  [prefixed(metrics, plainLog), /no spans, only logs or metrics/],
  [jsonMetrics, /no spans, only logs or metrics/],
])("refuses what cannot be read whole (%#)", async (content, message) => {
  await expect(load(content)).rejects.toThrow(message);
});

test("files of logs or metrics may stand beside those of spans, under any name", async () => {
  mkdirSync(`${folder}/collector`);
  const files = {
    "logs.bin": prefixed(logs),
    "metrics.json": jsonMetrics,
    "other-logs.pb": plainLog,
    traces: prefixed(first),
    "traces-2026-01-02T03-04-05.678.json.zst": zstd(jsonHalves[1]),
  };
  for (const [name, content] of Object.entries(files)) file(content, `collector/${name}`);
  expect(await loadOtelExport(`${folder}/collector`)).toHaveLength(rows.length + 1);
});
