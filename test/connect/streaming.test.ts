import fc from "fast-check";
import { expect, test } from "vitest";
import { generateRows } from "../../bench/generate.ts";
import { parseQuery } from "../../src/connect/clickhouse/query.ts";
import { mergeKg, normalize, streamSessions, verifyKg } from "../../src/index.ts";
import { checkShardReport, mergeShards } from "../../src/pipeline/merge-shards.ts";
import { verifyInput } from "../../src/pipeline/verify-input.ts";
import { verifySheet } from "../../src/report/verify-sheet.ts";
import { loadShapes } from "../../src/verify/shacl/load-shapes.ts";
import { healthyRun, messyRows, SHAPE_PREFIXES, userShapes } from "../support/arbitraries.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { FORMATS } from "../support/formats.ts";
import { bytesOf } from "../support/graph.ts";
import { scripted } from "../support/scripts.ts";
import { span } from "../support/spans.ts";

const noise = Array.from({ length: 9 }, (_, at) => span("GET /", "h", [at, at + 1], {}, { trace: `http-${at}` }));
const many = Array.from({ length: 4 }, (_, at) =>
  scripted([at % 2 ? "pay!" : "find"], { trace: `run-${at}`, from: 1000 - at }),
).flat();
const anyRows = fc
  .oneof(
    healthyRun.map(({ rows }) => rows),
    messyRows,
  )
  .map((rows) => [...rows, ...many, ...noise, ...many.slice(0, 2)])
  .chain((rows) => fc.shuffledSubarray(rows, { minLength: rows.length }));
const shardsOf = (count) => Array.from({ length: count }, (_, at) => ({ index: at + 1, count }));

async function all(stream) {
  const graphs = [];
  for await (const graph of stream) graphs.push(graph);
  return graphs;
}

test("the sessions of a stream, or of its shards, are the graph of the in-memory route", async () => {
  await fc.assert(
    fc.asyncProperty(anyRows, fc.integer({ min: 1, max: 9 }), async (rows, count) => {
      const [path, whole] = [file(jsonl(rows)), normalize(rows)];
      const stream = streamSessions(path);
      const graphs = await all(stream);
      for (const { nodes } of graphs) expect(nodes.filter((node) => node.node_type === "Session")).toHaveLength(1);
      expect([bytesOf(mergeKg(graphs)), stream.coverage]).toEqual([bytesOf(whole), whole.coverage]);
      const shards = await Promise.all(shardsOf(count).map((shard) => all(streamSessions(path, { shard }))));
      expect(bytesOf(mergeKg(shards.flat()))).toBe(bytesOf(whole));
    }),
    { numRuns: 25 },
  );
});

test("the shards' reports merge into the report of the whole, in every format", async () => {
  await fc.assert(
    fc.asyncProperty(anyRows, fc.integer({ min: 1, max: 9 }), fc.boolean(), async (rows, count, damaged) => {
      const path = file(jsonl(rows) + (damaged ? "{cut\n" : ""));
      const verify = (shard) => verifyInput([path], { shard, onInvalid() {} }, { strict: damaged });
      const printed = async (shard) => checkShardReport(JSON.parse(FORMATS.json(verifySheet(await verify(shard)))));
      const [whole, merged] = [
        await verify(),
        mergeShards((await Promise.all(shardsOf(count).map(printed))).reverse()),
      ];
      for (const format of Object.values(FORMATS)) expect(format(verifySheet(merged))).toBe(format(verifySheet(whole)));
    }),
    { numRuns: 20 },
  );
});

test("merge refuses shards that are missing, doubled, of another job, or all empty", () => {
  const [spans, other, http] = [many, many.slice(1), noise].map((rows) => file(jsonl(rows)));
  const shard = (path, which) => file(cli(["verify", path, "--shard", which, "--format", "json"]).stdout);
  const [first, second] = [shard(spans, "1/2"), shard(spans, "2/2")];
  expect(cli(["merge", second, first])).toMatchObject({ status: 0, stdout: cli(["verify", spans]).stdout });
  for (const [files, message] of [
    [[first], "shard 2/2 is missing"],
    [[first, first, second], "shard 1/2 is given twice"],
    [[first, shard(other, "2/2")], "not shards of one job"],
    [[shard(http, "1/1")], "none of the 9 spans is recognised"],
    [[file(cli(["verify", spans, "--format", "json"]).stdout)], "shard is missing"],
  ])
    expect(cli(["merge", ...files])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test("a shape that looks across sessions gets the right answer, and is not checked in shards", () => {
  const shapes = file(
    `${SHAPE_PREFIXES} <urn:s> sh:targetClass mas:LLM ; sh:property [ sh:path [ sh:inversePath mas:executesLLM ] ; sh:maxCount 559 ] .`,
  );
  // 80 sessions make 560 calls of the model, and more nodes than are verified at a time.
  const spans = file(jsonl([...generateRows({ seed: 1, rounds: 80, wordiness: 0.05 })]));
  expect(cli(["verify", spans, "--shapes", shapes])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("custom_shape ×1"),
  });
  expect(cli(["verify", spans, "--shapes", shapes, "--shard", "1/2"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("across sessions"),
  });
});

test("shapes that are taken for local give the same findings a session at a time", async () => {
  const graphs = await all(streamSessions(file(jsonl(many))));
  const findings = async ({ nodes, edges }, shapes) =>
    (await verifyKg(nodes, edges, "", { shapes })).shacl.violations.map((each) => JSON.stringify(each));
  let local = 0;
  await fc.assert(
    fc.asyncProperty(userShapes, async (shapes) => {
      if (!(await loadShapes([shapes]).catch(() => ({}))).sessionLocal) return;
      local++;
      const apart = await Promise.all(graphs.map((graph) => findings(graph, shapes)));
      expect(apart.flat().sort()).toEqual((await findings(mergeKg(graphs), shapes)).sort());
    }),
    { numRuns: 150 },
  );
  expect(local).toBeGreaterThan(5);
});

test("a query is read from its text", () => {
  expect(parseQuery("clickhouse:otel.spans?to=2026-01-02T02:00+02:00&last=24h&session=a%26b")).toEqual({
    table: "otel.spans",
    from: Date.UTC(2026, 0, 1) * 1000,
    to: Date.UTC(2026, 0, 2) * 1000,
    session: "a&b",
  });
  expect(parseQuery("clickhouse:?from=2026-01-01")).toEqual({
    table: "otel_traces",
    from: Date.UTC(2026, 0, 1) * 1000,
  });
});

test.each([
  ["clickhouse://me:SECRET@host", /the server comes from CLICKHOUSE_URL/],
  ["clickhouse:?form=2026-01-01", /"form"/],
  ["http://me:SECRET@localhost", /set CLICKHOUSE_URL/],
  ["clickhouse:?from=20260922", /from: expected a date/],
  ["clickhouse:?from=01/02/2026", /from: expected a date/],
  ["clickhouse:?from=2026-01-02&to=2026-01-01", /from is not before to/],
  ["clickhouse:", /set CLICKHOUSE_URL/],
])("%s is refused", (query, message) => {
  const run = cli(["verify", query], { env: {} });
  expect(run).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(run.stderr).not.toContain("SECRET");
});
