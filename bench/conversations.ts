/** Seeded, synthetic runs of one agent that talks to a customer and calls tools, as spans in the GenAI conventions. */
import { seededRandom } from "../src/base/random.ts";
import type { SpanRow } from "../src/index.ts";
import { pick, type Random } from "./agents.ts";
import { WORDS } from "./generate.ts";

export interface ConversationOptions {
  sessions: number;
  /** The model calls of each session. By default 4 to 20, which gives 19 spans on average. */
  turns?: number;
  /** How many tools the first response asks for. */
  fanOut?: number;
  /** Every model call repeats the whole history, or has its newest message only, or no span has any text. */
  text: "history" | "newest" | "none";
}

const TOOLS = ["find_order", "track_parcel", "list_invoices", "issue_refund", "check_stock", "change_address"];

const prose = (random: Random, words: number): string =>
  Array.from({ length: Math.ceil(words * (0.5 + random())) }, () => pick(random, WORDS)).join(" ");

const message = (role: string, ...parts: object[]): string => JSON.stringify({ role, parts });

function session(number: number, policy: string, { turns, fanOut = 1, text }: ConversationOptions): SpanRow[] {
  // The words have a sequence of their own, so that the runs are the same with and without them.
  const [random, wording] = [seededRandom(number), seededRandom(-number)];
  const say = (words: number): string => (text === "none" ? "" : prose(wording, words));
  const rows: SpanRow[] = [];
  const start = 1_790_000_000_000 + number * 1000;
  let now = start;
  const span = (operation: string, name: string, lasts: number, facts: object, content: object, failed = false) => {
    rows.push({
      Timestamp: new Date(now).toISOString(),
      TraceId: number.toString(16).padStart(32, "0"),
      SpanId: (number * 2 ** 24 + rows.length).toString(16).padStart(16, "0"),
      ParentSpanId: rows[0]?.SpanId ?? "",
      SpanName: `${operation} ${name}`,
      ServiceName: "shop",
      Duration: lasts * 1e6,
      StatusCode: failed ? "Error" : "Unset",
      SpanAttributes: { "gen_ai.operation.name": operation, ...facts, ...(text !== "none" && content) },
    });
  };
  span("invoke_agent", "shop", 0, { "gen_ai.agent.name": "shop", "session.id": `run-${number}` }, {});
  const history = [message("system", { type: "text", content: policy })];
  const count = turns ?? 4 + Math.floor(random() * 17);
  for (let turn = 0, width = 0; turn < count; turn++) {
    if (width === 0) history.push(message("user", { type: "text", content: say(20) }));
    width = turn === 0 ? fanOut : Number(turn < count - 1 && random() < 0.5);
    const calls = Array.from({ length: width }, (_, at) => ({
      type: "tool_call",
      id: `call_${number}_${turn}_${at}`,
      name: turn === 0 && at === 0 ? "find_order" : pick(random, TOOLS),
      arguments: { query: say(6) },
    }));
    const reply = JSON.stringify({ role: "assistant", parts: width ? calls : [{ type: "text", content: say(60) }] });
    const facts = {
      "gen_ai.provider.name": "openai",
      "gen_ai.request.model": "gpt-4o",
      "gen_ai.usage.input_tokens": 1500 + 150 * turn,
      "gen_ai.usage.output_tokens": 20 + Math.floor(random() * 80),
      "gen_ai.response.finish_reasons": width ? '["tool_calls"]' : '["stop"]',
    };
    const input = text === "history" ? history.join() : history.at(-1);
    now += 5;
    span("chat", "gpt-4o", 900, facts, {
      "gen_ai.input.messages": `[${input}]`,
      "gen_ai.output.messages": `[${reply}]`,
    });
    now += 905;
    history.push(reply);
    for (const { id, name, arguments: args } of calls) {
      const response = JSON.stringify({ status: "found", details: say(text === "history" ? 130 : 10) });
      const content = {
        "gen_ai.tool.call.id": id,
        "gen_ai.tool.call.arguments": JSON.stringify(args),
        "gen_ai.tool.call.result": response,
      };
      span("execute_tool", name, 50, { "gen_ai.tool.name": name }, content, random() < 0.05);
      history.push(message("tool", { type: "tool_call_response", id, response }));
    }
    now += 55;
  }
  (rows[0] as SpanRow).Duration = (now - start) * 1e6;
  return rows;
}

export function* conversations(options: ConversationOptions): Generator<SpanRow> {
  const policy = Array.from({ length: 1400 }, (_, at) => WORDS[at % WORDS.length]).join(" ");
  for (let number = 1; number <= options.sessions; number++) yield* session(number, policy, options);
}
