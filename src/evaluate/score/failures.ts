import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { type StepTrace, type Table, traceSchema } from "../../spans/step-trace.ts";
import type { Task } from "../tasks.ts";
import {
  answerStep,
  type Finder,
  falseAcceptance,
  formatError,
  hallucinatedAnswer,
  missingJoin,
  overDecomposition,
  partialAggregation,
  toolFailure,
  type WrongAnswer,
} from "./evidence.ts";
import { columnsToCompare, goldSchema, scoreColumns } from "./score-answer.ts";
import { idsOf } from "./shapes.ts";

export type Phase = "planning" | "execution" | "validation" | "synthesis" | null;

/** How likely another attempt that is told the evidence mends it. A judgement by class, not a measurement. */
export type Repairability = "high" | "medium" | "low" | "unknown";

const CLASSES = {
  missing_join: ["planning", "high", missingJoin],
  over_decomposition: ["planning", "medium", overDecomposition],
  wrong_decomposition: ["planning", "medium"],
  tool_invocation_error: ["execution", "high", toolFailure(false)],
  wrong_column_reference: ["execution", "high", toolFailure(true)],
  computation_error: ["execution", "low"],
  false_acceptance: ["validation", "medium", falseAcceptance],
  format_error: ["validation", "high", formatError],
  partial_aggregation: ["synthesis", "medium", partialAggregation],
  hallucinated_answer: ["synthesis", "low", hallucinatedAnswer],
  value_mismatch: [null, "unknown"],
  no_answer: [null, "unknown"],
  no_trace: [null, "unknown"],
} satisfies Record<string, [Phase, Repairability, Finder?]>;

export type FailureClass = keyof typeof CLASSES;

export interface FailureTag {
  class: FailureClass;
  phase: Phase;
  /** The `step_id`s that show it. */
  steps: number[];
  evidence: string;
  repairability: Repairability;
}

/** One task, as an agent did it. */
export interface Attempt {
  trace: StepTrace;
  gold: Table;
  task?: Partial<Task>;
}

export type Classified = Pick<FailureTag, "class"> & Partial<Pick<FailureTag, "steps" | "evidence">>;

/** Gets each wrong answer with the tags that its trace shows, and gives any more. */
export type Classifier<Result = Classified[] | undefined> = (attempt: Attempt, tags: FailureTag[]) => Result;

export function tag(name: FailureClass, steps: number[], evidence: string): FailureTag {
  const [phase, repairability] = CLASSES[name];
  return { class: name, phase, steps, evidence, repairability };
}

export function tagsFromEvidence(wrong: WrongAnswer): FailureTag[] {
  return Object.entries<[Phase, Repairability, Finder?]>(CLASSES).flatMap(([name, [, , find]]) => {
    const found = find?.(wrong);
    return found ? tag(name as FailureClass, idsOf(found[0]), found[1]) : [];
  });
}

const classifiedSchema = z
  .array(
    z.object({
      class: z.enum(Object.keys(CLASSES) as FailureClass[]),
      steps: z.array(z.int()).default([]),
      evidence: z.string().default("from the classifier"),
    }),
  )
  .nullish();

/** Adds the classifier's tags. A wrong answer that has none then is not guessed at. */
export function completeTags(trace: StepTrace, tags: FailureTag[], classified: unknown): FailureTag[] {
  const more = checkOptions(classifiedSchema, classified, "a classifier's result") ?? [];
  const all = [...tags, ...more.map((each) => tag(each.class, each.steps, each.evidence))];
  if (all.length > 0) return all;
  const steps = idsOf(answerStep(trace));
  return [
    trace.final_answer === null
      ? tag("no_answer", steps, "no answer was given")
      : tag("value_mismatch", steps, "the trace does not show why"),
  ];
}

/** Why an answer is wrong, as far as its trace shows. A right answer has no tags. */
export function tagFailures(attempt: Attempt, { classify }: { classify?: Classifier } = {}): FailureTag[] {
  checkOptions(z.object({ trace: traceSchema, gold: goldSchema }), attempt, "tagFailures");
  const { trace, task = {} } = attempt;
  const [predicted, gold] = columnsToCompare(trace.final_answer, attempt.gold);
  const score = scoreColumns(predicted, gold, 0);
  if (score.exact) return [];
  const tags = tagsFromEvidence({ trace, task, predicted, gold, score });
  return completeTags(trace, tags, classify?.(attempt, [...tags]));
}
