/** Scores that do not come from a gold table: a caller's function, or the score that a run recorded. */
import * as z from "zod";
import { describeIssue } from "../../base/check.ts";
import { causeOf, InputError, OptionsError } from "../../base/errors.ts";
import type { StepTrace } from "../../spans/step-trace.ts";
import type { Attempt } from "./failures.ts";

/** A score from 0 to 1, or whether the trial passed. Unless `exact` says otherwise, a trial passes with a score of 1. */
export type ScorerResult = number | boolean | { score: number; exact?: boolean };

/** Judges one trial. It gets `gold` only where gold answers are given. */
export type Scorer = (attempt: Attempt) => ScorerResult | Promise<ScorerResult>;

export interface Verdict {
  score: number;
  exact: boolean;
}

/** A score that is a sum of weights may miss 1 by a rounding error. */
const ROUNDING = 1e-6;

const verdictSchema = z.strictObject({
  score: z
    .number()
    .min(0)
    .max(1 + ROUNDING),
  exact: z.boolean().optional(),
  // So that a scorer can return what `scoreAnswer` gives.
  recall: z.number().optional(),
});

/** The verdict, or else what is wrong with the value. Text is not quoted, because it may be the agent's answer. */
function toVerdict(value: unknown): Verdict | string {
  const isPlain = typeof value === "number" || typeof value === "boolean";
  const { data, error } = verdictSchema.safeParse(isPlain ? { score: Number(value) } : value);
  if (data) return { score: Math.min(1, data.score), exact: data.exact ?? data.score >= 1 - ROUNDING };
  if (isPlain || value === undefined || value === null) return String(value);
  if (typeof value === "string") return "text";
  return Array.isArray(value) ? "a list" : `an invalid result (${describeIssue(error.issues[0])})`;
}

/** `trial` names the trial in an error. A scorer that fails stops the evaluation: a 0 would be blamed on the agent. */
export async function askScorer(scorer: Scorer, attempt: Attempt, trial: string): Promise<Verdict> {
  let result: unknown;
  try {
    result = await scorer(attempt);
  } catch (error) {
    throw new OptionsError(`the scorer failed on ${trial}: ${causeOf(error)}`, { cause: error });
  }
  const verdict = toVerdict(result);
  if (typeof verdict !== "string") return verdict;
  throw new OptionsError(
    `the scorer returned ${verdict} for ${trial}; it must return a number from 0 to 1, a boolean, or { score, exact }`,
  );
}

export function recordedVerdict({ score }: StepTrace, trial: string): Verdict {
  if (score === undefined || score === null)
    throw new InputError(
      `${trial} has no recorded score; name its attribute with --score-key, or give --gold or --scorer`,
    );
  const verdict = toVerdict(score);
  if (typeof verdict !== "string") return verdict;
  throw new InputError(
    `the recorded score of ${trial} is ${verdict}, and must be a number from 0 to 1; convert it with --scorer`,
  );
}
