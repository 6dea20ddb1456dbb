/** The one synthetic run, as each platform records it and as its exports hold it. */
import { toNanos } from "../../src/spans/time.ts";
import { runIn } from "./dialects.ts";
import { jsonl } from "./files.ts";

const parsed = (text) => (/^[[{]/.test(text) ? JSON.parse(text) : text);
const iso = (nanos) => new Date(Number(nanos / 1_000_000n)).toISOString();
export const pretty = (value) => JSON.stringify(value, null, 2);

/** The run's calls, with what a client of OpenAI's API would have sent and received. */
function calls() {
  return runIn("GenAI", { subAgent: true }).map((row) => {
    const attribute = (key) => parsed(row.SpanAttributes[`gen_ai.${key}`]);
    const start = toNanos(row.Timestamp);
    const call = {
      id: row.SpanId,
      trace: row.TraceId,
      parent: row.ParentSpanId || null,
      start,
      end: start + BigInt(row.Duration),
      error: row.StatusMessage ?? null,
      kind: { invoke_agent: "agent", chat: "model", execute_tool: "tool" }[attribute("operation.name")],
      name: attribute("agent.name") ?? attribute("tool.name") ?? "ChatOpenAI",
    };
    if (call.kind !== "model")
      return { ...call, input: attribute("tool.call.arguments"), output: attribute("tool.call.result") };
    const [{ parts }] = attribute("output.messages");
    const tool_calls = parts
      .filter(({ id }) => id)
      .map(({ id, name, arguments: args }) => ({ id, function: { name, arguments: JSON.stringify(args) } }));
    const [input, output, cached] = ["input", "output", "cache_read.input"].map((part) =>
      Number(attribute(`usage.${part}_tokens`)),
    );
    return {
      ...call,
      tokens: { input, output, cached, total: input + output },
      input: {
        model: "gpt-4o",
        messages: [{ role: "user", content: attribute("input.messages")[0].parts[0].content }],
      },
      output: {
        choices: [{ message: { role: "assistant", content: parts[0].content ?? null, tool_calls } }],
        usage: { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: { cached_tokens: cached } },
      },
    };
  });
}

export const observations = () =>
  calls().map(({ tokens, ...call }) => ({
    id: call.id,
    traceId: call.trace,
    parentObservationId: call.parent,
    type: { agent: "AGENT", model: "GENERATION", tool: "TOOL" }[call.kind],
    name: call.name,
    startTime: iso(call.start),
    endTime: iso(call.end),
    level: call.error ? "ERROR" : "DEFAULT",
    statusMessage: call.error,
    input: call.input ?? null,
    output: call.output ?? null,
    model: tokens ? "gpt-4o" : null,
    metadata: {},
    usageDetails: tokens
      ? {
          input: tokens.input - tokens.cached,
          input_cached_tokens: tokens.cached,
          output: tokens.output,
          total: tokens.total,
        }
      : {},
  }));

export const langfuseTrace = (observations) => ({
  id: "ab".repeat(16),
  timestamp: "2026-09-21T14:13:20.000Z",
  htmlPath: "/project/p/traces/t",
  sessionId: "s1",
  tags: [],
  observations,
});

const asText = (value) => (value === null ? "" : typeof value === "string" ? value : JSON.stringify(value));

const blobRow = ({ model, usageDetails, ...observation }) => ({
  ...Object.fromEntries(
    Object.entries(observation).map(([key, value]) => [key.replace(/[A-Z]/g, "_$&").toLowerCase(), asText(value)]),
  ),
  start_time: observation.startTime.replace("T", " ").replace("Z", "000"),
  provided_model_name: model ?? "",
  usage_details: usageDetails,
  session_id: "s1",
});

/** What Langfuse makes of another instrumentation's spans: it moves their content out of the attributes. */
function ingested(dialect) {
  const content =
    /^(ai\.(prompt\.messages|response\.(text|toolCalls)|toolCall\.(args|result))|gen_ai\.(input|output)\.messages|gen_ai\.tool\.call\.(arguments|result))$/;
  const rows = runIn(dialect, { subAgent: true });
  return observations().map((observation, n) => {
    const entries = Object.entries(rows[n].SpanAttributes);
    const [input, output] = entries.filter(([key]) => content.test(key)).map(([, value]) => value);
    const attributes = Object.fromEntries(entries.filter(([key]) => !content.test(key)));
    const metadata = JSON.stringify({ attributes, scope: { name: "test" } });
    return {
      ...observation,
      type: observation.model ? "GENERATION" : "SPAN",
      name: rows[n].SpanName,
      input,
      output,
      metadata,
    };
  });
}

const uuid = (id) => id && `00000000-0000-7000-${id.slice(0, 4)}-${id.slice(4)}`;

export function runs() {
  const orders = new Map();
  return calls().map(({ tokens, ...call }) => {
    const step = `${iso(call.start).replace(/[-:.Z]/g, "")}000Z${uuid(call.id)}`;
    orders.set(call.id, call.parent ? `${orders.get(call.parent)}.${step}` : step);
    return {
      id: uuid(call.id),
      name: call.name,
      run_type: { agent: "chain", model: "llm", tool: "tool" }[call.kind],
      trace_id: uuid([...orders.keys()][0]),
      parent_run_id: uuid(call.parent),
      dotted_order: orders.get(call.id),
      session_id: "the-project",
      start_time: iso(call.start).replace("Z", "000"),
      end_time: iso(call.end).replace("Z", "000"),
      error: call.error,
      inputs: call.input ?? {},
      outputs: call.kind === "tool" ? { output: call.output } : call.output,
      // The server adds up the counts of the runs below.
      prompt_tokens: tokens?.input ?? (call.kind === "agent" ? 280 : 0),
      completion_tokens: tokens?.output ?? 0,
      extra: { metadata: { thread_id: "s1", langgraph_node: call.kind === "agent" ? call.name : undefined } },
    };
  });
}

function nested({ trace_id, parent_run_id, dotted_order, ...run }, all) {
  return {
    ...run,
    child_runs: all.filter((child) => child.parent_run_id === run.id).map((child) => nested(child, all)),
  };
}

function mlflowAttributes({ kind, input, output, tokens, trace }, version) {
  const values = {
    "mlflow.traceRequestId": `tr-${trace}`,
    "mlflow.spanType": { agent: "AGENT", model: "CHAT_MODEL", tool: "TOOL" }[kind],
    "mlflow.spanInputs": input ?? null,
    "mlflow.spanOutputs": output ?? null,
    ...(tokens &&
      version === 3 && {
        "mlflow.llm.provider": "openai",
        "mlflow.chat.tokenUsage": {
          input_tokens: tokens.input,
          output_tokens: tokens.output,
          cache_read_input_tokens: tokens.cached,
        },
      }),
  };
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, JSON.stringify(value)]));
}

const base64 = (id) => id && Buffer.from(id, "hex").toString("base64");

export const mlflowTrace = () => ({
  info: { trace_id: "tr-1", trace_metadata: { "mlflow.trace.session": "s1" }, tags: {} },
  data: {
    spans: calls().map((call) => ({
      trace_id: base64(call.trace),
      span_id: base64(call.id),
      parent_span_id: base64(call.parent),
      name: call.name,
      start_time_unix_nano: `${call.start}`,
      end_time_unix_nano: `${call.end}`,
      events: [],
      status: { code: call.error ? "STATUS_CODE_ERROR" : "STATUS_CODE_OK", message: call.error ?? "" },
      attributes: mlflowAttributes(call, 3),
    })),
  },
});

function mlflowVersion2() {
  const all = calls();
  const numbered = (call) => {
    const namesakes = all.filter(({ name }) => name === call.name);
    return namesakes.length > 1 ? `${call.name}_${namesakes.indexOf(call) + 1}` : call.name;
  };
  const spans = all.map((call) => ({
    name: numbered(call),
    context: { span_id: `0x${call.id}`, trace_id: `0x${call.trace}` },
    parent_id: call.parent && `0x${call.parent}`,
    start_time: `${call.start}`,
    end_time: `${call.end}`,
    status_code: call.error ? "ERROR" : "OK",
    status_message: call.error ?? "",
    attributes: mlflowAttributes(call, 2),
    events: [],
  }));
  return { info: { request_id: "1", request_metadata: { "mlflow.trace.session": "s1" } }, data: { spans } };
}

/** MLflow writes nanoseconds as bare numbers. */
export const bareTimes = (text) => text.replace(/"(\d{19})"/g, "$1");

/** The rows that MLflow's SDK sends over OTLP. */
const mlflowRows = () =>
  runIn("GenAI", { subAgent: true }).map((row, n) => ({
    ...row,
    SpanName: calls()[n].name,
    SpanAttributes: { "session.id": "s1", ...mlflowAttributes(calls()[n], 3) },
  }));

function mlflowResponse() {
  const { info, data } = mlflowTrace();
  const pair = ([key, text]) => ({ key, value: { string_value: text.startsWith('"') ? JSON.parse(text) : text } });
  const spans = data.spans.map((span) => ({ ...span, attributes: Object.entries(span.attributes).map(pair) }));
  return { trace: { trace_info: { ...info, trace_location: {} }, spans } };
}

const withSession = (observation) => ({ ...observation, sessionId: "s1" });

/** Each gives the text of a file. */
export const EXPORTS = {
  "Langfuse: the API's trace": () => JSON.stringify(langfuseTrace(observations())),
  "Langfuse: a list of traces": () => pretty([langfuseTrace(observations())]),
  "Langfuse: the observations API": () => pretty({ data: observations().map(withSession), meta: { page: 1 } }),
  "Langfuse: the UI's download": () =>
    pretty({
      trace: langfuseTrace(observations().map((each) => ({ ...each, input: null, output: null }))),
      observations: observations().map((each) => ({
        ...each,
        input: JSON.stringify(asText(each.input)),
        metadata: "{}",
      })),
    }),
  "Langfuse: the batch export": () => jsonl(observations().map(withSession)),
  "Langfuse: the export to blob storage": () => jsonl(observations().map(blobRow)),
  "Langfuse: GenAI spans": () => pretty(langfuseTrace(ingested("GenAI"))),
  "Langfuse: Vercel AI SDK spans": () => pretty(langfuseTrace(ingested("Vercel AI SDK"))),
  "LangSmith: the API's runs": () => pretty({ runs: runs(), cursors: { next: null } }),
  "LangSmith: a run a line": () => jsonl(runs().reverse()),
  "LangSmith: child_runs": () => pretty(nested(runs()[0], runs())),
  "LangSmith: dotted_order alone": () => pretty(runs().map(({ trace_id, parent_run_id, start_time, ...run }) => run)),
  "MLflow: version 3": () => bareTimes(pretty(mlflowTrace())),
  "MLflow: version 2": () => bareTimes(JSON.stringify(mlflowVersion2())),
  "MLflow: a list of traces": () => bareTimes(pretty([mlflowTrace()])),
  "MLflow: rows of search_traces": () => bareTimes(jsonl([{ ...mlflowTrace().info, ...mlflowTrace().data }])),
  "MLflow: the REST API's trace": () => pretty(mlflowResponse()),
  "MLflow: the SDK's spans": () => jsonl(mlflowRows()),
};
