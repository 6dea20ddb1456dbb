import type { Fields } from "../handlers/fields.ts";

/** Cached tokens are part of `input`, and reasoning tokens part of `output`. */
export interface Usage {
  input?: number;
  output?: number;
  total?: number;
  cacheRead?: number;
  cacheWrite?: number;
  reasoning?: number;
}

/** Emitters differ in what their counts include. Decides by the emitter's word or by the sums, and never clamps. */
export function readUsage(fields: Partial<Fields>): Usage | undefined {
  const {
    totalTokens: reported,
    cacheReadTokens: cacheRead,
    cacheWriteTokens: cacheWrite,
    reasoningTokens: reasoning,
  } = fields;
  let { inputTokens: input, outputTokens: output } = fields;
  if ((input ?? output ?? reported ?? cacheRead ?? cacheWrite ?? reasoning) === undefined) return undefined;
  const cached = (cacheRead ?? 0) + (cacheWrite ?? 0);
  const surplus = reported === undefined || input === undefined || output === undefined ? 0 : reported - input - output;
  const thought = reasoning ?? 0;
  const bothApart = surplus === cached + thought;
  if (
    input !== undefined &&
    input >= 0 &&
    (fields.inputExcludesCache || input < cached || surplus === cached || bothApart)
  ) {
    input += cached;
  }
  if (
    output !== undefined &&
    output >= 0 &&
    (output < thought || (surplus === thought && surplus !== cached) || bothApart)
  ) {
    output += thought;
  }
  const sum = input === undefined || output === undefined ? undefined : input + output;
  const total = sum === undefined || (reported !== undefined && (reported > sum || reported < 0)) ? reported : sum;
  return { input, output, total, cacheRead, cacheWrite, reasoning };
}

/** Some instrumentations write zeros for a stream whose usage they never saw. */
export function isMeasured(usage: Usage | undefined): usage is Usage {
  return Boolean(usage?.input || usage?.output || usage?.total);
}

export function usageDiffers(a: Usage | undefined, b: Usage | undefined): boolean {
  if (!isMeasured(a) || !isMeasured(b)) return false;
  const differs = (x?: number, y?: number, ...parts: (number | undefined)[]): boolean =>
    x !== undefined && y !== undefined && x !== y && !parts.includes(Math.abs(x - y));
  const cached = (usage: Usage): number => (usage.cacheRead ?? 0) + (usage.cacheWrite ?? 0);
  // One record may leave out the cache or the reasoning that the other counts in.
  return differs(a.input, b.input, cached(a), cached(b)) || differs(a.output, b.output, a.reasoning, b.reasoning);
}
