/** LangSmith's runs become the spans that its SDK's OpenTelemetry export writes. */
import { isObject, type JsonObject } from "../../../base/json.ts";
import { makeRow } from "../../make-row.ts";
import type { SpanRow } from "../../row.ts";
import { toNanos } from "../../time.ts";
import type { Container } from "../container.ts";
import { hasRoundedNumbers, Members, objectOf, scoreEvent, toAttributes } from "./record.ts";

const OPERATIONS = new Map([
  ["llm", "chat"],
  ["tool", "execute_tool"],
]);

const RUN_KEYS = ["start_time", "inputs", "parent_run_id", "child_runs"];

/** `dotted_order` has one such step for each run from the root down: its start, and its id. */
const STEP = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d*)Z([\da-f-]{36})$/i;

const idIn = (step = ""): string | undefined => STEP.exec(step)?.[8];

function startIn(step = ""): bigint | undefined {
  return STEP.test(step) ? toNanos(step.replace(STEP, "$1-$2-$3T$4:$5:$6.$7").concat("0")) : undefined;
}

/** The server counts 0 where nothing was measured. On other runs than a model's, its counts are sums. */
function usageOf(run: Members): JsonObject {
  const counts = isObject(run.record.token_usage) ? run.record.token_usage : run.record;
  if (!counts.prompt_tokens && !counts.completion_tokens) return { total_tokens: counts.total_tokens || undefined };
  return {
    input_tokens: counts.prompt_tokens,
    output_tokens: counts.completion_tokens,
    total_tokens: counts.total_tokens,
    "cache_read.input_tokens": objectOf(counts.prompt_token_details).cache_read,
    "cache_write.input_tokens": objectOf(counts.prompt_token_details).cache_creation,
    "reasoning.output_tokens": objectOf(counts.completion_token_details).reasoning,
  };
}

function modelAttributes(run: Members, metadata: JsonObject, extra: JsonObject): JsonObject {
  const parameters = objectOf(extra.invocation_params ?? metadata.invocation_params);
  return {
    "gen_ai.request.model": metadata.ls_model_name ?? parameters.model ?? parameters.model_name,
    "gen_ai.request.temperature": metadata.ls_temperature ?? parameters.temperature,
    "gen_ai.provider.name": metadata.ls_provider,
    "gen_ai.usage.cost": run.value("total_cost"),
    ...toAttributes(usageOf(run), "gen_ai.usage."),
  };
}

/** Where a run stands among the `child_runs` of others. */
interface Place {
  traceId?: unknown;
  parentId?: unknown;
}

function toRow(record: unknown, place: Place): SpanRow {
  const run = new Members(record, "LangSmith run");
  const above = new Members(place, "LangSmith run");
  const id = run.text("id", "run_id") ?? run.missing("id");
  const steps = run.text("dotted_order")?.split(".") ?? [];
  const parentId = run.text("parent_run_id") ?? above.text("parentId") ?? idIn(steps.at(-2));
  const traceId = run.text("trace_id") ?? idIn(steps[0]) ?? above.text("traceId");
  const type = (run.text("run_type") ?? run.missing("run_type")).toLowerCase();
  const name = run.text("name") ?? "";
  const error = run.text("error");
  const extra = objectOf(run.value("extra"));
  const metadata = objectOf(extra.metadata ?? run.value("metadata", "custom_metadata"));
  return makeRow({
    traceId: traceId ?? (parentId === undefined ? id : run.missing("trace_id")),
    spanId: id,
    parentSpanId: parentId,
    name,
    status: error !== undefined || run.text("status")?.toLowerCase() === "error" ? "Error" : undefined,
    statusMessage: error,
    start: run.time("start_time") ?? startIn(steps.at(-1)) ?? run.missing("start_time"),
    end: run.time("end_time"),
    scope: "langsmith",
    resource: {},
    attributes: {
      // A run's `session_id` is its project. A conversation is a thread.
      ...toAttributes({ thread_id: run.value("thread_id"), ...metadata }, "langsmith.metadata."),
      ...toAttributes({
        "langsmith.span.kind": type,
        "langsmith.trace.name": name,
        "gen_ai.operation.name": OPERATIONS.get(type),
        "gen_ai.tool.call.id": type === "tool" ? extra.tool_call_id : undefined,
        "gen_ai.prompt": run.value("inputs"),
        "gen_ai.completion": run.value("outputs"),
        ...((type === "llm" || type === "embedding") && modelAttributes(run, metadata, extra)),
      }),
    },
    events: Object.entries(objectOf(run.value("feedback_stats"))).map(([key, stats]) =>
      scoreEvent(key, objectOf(stats).avg),
    ),
    links: [],
  });
}

function rowsOfTree(root: JsonObject): (() => SpanRow)[] {
  const runs: [run: unknown, place: Place][] = [[root, {}]];
  for (const [run, place] of runs) {
    if (!isObject(run)) continue;
    const parentId = run.id ?? run.run_id;
    const below = { parentId, traceId: run.trace_id ?? place.traceId ?? parentId };
    for (const child of new Members(run, "LangSmith run").list("child_runs")) runs.push([child, below]);
  }
  return runs.map((placed) => () => toRow(...placed));
}

/** A wrapper of other spans may have a `run_type` of its own. */
function isRun(record: JsonObject): boolean {
  if ("dotted_order" in record) return true;
  return "run_type" in record && !("spans" in record) && RUN_KEYS.some((key) => key in record);
}

/** A record is a run, with any runs below it. */
export const langSmith: Container = {
  lists: ["runs"],
  recognises: isRun,
  isLossy: hasRoundedNumbers,
  rows: rowsOfTree,
};
