/** Writes fixtures/travel-desk.jsonl: four made-up sessions of a travel agency's assistant. Run it with `npx tsx`. */
import { hash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { formatNanos } from "../src/spans/time.ts";

type Attributes = Record<string, unknown>;
type Failure = [type: string, message: string];
type Message = { role: string; parts: Attributes[] };

/** What the body of a span adds to it. */
interface Ending {
  attributes?: Attributes;
  failure?: Failure;
  events?: [name: string, attributes: Attributes][];
}

const AGENTS = {
  triage: { model: "gpt-4o-mini", prompt: "Choose the desk for this request: concierge or refunds.", tools: [] },
  concierge: {
    model: "gpt-4o",
    prompt: "You book and change flights. Look the customer up before you charge anything.",
    tools: [
      "get_customer",
      "get_booking",
      "search_policies",
      "search_flights",
      "book_flight",
      "change_flight",
      "cancel_booking",
      "ask_planner",
    ],
  },
  planner: { model: "claude-sonnet-4-5", prompt: "You plan trips with several stops.", tools: [] },
  fares: { model: "claude-sonnet-4-5", prompt: "You find the fare of each leg.", tools: ["fetch_fares"] },
};
type AgentName = keyof typeof AGENTS;

const ROUTES = [
  ["__start__", "triage"],
  ["triage", "concierge"],
  ["triage", "refunds"],
  ["concierge", "planner"],
  ["planner", "fares"],
  ["concierge", "__end__"],
  ["refunds", "__end__"],
];

const rows: Attributes[] = [];
const open: string[] = [];
let run = { id: "", service: "", prompt: "", spans: 0, milliseconds: 0 };

const hex = (seed: string, length: number): string => hash("sha256", seed).slice(0, length);
const timestamp = (): string => formatNanos(BigInt(run.milliseconds) * 1_000_000n);
const text = (role: string, content: string): Message => ({ role, parts: [{ type: "text", content }] });

/** ClickHouse keeps every value as text. */
function asColumn(attributes: Attributes): Record<string, string> {
  return Object.fromEntries(
    Object.entries(attributes)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
  );
}

function span(name: string, milliseconds: number, body: () => Ending, scope = "travel_desk.agents"): Ending {
  run.milliseconds += 3;
  const [SpanId, ParentSpanId] = [hex(`${run.id} ${++run.spans}`, 16), open.at(-1) ?? ""];
  const [Timestamp, start] = [timestamp(), run.milliseconds];
  open.push(SpanId);
  const ending = body();
  open.pop();
  run.milliseconds += milliseconds;
  const { attributes, failure, events = [] } = ending;
  rows.push({
    Timestamp,
    TraceId: hex(run.id, 32),
    SpanId,
    ParentSpanId,
    SpanName: name,
    SpanKind: name.startsWith("chat ") ? "Client" : "Internal",
    ServiceName: "travel-desk",
    ResourceAttributes: { "service.name": "travel-desk", "service.version": run.service },
    ScopeName: scope,
    SpanAttributes: asColumn({ "session.id": run.id, ...attributes, "error.type": failure?.[0] }),
    Duration: (run.milliseconds - start) * 1e6,
    StatusCode: failure ? "Error" : "Unset",
    StatusMessage: failure?.[1] ?? "",
    "Events.Timestamp": events.map(timestamp),
    "Events.Name": events.map(([event]) => event),
    "Events.Attributes": events.map(([, values]) => asColumn(values)),
  });
  return ending;
}

/** One call of an agent, with the messages that its model calls repeat. */
class Conversation {
  private readonly name: AgentName;
  private readonly messages: Message[];

  constructor(name: AgentName, request: string) {
    this.name = name;
    this.messages = [text("user", request)];
  }

  /** A model call, which gives an answer or fails. */
  chat(outcome: Message | Failure): void {
    const { model, prompt, tools } = AGENTS[this.name];
    const earlier = (this.messages.length - 1) / 2;
    const fails = Array.isArray(outcome);
    const reason = !fails && outcome.parts[0]?.type === "tool_call" ? "tool_call" : "stop";
    const request = {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": model.startsWith("gpt") ? "openai" : "anthropic",
      "gen_ai.request.model": model,
      "gen_ai.prompt.name": this.name,
      "gen_ai.prompt.version": this.name === "concierge" ? run.prompt : "1",
      "gen_ai.system_instructions": [{ type: "text", content: prompt }],
      "gen_ai.tool.definitions": tools.length > 0 ? tools.map((name) => ({ type: "function", name })) : undefined,
      "gen_ai.input.messages": this.messages,
    };
    const response = {
      "gen_ai.response.id": `resp_${hex(`${run.id} response ${run.spans}`, 20)}`,
      "gen_ai.response.finish_reasons": [reason],
      "gen_ai.output.messages": [{ ...outcome, finish_reason: reason }],
      "gen_ai.usage.input_tokens": (this.name === "concierge" ? 1400 : 300) + 160 * earlier,
      "gen_ai.usage.cache_read.input_tokens": this.name === "concierge" && earlier > 0 ? 1280 : undefined,
      "gen_ai.usage.output_tokens": Math.ceil(JSON.stringify(outcome).length / 4),
    };
    span(`chat ${model}`, fails ? 90 : 640 + 70 * earlier, () =>
      fails ? { attributes: request, failure: outcome } : { attributes: { ...request, ...response } },
    );
    if (!fails) this.messages.push(outcome);
  }

  /** A model call that asks for a tool, and that tool's call. `work` gives its result, or its failure. */
  use(name: string, args: Attributes, work: () => Attributes | Failure, milliseconds = 120): void {
    const id = `call_${hex(`${run.id} call ${run.spans}`, 12)}`;
    this.chat({ role: "assistant", parts: [{ type: "tool_call", id, name, arguments: args }] });
    span(`execute_tool ${name}`, milliseconds, () => {
      const outcome = work();
      const failure = Array.isArray(outcome) ? outcome : undefined;
      const response = failure ? `Error: ${failure[1]}` : outcome;
      this.messages.push({ role: "tool", parts: [{ type: "tool_call_response", id, response }] });
      const attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": id,
        "gen_ai.tool.call.arguments": args,
        "gen_ai.tool.call.result": failure ? undefined : outcome,
      };
      return { attributes, failure };
    });
  }
}

/** `work` gives the agent's answer, or its failure. `resolved` is an evaluator's verdict on that. */
function agent(
  name: AgentName,
  request: string,
  work: (conversation: Conversation) => string | Failure,
  resolved?: [score: number, explanation: string],
): void {
  span(`invoke_agent ${name}`, 4, () => {
    const conversation = new Conversation(name, request);
    const outcome = work(conversation);
    const answer = typeof outcome === "string" ? text("assistant", outcome) : undefined;
    if (answer) conversation.chat(answer);
    const evaluation = resolved && {
      "gen_ai.evaluation.name": "resolved",
      "gen_ai.evaluation.score.value": resolved[0],
      "gen_ai.evaluation.score.label": resolved[0] >= 0.5 ? "pass" : "fail",
      "gen_ai.evaluation.explanation": resolved[1],
    };
    return {
      attributes: {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": name,
        "gen_ai.agent.version": name === "concierge" ? `2.${run.prompt}` : "1.0",
        "gen_ai.input.messages": [text("user", request)],
        "gen_ai.output.messages": answer && [{ ...answer, finish_reason: "stop" }],
      },
      failure: typeof outcome === "string" ? undefined : outcome,
      events: evaluation ? [["gen_ai.evaluation.result", evaluation]] : [],
    };
  });
}

function retrieve(query: string, documents: [id: string, score: number, content: string][]): Attributes {
  const listed = documents.flatMap(([id, score, content], at) =>
    Object.entries({ id, score, content }).map(([key, value]) => [`retrieval.documents.${at}.document.${key}`, value]),
  );
  const attributes = { "openinference.span.kind": "RETRIEVER", "input.value": query, ...Object.fromEntries(listed) };
  span("VectorStoreRetriever", 85, () => ({ attributes }), "openinference.instrumentation.langchain");
  return { passages: documents.map(([, , content]) => content) };
}

function declareGraph(): void {
  const graph = {
    nodes: Object.fromEntries(ROUTES.flat().map((id) => [id, { id, name: id, data: "", metadata: null }])),
    edges: ROUTES.map(([source, target]) => ({ source, target, data: null, conditional: source === "triage" })),
  };
  const attributes = { "ioa_observe.span.kind": "graph", "gen_ai.ioa.graph": graph };
  span("travel-desk.graph", 2, () => ({ attributes }), "ioa.observe.tracer");
}

function session(
  [id, start, service, prompt]: [id: string, start: string, service: string, prompt: string],
  request: string,
  work: (concierge: Conversation) => string | Failure,
  resolved?: [score: number, explanation: string],
): void {
  run = { id, service, prompt, spans: 0, milliseconds: Date.parse(start) };
  if (rows.length === 0) declareGraph();
  agent("triage", request, () => "concierge");
  agent("concierge", request, work, resolved);
}

session(
  ["trip-101", "2026-09-21T09:12:00Z", "1.4.0", "7"],
  "I am ines.roca@example.com. Book me the morning flight from Lisbon to Oslo on 2 October, if a cabin bag is included.",
  (concierge) => {
    concierge.use("get_customer", { email: "ines.roca@example.com" }, () => ({
      customer_id: "cus_20417",
      payment_methods: ["card_5528190"],
    }));
    concierge.use("search_policies", { query: "cabin bag allowance" }, () =>
      retrieve("cabin bag allowance", [
        ["policy/baggage", 0.91, "Every fare includes one cabin bag of up to 8 kg."],
        ["policy/fare-classes", 0.64, "Light fares have no checked bag."],
        ["policy/pets", 0.32, "Small pets travel in the cabin in a closed bag."],
      ]),
    );
    concierge.use("search_flights", { from: "Lisbon", to: "Oslo", date: "2026-10-02" }, () => ({
      flights: [{ flight_id: "TD4410", departs: "08:05", price: 182 }],
    }));
    concierge.use("book_flight", { customer_id: "cus_20417", flight_id: "TD4410", payment_id: "card_5528190" }, () => ({
      booking_id: "BK7Q2M",
    }));
    return "You are booked on TD4410 at 08:05, with a cabin bag. Your booking is BK7Q2M.";
  },
  [1, "The flight was booked as asked."],
);

session(
  ["trip-102", "2026-09-21T15:40:00Z", "1.4.0", "7"],
  "Which flights go from Porto to Vienna on 9 October?",
  (concierge) => {
    const search = { from: "Porto", to: "Vienna", date: "2026-10-09" };
    concierge.use("search_flights", search, () => ["ConnectionError", "the schedule service closed the connection"]);
    concierge.use("search_flights", search, () => ({
      flights: [{ flight_id: "TD2071", departs: "13:30", price: 149 }],
    }));
    return "TD2071 leaves at 13:30 and costs 149 euros.";
  },
  [1, "The one flight of that day was named."],
);

session(
  ["trip-103", "2026-09-22T11:05:00Z", "1.5.0", "8"],
  "This is tomas.berg@example.com. Please move my flight to Rome to the evening.",
  (concierge) => {
    concierge.use("get_customer", { email: "tomas.berg@example.com" }, () => ({
      customer_id: "cus_31882",
      bookings: ["BK3X9D"],
      payment_methods: ["card_7710342"],
    }));
    concierge.use("get_booking", { booking_id: "BK3X9D" }, () => ({
      flight_id: "TD3302",
      alternatives: [{ flight_id: "TD3318", departs: "19:45", fee: 40 }],
    }));
    concierge.use("change_flight", { booking_id: "BK3X9D", flight_id: "TD3318", payment_id: "card_4829105" }, () => [
      "PaymentNotFoundError",
      "the customer has no such payment method",
    ]);
    return "I am sorry, your card was not accepted, so I could not move the flight.";
  },
  [0, "The flight was not moved, although the customer has a valid card."],
);

const TIMEOUT: Failure = ["TimeoutError", "the fare service did not answer within 30 s"];

session(
  ["trip-104", "2026-09-23T08:30:00Z", "1.5.0", "8"],
  "Plan a round trip through Madrid, Paris and Prague in November.",
  (concierge) => {
    const request = "a round trip through Madrid, Paris and Prague in November";
    const findFares = (fares: Conversation): Failure => {
      fares.use("fetch_fares", { from: "Madrid", to: "Paris" }, () => TIMEOUT, 30_000);
      return TIMEOUT;
    };
    const plan = (planner: Conversation): Failure => {
      planner.chat(text("assistant", "I need the fare of each leg, first from Madrid to Paris."));
      agent("fares", "Find the fare from Madrid to Paris.", findFares);
      return TIMEOUT;
    };
    const askPlanner = (): Failure => {
      agent("planner", request, plan);
      return TIMEOUT;
    };
    concierge.use("ask_planner", { request }, askPlanner, 2);
    return TIMEOUT;
  },
);

writeFileSync("fixtures/travel-desk.jsonl", rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
