import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { assignDefined } from "../../base/collections.ts";
import { type StepTrace, type Table, traceSchema } from "../../spans/step-trace.ts";
import type { Task } from "../tasks.ts";
import {
  answerStep,
  type FailedTrial,
  type Finder,
  falseAcceptance,
  formatError,
  hallucinatedAnswer,
  isMispaired,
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

const hasGold = (failed: FailedTrial): failed is WrongAnswer => "gold" in failed;

/** Without a gold answer, a class that needs one is not judged. */
function againstGold(find: Finder<WrongAnswer>): Finder {
  return (failed) => (hasGold(failed) ? find(failed) : undefined);
}

type ClassRow = [phase: Phase, repairability: Repairability, validationCouldCatch: boolean | null, find?: Finder];

const CLASSES = {
  missing_join: ["planning", "high", true, missingJoin],
  over_decomposition: ["planning", "medium", false, overDecomposition],
  wrong_decomposition: ["planning", "medium", false],
  tool_invocation_error: ["execution", "high", true, toolFailure(false)],
  wrong_column_reference: ["execution", "high", true, toolFailure(true)],
  computation_error: ["execution", "low", false],
  false_acceptance: ["validation", "medium", null, falseAcceptance],
  format_error: ["validation", "high", true, againstGold(formatError)],
  partial_aggregation: ["synthesis", "medium", true, againstGold(partialAggregation)],
  hallucinated_answer: ["synthesis", "low", true, againstGold(hallucinatedAnswer)],
  value_mismatch: [null, "unknown", null],
  no_answer: [null, "unknown", true],
  no_trace: [null, "unknown", null],
} satisfies Record<string, ClassRow>;

export type FailureClass = keyof typeof CLASSES;

export interface FailureTag {
  class: FailureClass;
  phase: Phase;
  /** The `step_id`s that show it. */
  steps: number[];
  evidence: string;
  repairability: Repairability;
  /**
   * Whether a check of the question, the trace and the answer could have found it without the gold answer. A judgement
   * by class. `null` where the cause is not known.
   */
  validation_could_catch: boolean | null;
}

/** One trial of a task. */
export interface Attempt {
  trace: StepTrace;
  /** Absent where a run is scored without gold answers. */
  gold?: Table;
  task?: Partial<Task>;
}

export type Classified = Pick<FailureTag, "class"> &
  Partial<Pick<FailureTag, "steps" | "evidence" | "validation_could_catch">>;

/** Gets each wrong answer with the tags that its trace shows, and gives any more. */
export type Classifier<Result = Classified[] | undefined> = (attempt: Attempt, tags: FailureTag[]) => Result;

export function tag(name: FailureClass, steps: number[], evidence: string): FailureTag {
  const [phase, repairability, validation_could_catch] = CLASSES[name];
  return { class: name, phase, steps, evidence, repairability, validation_could_catch };
}

export function tagsFromEvidence(failed: FailedTrial): FailureTag[] {
  return Object.entries<ClassRow>(CLASSES).flatMap(([name, [, , , find]]) => {
    const found = find?.(failed);
    return found ? tag(name as FailureClass, idsOf(found[0]), found[1]) : [];
  });
}

const classifiedSchema = z
  .array(
    z.object({
      class: z.enum(Object.keys(CLASSES) as FailureClass[]),
      steps: z.array(z.int()).default([]),
      evidence: z.string().default("from the classifier"),
      validation_could_catch: z.boolean().nullish(),
    }),
  )
  .nullish();

function unexplained(failed: FailedTrial): FailureTag {
  const steps = idsOf(answerStep(failed.trace));
  if (failed.trace.final_answer === null) return tag("no_answer", steps, "no answer was given");
  return hasGold(failed) && isMispaired(failed)
    ? tag("value_mismatch", steps, "each column has the right values, but they are paired into the wrong rows")
    : tag("value_mismatch", steps, "the trace does not show why");
}

/** Adds the classifier's tags. A wrong answer that has none then is not guessed at. */
export function completeTags(failed: FailedTrial, tags: FailureTag[], classified: unknown): FailureTag[] {
  const more = checkOptions(classifiedSchema, classified, "a classifier's result") ?? [];
  const all = [
    ...tags,
    ...more.map(({ steps, evidence, ...own }) => assignDefined(tag(own.class, steps, evidence), own)),
  ];
  if (all.length === 0) return [unexplained(failed)];
  // A validating step that passed the answer could have caught it if another tag shows something to catch.
  const wasVisible = all.some((each) => each.validation_could_catch) || null;
  return all.map((each) =>
    each.class === "false_acceptance"
      ? { ...each, validation_could_catch: each.validation_could_catch ?? wasVisible }
      : each,
  );
}

/** Why an answer is wrong, as far as its trace shows. A right answer has no tags. */
export function tagFailures(
  attempt: Attempt & { gold: Table },
  { classify }: { classify?: Classifier } = {},
): FailureTag[] {
  checkOptions(z.object({ trace: traceSchema, gold: goldSchema }), attempt, "tagFailures");
  const { trace, task = {} } = attempt;
  const [predicted, gold] = columnsToCompare(trace.final_answer, attempt.gold);
  const score = scoreColumns(predicted, gold, 0);
  if (score.exact) return [];
  const wrong: WrongAnswer = { trace, task, predicted, gold, score };
  const tags = tagsFromEvidence(wrong);
  return completeTags(wrong, tags, classify?.(attempt, [...tags]));
}
