import { counted, figure, shown } from "../base/text.ts";
import type { TrajectoryShape } from "../evaluate/score/shapes.ts";
import type { TraceMetrics } from "../evaluate/steps/metrics.ts";
import type { TurnRecord, TurnTotals } from "../evaluate/turns.ts";
import type { Step, StepTrace } from "../spans/step-trace.ts";
import { labelled } from "./lines.ts";
import { type Block, type Cell, named } from "./table.ts";

function asLine(value: unknown): string | undefined {
  return typeof value === "string" ? value : value === null ? undefined : JSON.stringify(value);
}

/** Of a valid trace. Recorded text is shown only `withText`, and cut short. */
export function stepBlocks(
  trace: StepTrace,
  metrics: TraceMetrics,
  shapes: TrajectoryShape[],
  withText: boolean,
): Block[] {
  const text = (value: unknown): Cell =>
    named(
      asLine(value)
        ?.replace(/\s+/g, " ")
        .replace(/^(.{40}).+/su, "$1…"),
    );
  const rowOf = (step: Step): Cell[] => [
    step.step_id,
    ...[step.agent, step.agent_role, step.phase, step.action].map(named),
    step.tool_success === null ? null : step.tool_success ? "ok" : "failed",
    ...(withText ? [step.thought, step.action_input, step.observation].map(text) : []),
  ];
  const counts = (byName: Record<string, number>): string[] =>
    [
      Object.entries(byName)
        .map(([name, count]) => `${shown(name)} ×${figure(count)}`)
        .join(", "),
    ].filter(Boolean);
  const { final_answer: answer, success, duration_seconds: seconds } = trace;
  const kindOfAnswer =
    answer === null ? "none" : typeof answer === "string" ? "text" : `a table of ${counted(answer.rows.length, "row")}`;
  const facts = [
    trace.agent_type,
    trace.difficulty,
    success === false ? "failed" : null,
    seconds === null ? null : `${figure(seconds)} s`,
  ];
  const lines = [
    ...labelled("steps", [
      `${figure(metrics.num_steps)}, with ${counted(metrics.num_tool_calls, "tool call")} of which ${figure(metrics.num_failed_tools)} failed`,
    ]),
    ...labelled("tools", counts(metrics.tool_counts)),
    ...labelled("agents", counts(metrics.agent_steps)),
    ...labelled("roles", counts(metrics.role_steps)),
    ...labelled("phases", counts(metrics.phase_steps)),
    ...labelled(
      "shapes",
      shapes.map(({ shape, steps }) => `${shape}${steps.length > 0 ? `: ${shown(steps.join(", "))}` : ""}`),
    ),
    ...labelled("question", withText && trace.question ? [shown(trace.question)] : []),
    ...labelled("answer", [withText && answer !== null ? shown(asLine(answer)) : kindOfAnswer]),
    ...labelled("valid", ["yes"]),
  ];
  const heads = ["step", "agent", "role", "phase", "action", "result"];
  return [
    { line: [`Task ${[trace.task_id, ...facts].filter(Boolean).map(shown).join(", ")}`] },
    { table: [[...heads, ...(withText ? ["thought", "input", "observation"] : [])], ...trace.steps.map(rowOf)] },
    { paragraphs: [lines] },
  ];
}

export function turnBlocks(session: string, turns: TurnRecord[], totals: TurnTotals): Block[] {
  const names = (tools: readonly string[]): Cell => (tools.length > 0 ? tools.map((name) => ({ name })) : null);
  const rows = turns.map((turn): Cell[] => [
    turn.turn,
    turn.stop_reason,
    names(turn.tools_called),
    turn.input_tokens,
    turn.output_tokens,
    turn.validation_errors,
  ]);
  const heads = ["turn", "stop reason", "tools called", "input tokens", "output tokens", "validation errors"];
  const { tool_calls, input_tokens, output_tokens, validation_errors } = totals;
  const total = ["all", "", counted(tool_calls, "call"), input_tokens, output_tokens, validation_errors];
  return [
    { line: ["Session ", { name: session }, `: ${counted(totals.turns, "turn")}`] },
    { table: turns.length > 0 ? [heads, ...rows, total] : [] },
  ];
}

/** The blocks of the sessions, and then the totals of them all. */
export function* withTotals(sessions: Iterable<Block>, totals: TurnTotals): Generator<Block> {
  const { turns, tool_calls: calls, input_tokens: input, output_tokens: output } = totals;
  yield* sessions;
  yield { line: ["All: ", turns, " turns, ", calls, " tool calls, ", input, " tokens in, ", output, " out"] };
}
