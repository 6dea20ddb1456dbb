import { expect, test } from "vitest";
import { normalize, queryKg } from "../../src/index.ts";
import { genAi, span } from "../support/spans.ts";

const declaration = JSON.stringify({ nodes: { desk: {}, search: {}, billing: {} }, edges: [] });
const graph = span("flow.graph", "g", [0, 1], { "gen_ai.ioa.graph": declaration });
const agent = (name, at, ServiceName) => genAi("invoke_agent", name, name, at, {}, { ServiceName });
const unused = async (...rows) =>
  (await queryKg(normalize([graph, ...rows]), "unused-declarations")).rows.map((row) => row.agent);

test("a node that ran as a service of its name is not unused", async () => {
  const desk = [agent("Desk.start", [2, 3], "desk"), agent("Desk.answer", [4, 20], "desk")];
  expect(await unused(...desk, genAi("chat", "m", "m1", [30, 39], {}, { ServiceName: "search" }))).toEqual(["billing"]);
  const declared = normalize([graph, ...desk]).nodes.filter(({ declaredAs }) => declaredAs === "desk");
  expect(declared.map(({ name }) => name).sort()).toEqual(["Desk.answer", "Desk.start"]);
});

test("a service that runs another node's agent stands for no node", async () => {
  expect(await unused(agent("search", [2, 9], "desk"), agent("audit", [10, 19], "desk"))).toEqual(["billing", "desk"]);
});
