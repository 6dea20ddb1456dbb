import { formatNanos } from "../../src/spans/time.ts";

export const EPOCH = 1_790_000_000;

/** A synthetic row. `at` is its start and end in milliseconds; `row` overrides columns. */
export function span(name, id, at, attributes = {}, { parent = "", trace = "t1", ...row } = {}) {
  const nanos = (milliseconds) => BigInt(Math.round(milliseconds * 1e6));
  return {
    Timestamp: formatNanos(BigInt(EPOCH) * 1_000_000_000n + nanos(at[0])),
    TraceId: trace,
    SpanId: id,
    ParentSpanId: parent,
    SpanName: name,
    SpanKind: "Internal",
    ServiceName: "shop",
    ScopeName: "test",
    SpanAttributes: Object.fromEntries(
      Object.entries(attributes)
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
    ),
    Duration: Number(nanos(at[1] - at[0])),
    StatusCode: "Unset",
    ...row,
  };
}

const entity = (name, input, output) => ({
  "ioa_observe.entity.name": name,
  "ioa_observe.entity.input": input,
  "ioa_observe.entity.output": output,
});

/** ioa_observe spans. `attributes` adds to theirs; all other options go to `span`. */
export function agent(name, id, at, { input, output, attributes, ...rest } = {}) {
  return span(`${name}.agent`, id, at, { ...entity(name, input, output), ...attributes }, rest);
}

export function tool(name, id, at, { input, output, attributes, ...rest } = {}) {
  return span(`${name}.tool`, id, at, { ...entity(name, input, output), ...attributes }, rest);
}

export function chat(
  id,
  at,
  { model = "gpt-4o", tokens = [10, 5], input, output, asks = [], attributes, ...rest } = {},
) {
  const requests = asks.flatMap(([callId, name], index) => [
    [`gen_ai.completion.0.tool_calls.${index}.id`, callId],
    [`gen_ai.completion.0.tool_calls.${index}.name`, name],
  ]);
  const own = {
    "gen_ai.request.model": model,
    "gen_ai.usage.prompt_tokens": tokens[0],
    "gen_ai.usage.completion_tokens": tokens[1],
    "gen_ai.prompt.0.content": input,
    "gen_ai.completion.0.content": output,
    ...Object.fromEntries(requests),
  };
  return span("ChatOpenAI.chat", id, at, { ...own, ...attributes }, rest);
}

/** A span of the GenAI conventions, from an instrumentation of its own. */
export function genAi(operation, subject, id, at, attributes = {}, rest = {}) {
  const all = { "gen_ai.operation.name": operation, ...attributes };
  return span(`${operation} ${subject}`.trim(), id, at, all, { ScopeName: "framework", ...rest });
}

export const usage = (input, output) => ({ "gen_ai.usage.input_tokens": input, "gen_ai.usage.output_tokens": output });

export const failed = (message = "it broke") => ({ StatusCode: "Error", StatusMessage: message });

/** A healthy run: a planner that calls a model, a tool and the model again, then a writer. All its text says SECRET. */
export function smallRun() {
  const session = { "session.id": "shop_s1" };
  return [
    agent("planner", "a1", [0, 100], { input: "SECRET question", output: "SECRET plan", attributes: session }),
    chat("m1", [5, 30], { parent: "a1", input: "SECRET question", asks: [["c1", "search"]] }),
    tool("search", "t1", [35, 50], { parent: "a1", input: { query: "SECRET" }, output: "SECRET hits" }),
    chat("m2", [55, 95], { parent: "a1", input: "SECRET hits", output: "SECRET plan" }),
    agent("writer", "a2", [110, 200], { input: "SECRET plan", output: "SECRET answer", attributes: session }),
    chat("m3", [115, 190], { parent: "a2", model: "claude", input: "SECRET draft", output: "SECRET answer" }),
  ];
}

export const resultEvent = (name, score, attributes = {}) => ({
  Name: "gen_ai.evaluation.result",
  Attributes: { "gen_ai.evaluation.name": name, "gen_ai.evaluation.score.value": `${score}`, ...attributes },
});

/** The small run, with a retrieval of two documents and the result of an evaluation. */
export function judgedRun() {
  const documents = ["d1", "d2"].map((id) => ({ id, score: 0.5, content: `SECRET ${id}` }));
  const Events = [resultEvent("relevance", 1, { "gen_ai.evaluation.explanation": "SECRET reasons" })];
  const attributes = { "gen_ai.retrieval.documents": documents };
  return [...smallRun(), genAi("retrieval", "", "r1", [191, 195], attributes, { parent: "a2", Events })];
}
