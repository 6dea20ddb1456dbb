import { expect, test } from "vitest";
import { readSessions } from "../../src/behaviour/read-sessions.ts";
import { toRows } from "../../src/connect/store/rows.ts";
import { checkedGraph } from "../../src/graph/document.ts";
import { checkRules, compareKg, createBaseline, mergeKg, normalize, readKgJson } from "../../src/index.ts";
import { cli, file } from "../support/files.ts";
import { legacyDocument } from "../support/legacy.ts";
import { smallRun } from "../support/spans.ts";

const ALWAYS = ["owners", "handoffs", "ids"];
const own = normalize(smallRun());
const withNodes = (change, document = legacyDocument()) => ({ ...document, nodes: change(document.nodes) });
const without = (pattern) => withNodes((nodes) => nodes.filter((node) => !pattern.test(node.node_type)));
const succeeding = (type) => (nodes) =>
  nodes.map((node) => (node.node_type === type ? { ...node, success: true } : node));

test.each([
  [legacyDocument(), ["outcomes", "tokens"]],
  [legacyDocument({ tokens: 10 }), ["outcomes"]],
  [without(/LLMCall/), ["outcomes"]],
  [withNodes(succeeding("ToolCall")), ["tokens"]],
  [withNodes(succeeding("ProcessingCall")), ["outcomes", "tokens"]],
  [without(/Session/), ["outcomes", "tokens"]],
  [withNodes((nodes) => [...nodes, { id: "stray", node_type: "ToolCall" }]), ["outcomes", "tokens"]],
])("each session of a converted graph says what it lacks (%#)", (document, more) => {
  const before = structuredClone(document);
  const graph = checkedGraph(document, "test");
  const lists = readSessions(graph).map(({ node }) => String(node.unrecorded));
  expect(new Set(lists)).toEqual(new Set([String([...ALWAYS, ...more])]));
  expect(checkedGraph(graph, "test")).toBe(graph);
  expect(document).toStrictEqual(before);
});

test.each([legacyDocument(), without(/Session/)])(
  "it is refused also once written or merged (%#)",
  async (document) => {
    const rewritten = cli(["normalize", file(JSON.stringify(document)), "--content", "none"]).stdout;
    const restringified = JSON.stringify(mergeKg([document]));
    const read = await Promise.all([rewritten, restringified].map((text) => readKgJson(file(text))));
    for (const graph of [document, ...read, mergeKg([own, document])]) {
      expect(() => checkRules(graph, { tools: { forbidden: ["x"] } })).toThrow(/written by norm/);
      expect(() => createBaseline([graph])).toThrow(/written by norm/);
      expect(() => toRows(checkedGraph(graph, "test"), false)).toThrow(/written by norm/);
      const { passed, checks } = compareKg(graph, graph, { strict: true });
      expect(passed).toBe(false);
      expect(checks.filter((check) => !check.passed && check.comparable)).toEqual([]);
    }
  },
);

test("one with nothing but structure is not stored", () => {
  expect(() => toRows(checkedGraph(without(/Session|Call/), "test"), false)).toThrow(/written by norm/);
});

test("the result of normalize, saved as plain JSON, is not taken for one", async () => {
  const path = file(JSON.stringify(own));
  expect(await readKgJson(path)).toStrictEqual({ formatVersion: 1, nodes: own.nodes, edges: own.edges });
  expect(cli(["diff", path, path, "--strict"]).status).toBe(0);
});
