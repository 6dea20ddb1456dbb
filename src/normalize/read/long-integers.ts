import { isObject, isShallow } from "../../base/json.ts";
import { markLongIntegers, unmarkLongIntegers } from "../../base/long-integers.ts";
import type { SpanRow } from "../../spans/row.ts";
import { Span } from "../../spans/span.ts";
import type { Facts } from "./facts.ts";

function marked(value: unknown): unknown {
  if (typeof value === "string") return markLongIntegers(value);
  if (Array.isArray(value)) return isShallow(value) ? value.map(marked) : value;
  if (!isObject(value) || !isShallow(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, marked(item)]));
}

const hasQuotedDigits = (text: string | undefined): boolean => text !== undefined && /"-?\d{16,}"/.test(text);

/**
 * Text that was parsed and written again has its long integers in quotes. Where that may be so, which is rare, a second
 * reading of the span tells which of them were numbers. Digests stay as they are.
 */
export function restoreLongIntegers(facts: Facts, span: Span, read: (span: Span) => Facts | undefined): void {
  if (!hasQuotedDigits(facts.input?.text) && !hasQuotedDigits(facts.output?.text)) return;
  const columns = Object.entries(span.row).map(([name, value]) => [
    name,
    /^(SpanAttributes|Events)/.test(name) ? marked(value) : value,
  ]);
  const again = read(new Span(Object.fromEntries(columns) as SpanRow));
  const restore = (call: Facts, twin: Facts | undefined): void => {
    for (const side of ["input", "output"] as const) {
      const [own, text] = [call[side], twin?.[side]?.text];
      if (own && text !== undefined) own.text = unmarkLongIntegers(text);
    }
  };
  restore(facts, again);
  for (const [at, tool] of facts.serverTools?.entries() ?? []) restore(tool, again?.serverTools?.[at]);
}
