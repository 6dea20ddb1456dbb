import { increment, sortedRecord } from "../../base/collections.ts";
import { isAnswerTool } from "../../behaviour/answer.ts";
import { neverMadeGood } from "../../behaviour/retries.ts";
import { checkedTrace, type Step, type StepTrace } from "../../spans/step-trace.ts";

export interface TraceMetrics {
  num_steps: number;
  /** Steps with an action. */
  num_tool_calls: number;
  num_failed_tools: number;
  unique_tools: number;
  tool_counts: Record<string, number>;
  /** A step whose agent, role or phase is not known is left out of that count. */
  agent_steps: Record<string, number>;
  role_steps: Record<string, number>;
  phase_steps: Record<string, number>;
}

export function hasFailed({ action, tool_success }: Step): boolean {
  return action !== null && tool_success === false;
}

/** A call that hands in the answer. It reads nothing, though it names things. */
export function isSubmission({ action }: Step): boolean {
  return isAnswerTool(action ?? "");
}

/** The starter kit's action for a step whose response could not be parsed, or whose tool threw. */
const UNKNOWN_TOOL = "__error__";

/** The failed steps after which their tool never succeeds. */
export function unrecovered(steps: Step[]): Step[] {
  return neverMadeGood(steps, {
    failedAt: (step) => (hasFailed(step) ? (step.action as string) : undefined),
    succeededAt: (step) =>
      step.action === null || !step.tool_success ? [] : [step.action, ...(isSubmission(step) ? [] : [UNKNOWN_TOOL])],
  });
}

export function countsOf(names: Iterable<string | null | undefined>): Record<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) if (typeof name === "string") increment(counts, name);
  return sortedRecord(counts);
}

/** Throws `InputError` for a trace that is not valid. */
export const traceMetrics = (trace: StepTrace): TraceMetrics => stepMetrics(checkedTrace(trace).steps);

export function stepMetrics(steps: Step[]): TraceMetrics {
  const tool_counts = countsOf(steps.map(({ action }) => action));
  return {
    num_steps: steps.length,
    num_tool_calls: steps.filter(({ action }) => action !== null).length,
    num_failed_tools: steps.filter(hasFailed).length,
    unique_tools: Object.keys(tool_counts).length,
    tool_counts,
    agent_steps: countsOf(steps.map(({ agent }) => agent)),
    role_steps: countsOf(steps.map(({ agent_role }) => agent_role)),
    phase_steps: countsOf(steps.map(({ phase }) => phase)),
  };
}

/** Numbers of steps by name. A step whose phase or role is not known is left out of that count. */
export interface StepCounts {
  /** `response` asked for no tool, `answer` handed in the answer, and the rest are `tool_call` or `failed_tool_call`. */
  kind: Record<string, number>;
  phase: Record<string, number>;
  role: Record<string, number>;
  tool: Record<string, number>;
}

function kindOf(step: Step): string {
  if (step.action === null) return "response";
  if (hasFailed(step)) return "failed_tool_call";
  return isSubmission(step) ? "answer" : "tool_call";
}

export function stepCounts(steps: Step[]): StepCounts {
  const { phase_steps: phase, role_steps: role, tool_counts: tool } = stepMetrics(steps);
  return { kind: countsOf(steps.map(kindOf)), phase, role, tool };
}
