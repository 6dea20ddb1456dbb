import { ensure } from "../base/collections.ts";
import { settleWrappers } from "./read/wrappers.ts";
import type { SpanEntry, Traces } from "./span-entry.ts";
import { groupSpans, type SpanGroup } from "./span-groups.ts";

/** All that the graph can read of a row. The scope is left out: containers differ in whether they keep it. */
function fingerprint(entry: SpanEntry): string {
  return JSON.stringify(entry, (key, value) =>
    [
      "text",
      "description",
      "question",
      "answer",
      "extra",
      "extraFields",
      "conflicting",
      "repeats",
      "instrumentation",
    ].includes(key)
      ? undefined
      : value,
  );
}

/** A total order on two rows of one span: the longer span, then the fuller record. */
function isPreferred(entry: SpanEntry, print: string, other: SpanEntry, otherPrint: string): boolean {
  const difference = entry.durationNanos - other.durationNanos || print.length - otherPrint.length;
  if (difference !== 0) return difference > 0;
  if (print !== otherPrint) return print > otherPrint;
  const rest = ({ facts }: SpanEntry): string =>
    `${facts?.instrumentation} ${facts?.input?.text} ${facts?.output?.text} ${facts?.description}`;
  return rest(entry) > rest(other);
}

/** The distinct spans, by trace. Which of two rows stays does not depend on their order. */
export class SpanTable {
  private readonly traces: Traces = new Map();

  add(entry: SpanEntry): void {
    const trace = ensure(this.traces, entry.traceId, () => new Map());
    const known = trace.get(entry.spanId);
    trace.set(entry.spanId, known ? this.reconcile(entry, known) : entry);
  }

  *entries(): Generator<SpanEntry> {
    for (const trace of this.traces.values()) yield* trace.values();
  }

  /** Gives up all spans. Each trace must be whole by now. */
  groups(): SpanGroup[] {
    for (const trace of this.traces.values()) settleWrappers(trace);
    const groups = groupSpans(this.traces);
    this.traces.clear();
    return groups;
  }

  private reconcile(entry: SpanEntry, known: SpanEntry): SpanEntry {
    const [print, knownPrint] = [fingerprint(entry), fingerprint(known)];
    const kept = isPreferred(entry, print, known, knownPrint) ? entry : known;
    kept.conflicting = entry.conflicting || known.conflicting || print !== knownPrint;
    kept.repeats = entry.repeats + known.repeats + 1;
    return kept;
  }
}
