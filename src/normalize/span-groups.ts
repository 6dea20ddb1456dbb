import { compareText, ensure, parentsFirst } from "../base/collections.ts";
import type { SpanEntry, Traces } from "./span-entry.ts";

/** The spans of what may be a session, each after its parent. */
export interface SpanGroup {
  /** The whole session id, or the id of a trace that has none. */
  id: string;
  isTrace: boolean;
  spans: SpanEntry[];
}

export function byStart(a: SpanEntry, b: SpanEntry): number {
  return a.start - b.start || b.durationNanos - a.durationNanos || compareText(a.spanId, b.spanId);
}

/** Links each span to its parent, and hands the outermost session id down. */
function resolveTrace(trace: Map<string, SpanEntry>): SpanEntry[] {
  for (const span of trace.values()) {
    if (span.parentSpanId === undefined) continue;
    span.parent = trace.get(span.parentSpanId);
    if (!span.parent) span.brokenParent = "missing";
  }
  const cut = (span: SpanEntry): void => {
    span.parent = undefined;
    span.brokenParent = "cycle";
  };
  const spans = parentsFirst([...trace.values()].sort(byStart), (span) => span.parent, cut);
  const sessions = new Set<string>();
  for (const span of spans) {
    span.session = span.parent?.session ?? span.session;
    if (span.session !== undefined) sessions.add(span.session);
  }
  const [only] = sessions.size === 1 ? sessions : [];
  for (const span of spans) {
    span.session ??= only;
    if (span.parent && span.parent.session !== span.session) span.parent = undefined;
  }
  return spans;
}

export function groupSpans(traces: Traces): SpanGroup[] {
  const named = new Map<string, SpanGroup>();
  const unnamed = new Map<string, SpanGroup>();
  for (const [traceId, trace] of [...traces].sort(([a], [b]) => compareText(a, b))) {
    for (const span of resolveTrace(trace)) {
      const id = span.session ?? traceId;
      const isTrace = span.session === undefined;
      ensure(isTrace ? unnamed : named, id, () => ({ id, isTrace, spans: [] })).spans.push(span);
    }
  }
  return [...named.values(), ...unnamed.values()];
}
