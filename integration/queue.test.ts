import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, expect, test } from "vitest";
import { generateRows } from "../bench/generate.ts";
import { SHAPE_PREFIXES } from "../test/support/arbitraries.ts";
import { cliAsync, file } from "../test/support/files.ts";
import { agent, chat, failed, tool } from "../test/support/spans.ts";
import { startClickHouse } from "./clickhouse-server.ts";
import { openReader } from "./stored-graph.ts";
import { startValkey } from "./valkey-server.ts";
import { spawnWorker } from "./workers.ts";

const [clickHouse, queue, store] = await Promise.all([
  startClickHouse(),
  startValkey(),
  startValkey({ falkorDb: true }),
]);
const reader = await openReader(store.url);
const env = { ...clickHouse.env, REDIS_URL: queue.url, FALKORDB_URL: store.url };
const faulty = [
  chat("m", [0, 1], { trace: "lone", tokens: [], input: "SECRET" }),
  tool("pay", "t", [2, 3], { trace: "lone", ...failed("SECRET") }),
  agent("desk", "a", [0, 9], { trace: "scored", attributes: { "review.stars": 0.75 } }),
];
clickHouse.fill("otel_traces", "Map", [...generateRows({ seed: 1, rounds: 60, wordiness: 0.1 }), ...faulty]);

const QUERY = "clickhouse:?from=2026-01-01";
const shapes = file(
  `${SHAPE_PREFIXES} <urn:s> sh:targetClass mas:ToolCall ; sh:property [ sh:path mas:success ; sh:hasValue true ] .`,
);
const alone = await cliAsync(["verify", QUERY, "--shapes", shapes], env);
await cliAsync(["push", QUERY, "--graph", "alone"], env);
const { send } = clickHouse;

const workers = [];
async function worker() {
  workers.push(await spawnWorker(env, "--stall-seconds", "2"));
  return workers.at(-1);
}

afterEach(async () => {
  clickHouse.send = send;
  for (const { child } of workers) child.kill("SIGKILL");
  await Promise.all(workers.splice(0).map(({ exit }) => exit));
});
afterAll(async () => {
  await reader.close();
  for (const server of [clickHouse, queue, store]) server.stop();
});

// The submitter needs only the queue.
const submit = (graph, shards = 4) =>
  cliAsync(["submit", QUERY, "--shards", `${shards}`, "--shapes", shapes, "--push", "--graph", graph], {
    REDIS_URL: queue.url,
  });

async function expectSameAsAlone(run, graph) {
  expect(await run).toMatchObject({ status: 1, stdout: alone.stdout });
  expect(await reader.dump(graph)).toEqual(await reader.dump("alone"));
}

test("two workers, one killed while it stores, give the report and the graph of one process", async () => {
  const victim = await worker();
  const run = submit("killed");
  await victim.says(/started/);
  while ((await reader.ask("killed", "MATCH (n) RETURN count(n) AS nodes"))[0].nodes === 0) await sleep(5);
  victim.child.kill("SIGKILL");
  const survivor = await worker();
  await expectSameAsAlone(run, "killed");
  expect([victim.log.includes("done"), survivor.log.match(/done/g).length]).toEqual([false, 4]);
});

test("so do two workers after the queue drops its connections", async () => {
  const [first] = [await worker(), await worker()];
  const run = submit("dropped");
  await first.says(/started/);
  for (let drops = 0; drops < 3; drops++) {
    expect(await queue.client.call("CLIENT", "KILL", "TYPE", "normal", "SKIPME", "yes")).toBeGreaterThan(0);
    await sleep(500);
  }
  await expectSameAsAlone(run, "dropped");
});

test("a query that breaks off once is tried again, and the queue holds no credentials and no recorded text", async () => {
  const commands = [];
  const monitor = await queue.client.monitor();
  monitor.on("monitor", (_, args) => /^(auth|hello)$/i.test(args[0]) || commands.push(args.join(" ")));
  clickHouse.send = (response) => {
    clickHouse.send = send;
    response.write("{", () => response.destroy());
  };
  const only = await worker();
  await expectSameAsAlone(submit("retried", 2), "retried");
  monitor.disconnect();
  expect(only.log).toMatch(/shard 1\/2 failed: .*the query failed/);
  expect(commands.join("\n")).toMatch(/^(?!.*(s3cret|SECRET|parcel left)).*otel_traces.*missing_usage/s);
  only.child.kill("SIGTERM");
  expect(await only.exit).toEqual([0, null]);
});

test("--score-key reaches the workers' graph", async () => {
  await worker();
  await cliAsync(["submit", QUERY, "--shards", "2", "--push", "--graph", "scored", "--score-key", "review.stars"], env);
  const scores = "MATCH (n:Session) WHERE n.score IS NOT NULL RETURN n.score AS score";
  expect([await reader.ask("scored", scores), await reader.ask("alone", scores)]).toEqual([[{ score: 0.75 }], []]);
});

test.each(["-client|list", "-@dangerous"])("submit and worker run as a user with %s", async (rule) => {
  await queue.client.call("ACL", "SETUSER", "limited", "reset", "on", ">s3cret", "~*", "&*", "+@all", rule);
  const limited = { ...env, REDIS_URL: queue.url.replace("//:", "//limited:") };
  workers.push(await spawnWorker(limited));
  expect(await cliAsync(["submit", QUERY, "--shards", "2", "--shapes", shapes], limited)).toMatchObject({
    status: 1,
    stdout: alone.stdout,
    stderr: expect.not.stringContaining("no worker"),
  });
});

test("a worker that gets SIGTERM finishes its shard first", async () => {
  const only = await worker();
  clickHouse.send = async (...args) => {
    clickHouse.send = send;
    only.child.kill("SIGTERM");
    await only.says(/stopping after/);
    // Longer than a silent queue would be waited for.
    await sleep(4000);
    send(...args);
  };
  expect(await cliAsync(["submit", QUERY, "--shards", "1", "--shapes", shapes], env)).toMatchObject({
    stdout: alone.stdout,
  });
  expect([await only.exit, only.log.includes("1/1 done")]).toEqual([[0, null], true]);
});

test("a shard that fails for good fails the run by name", async () => {
  clickHouse.send = (response, body) => response.end(body.includes('"lone"') ? "{" : body);
  await worker();
  expect(await submit("failing", 3)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/shard \d\/3 failed for good: .*the query failed/),
  });
});

test.each([
  [
    ["worker"],
    { ...env, REDIS_URL: queue.url.replace("s3cret", "wr0ng") },
    /the queue of REDIS_URL failed: WRONGPASS(?!.*wr0ng)/,
  ],
  [["worker"], { REDIS_URL: queue.url }, /set CLICKHOUSE_URL/],
  [["submit", "spans.jsonl", "--shards", "2"], env, /workers read from ClickHouse/],
  [["submit", QUERY, "--shards", "2"], {}, /set REDIS_URL/],
])("exit 2 with a message (%#)", async (args, given, message) => {
  expect(await cliAsync(args, given)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test("workers use the project file's handlers, and refuse a run whose module they lack", async () => {
  file('export default { match: { name: "pay.tool" }, read: () => ({ kind: "tool", name: "from-code" }) };', "own.mjs");
  const config = file("handlers:\n  - module: own.mjs\n  - { match: { name: desk.agent }, kind: processing }\n");
  const run = () => cliAsync(["submit", QUERY, "--shards", "2", "--config", config], { REDIS_URL: queue.url });
  const lacking = await worker();
  expect(await run()).toMatchObject({ status: 2, stderr: expect.stringContaining("this worker lacks") });
  lacking.child.kill("SIGTERM");
  await lacking.exit;
  workers.push(await spawnWorker(env, "--config", config));
  const { stdout } = await cliAsync(["verify", QUERY, "--config", config], env);
  expect(stdout).toContain("from-code");
  expect(await run()).toMatchObject({ status: 0, stdout });
});
