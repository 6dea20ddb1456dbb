import { readdirSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  checkRules,
  loadOtelExport,
  loadRun,
  normalize,
  stepsToSpans,
  TraceStore,
  TurnRecorder,
  toSteps,
  toTurns,
  traceMetrics,
  turnTotals,
  validateTrace,
  verifyKg,
} from "../../src/index.ts";
import { file, folder } from "../support/files.ts";
import { scripted } from "../support/scripts.ts";
import { agent, chat, failed, smallRun, tool } from "../support/spans.ts";
import { kitTrace, step, table, trace } from "../support/traces.ts";

const text = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.constantFrom("", "42", "null", '""', '{"a":1}', '[{"role":"user","parts":[]}]', "LangGraph", "transfer_to_a", "a"),
);
const name = text.filter(Boolean);
const maybe = (arbitrary) => fc.option(arbitrary, { freq: 4 });
const data = fc.oneof(
  text,
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom({ args: [1], kwargs: {} }, { content: "x", tool_call_id: "1", status: "error" }, 1e17),
);
const optional = (required, others) => fc.record({ ...required, ...others }, { requiredKeys: Object.keys(required) });
const anyStep = optional(
  {
    agent: maybe(name),
    agent_role: maybe(text),
    thought: maybe(text),
    action: maybe(name),
    action_input: data,
    observation: data,
    tool_success: maybe(fc.boolean()),
  },
  { phase: maybe(text), raw_response: data },
);
const anyTrace = optional(
  {
    run_id: maybe(text),
    task_id: name,
    agent_type: maybe(text),
    question: maybe(text),
    difficulty: maybe(text),
    success: maybe(fc.boolean()),
    final_answer: maybe(
      fc.oneof(
        text,
        fc.array(data).map((cells) => table(cells)),
        fc.constant(JSON.stringify(table([1]))),
      ),
    ),
    duration_seconds: maybe(fc.double({ min: 0, noNaN: true, noDefaultInfinity: true })),
    steps: fc.array(anyStep, { maxLength: 6 }).map((steps) => steps.map((each, at) => ({ step_id: at + 1, ...each }))),
  },
  { failure_reason: maybe(text), input_tokens: fc.nat(), fixed: fc.boolean(), note: data },
).map((each) => JSON.parse(JSON.stringify(each)));

test("a step trace keeps every field on its way to the graph and back, and the graph has no violation", async () => {
  await fc.assert(
    fc.asyncProperty(anyTrace, async (original) => {
      const graph = JSON.parse(JSON.stringify(normalize(stepsToSpans(original))));
      expect(toSteps(graph)).toEqual([original]);
      expect((await verifyKg(graph.nodes, graph.edges)).ok).toBe(true);
    }),
  );
});

test("without content, the graph of a step trace holds none of its text", () => {
  const original = trace([step("read", "SECRET", "SECRET", true, { raw: "SECRET" })], "SECRET", {
    failure_reason: "SECRET",
  });
  expect(JSON.stringify(normalize(stepsToSpans(original), { content: "none" }))).not.toContain("SECRET");
});

test("made-up times are marked, and no rule takes them for a duration", () => {
  const seconds = (duration_seconds) =>
    checkRules(normalize(stepsToSpans(trace([step("a")], null, { duration_seconds }))), { limits: { seconds: 5 } })
      .checks[0];
  expect([seconds(8.5), seconds(null)]).toMatchObject([
    { passed: false, comparable: true },
    { passed: false, comparable: false },
  ]);
});

test("spans give a step for each tool call, and for each response that asked for none", () => {
  const labels = {
    "eval.task.id": "task_22",
    "eval.task.difficulty": "Hard",
    "eval.agent.role": "planner",
    "eval.phase": "explore",
  };
  const rows = [
    agent("scout", "a", [0, 100], { input: "Where?", attributes: labels }),
    chat("m1", [1, 10], {
      parent: "a",
      output: "I will look.",
      asks: [
        ["1", "map"],
        ["2", "ask"],
      ],
    }),
    tool("map", "t1", [11, 20], { parent: "a", input: { zoom: 2 }, attributes: { "eval.phase": "read" } }),
    tool("ask", "t2", [21, 30], { parent: "a", ...failed("nobody home") }),
    chat("m2", [31, 40], { parent: "a", input: "the results", output: "Paris" }),
  ];
  const common = {
    agent: "scout",
    agent_role: "planner",
    phase: "explore",
    thought: "I will look.",
    action_input: null,
    observation: null,
  };
  expect(toSteps(normalize(rows))).toEqual([
    {
      ...{
        run_id: "t1",
        task_id: "task_22",
        agent_type: "shop",
        question: "Where?",
        difficulty: "Hard",
        success: true,
      },
      ...{ final_answer: "Paris", duration_seconds: 0.1, input_tokens: 20, output_tokens: 10 },
      model_usage: [{ model: "gpt-4o", calls: 2, input_tokens: 20, output_tokens: 10 }],
      steps: [
        { ...common, step_id: 1, phase: "read", action: "map", action_input: { zoom: 2 }, tool_success: true },
        { ...common, step_id: 2, action: "ask", observation: { error: "nobody home" }, tool_success: false },
        { ...common, step_id: 3, thought: "Paris", action: null, tool_success: null },
      ],
    },
  ]);
});

test("a session of two tasks gives no trace", () => {
  const rows = ["a", "b"].map((task, at) => agent(task, task, [at, at + 1], { attributes: { "eval.task.id": task } }));
  expect(() => toSteps(normalize(rows))).toThrow(/holds the tasks "a" and "b"/);
});

test("a starter kit's trace is an input, with its long integers whole", async () => {
  const json = JSON.stringify(kitTrace("task_7", table(["ID"])), null, 2).replace('"ID"', "12345678901234567891");
  const [read] = await loadRun(file(json));
  expect(read).toMatchObject({
    task_id: "task_7",
    success: true,
    duration_seconds: 1.25,
    final_answer: table(["12345678901234567891"]),
  });
  expect(read.steps).toMatchObject([
    { step_id: 1, action: "__error__", tool_success: false, raw_response: "SECRET" },
    { step_id: 2, action: "read_csv" },
  ]);
});

test.each([
  [{ ...trace([]), question: undefined }, "question is missing"],
  [trace([{ ...step("a"), observation: undefined }]), "steps.0.observation is missing"],
  [trace([step("a", {}, "", "yes")]), "steps.0.tool_success: expected boolean"],
  [trace([step("a"), { ...step("b"), step_id: 3 }]), "steps.1.step_id: expected 2"],
  [trace([], { columns: ["a"], rows: [[1, 2]] }), "final_answer.rows.0: expected 1 cells"],
])("a malformed trace names its file and field (%#)", async (bad, message) => {
  expect(validateTrace(bad)).toEqual({ valid: false, errors: [expect.stringContaining(message)] });
  await expect(loadOtelExport(file(JSON.stringify(bad), "bad.json"))).rejects.toThrow(
    `bad.json:1: not a valid step trace: ${message}`,
  );
});

test("traceMetrics", () => {
  const steps = [
    step("a"),
    step("a", {}, "", false, { phase: "explore" }),
    step("__proto__"),
    step(null, 0, 0, 0, { agent: "judge", agent_role: "critic" }),
  ];
  expect(JSON.parse(JSON.stringify(traceMetrics(trace(steps))))).toEqual({
    ...{
      num_steps: 4,
      num_tool_calls: 3,
      num_failed_tools: 1,
      unique_tools: 2,
      tool_counts: JSON.parse('{"a": 2, "__proto__": 1}'),
    },
    ...{ agent_steps: { bot: 3, judge: 1 }, role_steps: { worker: 3, critic: 1 }, phase_steps: { explore: 1 } },
  });
});

test("the store saves only valid traces, keeps a task id from being a path, and validates what is there", async () => {
  const store = new TraceStore(`${folder}/run`);
  const traces = ["../up", "100%", "task_1"].map((task_id) => trace([step("a")], null, { task_id }));
  await expect(store.save([...traces, { ...traces[0], steps: null }])).rejects.toThrow(/steps/);
  expect(await store.list()).toEqual([]);
  await store.save(traces);
  expect([await store.loadAll(), await loadRun(`${folder}/run`), readdirSync(`${folder}/run`)]).toEqual([
    traces,
    traces,
    ["normalized_traces"],
  ]);
  writeFileSync(`${folder}/run/normalized_traces/cut.json`, '{"task_id": ');
  expect(await store.validateAll()).toMatchObject({ task_1: { valid: true }, cut: { valid: false } });
});

describe("turns", () => {
  test("are frozen records of six fields, which count from 1 in each session", () => {
    const graph = normalize([...smallRun(), ...scripted([["a", "b"]], { trace: "t2", from: 500 })]);
    expect(toTurns(graph).map(({ turn }) => turn)).toEqual([1, 2, 3, 1, 2]);
    const turns = toTurns(graph, "t2");
    expect(turns).toStrictEqual([
      {
        turn: 1,
        stop_reason: "tool_use",
        tools_called: ["a", "b"],
        input_tokens: 10,
        output_tokens: 5,
        validation_errors: 0,
      },
      { turn: 2, stop_reason: "end_turn", tools_called: [], input_tokens: 10, output_tokens: 5, validation_errors: 0 },
    ]);
    expect([turns, turns[0], turns[0].tools_called].every(Object.isFrozen)).toBe(true);
    expect(turnTotals(turns)).toEqual({
      turns: 2,
      tool_calls: 2,
      input_tokens: 20,
      output_tokens: 10,
      validation_errors: 0,
      stop_reason: "end_turn",
    });
    expect(() => toTurns(graph, "absent")).toThrow(/no session "absent"/);
  });

  test.each([
    ["end_turn", "end_turn"],
    ["STOP", "end_turn"],
    ["tool-calls", "tool_use"],
    ["length", "max_tokens"],
    ["SAFETY", "content_filter"],
    ["odd", null],
  ])("spell %s as %s", (reason, expected) => {
    expect(
      toTurns(normalize([chat("m", [0, 1], { attributes: { "gen_ai.response.finish_reasons": [reason] } })]))[0]
        .stop_reason,
    ).toBe(expected);
  });

  test("count a rejected call as a validation error, and not one that failed or was only asked for", () => {
    const rows = [
      chat("m", [0, 1], {
        tokens: [],
        asks: [
          ["1", "bad"],
          ["2", "broken"],
          ["3", "unrun"],
        ],
      }),
      tool("bad", "t1", [2, 3], { attributes: { "error.type": "AI_InvalidToolInputError" } }),
      tool("broken", "t2", [4, 5], { attributes: { "error.type": "TimeoutError" } }),
      chat("n", [6, 7], failed()),
      tool("unasked", "t3", [8, 9]),
    ];
    expect(toTurns(normalize(rows))).toMatchObject([
      { tools_called: ["bad", "broken"], validation_errors: 1, input_tokens: null },
      { stop_reason: "error", tools_called: ["unasked"] },
    ]);
  });

  test("the recorder only appends", () => {
    const [recorder, tools] = [new TurnRecorder(), ["search"]];
    recorder.record({ stop_reason: "tool_use", tools_called: tools });
    const before = recorder.turns;
    tools.push("later");
    recorder.record({ stop_reason: "end_turn" });
    for (const change of [
      () => before.pop(),
      () => before[0].tools_called.push("x"),
      () => recorder.record({ turn: 1, stop_reason: "error" }),
    ])
      expect(change).toThrow();
    expect([before.length, recorder.turns]).toMatchObject([1, [{ turn: 1, tools_called: ["search"] }, { turn: 2 }]]);
  });
});
