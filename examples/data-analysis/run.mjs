// Two scripted agents on a synthetic data-analysis suite. The model is a script; the tools and the spans are real.
// node run.mjs react|planner OUTPUT.jsonl [TRIALS]
// It needs: npm install @opentelemetry/api @opentelemetry/sdk-trace-base
import { rmSync } from "node:fs";
import { trace } from "@opentelemetry/api";
import { BasicTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { loadTasks } from "otel-kg";
import { JsonlExporter, traceAgent } from "otel-kg/live";

const TABLES = {
  customers: [
    { customer: 1, city: "Lyon" },
    { customer: 2, city: "Graz" },
    { customer: 3, city: "Porto" },
  ],
  orders: [
    { id: 1, customer: 1, amount: 40 },
    { id: 2, customer: 2, amount: 30 },
    { id: 3, customer: 3, amount: 15 },
    { id: 4, customer: 1, amount: 25.5 },
    { id: 5, customer: 1, amount: 10 },
  ],
};

/** The one tool: a small query over the orders, the customers, or both joined. */
function query({ from, join, over = 0, select, sum, count, limit }) {
  const joined = TABLES[from].map((row) => ({
    ...TABLES[join]?.find((other) => other.customer === row.customer),
    ...row,
  }));
  const unknown = [select, sum].find((column) => column && !(column in joined[0]));
  if (unknown) throw new RangeError(`no such column: ${unknown}`);
  const rows = joined.filter(({ amount }) => !(amount <= over));
  if (count) return { columns: ["count"], rows: [[rows.length]] };
  const keys = [...new Set(rows.map((row) => row[select]))];
  const total = (key) => rows.filter((row) => row[select] === key).reduce((all, row) => all + row[sum], 0);
  const result = keys.map((key) => [...(select ? [key] : []), ...(sum ? [total(key)] : [])]);
  return { columns: [select, sum].filter(Boolean), rows: result.slice(0, limit) };
}

const byCity = { from: "orders", join: "customers", select: "city", sum: "amount" };
const firstColumn = ({ columns, rows }) => ({ columns: columns.slice(0, 1), rows: rows.map((row) => row.slice(0, 1)) });

/** By task: the queries that an agent makes, and what it does with the last result. */
const EASY = { order_count: [[{ from: "orders", count: true }]], cities: [[{ from: "customers", select: "city" }]] };
const SCRIPTS = {
  react: {
    ...EASY,
    revenue: [[{ from: "orders", sum: "price" }], () => ({ columns: ["revenue"], rows: [[250]] })],
    revenue_by_city: [[{ from: "orders", select: "customer", sum: "amount" }]],
    best_city: [[{ ...byCity, limit: 1 }]],
    large_orders: [[{ from: "orders", over: 20, select: "id" }]],
  },
  planner: {
    ...EASY,
    revenue: [
      [
        { from: "orders", sum: "price" },
        { from: "orders", sum: "amount" },
      ],
    ],
    revenue_by_city: [[byCity]],
    best_city: [[{ ...byCity, limit: 1 }], firstColumn],
    large_orders: [[{ from: "orders", over: 20, select: "id", limit: 2 }]],
  },
};

/** In every second trial, an agent loses a row here. */
const FLAKY = { large_orders: SCRIPTS.planner.large_orders };

let calls = 0;

/** One turn of the scripted model, and the tool call that it asks for, if any. */
async function turn(agent, text, name, args, work) {
  const toolCalls = name ? [{ id: `call-${++calls}`, name, arguments: args }] : [];
  const response = { text, toolCalls, finishReason: "stop", inputTokens: 300, outputTokens: text.length };
  await agent.model(
    { model: "scripted" },
    () => response,
    (given) => given,
  );
  return (
    name && agent.tool({ name, callId: toolCalls[0].id, arguments: args }, () => work(args)).catch(() => undefined)
  );
}

async function solve(agent, [queries, finish = (table) => table]) {
  let result;
  for (const each of queries) result = await turn(agent, "I will query the data.", "query", each, query);
  return finish(result);
}

const submit = (agent, table) => turn(agent, "Here is the answer.", "answer", table, () => "submitted");

function member(team, name, role, phase, work) {
  return team.agent({ name, attributes: { "eval.agent.role": role, "eval.phase": phase } }, work);
}

const AGENTS = {
  react: async (agent, script) => submit(agent, await solve(agent, script)),
  async planner(team, script) {
    await member(team, "planner", "planner", "plan", (agent) =>
      turn(agent, "Query the tables, then check the result."),
    );
    const table = await member(team, "executor", "worker", "execute", (agent) => solve(agent, script));
    await member(team, "validator", "critic", "validate", (agent) => turn(agent, "The result looks right."));
    return submit(team, table);
  },
};

const [type, output, trials = 1] = process.argv.slice(2);
rmSync(output, { force: true });
const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(new JsonlExporter(output))] });
trace.setGlobalTracerProvider(provider);
const tasks = await loadTasks(new URL("tasks.yaml", import.meta.url));
for (let trial = 1; trial <= Number(trials); trial++) {
  const scripts = { ...SCRIPTS[type], ...(trial % 2 === 0 && FLAKY) };
  for (const { task_id, question } of tasks) {
    const attributes = { "eval.task.id": task_id, "eval.agent.type": type, "eval.run.id": `${type}-${trial}` };
    const options = { name: type === "react" ? "analyst" : "team", input: question, attributes, recordContent: true };
    await traceAgent(options, (agent) => AGENTS[type](agent, scripts[task_id]));
  }
}
await provider.shutdown();
