import { resolve } from "node:path";
import { expect, test } from "vitest";
import { cli, file, jsonl } from "../support/files.ts";
import { scripted, suiteRows } from "../support/scripts.ts";
import { agent, chat, tool } from "../support/spans.ts";

const KEY = ["--case-key", "test.case"];
const run = (...sessions) => file(jsonl(suiteRows(...sessions)));

function report(input, ...flags) {
  const { stdout: html, status } = cli(["report", input, "-o", "-", ...flags]);
  const { suite, sessions } = JSON.parse(/id="data">(.*?)<\/script>/s.exec(html)[1]);
  const placeOf = (target) => {
    const session = sessions.find(({ id }) => id === target?.session);
    return [session?.name, session?.calls.find(({ id }) => id === target.call)?.spanIds[0]];
  };
  const cause = (subject) => suite.causes.find((each) => each.subject === subject);
  const cells = (subject) => cause(subject).cells.map((cell) => [suite.cases[cell.case].name, ...placeOf(cell.target)]);
  return { html, status, suite, placeOf, cause, cells };
}

/** Sessions of one case that make the same calls, with so many input tokens in each model call. */
const trials = (name, inputs, from = 0) =>
  inputs.flatMap((input, at) =>
    scripted(["find"], {
      trace: `${name}${at}`,
      from: from + 1000 * at,
      tokens: [input, 5],
      attributes: { "test.case": name },
    }),
  );

test("each cell leads to its own case's call, worst cases come first, and no text is held", () => {
  const good = run(["a", ["find"]], ["b", ["find"]], ["c", ["find"]], ["gone", ["find"]]);
  const bad = run(["a", ["find"]], ["b", ["find", "pay"]], ["c", ["pay", "find!"]], ["new", ["find"]]);
  const { html, status, suite, cells } = report(bad, "--against", good, ...KEY);
  expect([status, html.includes("SECRET")]).toEqual([1, false]);
  expect(suite.cases.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "c changed",
    "b changed",
    "gone changed",
    "new not judged",
    "a passed",
  ]);
  expect(cells("pay")).toEqual([
    ["c", "t2", "bot-t0-0"],
    ["b", "t1", "bot-t1-0"],
  ]);
  expect(cells("find")).toEqual([["c", "t2", "bot-t1-0"]]);
  expect(cells("missing case")).toEqual([["gone", undefined, undefined]]);
  expect(cells("new case")).toEqual([["new", "t3", undefined]]);
});

test("of trials that made the same calls, a measure leads to the one that moved", () => {
  const good = file(jsonl(trials("a", [100, 100, 100])));
  const { cause, cells } = report(file(jsonl(trials("a", [100, 400, 100]))), "--against", good, ...KEY);
  expect(cells("input tokens")).toEqual([["a", "a1", "bot-m0"]]);
  expect(cause("input tokens").measure).toMatchObject({
    figures: [100, 200],
    cases: [
      {
        reference: [[100, 3]],
        candidate: [
          [100, 2],
          [400, 1],
        ],
      },
    ],
  });
});

test("a shift is plotted with all the cases that its figures are of, also one that moved the other way", () => {
  const side = (inputOf) =>
    file(jsonl(Array.from({ length: 12 }, (_, at) => trials(`c${at}-`, [inputOf(at)], 1e4 * at)).flat()));
  const references = [100, 110].map((input) => side(() => input));
  const { cause } = report(
    side((at) => (at === 0 ? 90 : 300)),
    "--against",
    ...references,
    ...KEY,
  );
  const { acrossCases, cells, measure } = cause("input tokens");
  expect([acrossCases, cells.length, measure.cases.length]).toEqual([true, 11, 12]);
});

test.each([[["find", "pay"]], [["pay", "find"]]])("an order is plotted as it is worded, against %j", (stages) => {
  const { cause } = report(run(["a", stages.toReversed()]), "--against", run(["a", stages]), ...KEY);
  expect(cause("order in agent bot")).toMatchObject({
    message: `tool "${stages[1]}" comes ahead of tool "${stages[0]}" in 0% of sessions before, 100% now`,
    measure: { unit: "flag", figures: [0, 1], cases: [{ reference: [[0, 1]], candidate: [[1, 1]] }] },
  });
});

test("a baseline of version 1 gives its range, and the call that left it", () => {
  const baseline = resolve("fixtures/format-1.cases.baseline.json");
  const { cause, cells } = report(run(["refund", ["find", "pay", "mail", "mail"]]), "--against", baseline);
  expect(cause("mail").measure.cases).toMatchObject([
    { reference: [], candidate: [[2, 1]], range: { min: 1, max: 1, allowed: [1, 1] } },
  ]);
  expect(cells("mail")).toEqual([["refund", "t0", "bot-t3-0"]]);
});

test("traffic has no cases, and its causes lead to a session that shows them", () => {
  const day = (input) =>
    file(
      jsonl(
        trials(
          "a",
          Array.from({ length: 30 }, (_, at) => input + (at === 7 ? 99 : at)),
        ),
      ),
    );
  const { suite, cause, placeOf } = report(day(300), "--against", day(100), "--mode", "traffic");
  const { measure, target } = cause("input tokens");
  expect([suite.cases, placeOf(target), measure.cases[0].reference.at(-1), measure.cases[0].candidate[0]]).toEqual([
    [],
    ["a7", "bot-m0"],
    [199, 1],
    [300, 1],
  ]);
});

test("takes the gate's options as diff does, from flags and from the project file", () => {
  const paying = (card, others) => {
    const inside = { parent: "p", trace: "paying" };
    const prompt = [{ role: "user", parts: [{ type: "text", content: "Pay with card_4471902." }] }];
    const rows = [
      agent("bot", "p", [0, 50], { trace: "paying", attributes: { "test.case": "a" } }),
      chat("m", [1, 9], { ...inside, asks: [["c", "pay"]], attributes: { "gen_ai.input.messages": prompt } }),
      tool("pay", "t", [10, 20], { ...inside, input: { card_id: card }, output: "paid" }),
    ];
    return file(jsonl([...rows, ...suiteRows(["b", others])]));
  };
  const [good, bad] = [paying("card_4471902", ["find"]), paying("card_9035518", ["find", "log"])];
  const config = file("gate:\n  lineage: false\n  optionalTools: [log]\n", "gate.yaml");
  const options = [[], ["--no-lineage", "--warn-only", "b"], ["--config", config]];
  const shown = options.map((flags) => {
    const { status, suite } = report(bad, "--against", good, ...KEY, ...flags);
    const diff = cli(["diff", bad, good, "--format", "json", ...KEY, ...flags]);
    const lines = (causes) => causes.map(({ status, subject, message }) => [status, subject, message]);
    expect([status, lines(suite.causes)]).toEqual([diff.status, lines(JSON.parse(diff.stdout).causes)]);
    return suite.causes.map(({ status, subject }) => `${status} ${subject}`);
  });
  expect(shown).toEqual([["changed log", "changed pay"], ["warning log"], []]);
});
