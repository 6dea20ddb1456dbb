import type { SpanRecord } from "./dispatch.ts";

/**
 * A wrapper only repeats the calls below it. With none there, it is the one record of what ran, and takes the reading
 * that it held back.
 */
export function settleWrappers(trace: Map<string, SpanRecord & { spanId: string; parentSpanId?: string }>): void {
  const spans = [...trace.values()];
  if (!spans.some((span) => span.alone)) return;
  const aboveCalls = new Set<string>();
  for (const span of spans) {
    if (!span.facts && !span.alone?.facts) continue;
    for (let id = span.parentSpanId; id !== undefined && !aboveCalls.has(id); id = trace.get(id)?.parentSpanId) {
      aboveCalls.add(id);
    }
  }
  for (const span of spans) {
    if (span.alone && !aboveCalls.has(span.spanId)) {
      span.facts = span.alone.facts;
      span.role ??= span.alone.role;
      if (span.facts) span.wrapperOutcome = undefined;
    }
    span.alone = undefined;
  }
}
