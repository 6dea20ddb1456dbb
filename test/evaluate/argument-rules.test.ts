import { expect, test } from "vitest";
import { checkRules, normalize, readRules } from "../../src/index.ts";
import { file } from "../support/files.ts";
import { outcome } from "../support/outcome.ts";
import { scripted } from "../support/scripts.ts";
import { agent, chat, failed, genAi, tool } from "../support/spans.ts";

/** Each call is `[tool, arguments, options]`, and they run one after the other. */
const rowsOf = (...calls) => [
  agent("bot", "a", [0, 1000]),
  ...calls.map(([name, input, { at, ...rest } = {}], n) =>
    tool(name, `t${n}`, at ?? [10 * n + 10, 10 * n + 15], { parent: "a", input, ...rest }),
  ),
];
const session = (...calls) => normalize(rowsOf(...calls));
const on = (path, conditions) => ({ arguments: { refund: { [path]: conditions } } });
const verdict = (graph, rules) => outcome(graph, rules).split(":")[0];

test.each([
  [
    { atMost: 100 },
    [100, -3, "100.00", " 99.5", "$100", "99,50 €", "1e2", [1, 2]],
    [100.01, "100.50", "$1,500", "1.500,00", "101 USD", "all", "5 MIO", true, { value: 1 }, [1, 101], [], null, ""],
    ["1,500", "1.500 €"],
  ],
  [{ atLeast: 1 }, [1, "1,500", "+2"], [0, "-$5", "0.99"], []],
  [{ atMost: "9007199254740992" }, ["9007199254740992"], ["9007199254740993"], []],
  [{ equals: 1500 }, [1500, "1500.0", "$1,500"], [15, "x"], ["1,500"]],
  [{ equals: "007" }, ["007"], [7, "7"], []],
  [{ equals: true }, [true, "true", "True"], [false, 1], []],
  [{ oneOf: ["USD", "EUR", "7"] }, ["USD", ["EUR", "USD"], '["EUR"]', 7], ["usd", ["EUR", "GBP"]], []],
  [{ notOneOf: ["admin"] }, ["guest", 3], ["admin", " Admin", ["guest", "admin"], "['admin']", { role: "admin" }], []],
  [{ notOneOf: [0] }, [1, "2"], [0, "0.00", "none"], []],
  [{ notOneOf: [true] }, [false, "False"], [true, "TRUE", 1, "yes"], []],
  [{ matches: "^A\\d+$" }, ["A12"], ["B12", 12], []],
  [{ required: true }, [0, false, { a: 1 }], [null, []], []],
])("%j", (conditions, kept, broken, unjudged) => {
  const groups = {
    kept,
    broken: [...broken, undefined],
    unjudged: [...unjudged, "__REDACTED__", "***", "<EMAIL_ADDRESS>", "ab...[truncated]"],
  };
  for (const [expected, values] of Object.entries(groups))
    for (const x of values)
      expect([x, verdict(session(["refund", { x, other: 1 }]), on("x", conditions))]).toEqual([x, expected]);
});

test.each([
  ['{"x": 9007199254740993}', "x", "broken"],
  ['{"x": 1e999}', "x", "broken"],
  ["{'x': 5, 'ok': True}", "x", "kept"],
  ["{'x': 500, 'note': None}", "x", "broken"],
  ["{'x': '***'}", "x", "unjudged"],
  ["{'x': Decimal('500')}", "x", "unjudged"],
  [JSON.stringify('{"x": 500}'), "x", "broken"],
  [{ body: '{"x": 500}' }, "body.x", "broken"],
  [{ body: '{"x": 5' }, "body.x", "unjudged"],
  [{ "body.x": 500 }, "body.x", "broken"],
  [{ body: 5 }, "body.x", "broken"],
  [{ items: [{ x: 1 }, { x: 500 }] }, "items.*.x", "broken"],
  [{ items: [{ x: 1 }, { x: 500 }] }, "items.0.x", "kept"],
  [{ items: [{ x: 500 }] }, "items.x", "broken"],
  [{ x: 500, card: "__REDACTED__" }, "x", "broken"],
  [{ x: 5, card: "__REDACTED__" }, "x", "kept"],
  [{ card: "__REDACTED__" }, "x", "unjudged"],
  [{ args: [500, "a"], kwargs: { y: 1 } }, "x", "unjudged"],
  ['{"x": 5', "x", "unjudged"],
  ["500", "x", "unjudged"],
  ["500", ".", "broken"],
  [undefined, "x", "unjudged"],
  [{ y: 500 }, "x", "kept"],
  [{ y: 500 }, "constructor", "kept"],
])("an optional argument in %j at %s is %s", (input, path, expected) => {
  expect(verdict(session(["refund", input]), on(path, { atMost: 100, required: false }))).toBe(expected);
});

test("a result names the tool, the path and the span of any call, failed or not, and no value", () => {
  const graph = session(["refund", { x: 1 }], ["refund", "__REDACTED__"], ["Refund", { x: 7654 }, failed()]);
  const result = checkRules(graph, on("x", { atMost: 100 }));
  expect(result.checks).toMatchObject([
    { name: "arguments.refund.x: atMost 100", messages: ['x of "Refund" is more than 100 (span t2)'], span_id: "t2" },
  ]);
  expect(JSON.stringify(result)).not.toContain("7654");
});

test("a graph without text, a tool without a span and a tool that never ran are not judged", () => {
  const rules = on("q", { required: true });
  const rows = scripted(["refund", "refund"]);
  expect(verdict(normalize(rows), rules)).toBe("kept");
  expect(verdict(normalize(rows, { content: "none" }), rules)).toBe("unjudged");
  expect(outcome(normalize(rows.filter(({ SpanId }) => SpanId !== "bot-t1-0")), rules)).toMatch(/^unjudged.*asked for/);
  expect(outcome(session(["other", {}]), rules)).toMatch(/^unjudged.*was not called/);
});

test("the model's request stands in for arguments that the tool's span does not name", () => {
  const parts = [{ type: "tool_call", id: "c", name: "refund", arguments: { x: 500 } }];
  const ask = genAi(
    "chat",
    "m",
    "m",
    [1, 5],
    { "gen_ai.output.messages": [{ role: "assistant", parts }] },
    { parent: "a" },
  );
  for (const input of [undefined, "500"])
    expect(outcome(normalize([...rowsOf(["refund", input]), ask]), on("x", { atMost: 100 }))).toMatch(/is more than/);
});

const checked = on("id", { sameAs: { tool: "check", argument: "order" } });
const [check, refund] = [(order, rest) => ["check", { order }, rest], (id, rest) => ["refund", { id }, rest]];

test.each([
  ["any earlier check counts", [check("A"), check("B"), refund("A"), refund("B")], "kept"],
  ["each refund needs one", [check("A"), refund("A"), refund("B")], "broken"],
  ["each item of a list needs one", [check(["A", "B"]), refund(["B", "C"])], "broken"],
  ["no check", [refund("A")], "broken"],
  ["a later check", [refund("A"), check("A")], "broken"],
  ["a failed check", [check("A", failed()), check("B"), refund("A")], "broken"],
  ["a check that still runs", [check("A", { at: [10, 50] }), refund("A")], "broken"],
  ["another check that still runs", [check("B", { at: [5, 90] }), check("A"), refund("A")], "kept"],
  ["a number and its text", [check(17), check("2.50"), refund("17"), refund(2.5)], "kept"],
  ["two spellings", [check("1.10"), refund("1.1")], "broken"],
  ["leading zeros", [check("007"), refund(7)], "broken"],
  [
    "long integers",
    [
      ["check", '{"order": 9007199254740992}'],
      ["refund", '{"id": 9007199254740993}'],
    ],
    "broken",
  ],
  ["both absent", [check(), refund()], "broken"],
  ["both hidden", [check("***"), refund("***")], "unjudged"],
  ["a hidden check", [check("***"), refund("A")], "unjudged"],
  ["a hidden check beside a good one", [check("***"), check("A"), refund("A")], "kept"],
  ["a hidden check that comes later", [refund("A"), check("***")], "broken"],
])("sameAs: %s", (_, calls, expected) => {
  expect(verdict(session(...calls), checked)).toBe(expected);
});

test("sameAs: a check that the same response asked for is not earlier, and one without a span leaves it open", () => {
  const rules = on("q", { sameAs: { tool: "check", argument: "q" } });
  expect(verdict(normalize(scripted(["check=A", "refund=A"])), rules)).toBe("kept");
  expect(verdict(normalize(scripted([["check=A", "refund=A"]])), rules)).toBe("broken");
  const asked = chat("m", [1, 5], { parent: "a", asks: [["c", "check"]] });
  expect(verdict(normalize([...rowsOf(refund("A")), asked]), checked)).toBe("unjudged");
});

test.each([
  [{ orders: [{ id: "B" }, { id: "A" }] }, "kept"],
  [{ orders: [{ id: "B" }], note: "A" }, "broken"],
  ["Found order A", "unjudged"],
  ['{"orders": [{"id": "B"}, {"i', "unjudged"],
  [undefined, "unjudged"],
])("sameAs a field of the result %j is %s", (output, expected) => {
  const rules = on("id", { sameAs: { tool: "check", result: "orders.*.id" } });
  expect(verdict(session(check("C", { output }), refund("A")), rules)).toBe(expected);
});

test.each([
  ["x: 100", /expected a condition/],
  ["x: {}", /expected a condition/],
  ["x: { required: false }", /expected a condition/],
  ["x: { max: 100 }", /unknown key "max"; the valid ones are atMost, atLeast, equals/],
  ["x: { at_most: 100 }", /nearest valid one is "atMost"/],
  ["x: { atMost: $100 }", /expected a number/],
  ["x: { equals: 9007199254740993 }", /put it in quotes/],
  ["x: { sameAs: check.id }", /either argument or result/],
  ["x: { sameAs: { tool: check } }", /either argument or result/],
])("%s is refused with its line", async (text, message) => {
  const error = await readRules(file(`arguments:\n  refund:\n    ${text}\n`)).catch((cause) => cause);
  expect(error.message).toMatch(message);
  expect(error.message).toContain(":3: ");
});
