/** Token totals by model. They hold no price and no date, so two runs can be priced alike at any later time. */
import * as z from "zod";
import { ensure, sortedValues } from "../../base/collections.ts";
import type { RunCall } from "../run.ts";
import { type Charge, chargesOf, isSameModel, modelKey, type Tokens } from "./charges.ts";
import type { ModelNames } from "./prices.ts";
import type { Pricing } from "./pricing.ts";
import { CostSum, type CostTotal, unpriced } from "./total.ts";

/** Every prompt size at which a tier of the table starts, and round sizes at which a later one might. */
export const PROMPT_SIZE_STEPS = [32e3, 64e3, 100e3, 128e3, 199_999, 200e3, 256e3, 272e3, 400e3, 512e3, 1e6];

/** The calls of one model that are priced alike. */
export interface ModelUsage extends ModelNames {
  calls: number;
  /** Absent where the calls record no usage. */
  tokens?: Tokens;
  /** The largest of `PROMPT_SIZE_STEPS` that each of the prompts is longer than. */
  promptsOver?: number;
  /** In nano-dollars, where each of the calls records a cost. */
  recordedNanos?: number;
  /** They failed or paused, and record no usage. */
  failed?: true;
}

export function modelUsageSchema(): z.ZodType<ModelUsage> {
  const [count, name] = [z.number().nonnegative(), z.string().optional()];
  return z.object({
    provider: name,
    requestModel: name,
    responseModel: name,
    calls: count,
    tokens: z.object({ input: count, output: count, cacheRead: count, cacheWrite: count }).optional(),
    promptsOver: count.optional(),
    recordedNanos: count.optional(),
    failed: z.literal(true).optional(),
  });
}

function isPricedAlike(a: ModelUsage, b: ModelUsage): boolean {
  return (
    isSameModel(a, b) &&
    a.promptsOver === b.promptsOver &&
    !a.tokens === !b.tokens &&
    (a.recordedNanos === undefined) === (b.recordedNanos === undefined) &&
    a.failed === b.failed
  );
}

/** A row like this one, of no calls. */
function emptied(row: ModelUsage): ModelUsage {
  const empty = {} as Record<string, unknown>;
  for (const name in row) {
    const value = row[name as keyof ModelUsage];
    if (value !== undefined && name !== "tokens")
      empty[name] = name === "calls" || name === "recordedNanos" ? 0 : value;
  }
  return empty as unknown as ModelUsage;
}

/** One row for each set of rows that are priced alike, in a fixed order. */
export function sumUsage(rows: Iterable<ModelUsage>): ModelUsage[] {
  const sums = new Map<string, ModelUsage>();
  let sum: ModelUsage | undefined;
  for (const row of rows) {
    const { calls, tokens, promptsOver, recordedNanos, failed } = row;
    // Most rows are like the one before, and then need no key.
    if (!sum || !isPricedAlike(row, sum)) {
      const key = `${modelKey(row)}\0${promptsOver} ${!tokens} ${recordedNanos === undefined} ${failed}`;
      sum = ensure(sums, key, () => emptied(row));
    }
    sum.calls += calls;
    if (recordedNanos !== undefined) sum.recordedNanos = (sum.recordedNanos ?? 0) + recordedNanos;
    if (!tokens) continue;
    sum.tokens ??= { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    sum.tokens.input += tokens.input;
    sum.tokens.output += tokens.output;
    sum.tokens.cacheRead += tokens.cacheRead;
    sum.tokens.cacheWrite += tokens.cacheWrite;
  }
  return sortedValues(sums);
}

function rowOf({ model, tokens, requests, recorded, failed }: Charge): ModelUsage {
  const promptsOver = tokens && PROMPT_SIZE_STEPS.findLast((step) => tokens.input / requests > step);
  // Spreading `model` would take several times as long as all the rest.
  const { provider, requestModel, responseModel } = model;
  return {
    provider,
    requestModel,
    responseModel,
    calls: requests,
    tokens,
    promptsOver,
    recordedNanos: recorded,
    failed: failed || undefined,
  };
}

/** `calls` are those of whole sessions. */
export function usageByModel(calls: readonly RunCall[]): ModelUsage[] {
  return sumUsage(chargesOf(calls).map(rowOf));
}

/**
 * Prices tokens at the newest rates. With `first: "tokens"`, a recorded cost counts only where they have no price, so
 * equal usage costs the same whenever it ran and whichever prices its instrumentation knew.
 */
export function priceUsage(
  rows: Iterable<ModelUsage>,
  pricing: Pricing,
  first: "tokens" | "recorded" = "tokens",
): CostTotal {
  const sum = new CostSum();
  for (const row of rows) {
    const { calls, tokens, promptsOver = 0, recordedNanos, failed } = row;
    const priced =
      tokens && (first === "tokens" || recordedNanos === undefined)
        ? pricing.priceTokens(row, tokens, { requests: calls, promptSize: promptsOver + 1 })
        : undefined;
    const nanos = priced ?? recordedNanos;
    if (nanos === undefined) sum.addUnknown(unpriced(row, tokens !== undefined, failed === true, calls));
    else sum.addKnown(nanos, calls, priced === undefined);
  }
  return sum.total();
}
