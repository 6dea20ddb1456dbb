import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { costOfRun, normalize, toMermaid, toSteps, validateTrace } from "../../src/index.ts";
import { cli, file, folder, jsonl } from "../support/files.ts";
import { agent, chat, smallRun } from "../support/spans.ts";
import { trace } from "../support/traces.ts";

const TASKS = Array.from({ length: 12 }, (_, at) => `t${at}`);
const rowsOf = (modelOf) =>
  TASKS.flatMap((task, at) => [
    agent("solver", `a${at}`, [at * 100, at * 100 + 50], {
      output: "yes",
      trace: task,
      attributes: { "session.id": task, "eval.task.id": task },
    }),
    chat(`m${at}`, [at * 100 + 1, at * 100 + 9], {
      parent: `a${at}`,
      trace: task,
      model: modelOf(at),
      tokens: [1000, 100 + at],
    }),
  ]);
file(jsonl(rowsOf(() => "gpt-4o")), "large.jsonl");
file(jsonl(rowsOf((at) => (at === 0 ? "<b>acme" : "gpt-4o-mini"))), "small.jsonl");
file(jsonl(TASKS.map((task_id) => trace([], "yes", { task_id, input_tokens: 9, output_tokens: 1 }))), "stored.jsonl");
file('prices:\n  "*acme": { input: 1000, output: 0 }\n', "prices.yaml");
file(
  JSON.stringify(TASKS.map((task_id) => ({ task_id, dependencies: { a: ["yes"] }, symptom: "a", root_cause: "yes" }))),
  "tasks.json",
);
mkdirSync(join(folder, "gold"));
for (const task of TASKS) file("answer\nyes\n", `gold/${task}.csv`);

const json = (...args) => JSON.parse(cli([...args, "--format", "json"]).stdout);
const SMALL = {
  dollars: 0.0023496,
  recordedCalls: 0,
  pricedCalls: 11,
  leftOut: [{ reason: "no_price", model: "<b>acme", calls: 1 }],
};

test("verify gives the cost and what it leaves out, the same from shards and threads", () => {
  expect(cli(["verify", "small.jsonl"]).stdout).toContain(
    "  cost        at least $0.00235, leaving out 1 call with no known price (<b>acme)\n",
  );
  expect(json("verify", "small.jsonl").cost).toEqual(SMALL);
  expect(json("verify", "small.jsonl", "--threads", "2").cost).toEqual(SMALL);
  const shards = ["1/2", "2/2"].map((shard) => file(JSON.stringify(json("verify", "small.jsonl", "--shard", shard))));
  expect(json("merge", ...shards).cost).toEqual(SMALL);
});

test("the project file's prices reach each command, and shards of other prices are not merged", () => {
  const own = ["--config", "prices.yaml"];
  const total = { dollars: 1.0023496, recordedCalls: 0, pricedCalls: 12, leftOut: [] };
  expect(json("verify", "small.jsonl", "--threads", "2", ...own).cost).toEqual(total);
  expect(json("eval", "small.jsonl", "--gold", "gold", ...own).summary.cost_total).toEqual(total);
  expect(json("ground", "small.jsonl", "--tasks", "tasks.json", ...own)[0].cost_total).toEqual(total);
  const shards = [
    json("verify", "small.jsonl", "--shard", "1/2"),
    json("verify", "small.jsonl", "--shard", "2/2", ...own),
  ];
  expect(cli(["merge", ...shards.map((shard) => file(JSON.stringify(shard)))]).stderr).toContain(
    "not shards of one job",
  );
});

test("eval gives each task all of its cost or none, also from the traces that it saved", () => {
  const { summary, tasks } = json("eval", "small.jsonl", "--gold", "gold", "-o", "saved");
  expect(tasks.slice(0, 2).map(({ cost }) => cost)).toEqual([null, 0.0002106]);
  expect(summary).toMatchObject({ cost: expect.closeTo(0.0002136, 9), cost_total: SMALL, cost_unknown: ["t0"] });
  expect(json("eval", "saved", "--gold", "gold").summary).toEqual(summary);
  expect(cli(["eval", "saved", "--gold", "gold", "--format", "markdown"]).stdout).toContain(
    "The cost is at least $0.00235 in all, leaving out 1 call with no known price (`<b>acme`). The means leave out 1 task of unknown cost",
  );
});

test("ab pairs the tasks whose cost is known in both runs", () => {
  const { cost, better } = json("ab", "large.jsonl", "small.jsonl", "--gold", "gold");
  expect(better).toBeNull();
  expect(cost).toMatchObject({
    tasks: 11,
    cheaper: "b",
    a: expect.closeTo(0.00356, 9),
    difference: expect.closeTo(-0.0033464, 9),
  });
  expect(cost.interval[0]).toBeLessThan(cost.difference);
  expect(cost.interval[1]).toBeGreaterThan(cost.difference);
  expect(cli(["ab", "small.jsonl", "large.jsonl", "--gold", "gold"]).stdout).toContain(
    "A is cheaper: B − A is +$0.00335 a task on 11 tasks (95% interval +$0.0033",
  );
  expect(json("ab", "large.jsonl", "large.jsonl", "--gold", "gold").cost).toMatchObject({
    cheaper: null,
    interval: [0, 0],
  });
});

test("step traces without usage by model have an unknown cost", () => {
  expect(json("ab", "stored.jsonl", "large.jsonl", "--gold", "gold")).toMatchObject({
    cost: null,
    a: { cost: null, tokens: 10 },
    cost_unknown: { a: TASKS, b: [] },
  });
  const { stdout } = cli(["ground", "stored.jsonl", "large.jsonl", "--tasks", "tasks.json"]);
  expect(stdout).toMatch(/\| large\.jsonl .*\| \$0\.00356 \|\n/);
  expect(stdout).toMatch(/\| stored\.jsonl .*\| +– \|\n/);
  expect(stdout).toContain("The cost of stored.jsonl is unknown: no trace has usage by model");
});

test("a step trace holds usage by model and no price, and a wrong row is refused", () => {
  const [made] = toSteps(normalize(rowsOf(() => "gpt-4o").slice(0, 2)));
  expect(made.model_usage).toEqual([{ model: "gpt-4o", calls: 1, input_tokens: 1000, output_tokens: 100 }]);
  const foreign = { ...made, model_usage: { total: "9" } };
  expect([validateTrace(foreign).valid, costOfRun([foreign]).cost]).toEqual([true, null]);
});

test("only a command that needs a price from the table loads it", () => {
  const spy = file(
    'process.on("exit", () => Object.keys(require.cache).some((path) => path.includes("genai-prices")) && console.error("LOADED"));',
    "spy.cjs",
  );
  const loads = (...args) => {
    const { status, stderr } = cli(args, { env: { ...process.env, NODE_OPTIONS: `--require ${spy}` } });
    expect(status, stderr).toBe(0);
    return stderr.includes("LOADED");
  };
  file("limits: { tokens: 100000 }\n", "rules.yaml");
  file('prices:\n  "*": { input: 1, output: 1 }\n', "all.yaml");
  // Only the package can tell which model this is.
  file(jsonl(rowsOf(() => "gpt-4o-20240806")), "dated.jsonl");
  expect(loads("verify", "dated.jsonl")).toBe(true);
  for (const args of [
    ["verify", "large.jsonl"],
    ["verify", "dated.jsonl", "--config", "all.yaml"],
    ["normalize", "dated.jsonl"],
    ["check", "dated.jsonl", "--rules", "rules.yaml"],
    ["query", "dated.jsonl", "--named", "tokens-by-agent"],
    ["turns", "dated.jsonl"],
    ["steps", "dated.jsonl"],
    ["baseline", "dated.jsonl", "-o", "baseline.json"],
  ])
    expect(loads(...args), args.join(" ")).toBe(false);
});

test("an inferred handoff is marked in the summaries and in Mermaid, and a stated one is not", () => {
  const path = file(jsonl(smallRun()));
  expect(cli(["verify", path]).stdout).toContain("planner → writer (inferred)\n");
  expect(cli(["normalize", path, "-o", "graph.json"]).stderr).toContain("planner → writer (inferred)\n");
  expect(cli(["merge", file(JSON.stringify(json("verify", path, "--shard", "1/1")))]).stdout).toContain(
    "writer (inferred)\n",
  );
  const graph = normalize(smallRun());
  expect(toMermaid(graph)).toContain('"hands off ×1 (inferred)"');
  const handoff = graph.edges.find(({ edge_type }) => edge_type === "handsOffTo");
  const stated = { ...handoff, id: "stated", inferred: undefined };
  expect(toMermaid({ ...graph, edges: [...graph.edges, stated] })).toContain('"hands off ×2 (1 of 2 inferred)"');
  expect(toMermaid({ ...graph, edges: graph.edges.map((edge) => (edge === handoff ? stated : edge)) })).toContain(
    '"hands off ×1"',
  );
});
