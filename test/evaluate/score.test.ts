import { mkdirSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { seededRandom } from "../../src/base/random.ts";
import {
  compareRuns,
  evaluateRun,
  loadGold,
  loadTasks,
  scoreAnswer,
  tagFailures,
  trajectoryShapes,
} from "../../src/index.ts";
import { file, folder } from "../support/files.ts";
import { step, table, trace } from "../support/traces.ts";

describe("scoreAnswer", () => {
  const gold = table([1, 2], ["a", "b"]);

  test.each([
    [table(["b", "a"], [2, 1]), 1, 1],
    [table([1, 2]), 0.5, 0.5],
    [table([1, 2], ["a", "b"], [7, 8]), 1 - 0.1 / 3, 1],
    [table([1, 2], [1, 2]), 0.5 - 0.1 / 2, 0.5],
    [table([1, 2, 2], ["a", "b", "b"]), 0, 0],
    [null, 0, 0],
  ])("%j scores %d", (predicted, score, recall) => {
    expect(scoreAnswer(predicted, gold)).toEqual({ score: expect.closeTo(score, 12), recall, exact: score === 1 });
  });

  test("takes a lambda, and text as one cell", () => {
    expect([
      scoreAnswer(table([1], [2]), table([1]), { lambda: 1 }).score,
      scoreAnswer(" 3.0 ", table([3])).score,
    ]).toEqual([0.5, 1]);
  });

  test.each([
    [" a ", "a", true],
    ["A", "a", false],
    ["NaN", null, true],
    ["None", "", true],
    [0, "", false],
    [1.005, "1.01", true],
    [2.675, 2.68, true],
    [1.004, 1.01, false],
    [-0.001, 0, true],
    ["-1.005", -1.01, true],
    ["1e3", "1,000", true],
    ["12345678901234567891", "12345678901234567892", false],
    ["12,5", 12.5, true],
    ["TRUE", true, true],
    ["2024/3/1", "2024-03-01", true],
    ["March 1, 2024", "01.03.2024", true],
    ["2024-03-01 00:00:00", "1-Mar-2024", true],
    ["2024-03-01T12:00:00+02:00", "2024-03-01 10:00 AM", true],
    ["2024-03-01 10:00", "2024-03-01", false],
    ["13/02/2024", "2024-02-13", true],
    ["01/02/2024", "2024-01-02", false],
    ["01/02/2024", "2024-02-01", false],
  ])("%j and %j are equal: %s", (a, b, equal) => {
    expect(scoreAnswer(table([a]), table([b])).exact).toBe(equal);
  });

  test("does not depend on names or on the order of rows and columns", () => {
    const row = fc.tuple(fc.string(), fc.double(), fc.option(fc.date({ noInvalidDate: true }).map(String)));
    fc.assert(
      fc.property(fc.array(row), (rows) => {
        const turned = { columns: ["x", "y", "z"], rows: rows.map((cells) => cells.toReversed()).reverse() };
        expect(scoreAnswer(turned, { columns: ["a", "b", "c"], rows }).score).toBe(1);
      }),
    );
  });
});

describe("failure classes", () => {
  const gold = table(["Lyon", "Graz"], [75.5, 30]);
  const wrong = table(["Porto"], [15]);
  const read = step("sql", { query: "select * from orders" }, "Lyon,75.50\nGraz,30\nPorto,15");
  const broken = (error) => step("python", {}, { error }, false);
  const critic = (thought) => step(null, 0, 0, 0, { agent_role: "critic", thought });
  const tagsOf = ([steps, answer = wrong, task]) => tagFailures({ trace: trace(steps, answer), gold, task });
  const sources = { sources: ["orders", "data/customers.csv"] };

  test.each([
    [
      "missing_join",
      [2],
      [[read, step("read", "old_customers.csv")], wrong, sources],
      [[read, step("read", "./customers.csv")], wrong, sources],
    ],
    [
      "over_decomposition",
      [5, 6, 7, 8, 9],
      [Array(9).fill(read), wrong, { reference_steps: 4 }],
      [Array(8).fill(read), wrong, { reference_steps: 4 }],
    ],
    ["tool_invocation_error", [1], [[broken("SyntaxError"), read]], [[broken("SyntaxError"), read, step("python")]]],
    [
      "wrong_column_reference",
      [2],
      [[read, broken("no such column: price")]],
      [[read, broken("KeyError: 'price'"), step("python")]],
    ],
    ["false_acceptance", [2], [[read, critic("This looks right.")]], [[read, critic("This is not valid.")]]],
    [
      "false_acceptance",
      [2],
      [[read, step("validate", {}, { valid: true })]],
      [[read, step("validate", {}, { ok: true, content: { valid: false } })]],
    ],
    ["format_error", [1], [[read], table(["Lyon", "Graz", 75.5, 30])], [[read], table(["Lyon", "Graz", 75.5, 15])]],
    ["format_error", [1], [[read], table(["Lyon 75.5", "Graz 30"])], [[read], table(["Lyon", "Porto"], [75.5, 15])]],
    ["format_error", [1], [[read], "Lyon has 75.50, and Graz 30."], [[read], "Lyon has 75.50, and Porto 30."]],
    ["partial_aggregation", [1], [[read], table(["Lyon"], [75.5])], [[read], table(["Lyon"], [15])]],
    ["partial_aggregation", [1], [[read], table(["Lyon", "Graz"])], [[read], table(["Lyon", "Porto"])]],
    [
      "hallucinated_answer",
      [2],
      [[read, step("answer", {}, "Oslo")], table(["Oslo"], [15])],
      [[read, step("more", {}, { Oslo: 1 })], table(["Oslo"], [15])],
    ],
    ["hallucinated_answer", [1], [[read], table(["Porto"], [1])], [[step("sql", {}, null)], table(["Porto"], [1])]],
  ])("%s is tagged, and its near miss is not", (name, steps, hit, miss) => {
    expect(tagsOf(hit)).toMatchObject([
      { class: name, steps, repairability: expect.stringMatching(/high|medium|low/) },
    ]);
    expect(tagsOf(miss).map((tag) => tag.class)).toEqual(["value_mismatch"]);
    expect(JSON.stringify(tagsOf(hit))).not.toMatch(/SECRET|Lyon|Oslo|price/);
  });

  test.each([
    [[read, critic("The answer is correct. No issues found.")], ["false_acceptance"]],
    [[read, critic("The correct answer is 3; redo the query.")], ["value_mismatch"]],
    [[read, step("verify_identity", {}, { verified: true })], ["value_mismatch"]],
    [[read, broken("KeyError: 'OPENAI_API_KEY'")], ["tool_invocation_error"]],
    [[step("sql", "orders", "Porto 15", null)], ["value_mismatch"]],
  ])("words are read with care (%#)", (steps, expected) => {
    expect(tagsOf([steps, wrong, { sources: ["data/orders.csv"] }]).map((tag) => tag.class)).toEqual(expected);
  });

  test("a failed read is no read, a right answer has no tag, and none is no mismatch", () => {
    const failedRead = [read, step("sql", "customers.csv", "locked", false), read];
    expect(
      [
        [failedRead, wrong, sources],
        [[broken("x")], gold],
        [[read], null],
      ].map((each) => tagsOf(each).map((tag) => tag.class)),
    ).toEqual([["missing_join"], [], ["no_answer"]]);
  });

  test.each([
    ["wrong_decomposition", "planning"],
    ["computation_error", "execution"],
  ])("%s comes only from a classifier", (name, phase) => {
    const attempt = { trace: trace([read], wrong), gold };
    expect(tagFailures(attempt, { classify: () => [{ class: name, steps: [1] }] })).toMatchObject([
      { class: name, phase, steps: [1] },
    ]);
    expect(tagFailures(attempt, { classify: () => undefined })).toMatchObject([{ class: "value_mismatch" }]);
    expect(() => tagFailures(attempt, { classify: () => [{ class: "bad luck" }] })).toThrow(/classifier/);
  });
});

const distinct = (count) => Array.from({ length: count }, (_, at) => step("read", at));
const errors = (count, error = (at) => `line ${at}: bad`) =>
  distinct(count).map((each, at) => ({ ...each, observation: error(at), tool_success: false }));

test.each([
  ["short_crash", trace([...distinct(2), step("x", {}, "", false)]), trace([...distinct(3), step("x", {}, "", false)])],
  ["long_spiral", trace(errors(8)), trace([...errors(7), step("x", {}, "another", false)])],
  [
    "timeout",
    trace([], null, { success: false, failure_reason: "Task timed out after 600 seconds." }),
    trace(distinct(5), null, { success: false, failure_reason: "max_steps" }),
  ],
  [
    "wasted_steps",
    trace([step("poll", { a: 1, b: 2 }), step("poll", { b: 2, a: 1 })]),
    trace([step("poll"), step("poll", {}, "done")]),
  ],
])("the shape %s, and its near miss", (shape, hit, miss) => {
  expect([trajectoryShapes(hit), trajectoryShapes(miss)]).toMatchObject([[{ shape }], []]);
});

test("evaluateRun keeps a task without a trace in the mean, and names it", async () => {
  const gold = new Map(["t1", "t2", "t10", "t3"].map((task) => [task, table([1], [2])]));
  const traces = [
    trace([step("a", 1, "1", false), step("a"), step("b", 1, "", false)], table([1], [2]), {
      task_id: "t1",
      input_tokens: 90,
      output_tokens: 10,
    }),
    trace([step("a")], table([1]), { task_id: "t2", input_tokens: 300 }),
    trace([], null, { task_id: "t3", success: false, failure_reason: "TimeoutError" }),
    trace([], null, { task_id: "stray" }),
  ];
  const { summary, tasks } = await evaluateRun(traces, gold, {
    tasks: [{ task_id: "t10", difficulty: "Hard" }],
    classify: async () => [],
  });
  expect(summary).toMatchObject({
    ...{
      tasks: 4,
      score: 1.5 / 4,
      accuracy: 1 / 4,
      steps: 4 / 3,
      tokens: 200,
      tool_error_rate: 2 / 4,
      recovery_rate: 1 / 2,
      timeouts: 1,
    },
    by_difficulty: { Easy: { tasks: 3, score: 0.5 }, Hard: { tasks: 1, score: 0, steps: null } },
    failure_classes: { partial_aggregation: 1, no_answer: 1, no_trace: 1 },
    missing_traces: ["t10"],
    unscored_traces: ["stray"],
  });
  expect(tasks.map(({ task_id }) => task_id)).toEqual(["t1", "t2", "t3", "t10"]);
  await expect(evaluateRun([traces[3]], gold)).rejects.toThrow(/no trace of any task/);
});

describe("compareRuns", () => {
  const run = (scores) => ({
    summary: { failure_classes: {}, missing_traces: [] },
    tasks: scores.map((score, at) => ({ task_id: `t${at}`, difficulty: null, score, exact: score === 1, shapes: [] })),
  });

  test("names what was fixed and what regressed, and gives the same interval each time", () => {
    const [a, b] = [run([1, ...Array(12).fill(0), 1]), run([0, ...Array(12).fill(1), 1])];
    const result = compareRuns(a, b);
    // 12 gains and a loss: two-sided binomial p = 2 × 14 / 2¹³.
    expect(result).toMatchObject({
      better: "b",
      difference: expect.closeTo(11 / 14),
      p_value: expect.closeTo(0.0034, 2),
      regressed: ["t0"],
      fixed: { length: 12 },
    });
    expect([compareRuns(a, b), compareRuns(b, a).better]).toEqual([result, "a"]);
  });

  test("claims nothing from four tasks, though all four improved", () => {
    expect(compareRuns(run([0, 0, 0, 0]), run([1, 1, 1, 1]))).toMatchObject({ better: null, interval: [1, 1] });
  });

  test("claims a difference between equal agents no more than about 5% of the time", () => {
    const random = seededRandom(3);
    const claims = Array.from({ length: 400 }, () => {
      const chances = Array.from({ length: 40 }, random);
      const attempt = () => run(chances.map((chance) => (random() < chance ? 1 : random() / 2)));
      return compareRuns(attempt(), attempt()).better;
    }).filter(Boolean).length;
    expect(claims / 400).toBeGreaterThan(0.02);
    expect(claims / 400).toBeLessThan(0.07);
  });
});

describe("gold files", () => {
  let made = 0;
  async function goldOf(content) {
    mkdirSync(`${folder}/gold-${++made}/t`, { recursive: true });
    writeFileSync(`${folder}/gold-${made}/t/gold.csv`, content);
    return loadGold(`${folder}/gold-${made}`);
  }
  const answer = table(["Köln, Süd", "Graz"], [1234.5, null], ["2024-02-13", "2024-03-01"]);

  test.each([
    'city,sum,day\n"Köln, Süd",1234.5,2024-02-13\nGraz,,2024-03-01',
    '\ufeffcity,sum,day\r\n\r\n"Köln, Süd","1,234.50",2/13/2024\r\nGraz,NULL,3/1/2024\r\n,,\r\n',
    "sep=;\ncity;sum;day;\nKöln, Süd;1.234,50;13.02.2024;\nGraz;;01.03.2024;\n",
    ',city,sum,day\n0,"Köln, Süd",1234.5,2024-02-13 00:00:00\n1,Graz,nan,2024-03-01 00:00:00\n',
    Buffer.from("\ufeffcity\tsum\tday\rKöln, Süd\t1234.5\t13/02/2024\rGraz\t\t01/03/2024\r", "utf16le"),
  ])("as people save them give the same score (%#)", async (content) => {
    expect((await evaluateRun([trace([], answer, { task_id: "t" })], await goldOf(content))).summary.score).toBe(1);
  });

  test.each([
    ["v\n1\n\n2\n", [1, null, 2], 1],
    ["v\n1\n\n2\n", [1, 2], 1],
    ["v,\n3,\n,\n", [3], 1],
    ['v\n1\n""\n', [1], 0],
    ["v\n1/13/24\n", ["2024-01-13"], 1],
  ])("%j against %j scores %d", async (content, cells, score) => {
    expect(scoreAnswer(table(cells), (await goldOf(content)).get("t")).score).toBe(score);
  });

  test("write all their numbers alike", async () => {
    expect((await goldOf("a;b;c\n0,5;1.200;１２\n")).get("t").rows).toEqual([["0.5", "1200", "12"]]);
  });

  test("keep a lone column's null", async () => {
    expect((await goldOf('n\n""\n1\n\n')).get("t").rows).toEqual([[""], ["1"]]);
  });

  test.each([
    ["day\n2024-01-01\n01/02/2024\n", /gold.csv:3: column "day".*day or month first/],
    ["a;sum\nx;1,234\n", /gold.csv:2: column "sum".*decimals or thousands/],
    ["Results\na,b\n1,2\n1,2,3\n", /gold.csv:2: the row has 2 cells/],
    ["Results,,\na,b,c\n1,2,3\n", /gold.csv:2: .*first row must name the columns/],
    ['a,b\n1,"2\n', /gold.csv:\d: not valid CSV/],
    [Buffer.from("a\nKöln\n", "latin1"), /gold.csv: this is not UTF-8/],
    ["42\n", /gold.csv:1: the first row holds numbers/],
    [",count\n2023,5\n2024,6\n", /an index or data/],
    ["", /gold.csv: the file is empty/],
  ])("that are malformed or ambiguous name the cause (%#)", async (content, message) => {
    await expect(goldOf(content)).rejects.toThrow(message);
  });
});

test.each([
  "- task_id: a\n  sources: [x]\n- task_id: 2\n",
  '[{"task_id": "a", "sources": ["x"]}, {"task_id": "2"}]',
  '{"tasks": [{"task_id": "a", "sources": ["x"]}, {"task_id": "2"}]}',
  '{"task_id": "a", "sources": ["x"]}\r\n{"task_id": "2"}\r\n',
])("tasks are read from YAML, JSON and JSON Lines (%#)", async (text) => {
  expect(await loadTasks(file(text))).toEqual([{ task_id: "a", sources: ["x"] }, { task_id: "2" }]);
});

test("a difficulty or a type may be a number", async () => {
  expect(await loadTasks(file("- { task_id: a, difficulty: 3, task_type: 1 }"))).toEqual([
    { task_id: "a", difficulty: "3", task_type: "1" },
  ]);
});

test.each([
  ["- task_id: a\n- task_id: b\n  reference_steps: few\n", /:2: not a valid task: reference_steps/],
  ["- question: why\n", /:1: not a valid task: task_id is missing/],
  ["- task_id: a\n- task_id: a\n", /:2: task "a" stands twice/],
  [
    "- {task_id: a, dependencies: {x: [y]}, symptom: y, root_cause: x}",
    /:1: dependencies: the symptom "y" cannot reach/,
  ],
])("a malformed task names its line and field (%#)", async (text, message) => {
  await expect(loadTasks(file(text))).rejects.toThrow(message);
});
