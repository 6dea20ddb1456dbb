/**
 * Langfuse's observations become the spans that its SDKs send. One that another instrumentation sent has that span's
 * attributes in its metadata, and gets them back.
 */
import { groupBy } from "../../../base/collections.ts";
import { InputError } from "../../../base/errors.ts";
import { isObject, type JsonObject, parseIfJson } from "../../../base/json.ts";
import { makeRow } from "../../make-row.ts";
import type { Attributes, SpanRow } from "../../row.ts";
import type { Container } from "../container.ts";
import { hasRoundedNumbers, Members, objectOf, scoreEvent, toAttributes } from "./record.ts";

const TYPES = /^(SPAN|GENERATION|EVENT|AGENT|TOOL|CHAIN|RETRIEVER|EVALUATOR|EMBEDDING|GUARDRAIL)$/;
const SPAN_KEYS = ["spanId", "span_id", "parentId", "parent_id", "parentSpanId", "parent_span_id"];
const FROM_SPAN = /^(attributes|resourceAttributes|scope)(\.|$)/;
const USAGE = /^(gen_ai\.usage|llm\.token_count|ai\.usage)\./;

const NO_OBSERVATIONS =
  "a Langfuse trace without its observations; export the observations, or get each trace from /api/public/traces/ID";

/** A part of the metadata, which is nested or, in newer versions, has dotted keys. */
function partOf(metadata: JsonObject, part: string): JsonObject {
  const dotted = Object.entries(metadata).filter(([key]) => key.startsWith(`${part}.`));
  return {
    ...objectOf(metadata[part]),
    ...Object.fromEntries(dotted.map(([key, value]) => [key.slice(part.length + 1), value])),
  };
}

function ownMetadata(metadata: JsonObject, prefix: string): Attributes {
  return toAttributes(Object.fromEntries(Object.entries(metadata).filter(([key]) => !FROM_SPAN.test(key))), prefix);
}

/** The UI's download encodes JSON text once more. */
function contentOf(value: unknown): unknown {
  return typeof value === "string" && /^"[[{]/.test(value) ? (parseIfJson(value) ?? value) : value;
}

/** Older versions have only the three sums, which are 0 where nothing was measured, and may count characters or seconds. */
function usageOf(observation: Members): JsonObject | undefined {
  const details = objectOf(observation.value("usageDetails", "usage_details"));
  if (Object.keys(details).length > 0) return details;
  const usage = objectOf(observation.value("usage"));
  if ((usage.unit ?? observation.value("unit") ?? "TOKENS") !== "TOKENS") return undefined;
  const input = usage.input ?? observation.value("promptTokens", "inputUsage");
  const output = usage.output ?? observation.value("completionTokens", "outputUsage");
  const total = usage.total ?? observation.value("totalTokens", "totalUsage");
  if (input || output) return { input, output, total };
  return total ? { total } : undefined;
}

function costOf(observation: Members): JsonObject | undefined {
  const details = objectOf(observation.value("costDetails", "cost_details"));
  if (Object.keys(details).length > 0) return details;
  const total = observation.value("totalCost", "total_cost", "calculatedTotalCost", "calculated_total_cost");
  return total ? { total } : undefined;
}

/** Older LangChain integrations record a tool as a plain span. It shows by its result, or by failing in LangGraph's tool node. */
function isLangChainTool(observation: Members, metadata: JsonObject): boolean {
  const name = observation.text("name") ?? "";
  if (observation.value("level") === "ERROR")
    return metadata.langgraph_node === "tools" && name !== "tools" && /^[a-z][\w-]*$/.test(name);
  const output = objectOf(contentOf(observation.value("output")));
  const message = isObject(output.kwargs) ? output.kwargs : output;
  return typeof message.tool_call_id === "string" && message.name === name;
}

function typeOf(observation: Members, metadata: JsonObject, sent: Attributes): string | undefined {
  const type = (observation.text("type") ?? observation.missing("type")).toLowerCase();
  if (type !== "span") return type;
  // Langfuse calls every span so that it does not know, and another dialect may know it.
  if (Object.keys(sent).length > 0) return metadata.langgraph_node === undefined ? undefined : type;
  return isLangChainTool(observation, metadata) ? "tool" : type;
}

function attributesOf(observation: Members, metadata: JsonObject): Attributes {
  const sent = toAttributes(partOf(metadata, "attributes"));
  const type = typeOf(observation, metadata, sent);
  const ofModel = (type === "generation" || type === "embedding") && {
    "model.name": observation.text("model", "providedModelName", "provided_model_name"),
    "model.parameters": observation.value("modelParameters", "model_parameters"),
    // Langfuse regroups the counts that it is sent, so the two records must not mix.
    usage_details: Object.keys(sent).some((key) => USAGE.test(key)) ? undefined : usageOf(observation),
    cost_details: costOf(observation),
  };
  const own = {
    type,
    input: contentOf(observation.value("input")),
    output: contentOf(observation.value("output")),
    ...ofModel,
  };
  return {
    ...sent,
    ...ownMetadata(metadata, "langfuse.observation.metadata."),
    ...toAttributes(own, "langfuse.observation."),
  };
}

/** A trace's scores, by the observation that they are of. Those of the whole trace are under "". */
type Scores = Map<unknown, JsonObject[]>;

function toRow(record: unknown, trace: Members, traceAttributes: Attributes, scores: Scores = new Map()): SpanRow {
  const observation = new Members(record, "Langfuse observation");
  const metadata = objectOf(observation.value("metadata"));
  const scope = new Members(partOf(metadata, "scope"), "Langfuse scope");
  const parentSpanId = observation.text("parentObservationId", "parent_observation_id");
  const start = observation.time("startTime", "start_time") ?? observation.missing("startTime");
  const failed = observation.value("level") === "ERROR";
  const ofTrace = (...keys: string[]): string | undefined => observation.text(...keys) ?? trace.text(...keys);
  return makeRow({
    traceId: observation.text("traceId", "trace_id") ?? trace.text("id") ?? observation.missing("traceId"),
    spanId: observation.text("id") ?? observation.missing("id"),
    parentSpanId,
    name: observation.text("name") ?? "",
    status: failed ? "Error" : undefined,
    statusMessage: failed ? observation.text("statusMessage", "status_message") : undefined,
    start,
    end: observation.time("endTime", "end_time") ?? (observation.value("type") === "EVENT" ? start : undefined),
    scope: scope.text("name"),
    scopeVersion: scope.text("version"),
    resource: toAttributes(partOf(metadata, "resourceAttributes")),
    attributes: {
      ...(parentSpanId === undefined && traceAttributes),
      ...attributesOf(observation, metadata),
      ...toAttributes({ "session.id": ofTrace("sessionId", "session_id"), "user.id": ofTrace("userId", "user_id") }),
    },
    events: [observation.text("id"), ...(parentSpanId === undefined ? [""] : [])]
      .flatMap((id) => scores.get(id) ?? [])
      .map(({ name, dataType, value, stringValue, comment }) =>
        scoreEvent(name, dataType === "CATEGORICAL" ? (stringValue ?? value) : (value ?? stringValue), comment),
      ),
    links: [],
  });
}

function isObservation(record: unknown): boolean {
  if (!isObject(record)) return false;
  if ("parentObservationId" in record || "parent_observation_id" in record) return true;
  const hasType = typeof record.type === "string" && TYPES.test(record.type);
  return hasType && ("startTime" in record || "start_time" in record) && !SPAN_KEYS.some((key) => key in record);
}

function isTrace(record: JsonObject): boolean {
  if (Array.isArray(record.observations) && isObservation(record.observations[0])) return true;
  return "timestamp" in record && ("htmlPath" in record || "html_path" in record || "bookmarked" in record);
}

/** The UI's download has the observations beside the trace, and again within it without their content. */
function rowsOfTrace(record: JsonObject): (() => SpanRow)[] {
  const trace = new Members(isObject(record.trace) ? record.trace : record, "Langfuse trace");
  const observations = new Members(record, "Langfuse trace").list("observations");
  if (record.observations === undefined || typeof observations[0] === "string") throw new InputError(NO_OBSERVATIONS);
  const attributes = {
    ...ownMetadata(objectOf(trace.value("metadata")), "langfuse.trace.metadata."),
    ...toAttributes({ "langfuse.trace.name": trace.text("name") }),
  };
  const listed = trace.value("scores");
  const scores = groupBy(Array.isArray(listed) ? listed.filter(isObject) : [], (score) => score.observationId ?? "");
  return observations.map((observation) => () => toRow(observation, trace, attributes, scores));
}

/** A record is a trace with its observations, or one observation. */
export const langfuse: Container = {
  lists: ["data", "traces"],
  recognises: (record) => isObservation(record) || isTrace(record),
  isLossy: hasRoundedNumbers,
  rows: (record) =>
    isObservation(record) ? [() => toRow(record, new Members({}, "Langfuse trace"), {})] : rowsOfTrace(record),
};
