import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { randomSuite, simulateRun } from "../../bench/random-suites.ts";
import { seededRandom } from "../../src/base/random.ts";
import { compareKg, createBaseline, normalize, OptionsError, updateBaseline } from "../../src/index.ts";
import { graphOf, scripted } from "../support/scripts.ts";
import { agent, chat, failed, tool } from "../support/spans.ts";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const confirmed = ({ causes }) => ({ causes: causes.filter(({ status }) => status !== "unconfirmed") });
const lines = ({ causes }) => causes.map(({ status, subject, message }) => `${status} ${subject}: ${message}`);

/** A run of synthetic sessions. Each is `[case, stages, options]`. */
const run = (sessions, options) =>
  normalize(
    sessions.flatMap(([name, stages, own], at) =>
      scripted(stages, { trace: `t${at}`, ...own, attributes: { case: name, ...own?.attributes } }),
    ),
    { caseKey: "case", ...options },
  );

/** Twenty cases that always call find and pay, and in half of their sessions hint. */
function varied(seed, change = (stages) => stages, cases = 20) {
  const random = seededRandom(seed);
  return run(times(cases, (at) => [`c${at}`, change(["find", ...(random() < 0.5 ? ["hint"] : []), "pay"], at)]));
}
const references = createBaseline(times(5, varied));
const without = (name) => (stages) => stages.filter((each) => each !== name);

describe("one budget", () => {
  test("holds on healthy runs of agents that are drawn at random", () => {
    const random = seededRandom(1);
    const alarms = times(12, () => {
      const suite = randomSuite(random, 6);
      const runs = times(14, () => normalize(simulateRun(random, suite), { caseKey: "test.case", content: "none" }));
      const baseline = createBaseline(runs.slice(0, 4));
      return runs.slice(4).filter((each) => !compareKg(each, baseline, { falseAlarmRate: 0.05 }).passed).length;
    });
    expect(alarms.reduce((a, b) => a + b)).toBeLessThanOrEqual(120 * 0.05 + 3);
  }, 30_000);

  test("decides how many cases a change needs", () => {
    const inFour = varied(9, (stages, at) => (at < 4 ? without("pay")(stages) : stages));
    const passes = (falseAlarmRate) => compareKg(inFour, references, { falseAlarmRate }).passed;
    expect([passes(0.01), passes(0.0001)]).toEqual([false, true]);
  });

  test("gives the same result for the same inputs, whatever the order of the references", () => {
    fc.assert(
      fc.property(fc.nat(1000), (seed) => {
        const [runs, candidate] = [
          times(3, (at) => varied(seed + at)),
          varied(seed + 9, without(seed % 2 ? "pay" : "")),
        ];
        expect(compareKg(candidate, runs.toReversed())).toEqual(compareKg(candidate, runs));
      }),
      { numRuns: 5 },
    );
  });
});

describe("a departure", () => {
  test("across the suite is one cause, with its size and a span", () => {
    expect(confirmed(compareKg(varied(9, without("find")), references)).causes).toEqual([
      {
        status: "changed",
        check: "tool_coverage",
        subject: "find",
        message: "in 100% of sessions before, 0% now",
        cases: expect.objectContaining({ length: 20 }),
        session: "t0",
        span_id: "bot-t0-0",
      },
    ]);
  });

  test("in one session is unconfirmed, and with repeated trials changed", () => {
    const once = compareKg(run([["c3", ["find"]]]), references, { cases: ["c3"] });
    expect([once.passed, lines(once)]).toEqual([true, ["unconfirmed pay: in 100% of sessions before, 0% now"]]);
    expect(compareKg(run(times(5, () => ["c3", ["find"]])), references, { cases: ["c3"] }).cases).toEqual([
      { case: "c3", status: "changed", reference_sessions: 5, candidate_sessions: 5, causes: ["pay"] },
    ]);
  });

  test("is a rate that moves within what was seen", () => {
    const trials = (uses) => run(times(20, (at) => ["c", at < uses ? ["find", "escalate"] : ["find"]]));
    expect(lines(compareKg(trials(20), trials(2)))).toEqual(["changed escalate: in 10% of sessions before, 100% now"]);
    expect(compareKg(trials(4), trials(2)).passed).toBe(true);
  });

  test("is a loop of any tool in a few sessions", () => {
    const looping = varied(9, (stages, at) =>
      at < 6 ? [...stages, ...times(6, () => ["find", "hint", "pay"][at % 3])] : stages,
    );
    expect(compareKg(looping, references).passed).toBe(false);
  });

  test("that cannot be chance always fails", () => {
    const graph = varied(9);
    graph.nodes.find(({ node_type }) => node_type === "LLM").name = "other";
    for (const mode of ["learned", "superset"])
      expect(lines(compareKg(graph, references, { mode }))[0]).toMatch(/^changed model other: is new/);
    expect(lines(confirmed(compareKg(varied(9, undefined, 19), references)))).toEqual([
      "changed missing case: it no longer runs",
    ]);
  });

  test("is not hidden by a new case, which never passes", () => {
    const statuses = (change) =>
      confirmed(compareKg(varied(9, change, 21), references)).causes.map(({ status }) => status);
    expect([statuses(without("pay")), statuses()]).toEqual([["changed", "not judged"], ["not judged"]]);
    expect(compareKg(varied(9, undefined, 21), references).passed).toBe(false);
  });
});

describe("a steady agent", () => {
  const steady = (seed, last = ["find", "pay"]) =>
    run(
      times(50, (at) => [`c${at}`, at === 49 ? last : ["find", "pay"], { tokens: [100, 20 + ((seed * 7 + at) % 9)] }]),
    );

  test("fails on one case of fifty, also where its wording varies", () => {
    const baseline = createBaseline(times(3, steady));
    expect(compareKg(steady(3), baseline).causes).toEqual([]);
    for (const stages of [["find"], ["pay", "find"], ["find", "pay", "pay"], ["find", "pay!"]])
      expect(compareKg(steady(3, stages), baseline).cases.filter(({ status }) => status !== "passed")).toMatchObject([
        { case: "c49", status: "changed" },
      ]);
  });

  test("is not one whose three runs agree while their tokens vary", () => {
    const runs = times(3, (at) => graphOf(["find"], { tokens: [100, 20 + at] }));
    expect(lines(compareKg(graphOf(["find", "hint"]), runs))[0]).toMatch(/^unconfirmed hint/);
  });

  test("fails on the tokens of one session among many", () => {
    const sessions = (tokens) =>
      run(
        times(50, (at) => [undefined, ["find"], { tokens: at ? [10, 5] : tokens }]),
        { caseKey: undefined },
      );
    expect(compareKg(sessions([100, 5]), sessions([10, 5])).passed).toBe(false);
  });

  test("fails on trials that leave the mean where it was", () => {
    const trials = (...counts) => run(counts.map((count) => ["c", times(count, () => "find")]));
    expect(compareKg(trials(1, 3), trials(2, 2)).passed).toBe(false);
  });
});

describe("what is compared", () => {
  const session = (attributes = {}, { end = 100, refused = false, tokens = [1000, 50] } = {}) =>
    normalize(
      [
        agent("bot", "a", [0, end], { attributes: { score: 1, ...attributes } }),
        ...(refused ? [chat("r", [1, 2], { parent: "a", tokens: [], ...failed() })] : []),
        chat("m", [5, 10], {
          parent: "a",
          tokens,
          attributes: { "gen_ai.usage.cache_read.input_tokens": 900, "gen_ai.request.temperature": 0.2, ...attributes },
        }),
      ],
      { scoreKey: "score" },
    );

  test.each([
    [
      { "gen_ai.response.finish_reasons": ["length"] },
      {},
      {},
      "stop reason max_tokens: 0 responses a session before, 1 now",
    ],
    [{}, { tokens: [1000, 250] }, {}, "output tokens: 50 a session before, 250 now (+400%)"],
    [{ "gen_ai.usage.cache_read.input_tokens": 0 }, {}, {}, "cache hits: 90% of input tokens before, 0% now"],
    [{ score: 0 }, {}, {}, "score: 1 on average before, 0 now"],
    [{}, { end: 201 }, { latencyTolerance: 0.5 }, "latency: 100 ms a session before, 201 ms now (+100%)"],
    [{}, { refused: true }, { retryTolerance: 0.1 }, "retried requests: 0% of model requests before, 50% now"],
  ])("fails (%#)", (attributes, shape, options, line) => {
    expect(lines(compareKg(session(attributes, shape), session(), options))).toEqual([`changed ${line}`]);
  });

  test("weather, a better score and other settings pass, with notes", () => {
    const result = compareKg(
      session({ score: 2, "gen_ai.request.temperature": 1.5 }, { end: 5000, refused: true }),
      session(),
    );
    expect([result.passed, result.notes.map((note) => note.split(":")[0])]).toEqual([
      true,
      ["temperature of agent bot", "latency", "retried requests"],
    ]);
  });

  test("a score that is gone is not judged", () => {
    expect(compareKg(session({ score: "" }), session())).toMatchObject({
      passed: false,
      causes: [{ status: "not judged", check: "score" }],
    });
  });

  test("a call in another exchange of the conversation fails", () => {
    const conversation = (at) =>
      normalize(
        [0, 1].flatMap((turn) => [
          agent("bot", `a${turn}`, [100 * turn, 100 * turn + 50], {
            trace: `t${turn}`,
            attributes: { "session.id": "s" },
          }),
          ...(turn === at
            ? [tool("cancel", "c", [100 * turn + 10, 100 * turn + 20], { trace: `t${turn}`, parent: `a${turn}` })]
            : []),
        ]),
      );
    expect(lines(compareKg(conversation(0), conversation(1)))).toEqual([
      "changed cancel: first called in exchange 2 of the conversation before, 1 now",
    ]);
  });
});

describe("traffic", () => {
  const day = (sessions, share) =>
    normalize(
      times(sessions, (at) => [
        tool("find", "f", [0, 1], { trace: `t${at}` }),
        ...(at < sessions * share ? [tool("hint", "h", [5, 6], { trace: `t${at}` })] : []),
      ]).flat(),
    );
  const baseline = createBaseline([day(4000, 0.5)]);

  test("is kept as a small sample", () => {
    expect(baseline.cases[0].omitted.sessions).toBe(3000);
    expect(JSON.stringify(baseline).length).toBeLessThan(30_000);
  });

  test("still holds a steady run exactly", () => {
    expect([0.5, 0.5002].map((share) => compareKg(day(4000, share), baseline).passed)).toEqual([true, false]);
  }, 20_000);

  test("is not judged from a few sessions", () => {
    expect(compareKg(day(4, 1), day(4, 0), { mode: "traffic" })).toMatchObject({
      passed: false,
      causes: [{ status: "not judged" }],
    });
  });

  test("fails on a change that is large enough, and not on one that is only significant", () => {
    const passes = (share) => compareKg(day(2100, share), baseline, { mode: "traffic" }).passed;
    expect([passes(0.5), passes(0.58), passes(0.65)]).toEqual([true, true, false]);
  });
});

describe("upkeep", () => {
  test("adding runs gives what all the runs give", () => {
    const added = updateBaseline(createBaseline(times(3, varied)), [varied(3), varied(4)]);
    const candidate = varied(9, without("pay"));
    expect([added.runs, compareKg(candidate, added).causes]).toEqual([5, compareKg(candidate, references).causes]);
  });

  test("relearning one case leaves the others, and a diff of the baselines shows it", () => {
    const relearned = updateBaseline(
      references,
      times(5, (at) => varied(at, without("pay"))),
      { relearn: ["c0"], drop: ["c9"], optionalTools: ["hint"] },
    );
    expect(relearned.cases.slice(1)).toEqual(references.cases.slice(1, -1));
    expect(compareKg(relearned, references).causes.map(({ subject, cases }) => [subject, cases])).toEqual([
      ["missing case", ["c9"]],
      ["hint", []],
      ["pay", ["c0"]],
    ]);
  });

  test("an optional tool may come and go, and may not fail", () => {
    const baseline = createBaseline([graphOf(["find", "pay"])], { optionalTools: ["hint"] });
    const passes = (...stages) => compareKg(graphOf(stages), baseline).passed;
    expect([passes("hint", "find", "hint", "pay"), passes("find", "hint!", "pay"), passes("hint", "pay")]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test("an optional tool hides no growth in tokens or turns", () => {
    const reference = graphOf(["hint", "find"]);
    const idle = [
      ...scripted(["hint", "find"]),
      ...times(4, (at) => chat(`x${at}`, [1 + at, 1.5 + at], { parent: "bot", tokens: [1, 0] })),
    ];
    for (const graph of [graphOf(["hint", "find"], { tokens: [10, 100] }), normalize(idle)])
      expect(compareKg(graph, reference, { optionalTools: ["hint"] }).passed).toBe(false);
  });

  test("a warn-only case fails nothing, and loosens no other", () => {
    const suite = (flaky, stable) =>
      run([
        ["flaky", flaky],
        ["stable", stable],
      ]);
    const baseline = createBaseline([suite(["a"], ["b"]), suite(["a", "a"], ["b"])], { warnOnly: ["flaky"] });
    expect(compareKg(run([["stable", ["b"]]]), baseline)).toMatchObject({
      passed: true,
      causes: [{ status: "warning" }],
    });
    expect(compareKg(suite(["a"], ["c"]), baseline).passed).toBe(false);
  });

  test("one case is judged from a graph without a case key, and a misspelt one is an error", () => {
    expect(compareKg(graphOf(["find", "pay"]), references, { cases: ["c1"] })).toMatchObject({
      passed: true,
      cases: [{ case: "c1" }],
    });
    expect(() => compareKg(varied(9), references, { cases: ["c77"] })).toThrow(OptionsError);
  });
});
