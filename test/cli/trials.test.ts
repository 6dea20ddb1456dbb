import { mkdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cli, file, folder, jsonl } from "../support/files.ts";
import { agent } from "../support/spans.ts";
import { step, table, trace } from "../support/traces.ts";

/** One session for each case, whose ids are the same in every run. */
const run = (rewards) =>
  file(
    jsonl(
      Object.entries(rewards).map(([name, reward]) =>
        agent("bot", name, [0, 1], { trace: name, attributes: { "test.case": name, reward } }),
      ),
    ),
  );
const [first, second, partial] = [run({ a: 1, b: 1 }), run({ a: 1, b: 0 }), run({ a: 1 })];
const KEYS = ["--case-key", "test.case", "--score-key", "reward"];
const json = (args) => JSON.parse(cli([...args, "--format", "json"]).stdout);

test("eval takes several runs as trials, and saves them all with their scores", () => {
  expect(cli(["eval", first, second, partial, ...KEYS, "-o", "out"]).stdout).toMatch(
    /pass\^2 .*5 \| +0.750 \| +0.500 .*Fewer than 3 trials.*: b/s,
  );
  const saved = JSON.parse(readFileSync(`${folder}/out/summary_metrics.json`, "utf8"));
  expect(json(["eval", "out"]).summary).toEqual(saved);
  expect(cli(["eval", first, ...KEYS, "-o", "out"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('3 trials of task "a"'),
  });
});

test("ab takes several runs a side, and a task that one side lacks scores 0 there", () => {
  expect(json(["ab", "-a", first, second, "-b", partial, ...KEYS])).toMatchObject({
    a: { pass_k: { 2: 0.5 } },
    difference: -0.25,
    regressed: ["b"],
    missing_traces: { b: ["b"] },
  });
});

test("a scorer is a module", () => {
  const scorer = file("export default async ({ trace }) => trace.score / 2;", "half.mjs");
  expect(json(["eval", first, ...KEYS, "--scorer", scorer]).summary).toMatchObject({ score: 0.5, accuracy: 0 });
});

mkdirSync(`${folder}/gold`);
file("share\n45%\n", "gold/task_1.csv");
const answered = file(jsonl([trace([step("a")], table(["45%"]))]));

test.each([[["--gold-as-is"]], [["--tasks", file("- { task_id: task_1, gold_as_is: true }")]]])(
  "a unit in a gold file can be meant (%#)",
  (args) => {
    expect(json(["eval", answered, "--gold", "gold", ...args]).summary.accuracy).toBe(1);
  },
);

test.each([
  [["eval", answered, "--gold", "gold"], /task_1.csv:2: column "share": "45%" has a unit/],
  [["eval", first], /has no recorded score; name its attribute with --score-key, or give --gold or --scorer/],
  [["eval", first, first, ...KEYS], /is named twice/],
  [["eval", first, "--gold", "gold", ...KEYS], /two ways to score/],
  [
    ["eval", first, "--scorer", file("export default () => { throw new Error('no judge'); };", "bad.mjs")],
    /^[^\n]*the scorer failed on task "a".*no judge\n$/,
  ],
  [["ab", first, "-b", second], /give two runs/],
  [["ab", first, answered, ...KEYS], /no task in common/],
])("exit 2 with a message (%#)", (args, message) => {
  expect(cli(args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
});
