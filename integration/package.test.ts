import { execFileSync, execSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { folder } from "../test/support/files.ts";

const run = (command, cwd) => execSync(command, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });

/** A repository of the working tree, and a fresh clone of it. */
const origin = join(folder, "origin");
const clone = join(folder, "clone");
let firstCommand = "";
let tarball = "";

beforeAll(() => {
  const files = run("git ls-files -z --cached --others --exclude-standard").split("\0").filter(existsSync);
  for (const file of files) cpSync(file, join(origin, file));
  run("git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm test", origin);
  execFileSync("git", ["clone", "-q", origin, clone]);
  firstCommand = run(/```shell\n(.*)\n/.exec(readFileSync("README.md", "utf8"))[1], clone);
  tarball = join(clone, run("npm pack --silent", clone).trim().split("\n").at(-1));
});

test("the README's first command works on a fresh clone", () => {
  expect(firstCommand).toMatch(/agents +router.*PASSED/s);
});

test("publint and are-the-types-wrong accept the tarball", () => {
  expect(run(`npx publint --strict "${tarball}"`)).toContain("All good");
  expect(run(`npx attw "${tarball}" --profile esm-only`)).toContain("otel-kg");
});

test.each([
  ["a tarball", () => tarball],
  ["a git URL", () => `git+file://${origin}`],
])("installed from %s, the import, its types and the command work", (name, source) => {
  const project = join(folder, name.replaceAll(" ", "-"));
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "type": "module", "private": true }');
  run(`npm install "${source()}" @types/node@20`, project);
  const spans = "node_modules/otel-kg/fixtures/support-desk.jsonl";
  writeFileSync(
    join(project, "main.ts"),
    `import { inferRunId, type KgNode, loadOtelExport, normalize, toTurtle, verifyKg } from "otel-kg";
     const spans = await loadOtelExport("${spans}");
     const { nodes, edges } = normalize(spans);
     const first: KgNode | undefined = nodes[0];
     const report = await verifyKg(nodes, edges, inferRunId(spans), { engine: "standard", strict: true });
     console.log(report.ok, report.run_id, first?.node_type, (await toTurtle({ nodes, edges })).length > 0);`,
  );
  run(`"${resolve("node_modules/.bin/tsc")}" --strict --module nodenext --target es2023 --types node main.ts`, project);
  expect(run("node main.js", project)).toBe("true run-1 Session true\n");
  expect(existsSync(join(project, "node_modules/@opentelemetry"))).toBe(false);
  expect(() => run("npx otel-kg verify clickhouse:", project)).toThrow(/npm install @clickhouse\/client/);
  expect(() => run(`npx otel-kg push ${spans}`, project)).toThrow(/npm install falkordb/);
  expect(run(`npx otel-kg query ${spans} --named handoff-routes`, project)).toContain("router");
  expect(run(`npx otel-kg verify ${spans} --strict`, project)).toContain("PASSED");
});

test("otel-kg/live works with the user's own copy of the OpenTelemetry packages", () => {
  const project = join(folder, "live");
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "type": "module", "private": true }');
  run(`npm install "${tarball}" @types/node@20 @opentelemetry/api@1.9 @opentelemetry/sdk-trace-base@2.0`, project);
  writeFileSync(
    join(project, "main.ts"),
    `import { trace } from "@opentelemetry/api";
     import { BasicTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
     import { GraphExporter, traceAgent } from "otel-kg/live";
     const exporter = new GraphExporter();
     trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
     const answer: number = await traceAgent({ name: "a" }, (agent) => agent.tool({ name: "add" }, () => 1 + 1));
     console.log(answer, exporter.graph().edges.filter((edge) => edge.edge_type === "hasToolCall").length);`,
  );
  run(`"${resolve("node_modules/.bin/tsc")}" --strict --module nodenext --target es2023 --types node main.ts`, project);
  expect(run("node main.js", project)).toBe("2 1\n");
  expect(existsSync(join(project, "node_modules/otel-kg/node_modules/@opentelemetry"))).toBe(false);
});

test("the manual's example for Jest passes, and its types compile", () => {
  const project = join(folder, "jest");
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true }');
  run(`npm install "${tarball}" jest @types/node@20`, project);
  cpSync("fixtures", join(project, "fixtures"), { recursive: true });
  const section = readFileSync("docs/testing.md", "utf8").split("## Jest")[1];
  const block = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(section)[1];
  writeFileSync(join(project, "agent.jest.test.mjs"), block("js"));
  expect(run(`${block("shell").trim()} 2>&1`, project)).toMatch(/Tests: +1 passed/);
  const use = 'import { expect } from "@jest/globals";\nexpect({}).toSatisfyRules({ limits: { turns: 1 } });';
  writeFileSync(join(project, "typed.mts"), block("ts") + use);
  const tsc = `"${resolve("node_modules/.bin/tsc")}" --noEmit --strict --skipLibCheck --module nodenext --types node`;
  expect(run(`${tsc} typed.mts`, project)).toBe("");
});
