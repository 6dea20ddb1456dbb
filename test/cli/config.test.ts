import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { compareKg, loadConfig, normalize } from "../../src/index.ts";
import { fromPortable, modulesOf, toPortable } from "../../src/normalize/portable-handlers.ts";
import { configSchema } from "../../src/project/schema.ts";
import { cli, file, folder, jsonl } from "../support/files.ts";
import { span } from "../support/spans.ts";

const run = (trace = "t1", tokens = 100) => [
  span("acme/agent", "a", [0, 100], { "acme.agent": "desk", tenant: "north<b>" }, { trace }),
  span("acme/llm", "m", [1, 9], { "acme.model": "m1", "acme.in": tokens, "acme.out": 5 }, { trace, parent: "a" }),
  span("acme/tool", "t", [10, 20], { "acme.tool": "find", "acme.args": "SECRET", user: 7 }, { trace, parent: "a" }),
];
const spans = file(jsonl(run()));

const HANDLERS = `handlers:
  - { match: { attribute: acme.agent, equals: [desk, 7] }, kind: agent, fields: { name: acme.agent } }
  - { match: { name: acme/llm }, kind: llm, fields: { name: acme.model, inputTokens: [nothing, acme.in], outputTokens: acme.out } }
  - module: ./handlers.mjs
`;
const MODULE = `export default { match: { suffix: "/tool" }, read: (span) => ({ kind: "tool", name: span.attributes["acme.tool"] }) };`;

let projects = 0;
function project(yaml, files = {}) {
  const cwd = join(folder, `project-${++projects}`);
  mkdirSync(cwd);
  for (const [name, text] of Object.entries({ "otel-kg.yaml": yaml, "handlers.mjs": MODULE, ...files }))
    writeFileSync(join(cwd, name), text);
  return { cwd, path: join(cwd, "otel-kg.yaml"), cli: (...args) => cli(args, { cwd }) };
}

const callsOf = ({ nodes }) =>
  nodes.filter(({ spanId, node_type }) => spanId && node_type !== "Session").map(({ name }) => name);

test("commands, threads and code read the same spans with one project file", async () => {
  const own = project(`keep: [tenant, user]\n${HANDLERS}`);
  const { stdout } = own.cli("normalize", spans);
  const graph = JSON.parse(stdout);
  expect(callsOf(graph)).toEqual(["desk", "m1", "find"]);
  expect(graph.nodes.find(({ name }) => name === "m1").promptTokenCount).toBe(100);
  expect(
    graph.nodes.flatMap(({ node_type, keptAttributes }) => (keptAttributes ? [[node_type, ...keptAttributes]] : [])),
  ).toEqual([
    ["Session", "tenant=north<b>", "user=7"],
    ["AgentCall", "tenant=north<b>"],
    ["ToolCall", "user=7"],
  ]);
  expect(cli(["normalize", spans, "--config", own.path, "--threads", "2"]).stdout).toBe(stdout);
  expect(cli(["--config", own.path, "verify", spans, "--strict"]).status).toBe(0);
  expect(normalize(run(), await loadConfig(own.path)).nodes).toEqual(graph.nodes);
  expect(own.cli("report", spans, "-o", "-").stdout).toContain('["user","7"]');
});

test("rules and the gate's settings come from the file, and the command line wins", () => {
  const own = project(`rules: rules.yaml\ngate: { tokenTolerance: 300% }\n${HANDLERS}`, {
    "rules.yaml": "tools: { forbidden: [find] }",
  });
  expect(own.cli("check", spans).status).toBe(1);
  expect(own.cli("check", spans, "--rules", file("tools: { forbidden: [pay] }")).status).toBe(0);
  const costly = file(jsonl(run("t2", 300)));
  expect(own.cli("diff", costly, spans).status).toBe(0);
  expect(own.cli("diff", costly, spans, "--token-tolerance", "10%").status).toBe(1);
});

test.each([
  ["caseKey: a\nkep: [b]", /otel-kg.yaml:2: .*"kep"/],
  ["handlers:\n  - match: {}\n    kind: model", /otel-kg.yaml:3: .*handlers.0.kind/],
  ["handlers:\n  - match: {}\n    kind: llm\n    fields:\n      tokens: a", /otel-kg.yaml:5: .*tokens/],
  ["handlers:\n  - match: { equals: a }\n    kind: llm", /otel-kg.yaml:2: .*equals needs attribute/],
  ["\nhandlers:\n  - module: none.mjs", /otel-kg.yaml:3: .*none.mjs cannot be loaded/],
  ["gate:\n  tokenTolerance: 25", /otel-kg.yaml:2: .*25%/],
  ["keep: [a", /otel-kg.yaml:1: not valid YAML/],
])("%j is refused with its line", (yaml, message) => {
  expect(project(yaml).cli("verify", spans)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test("a file of comments sets nothing, and one that is named must exist", async () => {
  expect(await loadConfig(project("# nothing yet\n").path)).toEqual({});
  expect(cli(["verify", spans, "--config", "none.yaml"]).status).toBe(2);
});

test("a handler that throws is reported with its span, also with --skip-invalid", () => {
  const own = project(HANDLERS, {
    "handlers.mjs": 'export default { match: {}, read() { throw new Error("no luck"); } };',
  });
  const { status, stderr } = own.cli("verify", spans, "--skip-invalid");
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/^otel-kg: .*handler 3 failed on span t .* of trace t1: no luck\n$/),
  ]);
});

test("the handlers that the error proposes read the spans, and show no value", () => {
  const { status, stderr } = cli(["verify", spans]);
  expect(status).toBe(2);
  expect(stderr).not.toMatch(/SECRET|north|desk/);
  const graph = JSON.parse(project(stderr.slice(stderr.indexOf("\nhandlers:"))).cli("normalize", spans).stdout);
  expect(callsOf(graph)).toEqual(["desk", "m1", "find"]);
  expect(graph.nodes.find(({ name }) => name === "m1").totalTokenCount).toBe(105);
});

test("a job names a module only by its digest, and loads none that the worker lacks", async () => {
  const { handlers } = await loadConfig(project(HANDLERS).path);
  const sent = JSON.parse(JSON.stringify(toPortable(handlers)));
  expect(JSON.stringify(sent)).not.toContain("handlers.mjs");
  const received = await fromPortable(sent, modulesOf((await loadConfig(project(HANDLERS).path)).handlers));
  expect(callsOf(normalize(run(), { handlers: received }))).toEqual(["desk", "m1", "find"]);
  await expect(fromPortable(sent, {})).rejects.toThrow("this worker lacks");
  expect(toPortable([{ match: {}, read: () => undefined }])).toBeUndefined();
});

test("one name on two servers is two tools, and another server is a change", () => {
  const handlers = [{ match: { name: "search" }, kind: "tool", fields: { server: "host" } }];
  const graphOf = (...hosts) =>
    normalize(
      hosts.map((host, at) => span("search", `s${at}`, [10 * at, 10 * at + 5], { host })),
      { handlers },
    );
  const tools = graphOf("docs", "web").nodes.filter(({ node_type }) => node_type === "Tool");
  expect(tools.map(({ server }) => server).sort()).toEqual(["docs", "web"]);
  expect(compareKg(graphOf("docs"), graphOf("docs")).passed).toBe(true);
  const { passed, causes } = compareKg(graphOf("web"), graphOf("docs"));
  expect([passed, JSON.stringify(causes)]).toEqual([false, expect.stringContaining("server")]);
});

test("the published schema is that of the code", () => {
  expect(JSON.parse(readFileSync("schemas/otel-kg.schema.json", "utf8"))).toEqual(
    z.toJSONSchema(configSchema, { target: "draft-7", io: "input" }),
  );
});
