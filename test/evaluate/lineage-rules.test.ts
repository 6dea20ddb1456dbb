import { expect, test } from "vitest";
import { checkRules, normalize } from "../../src/index.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { agent, chat, tool } from "../support/spans.ts";

const under = { parent: "a" };

/** The agent looks an order up, and then calls `name` with `input`. */
function run(name, input, { found = { order_id: "ORD-48213", email: "kim@example.com" }, model = "gpt-4o" } = {}) {
  const question = "Please refund the order of customer CUS-7731";
  return [
    agent("desk", "a", [0, 100], { input: question, output: "Done" }),
    chat("m1", [1, 10], { ...under, model, input: question, asks: [["c1", "find_order"]], tokens: [1000, 100] }),
    tool("find_order", "t1", [11, 20], { ...under, input: { customer_id: "CUS-7731" }, output: found }),
    chat("m2", [21, 30], { ...under, model, input: question, asks: [["c2", name]], tokens: [1000, 100] }),
    tool(name, "t2", [31, 40], { ...under, input, output: "ok" }),
  ];
}

function outcome(spans, rules, options = {}) {
  const [{ passed, comparable, messages }] = checkRules(normalize(spans, options), rules).checks;
  return passed ? "kept" : `${comparable ? "broken" : "unjudged"}: ${messages[0]}`;
}

/** The turn of a conversation in which `find_order` ran has no spans here. */
const laterTurn = run("send_mail", { to: "lee@example.com" }).map((row) => {
  if (row.SpanId !== "m1") return row;
  const messages = [
    { role: "assistant", parts: [{ type: "tool_call", id: "c0", name: "find_order", arguments: {} }] },
    { role: "tool", parts: [{ type: "tool_call_response", id: "c0", response: "lee@example.com" }] },
    { role: "user", parts: [{ type: "text", content: "And for CUS-7731?" }] },
  ];
  return { ...row, SpanAttributes: { ...row.SpanAttributes, "gen_ai.input.messages": JSON.stringify(messages) } };
});

const hidden = { found: "__REDACTED__" };
const sourced = { sourced: { refund: ["order_id"] } };
const flows = { flows: { forbidden: [{ from: "find_order", to: "send_*" }] } };

test.each([
  [run("refund", { order_id: "ORD-48213" }), sourced, /^kept/],
  [run("refund", { order_id: "ORD-48213", note_id: "N-99881" }), sourced, /^kept/],
  [run("refund", { order_id: "ORD-99999" }), sourced, /^broken: order_id of "refund" stands nowhere .*span t2/],
  [run("refund", { items: [{ sku: "SKU-1188" }] }), { sourced: { refund: ["items.*.sku"] } }, /^broken: items.0.sku/],
  [run("refund", { items: [{ sku: "SKU-1188" }] }), { sourced: { "*": ["*"] } }, /^broken: items.0.sku/],
  [run("refund", {}), { sourced: { find_order: ["customer_id"] } }, /^kept/],
  [run("refund", { order_id: "ORD-99999" }, hidden), sourced, /^unjudged: .*missing, hidden or cut/],
  [run("refund", { amount: 20 }), { sourced: { refund: ["amount"] } }, /^unjudged: .*has an identifier/],
  [run("refund", { order_id: "ORD-48213" }), { sourced: { refnud: ["order_id"] } }, /^unjudged: .*was not called/],
  [run("send_mail", { body: "All is well" }), flows, /^kept/],
  [run("refund", { order_id: "ORD-48213" }), flows, /^kept/],
  [
    run("send_mail", { body: "Write to kim@example.com." }),
    flows,
    /^broken: .*"find_order" reached body of "send_mail"/,
  ],
  [run("send_mail", { body: "Write to kim@example.com." }, hidden), flows, /^unjudged: .*result of "find_order"/],
  [laterTurn, flows, /^unjudged: .*has no span/],
  [run("create_refund", { id: "RF-55012" }), { sourced: { "*": ["id"] } }, /^unjudged: .*may name something new/],
  [run("create_refund", { id: "RF-55012" }), { sourced: { "*": ["*"] } }, /^kept/],
  [run("send_mail", "__REDACTED__"), flows, /^unjudged: .*arguments of "send_mail"/],
  [run("refund", {}), { limits: { cost: 0.007 } }, /^kept/],
  [run("refund", {}), { limits: { cost: 0.006 } }, /^broken: it cost \$0.007/],
  [run("refund", {}, { model: "acme-1" }), { limits: { cost: 5 } }, /^unjudged: .*no known price \(acme-1\)/],
])("case %#", (spans, rules, expected) => {
  expect(outcome(spans, rules)).toMatch(expected);
  expect(outcome(spans, rules, { content: "none", lineage: true })).toBe(outcome(spans, rules));
  expect(outcome(spans, rules)).not.toMatch(/ORD-|SKU-|kim@/);
});

test("a graph with neither text nor lineage passes no rule on lineage, and is left as it was", () => {
  const graph = normalize(run("send_mail", { order_id: "ORD-48213" }), { content: "none" });
  const before = structuredClone(graph);
  const { checks } = checkRules(graph, { ...flows, sourced: { send_mail: ["*"] } });
  expect(checks.map(({ comparable }) => comparable)).toEqual([false, false]);
  expect(graph).toEqual(before);
});

test("check traces the lineage itself, and takes the project's prices", () => {
  const spans = file(jsonl(run("refund", { order_id: "ORD-99999" }, { model: "acme-1" })));
  const config = file("prices: { acme-1: { input: 1000, output: 0 } }");
  const rules = file(JSON.stringify({ ...sourced, limits: { cost: 1 } }));
  const { stdout, status } = cli(["check", spans, "--rules", rules, "--config", config]);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/stands nowhere earlier.*it cost \$2.00/s)]);
});
