import { resolve } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { loadOtelExport, normalize } from "../src/index.ts";
import { GraphStore } from "../src/store.ts";
import { healthyRun } from "../test/support/arbitraries.ts";
import { cli, cliAsync, file, jsonl } from "../test/support/files.ts";
import { agent, chat, judgedRun, smallRun, span, tool } from "../test/support/spans.ts";
import { openReader } from "./stored-graph.ts";
import { startValkey } from "./valkey-server.ts";

const server = await startValkey({ falkorDb: true });
process.env.FALKORDB_URL = server.url;
const { ask, dump, close } = await openReader(server.url);
afterAll(() => close().then(server.stop));

let graphs = 0;

/** Pushes one graph after another, and gives what is then stored. */
async function stored(loads, content = "none") {
  const graph = `graph-${++graphs}`;
  const store = await GraphStore.open({ graph, content });
  for (const rows of loads) await store.push(normalize(rows));
  await store.close();
  return dump(graph);
}

const files = ["support-desk", "vercel-ai", "langgraph", "openai-agents-handoff"].map((name) =>
  resolve(`fixtures/${name}.jsonl`),
);

test("push stores every node and edge, and a second load changes nothing", async () => {
  const { nodes, edges } = normalize(await loadOtelExport(files));
  expect(cli(["push", ...files])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Wrote 4 sessions"),
  });
  const first = await dump("otel_kg");
  expect([first.nodes.length, first.edges.length]).toEqual([nodes.length, edges.length]);
  expect(cli(["push", ...files]).stdout).toMatch(/^Wrote 0 sessions .0 nodes.*; 4 unchanged/);
  expect(await dump("otel_kg")).toEqual(first);
  // The same holds where the first load was cut off before it could say that it was complete.
  await ask("otel_kg", "MATCH (n:Session) SET n._loaded = NULL");
  expect(cli(["push", ...files]).stdout).toContain("0 unchanged");
  expect(await dump("otel_kg")).toEqual(first);
});

test("Cypher gives the totals that verify prints", async () => {
  const [{ input, output, calls, failed }] = await ask(
    "otel_kg",
    `MATCH (n) WHERE (n:AgentCall OR n:LLMCall OR n:ToolCall OR n:ProcessingCall) AND n.synthetic IS NULL
     RETURN sum(n.promptTokenCount) AS input, sum(n.completionTokenCount) AS output, count(n) AS calls, sum(CASE WHEN n.success = false THEN 1 ELSE 0 END) AS failed`,
  );
  const [{ name, count }] = await ask(
    "otel_kg",
    "MATCH (:LLMCall)-[:executesLLM]->(m:LLM) RETURN m.name AS name, count(*) AS count ORDER BY count DESC",
  );
  const { stdout } = cli(["verify", ...files]);
  for (const text of [
    `${input.toLocaleString("en")} in, ${output} out`,
    `: ${calls} calls`,
    `${name} ×${count}`,
    `(${failed} failed)`,
  ])
    expect(stdout).toContain(text);
});

test("recorded text is stored only on request, and goes when it is no longer asked for", async () => {
  const spans = file(jsonl(smallRun()));
  const holdsText = async (...flags) =>
    cli(["push", spans, "--graph", "text", ...flags]).status === 0 &&
    JSON.stringify(await dump("text")).includes("SECRET");
  expect([await holdsText(), await holdsText("--content", "full"), await holdsText()]).toEqual([false, true, false]);
});

test.each([
  'a"}) DETACH DELETE n //',
  "`MATCH` (n) 'RETURN' $rows",
  "back\\slash\\",
  '\\"',
  "\\n\n\t\\u0041 é 字 😀",
  "null",
])("the name %j is stored as text", async (name) => {
  const store = await GraphStore.open({ graph: name, content: "full" });
  const attributes = { "gen_ai.request.temperature": 1e-7 };
  await store.push(
    normalize([
      agent(name, "a", [0, 9], { attributes: { "session.id": name } }),
      chat(name, [1, 2], { parent: "a", model: name, input: `say ${name}`, attributes }),
    ]),
  );
  await store.close();
  expect(
    await ask(
      name,
      "MATCH (a:Agent)<--()-->(c:LLMCall)-[:hasInitialState]->(s) RETURN a.name AS a, c.sessionId AS b, s.content AS c, c.temperature AS d",
    ),
  ).toEqual([{ a: name, b: name, c: `say ${name}`, d: 1e-7 }]);
});

test("documents, results, declarations and the paths of an edge are stored, and outlast a reload", async () => {
  const declaration = { nodes: ["planner", "idle"], edges: [{ source: "planner", target: "idle" }] };
  const kg = normalize([...judgedRun(), span("shop.graph", "g", [0, 1], { "gen_ai.ioa.graph": declaration })]);
  const [from_id, to_id] = ["t1", "m1"].map((id) => kg.nodes.find(({ spanId }) => spanId === id).id);
  kg.edges.push({ edge_type: "derivedFrom", from_id, to_id, paths: ["ids.0", "ids.1"] });
  for (const content of ["full", "none"]) {
    const store = await GraphStore.open({ graph: "judged", content });
    await store.push(kg);
    await store.close();
    const { nodes, edges } = await dump("judged");
    expect([nodes.length, edges.length]).toEqual([kg.nodes.length, kg.edges.length]);
    expect(/SECRET (d1|reasons)/.test(nodes.join())).toBe(content === "full");
  }
  expect(await ask("judged", "MATCH ()-[e:derivedFrom]->() RETURN e.paths AS paths")).toEqual([
    { paths: ["ids.0", "ids.1"] },
  ]);
});

test("a NUL does not cut a text short", async () => {
  expect((await stored([[tool("a\0b", "t", [0, 1])]])).nodes.join()).toContain("a\ufffdb");
});

test("a late root span that gives a trace its session and its calls an owner leaves nothing stale", async () => {
  const [root, ...early] = smallRun().slice(0, 4);
  const elsewhere = [tool("search", "t", [0, 1], { trace: "other", ServiceName: "bank" })];
  expect(await stored([elsewhere, early, [root, ...early]], "full")).toEqual(
    await stored([[root, ...early, ...elsewhere]], "full"),
  );
});

test("after any late spans, the store is as if they had come with the rest", async () => {
  const withEarly = healthyRun.chain(({ rows }) => fc.tuple(fc.constant(rows), fc.subarray(rows, { minLength: 1 })));
  const hasCalls = (rows) => rows.some(({ SpanName }) => /\.(agent|tool|chat)$/.test(SpanName));
  await fc.assert(
    fc.asyncProperty(
      withEarly.filter(([, early]) => hasCalls(early)),
      async ([rows, early]) => {
        expect(await stored([early, rows])).toEqual(await stored([rows]));
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test("a part of a stored session never replaces the whole", async () => {
  const withPart = healthyRun.chain(({ rows }) => fc.tuple(fc.constant(rows), fc.subarray(rows, { minLength: 1 })));
  const callsIn = (rows) => rows.filter(({ SpanName }) => /\.(agent|tool|chat)$/.test(SpanName)).length;
  const spansOf = ({ nodes }) => new Set(nodes.join().match(/(?<="spanId":")[^"]+/g));
  await fc.assert(
    fc.asyncProperty(
      withPart.filter(([, part]) => callsIn(part) > 0),
      async ([rows, part]) => {
        const [whole, after] = [spansOf(await stored([rows])), spansOf(await stored([rows, part]))];
        const calls = normalize(rows).nodes.filter((node) => node.spanId && node.node_type !== "Session");
        expect(calls.filter(({ spanId }) => !whole.has(spanId) || !after.has(spanId))).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

test("push names a session that it has only a part of, stores the others, and replaces it on request", async () => {
  const push = (rows, ...flags) => cli(["push", file(jsonl(rows)), "--graph", "rotated", ...flags]);
  const [rest, other] = [
    smallRun().slice(0, 2),
    [tool("search", "t", [0, 1], { trace: "other", ServiceName: "bank" })],
  ];
  push(smallRun());
  expect(push([...rest, ...other])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("Wrote 1 session "),
    stderr: expect.stringMatching(/did not store 1 session.*--replace/),
  });
  expect(await dump("rotated")).toEqual(await stored([[...smallRun(), ...other]]));
  expect(push(rest, "--replace").status).toBe(0);
  expect(await dump("rotated")).toEqual(await stored([[...rest, ...other]]));
});

test.each([
  ["its calls", "its root"],
  ["its root", "its calls"],
  ["all", "all but its request"],
])("after %s, %s of a trace whose root names the session changes nothing", async (first, second) => {
  const rows = [
    span("POST /chat", "r", [0, 9], { "session.id": "s" }),
    agent("desk", "a", [1, 8], { parent: "r" }),
    chat("m", [2, 3], { parent: "a" }),
  ];
  const parts = {
    all: rows,
    "its root": rows.slice(0, 2),
    "its calls": rows.slice(2),
    "all but its request": rows.slice(1),
  };
  expect(await stored([parts[first], parts[second]])).toEqual(await stored([parts[first]]));
  expect(await stored([parts[first], parts[second], rows])).toEqual(await stored([rows]));
});

test("sessions that lie side by side in one trace can come one by one", async () => {
  const [a, b] = ["a", "b"].map((id) => agent("desk", id, [0, 9], { attributes: { "session.id": id } }));
  expect(await stored([[a], [b]])).toEqual(await stored([[a, b]]));
});

test("a tool call that late spans show to be a handoff is not missed", async () => {
  const early = [agent("router", "a", [0, 5]), tool("transfer_to_billing", "t", [1, 2], { parent: "a" })];
  const all = [...early, agent("billing", "b", [6, 9])];
  expect([early, all].map((rows) => normalize(rows).nodes.some((node) => node.node_type === "ToolCall"))).toEqual([
    true,
    false,
  ]);
  expect(await stored([early, all])).toEqual(await stored([all]));
});

/** Each has an agent's call and `calls - 1` tool calls. */
const manySessions = (count, calls) =>
  Array.from({ length: count }, (_, at) => [
    agent("desk", `a${at}`, [0, calls], { trace: `trace-${at}` }),
    ...Array.from({ length: calls - 1 }, (_, call) =>
      tool("search", `t${at}-${call}`, [call, call + 1], { trace: `trace-${at}`, parent: `a${at}` }),
    ),
  ]);

async function pushTo(url, rows) {
  return cliAsync(["push", file(jsonl(rows)), "--graph", "limits"], { FALKORDB_URL: url });
}

async function withServer(settings, use) {
  const own = await startValkey({ falkorDb: true, settings });
  await use(own).finally(own.stop);
}

test("no session is replaced by a part where the stored calls are more than an answer's 10,000 rows", async () => {
  const sessions = manySessions(36, 300);
  expect((await pushTo(server.url, sessions.flat())).status).toBe(0);
  expect(await ask("limits", "MATCH (n:ToolCall) RETURN 1")).toHaveLength(10_000);
  expect(
    await pushTo(
      server.url,
      sessions.map(([root]) => root),
    ),
  ).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("did not store 36 sessions"),
  });
  expect(await ask("limits", "MATCH (n:ToolCall) RETURN count(n) AS calls")).toEqual([{ calls: 36 * 299 }]);
});

test("a load needs only one row of an answer and outlasts TIMEOUT, and without that row it fails", () =>
  withServer({ RESULTSET_SIZE: 1, TIMEOUT: 1 }, async ({ url, client }) => {
    const sessions = manySessions(5, 300);
    const roots = sessions.map(([root]) => root);
    expect((await pushTo(url, sessions.flat())).status).toBe(0);
    expect((await pushTo(url, roots)).stderr).toContain("did not store 5 sessions");
    await client.call("GRAPH.CONFIG", "SET", "RESULTSET_SIZE", 0);
    expect(await pushTo(url, roots)).toMatchObject({ status: 2, stderr: expect.stringContaining("RESULTSET_SIZE") });
    await client.call("GRAPH.CONFIG", "SET", "RESULTSET_SIZE", 1);
    expect((await pushTo(url, sessions.flat())).stdout).toContain("5 unchanged");
  }));

test("more loads at once than the server's queue holds all get through", () =>
  withServer({ MAX_QUEUED_QUERIES: 1, THREAD_COUNT: 1 }, async ({ url, client }) => {
    process.env.FALKORDB_URL = url;
    const opening = Promise.all(Array.from({ length: 30 }, () => GraphStore.open()));
    const stores = await opening.finally(() => Object.assign(process.env, { FALKORDB_URL: server.url }));
    const graphs = manySessions(30, 5).map((rows) => normalize(rows));
    await Promise.all(stores.map((store, at) => store.push(graphs[at]).finally(() => store.close())));
    expect(await client.info("errorstats")).toContain("errorstat_Max");
    const [, rows] = await client.call(
      "GRAPH.QUERY",
      "otel_kg",
      "MATCH (:Session)-[*1..3]->(n:ToolCall) RETURN count(DISTINCT n)",
    );
    expect(rows).toEqual([[120]]);
  }));

test("--score-key stores each session's score", async () => {
  const spans = file(jsonl([agent("desk", "a", [0, 9], { attributes: { "review.stars": 0.75 } })]));
  const scoreWith = async (...flags) => {
    expect(cli(["push", spans, "--graph", "scored", ...flags]).status).toBe(0);
    return ask("scored", "MATCH (n:Session) RETURN n.score AS score, n.scoreKey AS key");
  };
  expect(await scoreWith()).toEqual([{ score: null, key: null }]);
  expect(await scoreWith("--score-key", "review.stars")).toEqual([{ score: 0.75, key: "review.stars" }]);
});

test("a wrong password is exit 2, and is not printed", () => {
  const run = cli(["push", files[0]], { env: { FALKORDB_URL: server.url.replace("s3cret", "wr0ng") } });
  expect(run).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^otel-kg: the graph store of FALKORDB_URL failed: WRONGPASS(?!.*wr0ng)/),
  });
});
