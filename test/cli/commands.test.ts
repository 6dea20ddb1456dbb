import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Parser } from "n3";
import { describe, expect, test } from "vitest";
import { normalize, toJsonLd, toNQuads } from "../../src/index.ts";
import { SHAPE_PREFIXES } from "../support/arbitraries.ts";
import { CLI, cli, file, folder, jsonl } from "../support/files.ts";
import { legacyDocument } from "../support/legacy.ts";
import { agent, chat, failed, smallRun, span, tool } from "../support/spans.ts";

const { nodes, edges } = normalize(smallRun());
const spans = file(jsonl(smallRun()), "spans.jsonl");
const graph = file(JSON.stringify({ formatVersion: 1, nodes, edges }), "kg.json");
const broken = file(`${jsonl(smallRun())}{"SpanId": "SECRET`, "broken.jsonl");
const messy = file(
  jsonl([
    ...smallRun(),
    chat("lost", [300, 310]),
    tool("pay", "t9", [191, 199], { parent: "a2", ...failed("SECRET") }),
    span("GET", "g", [0, 1]),
  ]),
);

describe("normalize", () => {
  test("prints the library's graph, from a file, several files or standard input", async () => {
    const halves = [smallRun().slice(3), smallRun().slice(0, 3)].map((rows) => file(jsonl(rows)));
    const runs = [
      cli(["normalize", spans]),
      cli(["normalize", ...halves]),
      cli(["normalize", "-"], { input: gzipSync(jsonl(smallRun())) }),
    ];
    expect(JSON.parse(runs[0].stdout)).toStrictEqual({ formatVersion: 1, nodes, edges });
    for (const run of runs) expect(run).toMatchObject({ status: 0, stdout: runs[0].stdout, stderr: "" });
  });

  test("writes each RDF format", async () => {
    const output = (format) => cli(["normalize", spans, "--format", format]).stdout;
    expect(JSON.parse(output("jsonld"))).toEqual(toJsonLd({ nodes, edges }));
    cli(["normalize", spans, "-o", "run.ttl"]);
    expect(readFileSync(`${folder}/run.ttl`, "utf8")).toBe(output("turtle"));
    expect(output("nquads")).toBe(await toNQuads({ nodes, edges }));
    expect(new Parser().parse(output("turtle"))).toHaveLength(output("nquads").trim().split("\n").length);
  });

  test.each([[spans], [graph], [file(JSON.stringify(legacyDocument()))]])(
    "--content none leaves no recorded text (%#)",
    (input) => {
      expect(cli(["normalize", input]).stdout).toContain("SECRET");
      const run = cli(["normalize", input, "--content", "none", "-o", "out/kg.json"]);
      expect(run).toMatchObject({
        status: 0,
        stdout: "",
        stderr: expect.stringMatching(/planner ×1.*Wrote \d+ nodes/s),
      });
      expect(readFileSync(`${folder}/out/kg.json`, "utf8")).not.toContain("SECRET");
    },
  );

  test("leaves an existing file whole when it fails, and never overwrites its spans", () => {
    expect(cli(["normalize", broken, "-o", file("before", "kept.json")]).status).toBe(2);
    expect(readFileSync(`${folder}/kept.json`, "utf8")).toBe("before");
    expect(cli(["normalize", spans, "-o", "spans.jsonl"]).status).toBe(2);
    expect(readFileSync(spans, "utf8")).toBe(jsonl(smallRun()));
  });

  test("stops quietly when its reader does", () => {
    const many = file(jsonl(Array.from({ length: 2000 }, (_, n) => agent("a", `${n}`, [n, n + 1]))));
    const run = spawnSync(
      "bash",
      ["-c", 'set -o pipefail; "$0" "$1" normalize "$2" | head -c 9', process.execPath, CLI, many],
      { encoding: "utf8" },
    );
    expect(run).toMatchObject({ status: 0, stdout: '{"formatV', stderr: "" });
  });
});

describe("verify", () => {
  test("says what ran, what was skipped, and each finding with its span and remedy", () => {
    expect(cli(["verify", messy])).toMatchObject({
      status: 0,
      stderr: "",
      stdout: `Session s1 of shop: 8 calls
  agents      planner ×1
              writer ×1
  models      gpt-4o ×3
              claude ×1
  tools       pay ×1 (1 failed)
              search ×1
  handoffs    planner → writer (inferred)
  tokens      40 in, 20 out
  cost        at least $0.000225, leaving out 1 call with no known price (claude)
  failures    tool pay, span t9 (recovered)

9 spans: 8 used, 0 merged, 1 skipped
  skipped     GET ×1

warning missing_owner ×1
  span lost: model call "gpt-4o" belongs to no agent
  → Make the call inside an agent's span, or name its agent with gen_ai.agent.name (functionId in the Vercel AI SDK).

PASSED: 0 violations, 1 warning
`,
    });
    expect(cli(["verify", messy, "--strict"])).toMatchObject({ status: 1, stdout: expect.stringContaining("FAILED") });
  });

  test("prints the report and the coverage as JSON", () => {
    const report = JSON.parse(cli(["verify", spans, "--format", "json", "--engine", "standard"]).stdout);
    expect(report).toMatchObject({ ok: true, run_id: "s1", shacl: { skipped: false }, coverage: { spans: 6 } });
  });

  test("takes graph documents, alone or together", () => {
    const other = file(cli(["normalize", file(jsonl([agent("planner", "x", [0, 1], { trace: "t2" })]))]).stdout);
    expect(cli(["verify", graph, other, "--strict"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("2 sessions"),
    });
    expect(cli(["verify", file(JSON.stringify({ formatVersion: 1, nodes: nodes.slice(1), edges }))]).status).toBe(1);
    expect(cli(["verify", file('{"formatVersion": 1, "nodes": [], "edges": []}')]).status).toBe(1);
  });

  test("shows a user's shapes the recorded text, and prints none of it", () => {
    const shapes = file(
      `${SHAPE_PREFIXES} ex:Clean sh:targetClass mas:State ; sh:property [ sh:path mas:content ; sh:maxLength 12 ] .`,
    );
    const run = cli(["verify", spans, "--shapes", shapes]);
    expect(run).toMatchObject({ status: 1, stdout: expect.stringContaining("violation custom_shape") });
    expect(run.stdout).not.toContain("SECRET");
  });

  test("keeps a name from steering the terminal", () => {
    const name = "\x1b[2J\nPASSED\u202e";
    const evil = file(jsonl([tool(name, name, [0, 1], { ServiceName: name, ...failed() }), span(name, "x", [0, 1])]));
    for (const args of [
      ["verify", evil],
      ["diff", evil, spans, "--strict"],
    ]) {
      const { stdout } = cli(args);
      expect(stdout).toContain("\\u001b[2J\\u000aPASSED\\u202e");
      expect(stdout).not.toContain("\x1b");
    }
  });
});

describe("diff", () => {
  test("passes spans against their baseline, and fails a change", () => {
    expect(cli(["diff", spans, graph, "--strict"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("PASSED"),
    });
    expect(cli(["diff", messy, graph])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/changed +pay: in 0% of sessions before, 100% now; span t9/),
    });
  });

  test("takes a tolerance", () => {
    const costly = file(jsonl(smallRun()).replaceAll('prompt_tokens":"10"', 'prompt_tokens":"16"'));
    expect(
      [[], ["--token-tolerance", "70%"], ["--token-tolerance", "70"]].map(
        (flags) => cli(["diff", costly, spans, ...flags]).status,
      ),
    ).toEqual([1, 0, 2]);
  });

  test("could not evaluate all against a document of norm", () => {
    expect(cli(["diff", spans, file(JSON.stringify(legacyDocument()))])).toMatchObject({
      status: 2,
      stdout: expect.stringContaining("NOT JUDGED"),
    });
  });
});

test("--skip-invalid goes on, with a warning that fails --strict and stays in the graph", () => {
  const run = cli(["verify", broken, "--skip-invalid", "--format", "json"]);
  expect(run).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("broken.jsonl:7: the JSON value is cut short"),
  });
  expect(JSON.parse(run.stdout)).toMatchObject({
    coverage: { spans: 6, invalidRows: 1 },
    shacl: { warnings: [{ code: "invalid_rows" }] },
  });
  expect(cli(["verify", broken, "--skip-invalid", "--strict"]).status).toBe(1);
  expect(cli(["verify", file(cli(["normalize", broken, "--skip-invalid"]).stdout), "--strict"]).status).toBe(1);
  expect([[], ["--strict"]].map((flags) => cli(["diff", broken, spans, "--skip-invalid", ...flags]).status)).toEqual([
    2, 1,
  ]);
});

test.each([
  [["verify", broken], /broken.jsonl:7: the JSON value is cut short/],
  [["verify", file("", "empty.jsonl")], /empty.jsonl: the file is empty/],
  [
    ["normalize", file(jsonl([span("GET", "1", [0, 1])]), "http.jsonl")],
    /http.jsonl: none of the 1 span is recognised/,
  ],
  [["verify", "absent.jsonl"], /absent.jsonl: cannot be read/],
  [["verify", spans, graph], /cannot be read as one run/],
  [["verify", spans, "--shapes", "absent.ttl"], /absent.ttl: cannot be read/],
  [["normalize", spans, "-o", `${spans}/kg.json`], /cannot be written/],
  [["verify", spans, "--format", "xml"], /Allowed choices are text, json/],
  [["diff", "-", "-"], /only once/],
  [["diff", spans], /missing required argument/],
  [["frobnicate"], /unknown command/],
  [[], /Usage/],
])("exit 2 with a message and no stack (%#)", (args, message) => {
  const run = cli(args);
  expect(run).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect(run.stderr).not.toMatch(/\n\s+at |SECRET/);
});

test("every command has help with an example", () => {
  const commands = [...cli(["--help"]).stdout.matchAll(/^ {2}(\w+) \[options\]/gm)].map((match) => match[1]);
  expect(commands).toEqual(expect.arrayContaining(["normalize", "verify", "diff"]));
  for (const command of commands) {
    expect(cli([command, "--help"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(`Examples:\n  otel-kg ${command} `),
    });
  }
});
