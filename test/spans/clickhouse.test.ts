import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { JsonScanner } from "../../src/base/json-scanner.ts";
import { InputError, loadOtelExport, normalize, OptionsError } from "../../src/index.ts";
import { file, folder, jsonl } from "../support/files.ts";
import { bySpan, bytesOf, outputOf } from "../support/graph.ts";
import { agent, smallRun } from "../support/spans.ts";

const rows = smallRun();
const lines = jsonl(rows);
const graphOf = async (...files) => bytesOf(normalize(await loadOtelExport(files)));

function nest(attributes) {
  const root = {};
  for (const [key, value] of Object.entries(attributes)) {
    const path = key.split(".");
    const leaf = path.pop();
    const parent = path.reduce((at, segment) => Object.assign(at, { [segment]: at[segment] ?? {} })[segment], root);
    parent[leaf] = /^\d+$/.test(value) ? Number(value) : value;
  }
  return root;
}

describe("every form gives the same graph", () => {
  const formatJson = {
    meta: [{ name: "SpanId", type: "String" }],
    data: rows,
    rows: rows.length,
    statistics: { elapsed: 0.1 },
  };
  test.each([
    ["JSONEachRow", lines],
    ["no last line end", lines.trim()],
    ["CRLF and blank lines", `\r\n${lines.replaceAll("\n", "\r\n \r\n")}`],
    ["CR", lines.replaceAll("\n", "\r")],
    ["a byte order mark", `\ufeff${lines}`],
    ["two such files in one", `\ufeff${lines}\ufeff${lines}`],
    ["UTF-16", Buffer.from(`\ufeff${lines}`, "utf16le")],
    ["gzip", gzipSync(lines)],
    ["two gzip members", Buffer.concat([gzipSync(jsonl(rows.slice(0, 2))), gzipSync(jsonl(rows.slice(2)))])],
    ["an array", JSON.stringify(rows)],
    ["an indented array", JSON.stringify(rows, null, 2)],
    ["an array with a row a line", `[\n${rows.map((row) => JSON.stringify(row)).join(",\n")}\n]\n`],
    ["FORMAT JSON", JSON.stringify(formatJson, null, "\t")],
    ["FORMAT JSON on one line", JSON.stringify(formatJson)],
    ["indented rows one after another", rows.map((row) => JSON.stringify(row, null, 4)).join("\n")],
    [
      "a quoted Duration and extra columns",
      jsonl(rows.map((row) => ({ ...row, Duration: `${row.Duration}`, duration: 1, data: [] }))),
    ],
    ["a JSON column", jsonl(rows.map((row) => ({ ...row, SpanAttributes: nest(row.SpanAttributes) })))],
  ])("%s", async (_, content) => {
    expect(await graphOf(file(content))).toBe(bytesOf(normalize(rows)));
  });

  test("several files, and file URLs", async () => {
    expect(await graphOf(file(jsonl(rows.slice(3))), pathToFileURL(file(JSON.stringify(rows.slice(0, 4)))))).toBe(
      bytesOf(normalize(rows)),
    );
  });
});

test.each([
  ['"2026-09-24 14:40:29.677016000"', 1790260829.677016],
  ['"2026-09-24T14:40:29Z"', 1790260829],
  ['"2026-09-24T14:40:29.6"', 1790260829.6],
  ['"2026-09-24T16:40:29.677+02:00"', 1790260829.677],
  ['"2026-09-24 09:10:29.677016-0530"', 1790260829.677016],
  ["1790260829.677", 1790260829.677],
  ["1790260829677", 1790260829.677],
  ['"1790260829677016"', 1790260829.677016],
  ["1790260829677016499", 1790260829.677016],
  ["1790260829677016501", 1790260829.677017],
])("the Timestamp %s", async (timestamp, seconds) => {
  const text = jsonl([agent("a", "1", [0, 1], { Timestamp: "@" })]).replace('"@"', timestamp);
  expect(bySpan(normalize(await loadOtelExport(file(text))), "1").startTime).toBe(seconds);
});

test.each([['"output":"done","output":{"type":"text"}'], ['"output":{"type":"text"},"output":"done"']])(
  "a JSON column that prints a key twice loses neither value: %s",
  async (members) => {
    const attributes = `{"gen_ai":{"operation":{"name":"execute_tool"},${members},"tool":{"name":"s"}}}`;
    const spans = await loadOtelExport(file(jsonl([{ ...rows[0], SpanAttributes: "@" }]).replace('"@"', attributes)));
    expect(spans[0].SpanAttributes.gen_ai["output.type"]).toBe("text");
    expect(outputOf(normalize(spans), "a1").content).toBe("done");
  },
);

describe("bad input is refused with its file, line and cause", () => {
  const [first, second, third] = lines.split("\n");
  const withRow = (changes) => jsonl([rows[0], { ...rows[1], ...changes }]);
  test.each([
    ["", undefined, /the file is empty/],
    [" \n\r\n", undefined, /the file is empty/],
    ["[]", undefined, /holds no spans/],
    [`${first}\n${second.slice(0, 90)}`, 2, /cut short/],
    [`${first.slice(0, 90)}\n${second}\n`, 1, /cut short/],
    [`${first}\n\n{"SECRET": oops}\n${third}`, 3, /not valid JSON/],
    [`${first}\nCode: 241. DB::Exception: memory\n`, 2, /not valid JSON/],
    [`${first}\n${second.slice(0, -1)},}\n`, 2, /a comma stands before/],
    [`${first}\n{"exception": "Code: 241"}\n`, 2, /query that failed/],
    [JSON.stringify({ data: rows, exception: "Code: 241" }, null, 1), 1, /query that failed/],
    [`[\n${first},\n${second}`, 3, /cut short/],
    [`[\n${first},\n${second.slice(0, 90)}`, 3, /cut short/],
    [JSON.stringify({ data: rows }).slice(0, -1), 1, /cut short/],
    [`${first}\n{"level": "info"}\n`, 2, /not a span, but a log line; .*otel-kg record/],
    [JSON.stringify({ data: [["t1", "a1"]] }), 1, /JSONCompact/],
    [withRow({ SpanId: undefined }), 2, /SpanId is missing/],
    [withRow({ Timestamp: "01/02/2026 10:00" }), 2, /Timestamp "01\/02\/2026 10:00" is not/],
    [withRow({ Timestamp: "2026-02-30 10:00:00" }), 2, /Timestamp/],
    [withRow({ Duration: "1.5s" }), 2, /Duration "1.5s" is not a number of nanoseconds/],
    [withRow({ SpanAttributes: "{'a':'b'}" }), 2, /SpanAttributes/],
    [gzipSync(lines).subarray(0, -20), undefined, /gzip data is cut/],
    ["Timestamp,TraceId,SpanId\n1,2,3\n", 1, /looks like CSV.*clickhouse-client/],
    [Buffer.from("PAR1\x15\x00"), 1, /Parquet/],
    ["[2026-01-01 10:00:00] INFO started\n", 1, /a log/],
  ])("case %#", async (content, line, cause) => {
    const path = file(content);
    const error = await loadOtelExport(path).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error).toMatchObject({ name: "InputError", file: path, line, message: expect.stringMatching(cause) });
    expect(error.message).not.toContain("SECRET");
  });

  test("a missing file, a folder, and no file", async () => {
    await expect(loadOtelExport(`${folder}/none`)).rejects.toThrow(/none: cannot be read \(no such file/);
    await expect(loadOtelExport(folder)).rejects.toThrow(InputError);
    await expect(loadOtelExport([])).rejects.toThrow(OptionsError);
  });

  test("a value past the size limit, counted after inflation", async () => {
    const block = gzipSync(Buffer.alloc(2 ** 24, "a"));
    const bomb = Buffer.concat([gzipSync(`${first}\n{"SpanName": "`), ...Array(400).fill(block)]);
    await expect(loadOtelExport(file(bomb))).rejects.toThrow(/:2: one value is larger than the limit of \d+ MiB/);
  });
});

test("onInvalid goes on past each bad line, but not past a cut gzip file", async () => {
  const errors = [];
  const onInvalid = (error) => errors.push(error.line);
  expect(await loadOtelExport(file(`Warning: slow\n${lines}{"a": 1}\n${lines.slice(0, 50)}`), { onInvalid })).toEqual(
    rows,
  );
  expect(errors).toEqual([1, 8, 9]);
  await expect(loadOtelExport(file('{"a": 1}\n{"a": 2}\n'), { onInvalid })).rejects.toThrow(/:1: not a span/);
  await expect(loadOtelExport(file(gzipSync(lines).subarray(0, -20)), { onInvalid })).rejects.toThrow(/gzip/);
});

test("the scanner finds the same values wherever the chunks end", () => {
  const values = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: "grapheme" })), { maxLength: 4 });
  fc.assert(
    fc.property(values, fc.integer({ min: 1, max: 9 }), fc.nat(2), (data, size, indent) => {
      const bytes = Buffer.from(JSON.stringify({ meta: [{ a: '"]\\' }], data, rows: 1 }, null, indent));
      const items = [];
      const scanner = new JsonScanner("test", ["data"], ({ text, list }) =>
        items.push([list, JSON.stringify(JSON.parse(text))]),
      );
      for (let at = 0; at < bytes.length; at += size) scanner.push(bytes.subarray(at, at + size));
      scanner.end();
      const rest = JSON.stringify({ meta: [{ a: '"]\\' }], data: [], rows: 1 });
      expect(items).toEqual([...data.map((value) => ["data", JSON.stringify(value)]), [undefined, rest]]);
    }),
  );
});
