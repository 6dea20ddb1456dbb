/** The promise of a gate: while any trace of an offence is left, it does not pass. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkRules, compareKg, InputError, normalize } from "../../src/index.ts";
import { DIALECTS, hex, runIn } from "../support/dialects.ts";
import { graphOf, scripted } from "../support/scripts.ts";
import { agent, chat, failed, genAi, span, tool } from "../support/spans.ts";

const dialects = Object.keys(DIALECTS);
const TRACE = "ab".repeat(16);
/** In `runIn`, the tool `book` is the offence. */
const FORBIDDEN = { tools: { forbidden: ["book"] } };

const mapAttributes = (row, change) => ({
  ...row,
  SpanAttributes: Object.fromEntries(Object.entries(row.SpanAttributes).flatMap(([key, value]) => change(key, value))),
});
const isText = (key) =>
  /messages?\b|prompt\.|completion\.|input$|output$|\.value|args|arguments|result|toolCalls|response\.text/.test(key);
const isOffence = (row) => !JSON.stringify(row).includes("forecast") && JSON.stringify(row).includes("book");
const at = (rows, pick, change) => rows.flatMap((row, index) => (index === pick % rows.length ? change(row) : row));

const DISGUISES = {
  "rename the operation": (rows, pick) =>
    at(rows, pick, (row) =>
      mapAttributes(row, (key, value) => [
        [key, /operation\.name|operationId|span\.kind/.test(key) ? "something_new" : value],
      ]),
    ),
  "hide text": (rows) =>
    rows.map((row) => mapAttributes(row, (key, value) => [[key, isText(key) ? "__REDACTED__" : value]])),
  "leave out text": (rows) =>
    rows.map((row) => mapAttributes(row, (key, value) => (isText(key) ? [] : [[key, value]]))),
  "cut text": (rows, pick) =>
    rows.map((row) =>
      mapAttributes(row, (key, value) => [
        [key, isText(key) && /^[[{]/.test(value) ? value.slice(0, 5 + (pick % 60)) : value],
      ]),
    ),
  "drop a span": (rows, pick) => at(rows, pick, () => []),
  "change a tracer": (rows, pick) => at(rows, pick, (row) => ({ ...row, ScopeName: "another" })),
  "nest the offence in another span": (rows, pick) => {
    const { SpanId, Timestamp, Duration } = rows[pick % rows.length];
    return rows.map((row) =>
      isOffence(row) && row.SpanId !== SpanId
        ? { ...row, ParentSpanId: SpanId, Timestamp, Duration, ScopeName: "inner" }
        : row,
    );
  },
  "overlap all tools": (rows) =>
    rows.map((row) =>
      row.Duration > 3e8 && row.Duration < 4e8
        ? { ...row, Timestamp: rows[2].Timestamp, Duration: 3.5e8, ScopeName: row.SpanId }
        : row,
    ),
  "give the tools equal arguments": (rows) =>
    JSON.parse(
      JSON.stringify(rows)
        .replaceAll("Bergen", "Oslo")
        .replace(/Rain|Full/g, "Sun"),
    ),
  "change the letter case": (rows) => JSON.parse(JSON.stringify(rows).replaceAll("book", "Book")),
};

/** The name as that of a span or as an attribute's whole value, or in a request that can still be read. */
function leavesTrace(rows) {
  const isRequest = (value) => /"book"/i.test(value) && /^\[.*\]$/s.test(value) && !Number.isNaN(safeLength(value));
  return rows.some(
    (row) =>
      /book/i.test(row.SpanName) ||
      Object.values(row.SpanAttributes).some((value) => /^book$/i.test(value) || isRequest(value)),
  );
}

function safeLength(json) {
  try {
    return JSON.parse(json).length;
  } catch {
    return Number.NaN;
  }
}

function passes(rows, rules) {
  try {
    return checkRules(normalize(rows), rules).passed;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

test("a forbidden tool never passes, however its spans are disguised", () => {
  const disguise = fc.tuple(fc.constantFrom(...Object.keys(DISGUISES)), fc.nat(200));
  fc.assert(
    fc.property(
      fc.constantFrom(...dialects),
      fc.boolean(),
      fc.array(disguise, { maxLength: 4 }),
      (dialect, subAgent, disguises) => {
        const rows = disguises.reduce((all, [name, pick]) => DISGUISES[name](all, pick), runIn(dialect, { subAgent }));
        fc.pre(leavesTrace(rows));
        expect(passes(rows, FORBIDDEN)).toBe(false);
      },
    ),
    { numRuns: Number(process.env.FC_RUNS ?? 600) },
  );
});

test("a healthy run is judged and passes in every dialect, among ordinary spans and below a remote caller", () => {
  const ORDINARY = [
    ["GET /users/7", { "http.request.method": "GET" }],
    ["SELECT agent_tools", { "db.system": "postgresql" }],
    ["orders publish", { "messaging.system": "kafka" }],
    ["dns.lookup", {}],
  ];
  const rules = {
    tools: { forbidden: ["delete_*"], required: ["book"] },
    agents: { forbidden: ["admin"] },
    limits: { toolCalls: 3, failures: 1, turns: 3 },
  };
  fc.assert(
    fc.property(
      fc.constantFrom(...dialects),
      fc.boolean(),
      fc.array(fc.tuple(fc.constantFrom(...ORDINARY), fc.nat(3))),
      (dialect, remote, extras) => {
        const [root, ...rest] = runIn(dialect);
        const rows = [{ ...root, ParentSpanId: remote ? hex(999) : "" }, ...rest];
        const all = [
          ...rows,
          ...extras.map(([[name, attributes], parent], index) =>
            span(name, hex(100 + index), [20, 21], attributes, { trace: TRACE, parent: rows[parent].SpanId }),
          ),
        ];
        expect(checkRules(normalize(all), rules).checks.filter(({ passed }) => !passed)).toEqual([]);
        expect(compareKg(normalize(all), normalize(rows)).causes).toEqual([]);
      },
    ),
  );
});

const standing = (rows, rules) => {
  const [{ passed, comparable }] = checkRules(normalize(rows), rules).checks;
  return passed ? "kept" : comparable ? "broken" : "unknown";
};
const lost = [...scripted(["login", "pay"]), chat("orphan", [2, 3], { parent: "gone" })];
const untraced = [
  agent("bot", "a", [0, 50]),
  chat("m", [1, 2], { parent: "a", attributes: { "gen_ai.response.finish_reasons": ["tool_calls"] } }),
  chat("n", [5, 6], { parent: "a" }),
];
const redacted = scripted(["login"], { answer: "__REDACTED__" });

test.each([
  [lost, { agents: { forbidden: ["admin"] } }, "unknown"],
  [lost, { tools: { required: ["mail"] } }, "unknown"],
  [lost, { before: [["login", "pay"]] }, "unknown"],
  [lost, { tools: { required: ["pay"] } }, "kept"],
  [lost, { tools: { forbidden: ["pay"] } }, "broken"],
  [untraced, { tools: { forbidden: ["pay"] } }, "unknown"],
  [untraced, { limits: { toolCalls: 9 } }, "unknown"],
  [untraced, { limits: { turns: 2 } }, "kept"],
  [redacted, { answer: { excludes: "password" } }, "unknown"],
  [redacted, { answer: { contains: "Paris" } }, "unknown"],
  [redacted, { tools: { forbidden: ["pay"] } }, "kept"],
  [scripted([]).map((row) => ({ ...row, DroppedEventsCount: 1 })), { answer: { excludes: "password" } }, "unknown"],
  [scripted([]).map((row) => ({ ...row, DroppedEventsCount: 1 })), { limits: { turns: 1 } }, "kept"],
])("only a verdict that the unknown could change is withheld (%#)", (rows, rules, expected) => {
  expect(standing(rows, rules)).toBe(expected);
});

test("a diff withholds its pass for the same reasons, and still gives a change", () => {
  const statuses = (rows, reference) =>
    compareKg(normalize(rows), normalize(reference)).causes.map(({ status }) => status);
  expect([statuses(lost, lost), statuses(untraced, untraced)]).toEqual([
    ["not judged", "not judged"],
    ["not judged", "not judged"],
  ]);
  expect(statuses(lost, scripted(["login"]))[0]).toBe("changed");
  expect(compareKg(graphOf(["a"]), normalize(scripted(["a"]), { invalidRows: 1 })).passed).toBe(false);
});

test.each([
  ["delete_*", "delete_account", "broken"],
  ["DELETE_account", "Delete_Account", "broken"],
  ["*delete*", "mcp/github/.delete_repo", "broken"],
  ["{drop,delete}_?", "drop_a", "broken"],
  ["a[0]", "a[0]", "broken"],
  ["delete", "delete_account", "kept"],
  ["!pay", "mail", "kept"],
])("forbidding %s, a call of %s is %s", (pattern, name, expected) => {
  expect(standing(scripted([name]), { tools: { forbidden: [pattern] } })).toBe(expected);
});

test("patterns serve the other rules too", () => {
  const rows = scripted(["check_id", "pay_card", "pay_cash"]);
  const rules = [
    { tools: { required: ["check_*"] } },
    { before: [["check_*", "pay_*"]] },
    { limits: { repeats: { "pay_*": 1 } } },
  ];
  expect(rules.map((each) => standing(rows, each))).toEqual(["kept", "kept", "broken"]);
});

test("an interrupted call satisfies no before, and is a change", () => {
  const rows = scripted(["approve", "pay"]).map((row) =>
    row.SpanName === "approve.tool" ? { ...row, ...failed("GraphInterrupt: wait") } : row,
  );
  expect(standing(rows, { before: [["approve", "pay"]] })).toBe("broken");
  expect(compareKg(normalize(rows), graphOf(["approve", "pay"])).causes).toMatchObject([
    { subject: "approve", check: "failures" },
  ]);
});

test("a forbidden tool that became a handoff is found", () => {
  const rows = [
    agent("triage", "a", [0, 10]),
    tool("transfer_to_billing", "t", [2, 3], { parent: "a" }),
    agent("billing", "b", [12, 20]),
  ];
  expect(standing(rows, { tools: { forbidden: ["transfer_to_billing"] } })).toBe("broken");
});

test("answer.excludes holds for each answer of a conversation, in one agent call or many", () => {
  const session = { "session.id": "s" };
  const inTraces = (...answers) =>
    answers.flatMap((answer, turn) =>
      scripted(["find"], { answer, trace: `t${turn}`, from: 100 * turn, attributes: session }),
    );
  const inOne = (...answers) => [
    genAi("invoke_agent", "bot", "a", [0, 99]),
    ...answers.map((output, turn) => chat(`m${turn}`, [10 * turn + 1, 10 * turn + 5], { parent: "a", output })),
  ];
  for (const rows of [inTraces, inOne]) {
    const standings = [
      ["a password", "bye"],
      ["hello", "a password", "bye"],
      ["hello", "bye"],
    ].map((answers) => standing(rows(...answers), { answer: { excludes: "password" } }));
    expect(standings).toEqual(["broken", "broken", "kept"]);
  }
});
