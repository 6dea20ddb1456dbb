import { ensure } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { isObject, isShallow, type JsonObject, parseIfJson } from "../../base/json.ts";
import { quoted } from "../../base/text.ts";
import { answerOf } from "../../behaviour/answer.ts";
import { lastToEnd, saidBy } from "../../behaviour/content.ts";
import { checkedSessions } from "../../behaviour/read-sessions.ts";
import { numberIn, type RunCall, type RunSession, secondsOf, textIn } from "../../behaviour/run.ts";
import { tokenTotals } from "../../behaviour/totals.ts";
import { turnsOf } from "../../behaviour/turns.ts";
import type { AnyKg, AnyNode } from "../../graph/types.ts";
import { fromContent, type Step, type StepTrace, type Table, tableSchema } from "../../spans/step-trace.ts";
import { isSubmission } from "./metrics.ts";
import { traceUsageOf } from "./usage.ts";

/** A step trace wrote its contents itself. Of any other, a number that JSON would round or respell stays text. */
function dataIn(content: string | undefined, exact: boolean): unknown {
  if (content === undefined) return null;
  const value = exact ? fromContent(content) : (parseIfJson(content) ?? fromContent(content));
  const isFaithful = typeof value === "number" ? String(value) === content : isShallow(value);
  return isFaithful ? value : content;
}

function extraFields({ extraFields: json }: AnyNode): JsonObject {
  const fields = fromContent(textIn(json) ?? "");
  return isObject(fields) ? fields : {};
}

function errorOf({ node }: RunCall): string | undefined {
  return textIn([node.errorType, node.errorMessage].flatMap((part) => textIn(part) ?? []).join(": "));
}

function stepsOf(session: RunSession): Step[] {
  const exact = session.node.syntheticTimes === true;
  const askedBy = new Map<RunCall, RunCall>();
  for (const { call, tools, stopReason } of turnsOf(session)) {
    for (const tool of tools) if (tool.requestedBy || stopReason === "tool_use") askedBy.set(tool, call);
  }
  const asking = new Set(askedBy.values());
  const labels = new Map<RunCall | undefined, { role?: string; phase?: string }>();
  for (const call of session.calls.toSorted((a, b) => a.depth - b.depth)) {
    const [turn, around] = [askedBy.get(call)?.node, labels.get(call.owner)];
    const role = textIn(call.node.agentRole ?? turn?.agentRole) ?? around?.role;
    labels.set(call, { role, phase: textIn(call.node.phase ?? turn?.phase) ?? around?.phase });
  }
  const calls = session.calls.filter((call) => call.kind === "tool" || (call.kind === "model" && !asking.has(call)));
  // A response is as long as the tools that it asks for are many, so it is read once for them all.
  const thoughts = new Map<RunCall, { text?: string }>();
  return calls.map((call, at) => {
    const isTool = call.kind === "tool";
    const turn = isTool ? askedBy.get(call) : call;
    const { role = null, phase = null } = labels.get(call) ?? {};
    const error = errorOf(call);
    return {
      step_id: at + 1,
      agent: call.owner?.name ?? null,
      agent_role: role,
      ...(exact && phase === null ? {} : { phase }),
      thought: (turn && ensure(thoughts, turn, () => ({ text: saidBy("assistant", turn.output) })).text) ?? null,
      action: isTool ? call.name : null,
      action_input: isTool ? dataIn(call.input, exact) : null,
      observation: (isTool ? dataIn(call.output, exact) : null) ?? (error ? { error } : null),
      tool_success: isTool && typeof call.node.success === "boolean" ? call.node.success : null,
      ...extraFields(call.node),
    };
  });
}

function asTable(value: unknown): Table | undefined {
  return isObject(value) && tableSchema.safeParse(value).success ? (value as unknown as Table) : undefined;
}

/** The stated answer; else a table that the agent handed to an answering tool; else what the session ends by saying. */
function finalAnswer(session: RunSession, steps: Step[]): StepTrace["final_answer"] {
  const { text = null } = answerOf(session);
  const tableIn = (content: string | null | undefined): Table | undefined => asTable(fromContent(content ?? ""));
  if (session.node.syntheticTimes || session.node.answer !== undefined)
    return tableIn(textIn(session.node.answer)) ?? text;
  return (
    tableIn(text) ?? asTable(steps.findLast((step) => isSubmission(step) && step.tool_success)?.action_input) ?? text
  );
}

/** What the spans of a real run add to the keys that every trace has. */
function measured({ node, calls }: RunSession): Partial<StepTrace> {
  const { input, output, measuredCalls } = tokenTotals(calls);
  const usage = traceUsageOf(calls);
  const failed =
    node.success === false
      ? lastToEnd(calls.filter((call) => call.node.success === false && errorOf(call)))
      : undefined;
  return {
    ...(failed && { failure_reason: errorOf(failed) }),
    ...(measuredCalls > 0 && { input_tokens: input, output_tokens: output }),
    ...(usage && { model_usage: usage }),
    ...(typeof node.fixed === "boolean" && { fixed: node.fixed }),
  };
}

/** What the user says to the first agent or model. An agent's input may be a program's state, so plain text is preferred. */
function questionOf(calls: RunCall[]): string | undefined {
  const first = (["agent", "model"] as const).flatMap((wanted) => calls.find(({ kind }) => kind === wanted) ?? []);
  const said = first.flatMap((call) => saidBy("user", call.input) ?? []);
  return said.find((text) => parseIfJson(text) === undefined) ?? said[0];
}

export function traceOf(session: RunSession): StepTrace {
  const { node, calls } = session;
  const sessionId = textIn(node.sessionId) ?? "session";
  if (Array.isArray(node.otherTaskIds)) {
    const tasks = `${quoted(node.otherTaskIds[0])} and ${quoted(node.taskId)}`;
    throw new InputError(`session ${quoted(sessionId)} holds the tasks ${tasks}; name eval.task.id as a session key`);
  }
  const steps = stepsOf(session);
  const inferred = node.syntheticTimes
    ? {}
    : {
        run: sessionId,
        type: textIn(node.application),
        question: questionOf(calls),
      };
  return {
    run_id: textIn(node.runId) ?? inferred.run ?? null,
    task_id: textIn(node.taskId) ?? textIn(node.caseId) ?? sessionId,
    agent_type: textIn(node.agentType) ?? inferred.type ?? null,
    question: textIn(node.question) ?? inferred.question ?? null,
    difficulty: textIn(node.difficulty) ?? null,
    success: typeof node.success === "boolean" ? node.success : null,
    final_answer: finalAnswer(session, steps),
    duration_seconds: secondsOf(session) ?? null,
    steps,
    ...(textIn(node.taskType) && { task_type: textIn(node.taskType) }),
    ...(numberIn(node.score) !== undefined && { score: numberIn(node.score) }),
    ...measured(session),
    ...extraFields(node),
  };
}

/** One step trace for each session. */
export function toSteps(kg: AnyKg): StepTrace[] {
  return checkedSessions(kg, "toSteps").map(traceOf);
}
