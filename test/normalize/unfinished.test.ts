import { expect, test } from "vitest";
import { checkRules, normalize, verifyKg } from "../../src/index.ts";
import { agent, tool } from "../support/spans.ts";

const finished = [agent("desk", "a", [0, 100]), tool("find", "t", [10, 20], { parent: "a" })];
const running = { ...finished[1], Duration: 0, Unfinished: true };
const rules = { tools: { forbidden: ["pay"] } };

test("an unfinished call has no outcome, is a finding, and leaves rules unjudged", async () => {
  const graph = normalize([finished[0], running]);
  expect(graph.nodes.find(({ node_type }) => node_type === "ToolCall")).not.toHaveProperty("success");
  const { shacl } = await verifyKg(graph.nodes, graph.edges);
  expect(shacl.warnings).toMatchObject([{ code: "unfinished_span", span_id: "t" }]);
  expect(checkRules(graph, rules).passed).toBe(false);
});

test("its finished copy leaves no mark of it", () => {
  const graph = normalize([running, ...finished]);
  expect(graph.nodes).toEqual(normalize(finished).nodes);
  expect(checkRules(graph, rules).passed).toBe(true);
});
