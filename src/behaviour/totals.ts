import { numberIn, type RunCall } from "./run.ts";

export interface TokenTotals {
  input: number;
  output: number;
  total: number;
  /** Calls that record any usage. */
  measuredCalls: number;
  /** Model calls that did not fail or pause, and still lack a count of input or output. */
  unmeasuredCalls: number;
}

/** An agent call holds usage only where nothing below it does, so adding up all calls counts each token once. */
export function tokenTotals(calls: RunCall[]): TokenTotals {
  const totals = { input: 0, output: 0, total: 0, measuredCalls: 0, unmeasuredCalls: 0 };
  for (const { node, kind } of calls) {
    const input = numberIn(node.promptTokenCount);
    const output = numberIn(node.completionTokenCount);
    const total = Math.max((input ?? 0) + (output ?? 0), numberIn(node.totalTokenCount) ?? 0);
    totals.input += input ?? 0;
    totals.output += output ?? 0;
    totals.total += total;
    if (total > 0) totals.measuredCalls++;
    const expected = kind === "model" && node.success !== false && node.interrupted !== true;
    if (expected && (input === undefined || output === undefined || total === 0)) totals.unmeasuredCalls++;
  }
  return totals;
}
