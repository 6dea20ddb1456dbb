import { mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { loadOtelExport, normalize } from "../../src/index.ts";
import { file, folder, jsonl } from "../support/files.ts";
import { smallRun } from "../support/spans.ts";
import { kitTrace, step, trace } from "../support/traces.ts";

const [first, ...others] = smallRun();
const [live, old] = [jsonl([first]), jsonl(others)];
const saved = { "normalized_traces/a.json": JSON.stringify(trace([step("look")])) };
let runs = 0;

function runOf(files) {
  const run = `run-${++runs}`;
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(`${folder}/${run}/${name}`), { recursive: true });
    file(content, `${run}/${name}`);
  }
  return `${folder}/${run}`;
}

test.each(["spans.jsonl.1", "spans.jsonl.2.gz", "spans-2024-05-06.json.gz", "spans.jsonl.old", "agent.log", "xaa"])(
  "%s is read",
  async (name) => {
    const run = runOf({ "spans.jsonl": live, [name]: name.endsWith(".gz") ? gzipSync(old) : old });
    expect(await loadOtelExport(run)).toHaveLength(6);
  },
);

test("what holds no spans is passed over, and a loop of links ends", async () => {
  const graph = JSON.stringify(normalize(smallRun()));
  const run = runOf({ "spans.jsonl": live, "rules.yaml": "tools: {}", "notes/a.md": "# A", "out/kg.json": graph });
  symlinkSync(run, `${run}/notes/up`);
  expect(await loadOtelExport(run)).toHaveLength(1);
});

test.each([
  [{ "2024/05/part": old }, /2024.05.part would be left out, as it stands in a subfolder/],
  [{ "spans.jsonl.1": "garbled" }, /spans.jsonl.1:1: this looks like plain text/],
  [{ "spans.jsonl.1.zst": Buffer.from("28b52ffd00", "hex") }, /spans.jsonl.1.zst: the zstd data is cut/],
  [{ "older.csv": "Timestamp,TraceId,SpanId\n" }, /looks like CSV/],
  [saved, /spans.jsonl would be left out, as it stands beside normalized_traces/],
  [{ "a/trace.json": JSON.stringify(kitTrace("a", null)) }, /beside trace.json/],
])("a folder that cannot be read whole is refused (%#)", async (files, message) => {
  await expect(loadOtelExport(runOf({ "spans.jsonl": live, ...files }))).rejects.toThrow(message);
});

test("step traces stand for the starter kit's only until those change", async () => {
  const run = runOf({ ...saved, "a/trace.json": JSON.stringify(kitTrace("a", null)) });
  utimesSync(`${run}/a/trace.json`, 1, 1);
  expect((await loadOtelExport(run)).map((row) => row.SpanName)).toContain("execute_tool look");
  utimesSync(`${run}/normalized_traces/a.json`, 0, 0);
  await expect(loadOtelExport(run)).rejects.toThrow(/trace.json would be left out/);
});
