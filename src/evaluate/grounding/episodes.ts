import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { InputError } from "../../base/errors.ts";
import { dig, leavesOf, parseIfJson } from "../../base/json.ts";
import { quoted } from "../../base/text.ts";
import { type Step, type StepTrace, traceSchema } from "../../spans/step-trace.ts";
import { mentionFinder, readingSteps, recordsOutcomes } from "../mentions.ts";
import { isSubmission } from "../steps/metrics.ts";
import { type Task, taskSchema, tracesByTask } from "../tasks.ts";
import { referencePath } from "./reference-path.ts";
import type { Episode } from "./score-grounding.ts";

/** Which of a task's artifacts one successful tool call looked at. */
export type Inspector = (
  step: Step,
  artifacts: readonly string[],
) => string | readonly string[] | Set<string> | undefined;

const namesSchema = z.array(z.string());

/** By default, a call inspects the artifacts that its arguments name. The call that hands in the answer inspects none. */
export function inspectedArtifacts(
  { steps, task_id }: StepTrace,
  artifacts: readonly string[],
  inspect?: Inspector,
): string[] {
  const find = mentionFinder(artifacts);
  const reads = readingSteps(steps);
  if (!inspect && reads.length > 0 && reads.every(({ action_input }) => action_input === null))
    throw new InputError(
      `the trace of task ${quoted(task_id)} records no tool arguments, so what it inspected is not known`,
    );
  if (reads.length === 0 && !recordsOutcomes(steps))
    throw new InputError(`the trace of task ${quoted(task_id)} does not record which tool calls succeeded`);
  const namesIn = (step: Step): string[] => {
    if (!inspect) return leavesOf(step.action_input).flatMap(find);
    const names = inspect(step, artifacts) ?? [];
    return checkOptions(namesSchema, names instanceof Set ? [...names] : [names].flat(), "an inspector's result");
  };
  return [...new Set(reads.flatMap(namesIn))];
}

/** A `root_cause` that the agent handed in or said as JSON, the one cell of a table, or else the text. */
function diagnosisOf({ final_answer: answer, steps }: StepTrace): string | null {
  const submitted = steps.findLast((step) => isSubmission(step) && step.tool_success)?.action_input;
  const cells = typeof answer === "string" ? [answer] : (answer?.rows.flat() ?? []);
  const said =
    typeof answer === "string"
      ? dig(parseIfJson(answer.trim().replace(/^```\w*|```$/g, "")), "root_cause")
      : answer?.rows.length === 1
        ? answer.rows[0]?.[answer.columns.indexOf("root_cause")]
        : undefined;
  const diagnosis = said ?? dig(submitted, "root_cause") ?? (cells.length === 1 ? cells[0] : null);
  return typeof diagnosis === "string" ? diagnosis.trim() : null;
}

/** What keeps a task from being a diagnosis task. */
export function lackOf(task: Task): string | undefined {
  const field = (["dependencies", "symptom", "root_cause"] as const).find((key) => !task[key]);
  return field && `task ${quoted(task.task_id)}: ${field} is missing`;
}

/** An episode for each trial. A task without a trace has one episode, which has no answer and inspected nothing. */
export function toEpisodes(
  traces: readonly StepTrace[],
  tasks: readonly Task[],
  { inspect }: { inspect?: Inspector } = {},
): (Episode & { task: string })[] {
  const checked = checkOptions(
    z.object({ traces: z.array(traceSchema), tasks: z.array(taskSchema).min(1) }),
    { traces, tasks },
    "toEpisodes",
  );
  const byTask = tracesByTask(
    traces,
    checked.tasks.map(({ task_id }) => task_id),
  );
  return checked.tasks.flatMap((task) => {
    const { task_id, dependencies, symptom, root_cause, environment = task_id } = task;
    if (!dependencies || !symptom || !root_cause) throw new InputError(lackOf(task) as string);
    const artifacts = [...new Set([symptom, ...Object.entries(dependencies).flat(2)])];
    return (byTask.get(task_id) ?? [undefined]).map((trace) => {
      const inspected = trace ? inspectedArtifacts(trace, artifacts, inspect) : [];
      return {
        task: task_id,
        environment,
        answer: trace ? diagnosisOf(trace) : null,
        rootCause: root_cause,
        referencePath: referencePath(dependencies, symptom, root_cause, inspected),
        inspected,
        fixed: trace?.fixed ?? undefined,
        steps: trace?.steps.length,
      };
    });
  });
}
