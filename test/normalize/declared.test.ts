import { expect, test } from "vitest";
import { mergeKg, normalize } from "../../src/index.ts";
import { bySpan, bytesOf, findings, names, ofType, pairs } from "../support/graph.ts";
import { agent, chat, genAi, span } from "../support/spans.ts";

const schema = (name) => ({ name, description: "Does it.", parameters: { type: "object" } });
const openAi = (name) => ({ type: "function", function: schema(name) });
const offered = (attributes) => bySpan(normalize([genAi("chat", "m", "m1", [0, 9], attributes)]), "m1").offeredTools;

test.each([
  { "gen_ai.tool.definitions": [schema("find"), openAi("book"), schema("find")] },
  { "gen_ai.tool.definitions": [{ type: "find" }, { toolSpec: schema("book") }] },
  { "llm.tools.0.tool.json_schema": openAi("find"), "llm.tools.1.tool.json_schema": openAi("book") },
  { "llm.request.functions.0.name": "find", "llm.request.functions.1.name": "book" },
  { "ai.prompt.tools": [JSON.stringify(schema("find")), JSON.stringify(schema("book"))] },
  { "mlflow.chat.tools": [openAi("find"), openAi("book")] },
  { model_request_parameters: { function_tools: [schema("find"), schema("book")] } },
  { "langfuse.observation.input": { messages: [], tools: [openAi("find"), openAi("book")] } },
  { "gcp.vertex.agent.llm_request": { config: { tools: [{ function_declarations: ["find", "book"].map(schema) }] } } },
])("offered tools are read (%#)", (attributes) => {
  expect(offered(attributes)).toEqual(["find", "book"]);
});

test("a cut or hidden list offers nothing, and lists of one length are told apart", () => {
  for (const text of ['[{"name":"find"},{"name":"bo', "__REDACTED__", "[REDACTED]", "[]"])
    expect(offered({ "gen_ai.tool.definitions": text })).toBeUndefined();
  for (const name of [..."abcdefghijkl", "a"])
    expect(offered({ "gen_ai.tool.definitions": [schema(name)] })).toEqual([name]);
});

const service = (version) => ({ ResourceAttributes: { "service.version": version } });
const prompt = (name, version) => ({ "gen_ai.prompt.name": name, "gen_ai.prompt.version": version });
const versionsOf = ({ serviceVersion, agentVersion, promptName, promptVersion }) =>
  [serviceVersion, agentVersion, promptName, promptVersion].map((value) => value ?? "-").join(" ");

test("versions stand on the Session, and on the calls where they belong or differ", async () => {
  const rows = [
    genAi("invoke_agent", "desk", "a", [0, 99], {}, service("1.2")),
    chat("m1", [1, 9], {
      parent: "a",
      attributes: { ...prompt("greet", 3), "gen_ai.agent.version": "7" },
      ...service("1.2"),
    }),
    chat("m2", [11, 19], { parent: "a", ...service("1.3") }),
  ];
  const graph = normalize(rows);
  const nodes = [ofType(graph, "Session")[0], ...["a", "m1", "m2"].map((id) => bySpan(graph, id))];
  expect(nodes.map(versionsOf)).toEqual(["1.2 7 greet 3", "- 7 - -", "- - greet 3", "1.3 - - -"]);
  expect(await findings(graph)).toEqual([]);
  const other = chat("m3", [21, 29], { parent: "a", attributes: prompt("close", 1) });
  expect(versionsOf(ofType(normalize([...rows, other]), "Session")[0])).toBe("1.2 7 - -");
});

test.each([
  { "traceloop.prompt.key": "greet", "traceloop.prompt.version": 3 },
  { "prompt.id": "greet", "llm.prompt_template.version": 3 },
  { "langfuse.observation.prompt.name": "greet", "langfuse.observation.prompt.version": 3 },
  { "ai.telemetry.metadata.langfusePrompt": { name: "greet", version: 3, prompt: "Say hello" } },
  { "mlflow.linkedPrompts": [{ name: "greet", version: "3" }] },
  { "langsmith.metadata.lc_hub_repo": "greet", "langsmith.metadata.lc_hub_commit_hash": 3 },
])("a prompt is read from %j", (attributes) => {
  expect(versionsOf(bySpan(normalize([chat("m1", [0, 9], { attributes })]), "m1"))).toBe("- - greet 3");
});

function graphSpan(trace = "t1") {
  const nodes = Object.fromEntries(
    ["__start__", "front-desk", "tools", "format", "refunds", "legal", "__end__"].map((id) => [id, { id, name: id }]),
  );
  nodes.flow = { id: "flow", name: "flow", metadata: { type: "workflow" } };
  const edges = [
    "__start__ front-desk",
    "front-desk tools",
    "tools front-desk",
    "front-desk format",
    "format refunds",
    "refunds legal",
    "legal __end__",
  ].map((edge) => ({ source: edge.split(" ")[0], target: edge.split(" ")[1] }));
  return span("shop.graph", "g", [0, 1], { "gen_ai.ioa.graph": { nodes, edges } }, { trace });
}

const run = (trace) => [
  graphSpan(trace),
  agent("front_desk", "a1", [2, 20], { trace }),
  span("format.task", "s1", [21, 22], {}, { trace }),
  span("refunds.task", "s2", [30, 60], {}, { trace }),
  agent("refund", "a2", [31, 59], { trace }),
];

test("a graph span declares agents and routes, under the names that the agents ran by", async () => {
  const graph = normalize(run("t1"));
  expect(
    ofType(graph, "Agent")
      .map(({ name, declared }) => `${name} ${declared}`)
      .sort(),
  ).toEqual(["front_desk true", "legal true", "refund true"]);
  expect(
    ofType(graph, "Agent")
      .flatMap(({ declaredAs }) => declaredAs ?? [])
      .sort(),
  ).toEqual(["front-desk", "refunds"]);
  expect(pairs(graph, "declaresRoute", "name")).toEqual(["front_desk>refund", "refund>legal"]);
  expect(pairs(graph, "belongsToMAS", "name")).toContain("legal>shop");
  expect(names(graph, "AgentCall")).toEqual(["front_desk", "refund"]);
  expect(await findings(graph)).toEqual([]);
});

test("declarations merge like the rest of the structure", () => {
  const parts = [run("t1"), [graphSpan("t2")]];
  expect(bytesOf(mergeKg(parts.map((rows) => normalize(rows))))).toBe(bytesOf(normalize(parts.flat())));
});

test("a user's handler declares agents and routes", () => {
  const handlers = [
    { match: { name: "plan" }, kind: "graph", fields: { declaredAgents: "team", declaredRoutes: "routes" } },
  ];
  const rows = [span("plan", "g", [0, 1], { team: ["a", "b"], routes: [["a", "b"], ["b", "nobody"], 7] })];
  expect(pairs(normalize(rows, { handlers }), "declaresRoute", "name")).toEqual(["a>b"]);
});
