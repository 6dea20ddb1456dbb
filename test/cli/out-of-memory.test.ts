import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { conversations } from "../../bench/conversations.ts";
import { couldFillHeap } from "../../src/cli/memory/estimate.ts";
import { CLI, cli, file, jsonl } from "../support/files.ts";

const SPANS = resolve("fixtures/support-desk.jsonl");
const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=40" };
const greedy = jsonl([...conversations({ sessions: 1, turns: 40_000, text: "none" })]);
const MESSAGE = /^otel-kg: ran out of memory, .*--max-old-space-size=\d+.*\n$/;

test.each([
  ["a file", () => [file(greedy)]],
  ["gzip", () => [file(gzipSync(greedy))]],
  ["standard input", () => ["-", greedy]],
])("a full heap is exit 2 and one message, also in the chosen format: %s", (_, make) => {
  const [name, input] = make();
  const { status, stdout, stderr } = cli(["verify", name, "--format", "json"], { env, input });
  expect(stderr).toMatch(MESSAGE);
  expect([status, `otel-kg: ${JSON.parse(stdout).error}\n`]).toEqual([2, stderr]);
});

test("a full heap leaves an existing output whole", () => {
  const output = file("earlier");
  const { status, stdout } = cli(["normalize", file(greedy), "-o", output], { env });
  expect([status, stdout, readFileSync(output, "utf8")]).toEqual([2, "", "earlier"]);
});

test("only input that is large or of unknown size gets a second process", () => {
  expect(couldFillHeap(["normalize", SPANS, "-o", "-"])).toBe(false);
  expect(couldFillHeap(["verify", file(gzipSync("{}"))])).toBe(false);
  expect(couldFillHeap(["verify", "clickhouse:spans"])).toBe(true);
  expect(couldFillHeap(["verify", file(Buffer.concat([gzipSync(""), Buffer.alloc(2 ** 20)]))])).toBe(true);
});

test("a watched command has the descriptors, the order of messages and the exit code of a plain one", () => {
  const shell = (line) => {
    const { status, stdout } = spawnSync("bash", ["-c", line, process.execPath, CLI, SPANS], { encoding: "utf8" });
    return { status, stdout };
  };
  const plain = shell('"$0" "$1" normalize "$2" 2>&1');
  expect(plain.status).toBe(0);
  expect(shell('"$0" "$1" normalize <(cat "$2") 2>&1')).toEqual(plain);
  expect(shell('"$0" "$1" normalize /dev/fd/3 3< <(cat "$2") 2>&1')).toEqual(plain);
  expect(shell('echo nonsense | "$0" "$1" verify - 2>&1')).toEqual({
    status: 2,
    stdout: expect.stringMatching(/stdin/),
  });
});

test.each(["SIGINT", "SIGTERM", "SIGKILL"])("%s ends the watcher and the command", async (signal) => {
  const child = spawn(process.execPath, [CLI, "verify", "-"]);
  child.stdin.on("error", () => {});
  // More than a pipe holds, so the command is reading by then.
  await new Promise((done) => child.stdin.write("\n".repeat(2 ** 21), done));
  child.kill(signal);
  child.stdout.resume();
  expect(await once(child, "close")).toEqual([null, signal]);
});
