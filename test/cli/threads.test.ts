import { spawnSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { generateRows } from "../../bench/generate.ts";
import { CLI, cli, file, jsonl } from "../support/files.ts";
import { scripted } from "../support/scripts.ts";
import { span } from "../support/spans.ts";

/** Some 3 MB: sessions of one trace and of several, repeated rows, plain requests, and a row that is longer than a range. */
const conversations = Array.from({ length: 90 }, (_, at) =>
  scripted(at % 7 ? ["find"] : ["find!", "pay"], {
    trace: `c${at}`,
    from: 100 * at,
    attributes: { "session.id": `s${at % 30}` },
  }),
).flat();
const rows = [
  ...generateRows({ seed: 1, rounds: 12 }),
  span("GET /", "x", [0, 1], { long: "é".repeat(1_200_000) }, { trace: "plain" }),
  ...conversations,
  ...conversations.slice(0, 9),
].sort((a, b) => a.SpanName.localeCompare(b.SpanName));
const text = jsonl(rows);
const spans = file(text.trimEnd());
const rules = file("tools: {forbidden: [pay]}\nlimits: {turns: 3}");

const outcome = (args, threads) => {
  const { status, stdout, stderr } = cli([...args, "--threads", threads]);
  return { status, stdout, stderr };
};

test.each([
  ["normalize", spans],
  [
    "normalize",
    file(gzipSync(jsonl(rows.slice(0, 300)))),
    file(jsonl(rows.slice(300)).replaceAll("\n", "\r\n")),
    "--shard",
    "2/3",
  ],
  ["verify", spans, "--format", "json"],
  ["check", spans, "--rules", rules, "--format", "json"],
  ["baseline", spans, "-o", "-"],
  ["diff", spans, file(jsonl(rows.filter(({ SpanName }) => SpanName !== "find.tool")))],
  ["verify", file(`${text}{"cut\n${text}`)],
  ["verify", file(`${text}{"cut\n`), "--skip-invalid"],
])(
  "%s gives the same on one thread and on three (%#)",
  (...args) => {
    const alone = outcome(args, "1");
    expect(alone.stdout.length + alone.stderr.length).toBeGreaterThan(50);
    expect(outcome(args, "3")).toEqual(alone);
  },
  60_000,
);

test("threads start on request, finish without starting over, and do not start for a small input", () => {
  const watcher = file(
    `const fs = require("node:fs");
    process.on("worker", () => console.error("worker"));
    const { createReadStream } = fs;
    fs.createReadStream = (...args) => (require("node:worker_threads").isMainThread && console.error("opened"), createReadStream(...args));
    require("node:module").syncBuiltinESMExports();`,
    "watch.cjs",
  );
  const seen = (...flags) =>
    spawnSync(process.execPath, ["-r", watcher, CLI, "verify", spans, ...flags], { encoding: "utf8" })
      .stderr.trim()
      .split("\n")
      .sort();
  expect(seen()).toEqual(["opened"]);
  expect(seen("--threads", "3")).toEqual(["opened", "worker", "worker"]);
}, 30_000);
