import { spawnSync } from "node:child_process";
import { existsSync, linkSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CLI, cli, file, folder, jsonl } from "../support/files.ts";
import { agent, chat, smallRun, tool } from "../support/spans.ts";

const read = (name) => readFileSync(`${folder}/${name}`, "utf8");
const OTEL_KG = `"${process.execPath}" "${CLI}"`;
const run = (program, ...args) => spawnSync(program, args, { cwd: folder, encoding: "utf8" });
const shell = (line) => run("sh", "-c", line);
file(jsonl(smallRun()), "spans.jsonl");

describe.skipIf(!existsSync("/dev/full"))("standard output", () => {
  const commands = ["normalize", "report -o -", "baseline -o -", "steps --format json", "turns --format json"];

  test.each([...commands, "verify --format json", "verify --help"])(
    "%s is exit 2 when a write is cut short",
    (args) => {
      const { status, stderr } = shell(`ulimit -f 1; ${OTEL_KG} ${args} spans.jsonl > cut`);
      expect([status, stderr]).toEqual([2, expect.stringContaining("standard output cannot be written")]);
    },
  );

  test.each(["query --named tokens-by-agent", "verify", "--version"])("%s is exit 2 on a full disk", (args) => {
    expect(shell(`${OTEL_KG} ${args} spans.jsonl > /dev/full 2>&1`).status).toBe(2);
  });

  test.each([
    ["baseline", "-", ">>"],
    ["baseline", "/dev/stdout", ">>"],
    ["normalize", "/dev/fd/1", ">>"],
    ["normalize", "/dev/fd/3", "3>>"],
    ["report", "/dev/stdout", ">>"],
  ])("%s -o %s adds to a log", (command, output, redirect) => {
    file("before\n", "log");
    expect(shell(`${OTEL_KG} ${command} spans.jsonl -o ${output} ${redirect} log`).status).toBe(0);
    const piped = cli([command, "spans.jsonl", "-o", "/dev/stdout"]);
    expect([piped.status, read("log")]).toEqual([0, `before\n${piped.stdout}`]);
  });
});

describe("no command overwrites its input", () => {
  mkdirSync(`${folder}/run`);
  file(read("spans.jsonl"), "run/spans.json");
  symlinkSync("run/spans.json", `${folder}/soft`);
  symlinkSync("run", `${folder}/linked`);
  linkSync(`${folder}/run/spans.json`, `${folder}/hard`);
  file("", "shapes.ttl");
  cli(["normalize", "spans.jsonl", "-o", "kg.json"]);
  cli(["steps", "spans.jsonl", "-o", "saved"]);
  cli(["baseline", "spans.jsonl", "-o", "kept/run-1.jsonl"]);

  test.each([
    "normalize run -o run/spans.json",
    "normalize linked -o soft",
    "normalize - -o soft < hard",
    "normalize run >> hard",
    "normalize kg.json --content none -o kg.json",
    "baseline run -o hard",
    "report spans.jsonl --against linked -o run/spans.json",
    "report spans.jsonl --shapes shapes.ttl -o shapes.ttl",
    "steps saved/normalized_traces -o saved",
    "test kept/run-1.jsonl --recordings kept -- true",
  ])("%s", (args) => {
    expect(shell(`${OTEL_KG} ${args}`)).toMatchObject({ status: 2, stderr: expect.stringContaining("an input too") });
    expect(read("run/spans.json")).toBe(read("spans.jsonl"));
  });
});

describe.skipIf(!/util-linux/.test(run("script", "--version").stdout))("control characters", () => {
  const odd = "x\x1b]0;t\x07\x9b31m\x7f";
  const rows = [
    agent(odd, "a1", [0, 100], { input: odd, output: odd }),
    chat("m1", [5, 30], { parent: "a1", model: odd, input: odd }),
    tool(odd, "t1", [35, 50], { parent: "a1", input: odd, output: odd }),
  ];
  file(jsonl(rows), "odd.jsonl");
  const names = "query --sparql 'SELECT ?name { ?tool mas:name ?name }'";
  /** What a terminal gets, without the product's own clearing of the progress line. */
  const onTerminal = (args) =>
    run("script", "-qc", `${OTEL_KG} ${args} odd.jsonl`, "/dev/null").stdout.replaceAll("\r\x1b[K", "");

  test.each([
    ...["json", "jsonld", "turtle", "nquads", "mermaid"].map((format) => `normalize --format ${format}`),
    ...["table", "csv", "json"].map((format) => `${names} --format ${format}`),
    "normalize -o /dev/tty",
    "steps --show-text",
    "turns --format json",
    "baseline -o -",
    "report -o -",
    `verify '--${odd}'`,
  ])("never reach a terminal from %s", (args) => {
    const shown = onTerminal(args);
    expect(shown).toContain("31m");
    expect(shown).not.toMatch(/[^\P{Cc}\r\n\t]/u);
  });

  test("mean the same in JSON on a terminal, and stay as they are in a pipe", () => {
    expect(JSON.parse(onTerminal(`${names} --format json`))).toContainEqual({ name: odd });
    expect(shell(`${OTEL_KG} ${names} --format csv odd.jsonl`).stdout).toContain(odd);
  });
});
