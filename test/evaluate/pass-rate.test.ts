import { expect, test } from "vitest";
import { checkRules, normalize, readRules } from "../../src/index.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { outcome } from "../support/outcome.ts";
import { graphOf, scripted, suite, suiteRows } from "../support/scripts.ts";

const tools = { required: ["pay"] };
/** A letter for each trial of one case: it passes, fails, or has a tool without a span. */
const trials = (letters) =>
  normalize(
    suiteRows(...[...letters].map((letter) => ["a", [letter === "f" ? "mail" : "pay"]])).filter(
      ({ TraceId, SpanName }) => letters[TraceId.slice(1)] !== "u" || SpanName !== "pay.tool",
    ),
    { caseKey: "test.case" },
  );

test.each([
  ["ppppf", 0.8, "kept"],
  ["pppff", 0.8, "broken: 3 of 5 sessions passed"],
  ["ppppu", 0.8, "kept"],
  ["pppfu", 0.8, "unjudged: 3 of 5 sessions passed, and 1 could not be judged"],
  ["ppffu", 0.8, "broken: 2 of 5 sessions passed, and 1 could not be judged"],
  ["uu", 0.1, "unjudged: 0 of 2 sessions passed, and 2 could not be judged"],
  ["pppppppfff", 0.7, "kept"],
  ["pf", 1, "broken: 1 of 2 sessions passed"],
])("%s at %d", (letters, passRate, expected) => {
  expect(outcome(trials(letters), { tools, passRate })).toBe(expected);
});

const verdicts = (graph, rules) =>
  checkRules(graph, rules).checks.map((check) => [check.name, check.case, check.passed]);
const mixed = suite(["a", ["pay"]], ["a", ["mail"]], ["b", ["pay"]], ["b", ["pay", "pay"]]);

test("a session must keep all rules together, and each case has its own share", () => {
  expect(
    verdicts(mixed, { tools, passRate: 0.5, cases: { a: {}, b: { limits: { repeats: 1 }, passRate: 0.6 } } }),
  ).toEqual([
    ["passRate: 0.5", "a", true],
    ["passRate: 0.6", "b", false],
  ]);
  const { checks } = checkRules(suite(["a", ["mail"]], ["a", ["pay", "pay"]]), {
    tools,
    limits: { repeats: 1 },
    passRate: 0.5,
  });
  expect(checks[0]).toMatchObject({ passed: false, sessions: { kept: 0, broken: 2, unknown: 0 } });
  expect(checks[0].messages[2]).toMatch(/limits.repeats: 1: 2 calls of "pay" \(span/);
});

test("a case without a pass rate must pass every time", () => {
  expect(verdicts(mixed, { tools, cases: { a: {}, b: { passRate: 0.5 } } })).toEqual([
    ["tools.required: pay", undefined, false],
    ["passRate: 0.5", "b", true],
  ]);
});

test.each([
  { tools: { forbidden: ["mail"] } },
  { tools: { allowed: ["pay"] } },
  { models: { allowed: [] } },
  { before: [["pay", "mail"]] },
  { arguments: { mail: { q: { equals: "x" } } } },
  { answer: { excludes: "Paris" } },
])("a pass rate never excuses %j", (rule) => {
  const { checks } = checkRules(mixed, { ...rule, limits: { turns: 9 }, passRate: 0.1 });
  expect(checks.map(({ passed }) => passed)).toEqual([false, true, true]);
});

test("a misspelt name, a rate that covers nothing and a run without cases do not pass", async () => {
  expect(checkRules(mixed, { sequence: [["x", "y"]], passRate: 0.5 }).checks[0].comparable).toBe(false);
  expect(() => checkRules(mixed, { tools: { forbidden: ["x"] }, passRate: 0.5 })).toThrow(/no rule to count/);
  expect(() => checkRules(graphOf(["pay"]), { tools, passRate: 0.5 })).toThrow(/give caseKey/);
  for (const rate of ["80", "80%", "0"])
    await expect(readRules(file(`passRate: ${rate}`))).rejects.toThrow(/such as 0.8/);
});

test("repeated runs with the same session ids stay separate trials, and a file given twice counts once", () => {
  const attributes = { "session.id": "same", "test.case": "a" };
  const runs = ["pay", "mail", "mail"].map((name, at) => scripted([name], { trace: `t${at}`, attributes }));
  const rules = { caseKey: "test.case", tools, passRate: 0.5 };
  const graphs = runs.map((rows) => normalize(rows, { caseKey: "test.case" }));
  expect(outcome(graphs, rules)).toBe("broken: 1 of 3 sessions passed");
  const files = runs.map((rows, at) => file(jsonl(rows), `run${at}.jsonl`));
  const { status, stdout } = cli(["check", ...files, files[0], "--rules", file(JSON.stringify(rules))]);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/1 of 3 sessions passed\n.*run1.jsonl/)]);
});

test("threads give the same result", () => {
  const rows = suiteRows(...Array.from({ length: 60 }, (_, at) => [`c${at % 4}`, [at % 7 ? "pay" : "mail"]]));
  const rules = file(JSON.stringify({ caseKey: "test.case", tools, passRate: 0.85 }));
  const [one, two] = ["1", "2"].map((threads) =>
    cli(["check", file(jsonl(rows)), "--rules", rules, "--threads", threads]),
  );
  expect(one.stdout).toContain("FAILED: 1 of 4 rules on 60 sessions");
  expect(two.stdout).toBe(one.stdout);
});
