import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cli, file, folder, jsonl } from "../support/files.ts";
import { scripted, suiteRows } from "../support/scripts.ts";

const run = (...stages) => file(jsonl(scripted(stages)));
const suite = (...sessions) => file(jsonl(suiteRows(...sessions)));
const [short, long] = [run("find", "pay"), run("find", "hint", "pay")];
const saved = cli(["baseline", short, long, "-o", "baseline.json"]);

test("baseline says what it learned, and diff takes it or the runs themselves", () => {
  expect(saved).toMatchObject({
    status: 0,
    stdout: "",
    stderr: expect.stringMatching(
      /hint, in 50% of sessions\n +self-check +2 of 2 runs would have failed.*\n +detects +not even a new or missing tool/,
    ),
  });
  const before = readFileSync(`${folder}/baseline.json`, "utf8");
  for (const references of [["baseline.json"], [short, long]]) {
    expect(cli(["diff", long, ...references]).status).toBe(0);
    expect(cli(["diff", run("pay", "find"), ...references])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/unconfirmed +order in agent bot/),
    });
    expect(cli(["diff", run("pay", "find"), ...references, "--mode", "strict"])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('expected tool "find"'),
    });
    expect(cli(["diff", run("pay", "find"), ...references, "--mode", "unordered"]).status).toBe(0);
  }
  expect(readFileSync(`${folder}/baseline.json`, "utf8")).toBe(before);
});

test("a baseline remembers its case key and its tool arguments", () => {
  const [a, b] = [
    ["a", ["find=1"]],
    ["b", ["find=2"]],
  ];
  cli(["baseline", suite(a, b), "--case-key", "test.case", "--tool-argument", "find:q", "-o", "cases.json"]);
  const statuses = [[b, a], [a], [a, ["b", ["find=1"]]], [a, b, ["c", []]], [a, b, [undefined, []]]].map(
    (sessions) => cli(["diff", suite(...sessions), "cases.json"]).status,
  );
  expect(statuses).toEqual([0, 1, 1, 2, 2]);
});

test("check exits with 0, 1, or 2 where a rule had nothing to judge", () => {
  const statuses = ["answer: {contains: Paris}", "limits: {turns: 2}", "before: [[find, mail]]"].map(
    (rules) => cli(["check", short, "--rules", file(rules)]).status,
  );
  expect(statuses).toEqual([0, 1, 2]);
});

test.each([
  ["text", /^PASSED/m],
  ["json", /^\{\n {2}"(ok|passed)": true/],
  ["markdown", /^### ✅ otel-kg/],
  ["junit", /^<\?xml.*failures="0"/s],
])("each gate prints %s", (format, pattern) => {
  for (const args of [
    ["verify", short],
    ["diff", short, "baseline.json"],
    ["check", short, "--rules", file("limits: {turns: 3}")],
  ])
    expect(cli([...args, "--format", format])).toMatchObject({ status: 0, stdout: expect.stringMatching(pattern) });
});

test.each([
  [["diff", "baseline.json", short], /baseline.json: this is a baseline/],
  [["diff", short, "baseline.json", long], /baseline.json: this is a baseline/],
  [["diff", short, "baseline.json", "--strict"], /without --strict/],
  [["diff", short, "baseline.json", "--case-key", "test.case"], /was not saved with --case-key/],
  [["diff", short, long, "--tool-argument", "find"], /a tool and a path/],
  [["report", short, "--mode", "strict", "-o", "run.html"], /need --against/],
  [["baseline", "-o", "baseline.json", "--", "node", "agent.js"], /--runs N/],
  [["baseline", "--from", "baseline.json", "--relearn", "x", short, "-o", "baseline.json"], /have no case "x"/],
  [["diff", short, long, "--false-alarm-rate", "0"], /from 0.01% to 50%/],
  [["baseline", short, "-o", short], /is an input too/],
  [["baseline", short, "absent.jsonl", "-o", "baseline.json"], /absent.jsonl: cannot be read/],
  [["check", short, "--rules", file("limit: {}", "rules.yaml")], /rules.yaml:1: .*"limits"/],
])("exit 2 with a message (%#)", (args, message) => {
  expect(cli(args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect(JSON.parse(readFileSync(`${folder}/baseline.json`, "utf8")).runs).toBe(2);
});
