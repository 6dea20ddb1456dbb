/** Step traces, and the `trace.json` of the DataAgent-Bench starter kit, as spans. Their times are made up, and say so. */
import { hash } from "node:crypto";
import { type JsonObject, mayHaveLongIntegers } from "../../base/json.ts";
import type { Attributes, SpanRow } from "../row.ts";
import { toStepTrace } from "../step-files.ts";
import { identityOf, type Step, type StepTrace, toContent } from "../step-trace.ts";
import type { Container } from "./container.ts";

/** The made-up start of every trace, in Unix milliseconds, and the time from each span to the next. */
const START = Date.UTC(2000, 0, 1);
const TICK = 10;

/** What spans cannot hold as it is goes with them as JSON: further keys, empty texts, and the `null`s named here. */
function leftOver(record: JsonObject, carried: string[], nulls: string[]): string | undefined {
  const rest = Object.entries(record).filter(
    ([key, value]) =>
      !carried.includes(key) || (value === "" && key !== "thought") || (value === null && nulls.includes(key)),
  );
  return rest.length > 0 ? JSON.stringify(Object.fromEntries(rest)) : undefined;
}

const TRACE_KEYS = [
  "run_id",
  "task_id",
  "agent_type",
  "question",
  "difficulty",
  "success",
  "final_answer",
  "duration_seconds",
  "steps",
];
const TURN_KEYS = ["step_id", "agent", "agent_role", "phase", "thought", "action"];
const TOOL_KEYS = ["action_input", "observation", "tool_success"];

function stepSpans(step: Step): [name: string, attributes: Attributes][] {
  const { step_id, action, thought } = step;
  const labels = { "eval.agent.role": step.agent_role, "eval.phase": step.phase };
  const id = `step-${step_id}`;
  const parts = [
    ...(thought === null ? [] : [{ type: "text", content: thought }]),
    ...(action === null ? [] : [{ type: "tool_call", id, name: action }]),
  ];
  const turn = {
    ...labels,
    "eval.step.kind": "llm",
    "eval.step.output": JSON.stringify([{ role: "assistant", parts }]),
  };
  if (action === null) {
    const carried = [...TURN_KEYS, ...TOOL_KEYS.filter((key) => step[key] === null)];
    return [["chat", { ...turn, "eval.step.extra": leftOver(step, carried, ["phase"]) }]];
  }
  const tool = {
    ...labels,
    "eval.step.kind": "tool",
    "eval.step.name": action,
    "eval.step.id": id,
    "eval.step.input": toContent(step.action_input),
    "eval.step.output": toContent(step.observation),
    "eval.step.success": step.tool_success,
    "eval.step.extra": leftOver(step, [...TURN_KEYS, ...TOOL_KEYS], ["phase", "tool_success"]),
  };
  return [
    ["chat", turn],
    [`execute_tool ${action}`, tool],
  ];
}

function toRows(trace: StepTrace): SpanRow[] {
  const TraceId = hash("sha256", identityOf(trace)).slice(0, 32);
  const rows: SpanRow[] = [];
  /** Each span lasts until the last span within it ends. */
  const add = (SpanName: string, attributes: Attributes, around: SpanRow[]): SpanRow => {
    const row = {
      Timestamp: START + rows.length * TICK,
      TraceId,
      SpanId: (rows.length + 1).toString(16).padStart(16, "0"),
      ParentSpanId: around.at(-1)?.SpanId ?? "",
      SpanName,
      ServiceName: trace.agent_type ?? "",
      SpanAttributes: Object.fromEntries(
        Object.entries(attributes).filter(([, value]) => value !== undefined && value !== null),
      ),
      Duration: 0,
    };
    rows.push(row);
    for (const each of [...around, row]) each.Duration = (row.Timestamp + TICK - 1 - Number(each.Timestamp)) * 1e6;
    return row;
  };
  const labels = {
    "eval.step.kind": "session",
    "eval.run.id": trace.run_id,
    "eval.task.id": trace.task_id,
    "eval.agent.type": trace.agent_type,
    "eval.task.question": trace.question,
    "eval.task.difficulty": trace.difficulty,
    "eval.answer": toContent(trace.final_answer),
    "eval.trace.success": trace.success,
    "eval.trace.seconds": trace.duration_seconds,
    "eval.trace.extra": leftOver(trace, TRACE_KEYS, ["success"]),
  };
  const root = add("task", labels, []);
  let around = [root];
  trace.steps.forEach((step, at) => {
    const { agent } = step;
    if (agent === null) around = [root];
    else if (agent !== trace.steps[at - 1]?.agent)
      around = [root, add(`invoke_agent ${agent}`, { "eval.step.kind": "agent", "eval.step.name": agent }, [root])];
    for (const [name, attributes] of stepSpans(step)) add(name, attributes, around);
  });
  return rows;
}

/** The spans of a step trace, or of a starter kit's `trace.json`. Throws `InputError` with the field that is wrong. */
export function stepsToSpans(record: StepTrace | JsonObject): SpanRow[] {
  return toRows(toStepTrace(record));
}

export const stepTraces: Container = {
  lists: [],
  recognises: (record) =>
    "final_answer" in record || ("task_id" in record && ("steps" in record || "succeeded" in record)),
  isLossy: (_, text = "") => mayHaveLongIntegers(text),
  rows: (record) => stepsToSpans(record).map((row) => () => row),
};
