/** Seeded, synthetic exports in the shape of a current ioa_observe recording of a LangGraph application. */

import { append } from "../src/base/collections.ts";
import { seededRandom } from "../src/base/random.ts";
import { TextStore } from "../src/base/text-store.ts";
import type { SpanRow } from "../src/index.ts";
import { formatNanos } from "../src/spans/time.ts";

export interface ExportOptions {
  seed: number;
  /** Each has 45 spans and 97 nodes. */
  rounds: number;
  /** Puts all rounds into one long session. */
  oneSession?: boolean;
  /** Scales the recorded text. At 1 a row has about 3 kB, and at 7 about 12 kB. */
  wordiness?: number;
}

const APPLICATION = "support-desk";
const WORKERS = [
  { name: "orders", tools: ["find_order", "track_parcel"] },
  { name: "billing", tools: ["list_invoices", "issue_refund"] },
  { name: "catalog", tools: ["search_products", "check_stock"] },
];
export const WORDS =
  `the parcel left our depot on monday and should reach you within two days we are sorry for the delay your
  refund of the "express" fee is on its way invoice order size colour café stock warehouse courier address`.split(
    /\s+/,
  );

interface Open {
  id: string;
  close(attributes?: Record<string, unknown>, row?: Partial<SpanRow>): void;
}

type Message = { role: string; parts: object[] };

class Round {
  readonly rows: SpanRow[] = [];
  private readonly random: () => number;
  private readonly traceId: string;
  private readonly session: string;
  private readonly wordiness: number;
  private readonly history: Message[] = [];
  private inherited: Record<string, string> = {};
  now: bigint;

  constructor(random: () => number, session: string, start: bigint, wordiness: number) {
    this.random = random;
    this.session = session;
    this.now = start;
    this.wordiness = wordiness;
    this.traceId = this.hex(32);
  }

  play(): void {
    this.history.push({ role: "user", parts: [{ type: "text", content: this.text(30) }] });
    const graph = this.task("LangGraph", undefined);
    let previous = this.agent("router", [], graph.id, undefined);
    for (const worker of WORKERS.toSpliced(Math.floor(this.random() * WORKERS.length), 1)) {
      previous = this.agent(worker.name, worker.tools, graph.id, previous);
      previous = this.agent("router", [], graph.id, previous);
    }
    graph.close();
  }

  private hex(length: number): string {
    return Array.from({ length }, () => Math.floor(this.random() * 16).toString(16)).join("");
  }

  private text(words: number): string {
    const length = Math.ceil(2 * words * Math.min(this.wordiness, 1) * (0.5 + this.random()));
    const text = Array.from({ length }, () => WORDS[Math.floor(this.random() * WORDS.length)]).join(" ");
    return Array(Math.ceil(this.wordiness)).fill(text).join(" ");
  }

  private wait(milliseconds: number): void {
    this.now += BigInt(Math.round(milliseconds * (0.5 + this.random()) * 1000) * 1000 + 1000);
  }

  private open(name: string, parent: string | undefined, scope = "opentelemetry.instrumentation.langchain"): Open {
    this.wait(1);
    const [id, start, inherited] = [this.hex(16), this.now, this.inherited];
    const close: Open["close"] = (attributes = {}, row = {}) => {
      this.wait(1);
      const all = {
        application_id: APPLICATION,
        "session.id": `${APPLICATION}_${this.session}`,
        ...inherited,
        ...attributes,
      };
      const asString = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
      this.rows.push({
        Timestamp: formatNanos(start),
        TraceId: this.traceId,
        SpanId: id,
        ParentSpanId: parent ?? "",
        TraceState: "",
        SpanName: name,
        SpanKind: "Internal",
        ServiceName: APPLICATION,
        ResourceAttributes: { "service.name": APPLICATION },
        ScopeName: scope,
        ScopeVersion: "",
        SpanAttributes: Object.fromEntries(Object.entries(all).map(([key, value]) => [key, asString(value)])),
        Duration: Number(this.now - start),
        StatusCode: "Unset",
        StatusMessage: "",
        "Events.Timestamp": [],
        "Events.Name": [],
        "Events.Attributes": [],
        "Links.TraceId": [],
        "Links.SpanId": [],
        "Links.TraceState": [],
        "Links.Attributes": [],
        ...row,
      });
    };
    return { id, close };
  }

  /** A step of the framework, which records the graph's whole state before and after. */
  private task(name: string, parent: string | undefined): Open {
    const span = this.open(`execute_task ${name}`, parent);
    const input = JSON.stringify({ inputs: { messages: this.history.slice(-2) }, kwargs: { name } });
    const close = (): void => {
      const output = JSON.stringify({ outputs: { messages: this.history.slice(-1) }, kwargs: {} });
      span.close({
        "gen_ai.operation.name": "execute_task",
        "gen_ai.task.input": input,
        "gen_ai.task.output": output,
        "traceloop.span.kind": "task",
        "traceloop.association.properties.langgraph_node": name,
        "traceloop.entity.name": name,
        "traceloop.entity.input": input,
        "traceloop.entity.output": output,
      });
    };
    return { id: span.id, close };
  }

  private agent(name: string, tools: string[], parent: string, previous: string | undefined): string {
    const node = this.task(name, parent);
    const span = this.open(`${name}.agent`, node.id, "ioa.observe.tracer");
    const input = { args: [{ messages: this.history.slice(-3) }], kwargs: {} };
    this.inherited = { agent_id: name, "ioa_observe.agent.span_id": span.id, "ioa_observe.workflow.name": name };
    this.open("agent_start_event", span.id).close();
    if (tools.length > 0) {
      const calls = tools.map((tool) => ({
        type: "tool_call",
        id: `call_${this.hex(12)}`,
        name: tool,
        arguments: { query: this.text(5) },
      }));
      this.chat(node.id, calls);
      const step = this.task("tools", node.id);
      for (const call of calls) this.tool(step.id, call);
      step.close();
    }
    const answer = this.text(tools.length > 0 ? 70 : 6);
    this.chat(node.id, [{ type: "text", content: answer }]);
    this.open("agent_end_event", span.id).close();
    this.inherited = {};
    span.close({
      agent_id: name,
      "execution.success": true,
      "ioa_observe.span.kind": "agent",
      "ioa_observe.entity.name": name,
      "ioa_observe.entity.input": input,
      "ioa_observe.entity.output": JSON.stringify(answer),
      ...(previous && { "ioa_observe.handoff.source.span_ids": [previous] }),
    });
    node.close();
    return span.id;
  }

  private chat(parent: string, parts: { type: string; [key: string]: unknown }[]): void {
    const step = this.task("model", parent);
    const span = this.open("ChatOpenAI.chat", step.id);
    const input = JSON.stringify(this.history);
    const reason = parts[0]?.type === "text" ? "stop" : "tool_call";
    this.wait(900);
    this.history.push({ role: "assistant", parts });
    span.close({
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": "openai",
      "gen_ai.request.model": "gpt-4o",
      "gen_ai.request.temperature": 0,
      "gen_ai.response.id": `chatcmpl-${this.hex(20)}`,
      "gen_ai.response.finish_reasons": [reason],
      "gen_ai.system_instructions": [{ type: "text", content: this.text(60) }],
      "gen_ai.input.messages": input,
      "gen_ai.output.messages": [{ role: "assistant", parts, finish_reason: reason }],
      "gen_ai.usage.input_tokens": 200 + 60 * this.history.length,
      "gen_ai.usage.output_tokens": 20 + Math.floor(this.random() * 20),
    });
    step.close();
  }

  /** The framework and the decorator both record a tool's run. */
  private tool(parent: string, { id, name, arguments: args }: { id: string; name: string; arguments: object }): void {
    const outer = this.open(`execute_tool ${name}`, parent);
    const inner = this.open(`${name}.tool`, outer.id, "ioa.observe.tracer");
    const result = this.text(60);
    this.wait(60);
    this.history.push({ role: "tool", parts: [{ type: "tool_call_response", id, response: result }] });
    inner.close({
      "execution.success": true,
      "ioa_observe.span.kind": "tool",
      "ioa_observe.entity.name": name,
      "ioa_observe.entity.input": { args: [], kwargs: args },
      "ioa_observe.entity.output": JSON.stringify(result),
    });
    outer.close({
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": name,
      "gen_ai.tool.call.arguments": { input_str: JSON.stringify(args), inputs: args, kwargs: { tool_call_id: id } },
      "gen_ai.tool.call.result": { output: { content: result, tool_call_id: id, status: "success" }, kwargs: {} },
    });
  }
}

/** How many sessions run at once, and so interleave in the export. */
const CONCURRENT = 50;

export function* generateRows({ seed, rounds, oneSession = false, wordiness = 1 }: ExportOptions): Generator<SpanRow> {
  const random = seededRandom(seed);
  let clock = 1_790_000_000_000_000_000n;
  for (let first = 0; first < rounds; first += CONCURRENT) {
    const batch: SpanRow[] = [];
    for (let number = first; number < Math.min(rounds, first + CONCURRENT); number++) {
      const round = new Round(random, `run-${oneSession ? 1 : number + 1}`, clock, wordiness);
      round.play();
      clock = oneSession ? round.now : clock + 300_000_000n;
      batch.push(...round.rows);
    }
    // The table's own order: by span name, then by time.
    const order = (row: SpanRow): string => `${row.SpanName} ${row.Timestamp}`;
    yield* batch.sort((a, b) => (order(a) < order(b) ? -1 : 1));
  }
}

/** Puts plain requests among the rows, each a trace of an HTTP span and a database span. */
export function* amongRequests(rows: Iterable<SpanRow>, requestsPerRow: number): Generator<SpanRow> {
  let requests = 0;
  for (const row of rows) {
    yield row;
    for (let count = 0; count < requestsPerRow; count++) {
      const TraceId = (++requests).toString(16).padStart(32, "0");
      const [server, client] = ["a", "b"].map((mark) => mark + TraceId.slice(17)) as [string, string];
      const plain = { ...row, TraceId, ScopeName: "http" };
      yield {
        ...plain,
        SpanId: server,
        ParentSpanId: "",
        SpanName: "GET /orders",
        SpanAttributes: { "http.request.method": "GET", "url.path": `/orders/${requests}` },
      };
      yield {
        ...plain,
        SpanId: client,
        ParentSpanId: server,
        SpanName: "SELECT orders",
        SpanAttributes: { "db.system.name": "postgresql", "db.query.text": "SELECT * FROM orders WHERE id = $1" },
      };
    }
  }
}

/** JSONEachRow, sorted by span name through the whole file, so that no session is complete before its end. */
export function* tableOrder(rows: Iterable<SpanRow>): Generator<string> {
  const store = new TextStore(2 ** 26);
  const byName = new Map<string, number[]>();
  for (const row of rows) append(byName, row.SpanName, store.add(`${JSON.stringify(row)}\n`));
  for (const name of [...byName.keys()].sort()) for (const line of byName.get(name) ?? []) yield store.get(line);
  store.close();
}
