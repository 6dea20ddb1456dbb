import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import {
  compareKg,
  InputError,
  loadOtelExport,
  normalize,
  OutputError,
  readKgJson,
  verifyKg,
  writeKgJson,
} from "../../src/index.ts";
import { file, folder, jsonl } from "../support/files.ts";
import { legacyDocument } from "../support/legacy.ts";
import { smallRun } from "../support/spans.ts";

const { nodes, edges } = normalize(smallRun());
const document = { formatVersion: 1, nodes, edges };

test("a written graph reads back whole, holds no coverage, and gets its folder made", async () => {
  const path = `${folder}/new/kg.json`;
  await writeKgJson(normalize(smallRun()), path);
  expect(JSON.parse(readFileSync(path, "utf8"))).toStrictEqual(document);
  expect(await readKgJson(path)).toStrictEqual(document);
});

test.each([
  ["one line", JSON.stringify(document)],
  ["indented, with a byte order mark and CRLF", `\ufeff${JSON.stringify(document, null, 2).replaceAll("\n", "\r\n")}`],
  ["sorted keys", JSON.stringify({ edges, formatVersion: 1, nodes })],
  ["gzip", gzipSync(JSON.stringify(document))],
])("a document saved as %s opens", async (_, content) => {
  expect(await readKgJson(file(content))).toStrictEqual(document);
});

test("a stored document of format 1 opens, verifies and still matches its spans", async () => {
  const stored = await readKgJson("fixtures/format-1.kg.json");
  expect(stored).toStrictEqual(JSON.parse(readFileSync("fixtures/format-1.kg.json", "utf8")));
  expect((await verifyKg(stored.nodes, stored.edges, "run", { strict: true })).ok).toBe(true);
  const spans = await loadOtelExport("fixtures/support-desk.jsonl");
  expect(compareKg(normalize(spans), stored).passed).toBe(true);
  expect(compareKg(normalize(spans, { scoreKey: "test.score" }), stored, { strict: true }).passed).toBe(true);
});

test("a document of norm opens unchanged, and is written back without a version", async () => {
  const legacy = await readKgJson(file(JSON.stringify({ run_id: "r", ...legacyDocument() }, null, 2)));
  expect(legacy).toStrictEqual({ formatVersion: 0, ...legacyDocument() });
  await writeKgJson(legacy, `${folder}/legacy.json`);
  expect(JSON.parse(readFileSync(`${folder}/legacy.json`, "utf8"))).toStrictEqual(legacyDocument());
});

test.each([
  [JSON.stringify({ ...document, formatVersion: 2 }), /formatVersion 2.*upgrade/],
  [JSON.stringify({ formatVersion: 1, nodes }), /edges is missing/],
  ['{"nodes": [\n{"id": "a"},\n7\n], "edges": []}', /:3: not a valid entry of "nodes"/],
  [JSON.stringify(document, null, 1).slice(0, 500), /cut short/],
  [JSON.stringify(document).repeat(2), /more follows/],
  [jsonl(smallRun()), /not a graph document/],
  ["", /not a graph document/],
])("a bad document is refused (%#)", async (content, message) => {
  const error = await readKgJson(file(content)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test("a failed write leaves the existing file whole and nothing beside it", async () => {
  const path = file("before", "kept.json");
  await expect(writeKgJson({ nodes: [...nodes, { id: 1n }], edges }, path)).rejects.toThrow(OutputError);
  expect(readFileSync(path, "utf8")).toBe("before");
  expect(readdirSync(folder).filter((name) => name.endsWith(".tmp"))).toEqual([]);
});

test("a write keeps a link and the file's permissions", async () => {
  const path = file("before", "private.json");
  chmodSync(path, 0o600);
  symlinkSync(path, `${folder}/link.json`);
  await writeKgJson(document, `${folder}/link.json`);
  expect([lstatSync(`${folder}/link.json`).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([true, 0o600]);
  expect(await readKgJson(path)).toStrictEqual(document);
});
