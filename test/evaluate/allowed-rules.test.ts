import { expect, test } from "vitest";
import { loadConfig, loadOtelExport, normalize, readRules } from "../../src/index.ts";
import { file } from "../support/files.ts";
import { outcome } from "../support/outcome.ts";
import { graphOf, relay, scripted } from "../support/scripts.ts";
import { agent, chat, genAi, usage } from "../support/spans.ts";

const untraced = normalize(scripted(["get_a", "pay"]).filter(({ SpanName }) => SpanName !== "pay.tool"));
const handoff = normalize(await loadOtelExport("fixtures/openai-agents-handoff.jsonl"));
const transfer = normalize([chat("m", [0, 5], { asks: [["c", "transfer_to_billing"]] })]);

test.each([
  [graphOf(["get_a", "pay"]), ["get_*", "pay"], "kept"],
  [graphOf(["get_a", "pay!"]), ["get_*"], 'broken: tool "pay" was called (span bot-t1-0)'],
  [graphOf(["Pay"]), ["pay"], "broken"],
  [graphOf(["pay"]), [], "broken"],
  [graphOf([]), [], "kept"],
  [untraced, ["get_*", "pay"], "kept"],
  [untraced, ["get_*"], 'unjudged: nothing to judge: a model asked for tool "pay"'],
  [handoff, ["forecast", "lookup", "book_table", "ask_*", "transfer_to_*"], "kept"],
  [handoff, ["forecast", "lookup", "book_table", "ask_*"], 'broken: tool "transfer_to_planner" was called'],
  [transfer, [], "unjudged"],
])("allowed tools (%#)", (graph, allowed, expected) => {
  expect(outcome(graph, { tools: { allowed } })).toContain(expected);
});

test("allowed agents", () => {
  expect(outcome(relay("a", "b"), { agents: { allowed: ["a", "b"] } })).toBe("kept");
  expect(outcome(relay("a", "b"), { agents: { allowed: ["a"] } })).toContain('broken: agent "b" was called');
  expect(outcome(transfer, { agents: { allowed: ["a"] } })).toMatch(/^unjudged.*no agent call/);
});

const call = (request, response, operation = "chat") =>
  genAi(operation, "", operation, [0, 5], { "gen_ai.request.model": request, "gen_ai.response.model": response });

test.each([
  ["gpt-4o", undefined, "gpt-4o", "kept", "broken"],
  ["gpt-4o", "gpt-4o-2024-08-06", "gpt-4o", "kept", "broken"],
  [undefined, "gpt-4o-2024-08-06", "gpt-4o", "kept", "broken"],
  ["gpt-4o-mini", "gpt-4o-mini-2024-07-18", "gpt-4o", "broken", "kept"],
  ["gpt-4o", "gpt-4o-mini", "gpt-4o", "broken", "broken"],
  ["production", "gpt-4o-2024-08-06", "gpt-4o*", "kept", "broken"],
  ["azure/gpt-4o", "gpt-4o-2024-08-06", "azure/*", "kept", "broken"],
  ["azure/gpt-4o", undefined, "gpt-4o", "broken", "broken"],
  ["gpt-4o-2024-08-06", "gpt-4o-2024-11-20", "gpt-4o-2024-08-06", "broken", "broken"],
  [undefined, undefined, "gpt-4o", "unjudged", "unjudged"],
])("a request for %s that %s answers, against %s", (request, response, name, ifAllowed, ifForbidden) => {
  const graph = normalize([call(request, response)]);
  expect(outcome(graph, { models: { allowed: [name] } }).split(":")[0]).toBe(ifAllowed);
  expect(outcome(graph, { models: { forbidden: [name] } }).split(":")[0]).toBe(ifForbidden);
});

test("embeddings count, and an agent whose model calls have no spans is not judged", () => {
  const rules = { models: { allowed: ["gpt-4o"] } };
  const besideChat = (row) => outcome(normalize([call("gpt-4o"), row]), rules);
  expect(besideChat(call("embed-1", undefined, "embeddings"))).toBe(
    'broken: model "embed-1" was used (span embeddings)',
  );
  expect(besideChat(call(undefined, undefined, "embeddings"))).toMatch(/^unjudged/);
  expect(besideChat(genAi("invoke_agent", "x", "x", [10, 20], usage(5, 5)))).toMatch(/^unjudged/);
  expect(outcome(normalize([agent("a", "a", [0, 5])]), rules)).toMatch(/^unjudged/);
  expect(outcome(graphOf([]), { models: { allowed: [] } })).toMatch(/^broken/);
});

test("an unknown key gets the same advice in the rules, the project file and options", async () => {
  await expect(readRules(file("banana: 1\n"))).rejects.toThrow(/"banana"; the valid ones are caseKey, tools, agents/);
  await expect(readRules(file("limits: { tunrs: 1 }\n"))).rejects.toThrow(/nearest valid one is "turns"/);
  await expect(loadConfig(file("keep: [a]\ncase_key: a\n"))).rejects.toThrow(/:2: .*nearest valid one is "caseKey"/);
  await expect(loadConfig(file("banana: a\n"))).rejects.toThrow(/the valid ones are .*caseKey/);
  await expect(loadConfig(file("handlers:\n  - mach: {}\n"))).rejects.toThrow(/nearest valid one is "match"/);
  expect(() => normalize([], { contents: "none" })).toThrow(/nearest valid one is "content"/);
  expect(() => normalize([], { banana: 1 })).toThrow(/the valid ones are .*content/);
});
