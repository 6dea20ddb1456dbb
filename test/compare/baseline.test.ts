import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SHAPES, simulate } from "../../bench/agents.ts";
import { seededRandom } from "../../src/base/random.ts";
import {
  compareKg,
  createBaseline,
  InputError,
  loadOtelExport,
  normalize,
  OptionsError,
  readBaseline,
  writeBaseline,
} from "../../src/index.ts";
import { file, folder } from "../support/files.ts";
import { legacyDocument } from "../support/legacy.ts";
import { graphOf, relay, scripted, suite, suiteRows } from "../support/scripts.ts";
import { agent, chat, tool } from "../support/spans.ts";

const twenty = (make) => Array.from({ length: 20 }, (_, run) => make(run));
const notPassed = (result) => result.checks.filter((check) => !check.passed).map((check) => check.name);
const check = (result, name) => result.checks.find((each) => each.name === name);
const divergence = (...args) => check(compareKg(...args), "trajectory").divergence;

describe("a learned baseline", () => {
  const baseline = createBaseline(
    twenty((run) =>
      graphOf([
        "find",
        ...(run % 2 ? ["hint"] : []),
        run % 3 ? ["x", "y"] : ["y", "x"],
        ...(run % 4 ? [] : ["pay!"]),
        "pay",
        "mail",
      ]),
    ),
  );

  test.each([
    ["without the optional tool", ["find", ["y", "x"], "pay", "mail"], undefined],
    ["with more retries than were seen", ["find", ["x", "y"], "pay!", "pay!", "pay", "mail"], undefined],
    ["with the parallel calls in a row", ["find", "y", "x", "pay", "mail"], undefined],
    [
      "a dropped tool",
      ["find", ["x", "y"], "mail"],
      { expected: 'tool "pay"', actual: 'tool "mail"', span_id: "bot-t2-0" },
    ],
    [
      "a dropped last tool",
      ["find", ["x", "y"], "pay"],
      { expected: 'tool "mail"', actual: "the end of the agent", span_id: "bot" },
    ],
    [
      "an added tool",
      ["find", ["x", "y"], "drop", "pay", "mail"],
      { expected: 'tool "pay"', actual: 'tool "drop"', span_id: "bot-t2-0" },
    ],
    [
      "a reversal",
      ["find", ["x", "y"], "mail", "pay"],
      { expected: 'tool "pay"', actual: 'tool "mail"', span_id: "bot-t2-0" },
    ],
    [
      "a loop",
      ["find", ["x", "y"], "pay", "pay", "pay", "pay", "mail"],
      { expected: 'tool "mail"', actual: 'tool "pay"', span_id: "bot-t4-0" },
    ],
  ])("%s", (_, stages, expected) => {
    const result = compareKg(graphOf(stages), baseline);
    expect(check(result, "trajectory").divergence).toEqual(expected && { agent: "bot", session: "t1", ...expected });
    expect(result.passed).toBe(!expected);
  });

  test("fails a call that no longer recovers, and a failure that is new", () => {
    expect(notPassed(compareKg(graphOf(["find", ["x", "y"], "pay!", "mail"]), baseline))).toEqual(["failures"]);
    expect(notPassed(compareKg(graphOf(["find!", ["x", "y"], "pay", "mail"]), baseline))).toEqual(["failures"]);
  });

  test("sees doubled tokens in a short run, whose total is that of a long one", () => {
    const varied = twenty((run) => graphOf(Array(1 + (run % 5)).fill("search")));
    const result = compareKg(graphOf(["search"], { tokens: [20, 10] }), varied);
    expect([notPassed(result), check(result, "token_usage").messages[0]]).toEqual([
      ["token_usage"],
      expect.stringContaining("10 a model call before, 20 now (+100%)"),
    ]);
  });

  test("holds an order of last calls", () => {
    expect(divergence(graphOf(["a", "b", "b", "a"]), graphOf(["a", "b", "a", "b"]))).toMatchObject({
      span_id: "bot-t2-0",
    });
  });

  test("takes no order and no habit from a few of many runs", () => {
    const runs = twenty((run) => graphOf(run < 3 ? ["a", "b"] : []));
    expect(compareKg(graphOf(["b", "a", "a"]), runs).passed).toBe(true);
  });

  test("holds an agent that sometimes runs to what it always does", () => {
    const run = (stages) =>
      normalize([...scripted([], { name: "lead" }), ...(stages ? scripted(stages, { from: 100 }) : [])]);
    const runs = Array.from({ length: 60 }, (_, at) => run(at % 4 ? ["lint"] : undefined));
    expect([compareKg(run(undefined), runs).passed, notPassed(compareKg(run([]), runs))]).toEqual([
      true,
      ["delegation_topology", "trajectory"],
    ]);
  });

  test("counts an inferred handoff only where the references agree on it", () => {
    const [agreed, varied] = [
      twenty(() => relay("a", "b", "c", "d")),
      twenty((run) => (run % 2 ? relay("a", "b", "c", "d") : relay("b", "a", "d", "c"))),
    ];
    const candidate = relay("a", "b", "d", "c");
    expect(check(compareKg(candidate, agreed), "delegation_topology").added).toContainEqual({
      kind: "hands_off",
      from: "b",
      to: "d",
      inferred: true,
    });
    expect(compareKg(candidate, varied).passed).toBe(true);
  });

  test("gives no order to agents that run within the tools of one parallel group", () => {
    const run = (first, second) =>
      normalize([
        agent("lead", "lead", [0, 100]),
        chat("m", [1, 5], {
          parent: "lead",
          asks: [
            ["1", "ask_a"],
            ["2", "ask_b"],
          ],
        }),
        ...[first, second].flatMap((name, at) => [
          tool(`ask_${name}`, `t${name}`, [10 + 30 * at, 30 + 30 * at], { parent: "lead" }),
          agent(name, name, [12 + 30 * at, 28 + 30 * at], { parent: `t${name}` }),
        ]),
      ]);
    expect(compareKg(run("a", "b"), run("b", "a"), { mode: "strict" }).passed).toBe(true);
  });
});

test("each of its runs passes a baseline in each mode, and their order does not show in it", () => {
  fc.assert(
    fc.property(
      fc.nat(),
      fc.constantFrom(...Object.values(SHAPES)),
      fc.integer({ min: 1, max: 12 }),
      (seed, plan, count) => {
        const random = seededRandom(seed);
        const runs = Array.from({ length: count }, () => normalize(simulate(random, plan)));
        const baseline = createBaseline(runs);
        expect(JSON.stringify(createBaseline(runs.toReversed()))).toBe(JSON.stringify(baseline));
        for (const mode of ["learned", "strict", "in-order", "unordered", "subset", "superset"])
          expect(notPassed(compareKg(runs[seed % count], baseline, { mode }))).toEqual([]);
      },
    ),
    { numRuns: 25 },
  );
});

test.each([
  [["a", ["b", "c"], "d"], "strict in-order unordered subset superset"],
  [["a", "c", "b", "d"], "strict in-order unordered subset superset"],
  [["d", "c", "b", "a"], "unordered subset superset"],
  [["a", "e", ["b", "c"], "d"], "in-order superset"],
  [["e", "d", "c", "b", "a"], "superset"],
  [["d", "a"], "subset"],
  [["a", "e"], ""],
])("against a, b with c, d, the run %j passes in: %s", (stages, expected) => {
  const reference = createBaseline([graphOf(["a", ["b", "c"], "d"])]);
  const passing = (passes) =>
    ["strict", "in-order", "unordered", "subset", "superset"]
      .filter((mode) => passes(compareKg(graphOf(stages), reference, { mode, tokenTolerance: 9 })))
      .join(" ");
  expect(passing((result) => check(result, "trajectory").passed)).toBe(expected);
  // Two more turns are a change of their own in the modes that allow no more calls.
  if (stages.length !== 4 || stages.includes("e")) expect(passing((result) => result.passed)).toBe(expected);
});

test("a mode that needs paths does not pass where the baseline kept only a sample of them", () => {
  const many = normalize(Array.from({ length: 1200 }, (_, at) => tool(`t${at}`, "s", [0, 1], { trace: `t${at}` })));
  expect(check(compareKg(many, createBaseline([many]), { mode: "strict" }), "trajectory")).toMatchObject({
    passed: false,
    comparable: false,
  });
  expect(compareKg(many, [many], { mode: "strict" }).passed).toBe(true);
});

describe("tool arguments", () => {
  const toolArguments = { book: ["q"] };
  const baseline = createBaseline([graphOf(["book=SECRET Paris"])], { toolArguments });

  test("are compared only on request, by path, and never kept or shown", () => {
    const other = graphOf(["book=SECRET Rome"]);
    expect(compareKg(other, graphOf(["book=SECRET Paris"])).passed).toBe(true);
    expect(compareKg(graphOf(["book=SECRET Paris"], { trace: "another nonce" }), baseline).passed).toBe(true);
    expect(divergence(other, baseline).actual).toMatch(/^tool "book" with arguments #\w{12}$/);
    expect(JSON.stringify([baseline, compareKg(other, baseline)])).not.toContain("SECRET");
  });

  test("that change are named by their path, also where all are compared", () => {
    const causes = (paths) =>
      compareKg(graphOf(["book=Rome"]), graphOf(["book=Paris"]), { toolArguments: { book: paths } }).causes;
    for (const paths of [["q", "nonce"], ["."]])
      expect(causes(paths)).toMatchObject([{ subject: "book", message: expect.stringContaining('argument "q"') }]);
  });

  test("do not pass where they cannot be compared", () => {
    const bare = normalize(scripted(["book"]), { content: "none" });
    expect(check(compareKg(bare, baseline), "trajectory")).toMatchObject({ passed: false, comparable: false });
    expect(() => createBaseline([bare], { toolArguments })).toThrow(/records no whole arguments of tool "book"/);
    expect(() => createBaseline([graphOf(["book"])], { toolArguments: { book: ["qq"] } })).toThrow(
      /no reference has .* "qq"/,
    );
    expect(() => compareKg(bare, baseline, { toolArguments: { book: ["."] } })).toThrow(OptionsError);
  });
});

describe("cases", () => {
  const [refund, track] = [
    ["refund", ["find", "pay"]],
    ["track", ["find"]],
  ];
  const baseline = createBaseline([suite(refund, track), suite(track, refund)]);

  test("are each judged by themselves", () => {
    expect(compareKg(suite(track, refund, track), baseline).passed).toBe(true);
    const swapped = compareKg(suite(["refund", ["find"]], ["track", ["find", "pay"]]), baseline);
    expect(swapped.checks.filter(({ name }) => name === "tool_coverage")).toMatchObject([
      { case: "refund", session: "t0", missing: ["pay"] },
      { case: "track", session: "t1", extra: ["pay"] },
    ]);
  });

  test("that a prompt names go by its digest", () => {
    const byPrompt = createBaseline([
      normalize([agent("a", "a", [0, 1], { input: "SECRET" })], { caseKey: "ioa_observe.entity.input" }),
    ]);
    expect(byPrompt.cases[0].case).toMatch(/^#\w{12}$/);
  });

  test("a missing one fails", () => {
    expect(compareKg(suite(track), baseline).checks.filter(({ passed }) => !passed)).toMatchObject([
      { name: "case_coverage", missing: ["refund"] },
    ]);
  });

  test.each([
    [() => suite(refund, track, [undefined, ["find"]]), /session "t2" of the candidate has no attribute "test.case"/],
    [() => normalize(suiteRows(refund, track)), /normalized with no case key/],
    [
      () =>
        normalize(suiteRows(refund, track), {
          caseKey: "test.case",
          sessionKeys: ["gen_ai.request.model", "ioa_observe.entity.name"],
        }),
      /holds the cases "refund" and "track"/,
    ],
  ])("a session is never graded against another (%#)", (candidate, message) => {
    expect(() => compareKg(candidate(), baseline)).toThrow(message);
  });
});

describe("a baseline file", () => {
  const baseline = createBaseline([
    graphOf(["__proto__", "b"], { name: "constructor" }),
    graphOf(["b"], { name: "constructor" }),
  ]);

  test("is read back as it was written, without recorded text", async () => {
    await writeBaseline(baseline, `${folder}/baseline.json`);
    expect(await readBaseline(`${folder}/baseline.json`)).toStrictEqual(baseline);
    expect(readFileSync(`${folder}/baseline.json`, "utf8")).not.toContain("SECRET");
  });

  test.each([1, 2])("of version %i opens, is written as it was, and tells its runs from another", async (version) => {
    const stored = await readBaseline(`fixtures/format-${version}.baseline.json`);
    await writeBaseline(stored, `${folder}/again.json`);
    expect(await readBaseline(`${folder}/again.json`)).toStrictEqual(stored);
    for (const mode of ["learned", "strict"]) {
      const passes = async (name) =>
        compareKg(normalize(await loadOtelExport(`fixtures/${name}.jsonl`)), stored, { mode }).passed;
      expect([await passes("support-desk"), await passes("support-desk-changed")]).toEqual([true, false]);
    }
  });

  test.each([
    [JSON.stringify({ ...baseline, baselineVersion: 3 }), /version 3.*upgrade/],
    [JSON.stringify({ ...baseline, cases: [{ ...baseline.cases[0], behaviours: 1 }] }), /cases.0.behaviours/],
    ['{\n"baselineVersion": 1,\n<<<<<<< HEAD\n}', /:3: not valid JSON/],
  ])("that is damaged is refused (%#)", async (text, message) => {
    await expect(readBaseline(file(text))).rejects.toThrow(message);
  });

  test("is not made from nothing, or from a graph of norm", () => {
    expect(() => createBaseline([])).toThrow(/no reference/);
    expect(() => createBaseline([legacyDocument()])).toThrow(InputError);
  });
});
