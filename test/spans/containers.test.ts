import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseIfJson } from "../../src/base/json.ts";
import { InputError, loadOtelExport, normalize, verifyKg } from "../../src/index.ts";
import { protobufRows } from "../../src/spans/containers/otlp-protobuf.ts";
import { CONTAINERS, DIALECTS, hex, runIn, written } from "../support/dialects.ts";
import { file } from "../support/files.ts";
import { bytesOf, codes, inputOf } from "../support/graph.ts";

const rows = runIn("GenAI", { subAgent: true });
const expected = bytesOf(normalize(rows));
const load = (content, options) => loadOtelExport(file(content, "spans.txt"), options);
const graphOf = async (content) => bytesOf(normalize(await load(content)));

test.each(CONTAINERS)("%s gives the same bytes as the rows, gzipped too", async (container) => {
  expect(await graphOf(written(container, rows))).toBe(expected);
  expect(await graphOf(gzipSync(written(container, rows)))).toBe(expected);
});

describe("OTLP/JSON", () => {
  const text = String(written("OTLP/JSON document", rows));
  const ids = (change) => text.replace(/(?<=Id":")[\da-f]+/g, change);
  const withSpan = (changes) => {
    const request = JSON.parse(text);
    Object.assign(request.resourceSpans[0].scopeSpans[0].spans[2], changes);
    return JSON.stringify(request, null, 1);
  };

  test.each([
    ["an indented array of documents", JSON.stringify([JSON.parse(text), { resourceSpans: [] }], null, 2)],
    [
      "Tempo's names",
      text
        .replace("resourceSpans", "batches")
        .replace("scopeSpans", "instrumentationLibrarySpans")
        .replace('"scope"', '"instrumentationLibrary"'),
    ],
    ["a query API's wrapper", `{"trace": ${text}}`],
    ["upper-case ids", ids((id) => id.toUpperCase())],
    ["base64 ids", ids((id) => Buffer.from(id, "hex").toString("base64"))],
    [
      "enums by name",
      text.replaceAll('"code":2', '"code":"STATUS_CODE_ERROR"').replaceAll('"kind":1', '"kind":"SPAN_KIND_INTERNAL"'),
    ],
    ["bare integers", text.replace(/(?<=UnixNano":)"(\d+)"/g, "$1")],
  ])("with %s", async (_, content) => {
    expect(await graphOf(content)).toBe(expected);
  });

  test("keeps bare nanoseconds and long integers exact", async () => {
    const attributes = [{ key: "n", value: { intValue: "9007199254740993" } }];
    const bare = withSpan({
      startTimeUnixNano: "1790000000123456789",
      endTimeUnixNano: "1790000000123456790",
      attributes,
    }).replace(/"(\d{16,19})"(?<!"0\d+")/g, "$1");
    expect((await load(bare))[2]).toMatchObject({
      Timestamp: "2026-09-21 14:13:20.123456789",
      Duration: 1,
      SpanAttributes: { n: "9007199254740993" },
    });
  });

  test("reads structured values, and reports dropped attributes", async () => {
    const map = {
      kvlistValue: {
        values: [{ key: "__proto__", value: { arrayValue: { values: [{ intValue: 1 }, { boolValue: false }] } } }],
      },
    };
    const attributes = [
      { key: "gen_ai.operation.name", value: { stringValue: "execute_tool" } },
      { key: "gen_ai.tool.call.arguments", value: map },
    ];
    const graph = normalize(await load(withSpan({ attributes, droppedAttributesCount: 3 })));
    expect(inputOf(graph, hex(3)).content).toBe('{"__proto__":[1,false]}');
    expect(await codes(graph)).toEqual(["dropped_attributes"]);
  });

  test("a bad span is an error, and when skipped costs only itself", async () => {
    const content = withSpan({ endTimeUnixNano: undefined });
    await expect(load(content)).rejects.toThrow("spans.txt:3: not a valid OTLP span: endTimeUnixNano is missing");
    expect(await load(content, { onInvalid: () => {} })).toHaveLength(rows.length - 1);
  });
});

test("Jaeger: a bare trace, ids without leading zeros, and a link that is no parent", async () => {
  const [trace] = JSON.parse(String(written("Jaeger JSON", rows)).replace(/(?<="spanID":")0+/g, "")).data;
  trace.spans[0].references.push({ refType: "FOLLOWS_FROM", traceID: trace.traceID, spanID: "ff" });
  expect(await graphOf(JSON.stringify(trace, null, 2))).toBe(expected);
});

test("the console exporter's output may be mixed with a program's own, which --skip-invalid leaves out", async () => {
  const noisy = `Starting the agent\n${String(written("Python console", rows)).replace("\n}\n{", "\n}\nThinking, please wait\n{")}`;
  await expect(load(noisy)).rejects.toThrow(/:1: not valid JSON/);
  const errors = [];
  expect(bytesOf(normalize(await load(noisy, { onInvalid: (error) => errors.push(error) })))).toBe(expected);
  expect(errors).toHaveLength(2);
});

test("Python's NaN and Infinity cost their attribute alone", async () => {
  const text = String(written("Python console", rows));
  expect(
    await graphOf(text.replaceAll('"attributes": {', '"attributes": {"score": NaN, "best": -Infinity, "note": "NaN",')),
  ).toBe(expected);
});

test("protobuf that is cut anywhere is an error, also when invalid rows are skipped", async () => {
  const bytes = written("OTLP protobuf", rows);
  for (let length = 1; length < bytes.length; length++)
    expect(() => [...protobufRows(bytes.subarray(0, length))]).toThrow(InputError);
  await expect(load(bytes.subarray(0, -1), { onInvalid: () => {} })).rejects.toThrow(
    /spans.txt: the OTLP protobuf data is cut/,
  );
});

test.each(CONTAINERS.filter((name) => /document|array|FORMAT|Jaeger/.test(name)))(
  "%s that is cut is an error",
  async (container) => {
    const bytes = written(container, rows);
    for (let length = bytes.length - 2; length > 0; length -= length > bytes.length - 40 ? 1 : 211) {
      await expect(load(bytes.subarray(0, length))).rejects.toThrow(InputError);
    }
  },
);

describe("a mutated file gives a graph or an InputError", () => {
  const valid = fc.tuple(fc.constantFrom(...CONTAINERS), fc.constantFrom(...Object.keys(DIALECTS)));

  async function expectGraphOrError(content, skip) {
    try {
      const { nodes, edges } = normalize(await load(content, skip ? { onInvalid: () => {} } : {}));
      expect((await verifyKg(nodes, edges)).structural_checks.check_orphaned_edges.ok).toBe(true);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }

  const numRuns = 5 * fc.readConfigureGlobal().numRuns;

  test("when bytes change", async () => {
    const edit = fc.tuple(
      fc.nat(),
      fc.nat(40),
      fc.oneof(
        fc.uint8Array({ maxLength: 3 }),
        fc.constantFrom(...'"{}[],:\n\\0').map((char) => Buffer.from(char)),
      ),
    );
    const property = fc.asyncProperty(
      valid,
      fc.array(edit, { minLength: 1, maxLength: 3 }),
      fc.boolean(),
      ([container, dialect], edits, skip) => {
        let bytes = written(container, runIn(dialect));
        for (const [position, removed, added] of edits) {
          const at = position % bytes.length;
          bytes = Buffer.concat([
            bytes.subarray(0, at),
            added,
            bytes.subarray(at + (removed > 30 ? removed : added.length)),
          ]);
        }
        return expectGraphOrError(bytes, skip);
      },
    );
    await fc.assert(property, { numRuns });
  });

  test("when values change", async () => {
    const odd = fc.oneof(
      fc.constantFrom(null, "", -1, 1e300, "99999999999999999999", [], [null], {}, { toString: 1 }, [{ role: {} }]),
      fc.jsonValue({ maxDepth: 2 }),
    );
    const jsonForms = valid.filter(([container]) => /document|array|FORMAT|Jaeger/.test(container));
    const property = fc.asyncProperty(
      jsonForms,
      fc.array(fc.tuple(fc.nat(400), odd), { minLength: 1, maxLength: 12 }),
      fc.boolean(),
      ([container, dialect], edits, skip) => {
        const changes = new Map(edits);
        let visited = 0;
        // JSON inside attributes is changed too.
        const mutate = (text) =>
          JSON.stringify(
            JSON.parse(text, (_, value) => {
              if (changes.has(++visited)) return changes.get(visited);
              return typeof value === "string" && /^[[{]/.test(value) && parseIfJson(value) ? mutate(value) : value;
            }),
          );
        return expectGraphOrError(mutate(String(written(container, runIn(dialect)))), skip);
      },
    );
    await fc.assert(property, { numRuns });
  });
});
