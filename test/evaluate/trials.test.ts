import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  compareRuns,
  evaluateRun,
  loadOtelExport,
  loadRun,
  normalize,
  scoreAnswer,
  scoreGrounding,
  TraceStore,
  tagFailures,
  toEpisodes,
  toSteps,
} from "../../src/index.ts";
import { file, folder, jsonl } from "../support/files.ts";
import { agent } from "../support/spans.ts";
import { step, table, trace } from "../support/traces.ts";

/** `{ a: [1, 0] }` is two trials of task a, with those recorded scores. */
const trials = (scores) =>
  Object.entries(scores).flatMap(([task_id, own]) =>
    own.map((score) => trace([step("x")], "said", { task_id, score })),
  );

describe("repeated trials", () => {
  test("give the unbiased pass^k up to the fewest trials, and each task weighs the same", async () => {
    const { summary, by_task, tasks } = await evaluateRun(trials({ a: [1, 1, 1, 0, 0, 0.5], b: [1, 1, true] }));
    // Of task a, 3 of 15 pairs and 1 of 20 triples pass.
    expect(summary.pass_k).toEqual({
      1: 0.75,
      2: expect.closeTo((3 / 15 + 1) / 2, 9),
      3: expect.closeTo((1 / 20 + 1) / 2, 9),
    });
    expect(summary).toMatchObject({ tasks: 2, trials: 9, accuracy: 0.75, score: expect.closeTo((3.5 / 6 + 1) / 2, 9) });
    expect(summary.failure_classes).toEqual({ value_mismatch: 0.5 });
    expect(by_task.b).toEqual({ trials: 3, passed: 3, score: 1 });
    expect(tasks.map(({ trial }) => trial)).toEqual([1, 2, 3, 4, 5, 6, 1, 2, 3]);
  });

  test("a task without a trace fails at every k, and does not limit k", async () => {
    const tasks = [{ task_id: "a" }, { task_id: "lost" }];
    const { summary } = await evaluateRun(trials({ a: [1, 1] }), null, { tasks });
    expect([summary.pass_k, summary.missing_traces]).toEqual([{ 1: 0.5, 2: 0.5 }, ["lost"]]);
  });

  test("steps, tokens and cost are means of each task's mean", async () => {
    const sized = (task_id, size) =>
      trace(Array(size).fill(step("x")), null, {
        task_id,
        score: 1,
        input_tokens: size,
        model_usage: [{ model: "m", recorded_cost: size }],
      });
    const { summary } = await evaluateRun([sized("a", 1), sized("a", 2), sized("a", 3), sized("b", 10)]);
    expect(summary).toMatchObject({
      steps: 6,
      tokens: 6,
      cost: 6,
      cost_total: { dollars: 16 },
      steps_by: { tool: { x: 6 } },
    });
  });

  test("many trials of three tasks are still three tasks to the A/B test", async () => {
    const run = (...scores) =>
      evaluateRun(trials(Object.fromEntries(scores.map((score, at) => [`t${at}`, Array(40).fill(score)]))));
    expect(compareRuns(await run(0, 0, 1), await run(1, 1, 1))).toMatchObject({
      better: null,
      interval: [0, 1],
      fixed: ["t0", "t1"],
    });
  });

  test("a task is fixed or regressed by its share of passing trials", async () => {
    const a = await evaluateRun(trials({ up: [0, 0], same: [1, 0], down: [1] }));
    const b = await evaluateRun(trials({ up: [0, 1], same: [0, 0, 1, 1], down: [1, 0] }));
    expect(compareRuns(a, b)).toMatchObject({ fixed: ["up"], regressed: ["down"], difference: 0 });
  });

  test("are all saved, also those that are identical, and stay apart as sessions", async () => {
    const store = new TraceStore(`${folder}/trials`);
    await store.save(trials({ a: [1, 0, 0], b: [1] }));
    expect((await loadRun(`${folder}/trials`)).map(({ score }) => score)).toEqual([1, 0, 0, 1]);
    expect([(await store.loadAll()).length, await store.list(), (await store.validateAll()).a.valid]).toEqual([
      4,
      ["a", "b"],
      true,
    ]);
    expect(toSteps(normalize(await loadOtelExport(`${folder}/trials/normalized_traces/a.json`)))).toHaveLength(3);
    expect(JSON.parse(readFileSync(`${folder}/trials/normalized_traces/b.json`, "utf8"))).toEqual(
      trials({ b: [1] })[0],
    );
    await expect(store.load("a")).rejects.toThrow(/3 trials; read them with loadTrials/);
  });

  test("are read one by one with their keys in any order, and beside a broken line", async () => {
    const sorted = trials({ a: [1, 1, 0] }).map((each) => Object.fromEntries(Object.entries(each).sort()));
    const skipped = [];
    const read = await loadRun(file(`${jsonl(sorted)}{"agent_type": \n`), {
      onInvalid: ({ line }) => skipped.push(line),
    });
    expect([read.length, skipped]).toEqual([3, [4]]);
  });
});

describe("a scorer", () => {
  const traces = trials({ a: [0, 0] });

  test("may be asynchronous, and gets the task's own keys", async () => {
    const scorer = async ({ trace, task }) => trace.final_answer === task.expected;
    const { summary } = await evaluateRun(traces, null, { scorer, tasks: [{ task_id: "a", expected: "said" }] });
    expect(summary.pass_k).toEqual({ 1: 1, 2: 1 });
  });

  test.each([
    [0.5, { score: 0.5, exact: false }],
    [0.7 + 0.2 + 0.1, { exact: true, failures: [] }],
    [
      { score: 0.8, exact: true },
      { score: 0.8, exact: true, recall: null },
    ],
  ])("may return %j", async (result, expected) => {
    expect((await evaluateRun(traces, null, { scorer: () => result })).tasks[0]).toMatchObject(expected);
  });

  test("has the last word over a gold answer, which it is given", async () => {
    const scorer = ({ trace, gold }) => scoreAnswer(trace.final_answer.toUpperCase(), gold);
    const gold = (cell) => new Map([["a", table([cell])]]);
    expect((await evaluateRun(traces, gold("SAID"), { scorer })).summary.accuracy).toBe(1);
    expect((await evaluateRun(traces, gold("said"), { scorer })).tasks[0].failures).toMatchObject([
      { class: "value_mismatch" },
    ]);
  });

  test.each([
    [undefined],
    [null],
    [Number.NaN],
    [-0.1],
    [7],
    ["SECRET"],
    [[1]],
    [{}],
    [{ score: "1" }],
    [{ score: 1, pass: false }],
  ])("that returns %j is an error, and not a 0", async (result) => {
    await expect(evaluateRun(traces, null, { scorer: () => result })).rejects.toThrow(
      /^the scorer returned (?!.*SECRET).* for task "a", trial 1/,
    );
  });

  test("that throws names the trial", async () => {
    const scorer = () => Promise.reject(new Error("judge is down"));
    await expect(evaluateRun(traces, null, { scorer })).rejects.toThrow(/failed on task "a", trial 1.*judge is down/);
  });

  test.each([
    [null, /task "a", trial 2 .* has no recorded score/],
    [4, /recorded score of task "a", trial 2 .* is 4/],
  ])("is needed where the recorded score is %j", async (score, message) => {
    await expect(evaluateRun(trials({ a: [1, score] }))).rejects.toThrow(message);
  });
});

test("failures and kinds of step by difficulty, in any letter case, and accuracy by type", async () => {
  const broken = step("sql", {}, "no", false, { phase: "execute" });
  const traces = [
    trace([step("sql"), step("answer")], "1", { task_id: "a", difficulty: "Easy", task_type: "Lookup", score: 1 }),
    trace([step(null)], "1", { task_id: "b", difficulty: "EASY ", task_type: "join", score: 0 }),
    trace([broken, broken], "1", { task_id: "c", difficulty: "hard", score: 0 }),
  ];
  const evaluation = await evaluateRun(traces, null, { tasks: [{ task_id: "c", task_type: "lookup" }] });
  const { by_difficulty: levels, by_type: types } = evaluation.summary;
  expect(
    Object.entries(levels).map(([name, own]) => [name, own.failure_classes, own.steps_by.kind, own.steps_by.phase]),
  ).toEqual([
    ["Easy", { value_mismatch: 1 }, { answer: 0.5, response: 0.5, tool_call: 0.5 }, {}],
    ["hard", { tool_invocation_error: 1 }, { failed_tool_call: 2 }, { execute: 2 }],
  ]);
  expect(Object.entries(types).map(([name, { accuracy }]) => [name, accuracy])).toEqual([
    ["join", 0],
    ["Lookup", 0.5],
  ]);
  expect(compareRuns(evaluation, evaluation)).toMatchObject({
    by_difficulty: { Easy: { b: { tasks: 2 } } },
    by_type: { Lookup: { a: { tasks: 2 } } },
  });
});

test("spans give a task's type and its score", () => {
  const rows = [agent("bot", "a", [0, 1], { attributes: { "eval.task.type": "join", reward: 0 } })];
  expect(toSteps(normalize(rows, { scoreKey: "reward" }))).toMatchObject([{ task_type: "join", score: 0 }]);
});

describe("a tag", () => {
  const tagsOf = (steps, classify) => tagFailures({ trace: trace(steps, table([2])), gold: table([1]) }, { classify });
  const classified = (more) => tagsOf([step("sql", {}, "2")], () => [more])[0];

  test.each([
    ["high", ["missing_join", "tool_invocation_error", "wrong_column_reference", "format_error"]],
    ["medium", ["over_decomposition", "wrong_decomposition", "false_acceptance", "partial_aggregation"]],
    ["low", ["computation_error", "hallucinated_answer"]],
  ])("has repairability %s for %j", (rating, classes) => {
    for (const name of classes) expect(classified({ class: name }).repairability).toBe(rating);
  });

  test("says whether validation could have caught it", () => {
    const passes = step("validate", {}, { valid: true });
    const verdicts = (steps) => tagsOf(steps).map((tag) => [tag.class, tag.validation_could_catch]);
    expect(verdicts([step("sql", {}, "3"), passes])).toEqual([
      ["false_acceptance", true],
      ["hallucinated_answer", true],
    ]);
    expect(verdicts([step("sql", {}, "2"), passes])).toEqual([["false_acceptance", null]]);
    expect(classified({ class: "computation_error" }).validation_could_catch).toBe(false);
    expect(classified({ class: "computation_error", validation_could_catch: true }).validation_could_catch).toBe(true);
  });
});

test("grounding gives the mean steps of an episode, also by environment, with an episode for each trial", () => {
  const task = (task_id, environment) => ({
    task_id,
    environment,
    dependencies: { x: ["y"] },
    symptom: "x",
    root_cause: "y",
  });
  const took = (task_id, count) => trace(Array(count).fill(step("read", "x")), "y", { task_id });
  const episodes = toEpisodes(
    [took("a", 1), took("a", 2), took("b", 6)],
    [task("a", "one"), task("b", "two"), task("lost", "two")],
  );
  expect(scoreGrounding(episodes)).toMatchObject({
    episodes: 4,
    steps: 3,
    byEnvironment: { one: { steps: 1.5 }, two: { steps: 6, rc1: 0.5 } },
  });
});
