import { once } from "node:events";
import { createServer } from "node:http";
import { describe, test } from "vitest";
import { startValkey } from "./valkey-server.ts";
import { spawnCommand } from "./workers.ts";

const SUBMIT = ["submit", "clickhouse:?from=2026-01-01", "--shards", "2"];

/** A queue of the test's own, and a ClickHouse that never answers, so that a shard stays in hand. */
async function setUp(onTestFinished) {
  const queue = await startValkey();
  const clickHouse = createServer().listen(0, "127.0.0.1");
  await once(clickHouse, "listening");
  const env = { REDIS_URL: queue.url, CLICKHOUSE_URL: `http://127.0.0.1:${clickHouse.address().port}` };
  onTestFinished(() => {
    queue.stop();
    clickHouse.close();
  });
  const start = (...args) => {
    const command = spawnCommand(env, ...args);
    onTestFinished(() => command.child.kill("SIGKILL"));
    return command;
  };
  return { queue, clickHouse, start };
}

describe.concurrent.each([
  ["is killed", "stop"],
  ["falls silent", "freeze"],
])("the queue %s", { timeout: 90_000 }, (_, lose) => {
  test("before submit and worker start: they say so and exit with 2", async ({ expect, onTestFinished }) => {
    const { queue, start } = await setUp(onTestFinished);
    queue[lose]();
    for (const command of [start(...SUBMIT), start("worker")])
      expect([await command.exit, command.log]).toEqual([
        [2, null],
        expect.stringMatching(/^otel-kg: the queue of REDIS_URL .*\n$/),
      ]);
  });

  test("in a run: submit says so and exits with 2, or ends on SIGTERM", async ({ expect, onTestFinished }) => {
    const { queue, start } = await setUp(onTestFinished);
    const [left, stopped] = [start(...SUBMIT), start(...SUBMIT)];
    for (const command of [left, stopped]) await command.says(/no worker/);
    queue[lose]();
    if (lose === "stop") await stopped.says(/connection to the queue of REDIS_URL broke/);
    stopped.child.kill("SIGTERM");
    expect([await stopped.exit, stopped.log]).toEqual([[2, null], expect.stringMatching(/interrupted\n$/)]);
    expect([await left.exit, left.log]).toEqual([
      [2, null],
      expect.stringMatching(/has not answered for 20 seconds\n$/),
    ]);
  });

  test("a worker ends on SIGTERM, idle or with a shard in hand", async ({ expect, onTestFinished }) => {
    const { queue, clickHouse, start } = await setUp(onTestFinished);
    const asked = once(clickHouse, "request");
    const workers = [start("worker"), start("worker")];
    start(...SUBMIT.with(-1, "1"));
    await Promise.all([asked, ...workers.map((worker) => worker.says(/waiting for shards/))]);
    queue[lose]();
    if (lose === "stop") for (const worker of workers) await worker.says(/the queue of REDIS_URL failed/);
    for (const { child } of workers) child.kill("SIGTERM");
    for (const worker of workers)
      expect([await worker.exit, worker.log]).toEqual([[0, null], expect.stringContaining("stopping now")]);
  });
});
