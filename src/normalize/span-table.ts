import { ensure } from "../base/collections.ts";
import { joinLogs, type LogEntry } from "./log-entry.ts";
import { settleWrappers } from "./read/wrappers.ts";
import { type Entry, isLogEntry, type SpanEntry, type Traces } from "./span-entry.ts";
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
      "graphState",
      "wrapperState",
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
  const rest = ({ facts, artifacts, wrapperState }: SpanEntry): string =>
    `${facts?.instrumentation} ${facts?.input?.text} ${facts?.output?.text} ${facts?.description} ${JSON.stringify([artifacts, facts?.graphState, wrapperState])}`;
  return rest(entry) > rest(other);
}

/** The distinct spans, by trace. Which of two rows stays does not depend on their order. */
export class SpanTable {
  private readonly traces: Traces = new Map();
  /** By trace, then by span. */
  private readonly logs = new Map<string, Map<string, LogEntry[]>>();

  add(entry: Entry): void {
    if (isLogEntry(entry)) {
      const ofTrace = ensure(this.logs, entry.traceId, () => new Map<string, LogEntry[]>());
      ensure(ofTrace, entry.spanId, () => []).push(entry);
      return;
    }
    const trace = ensure(this.traces, entry.traceId, () => new Map());
    const known = trace.get(entry.spanId);
    trace.set(entry.spanId, known ? this.reconcile(entry, known) : entry);
  }

  *entries(): Generator<Entry> {
    for (const trace of this.logs.values()) for (const logs of trace.values()) yield* logs;
    for (const trace of this.traces.values()) yield* trace.values();
  }

  /** Gives up all spans. Each trace must be whole by now. */
  groups(): SpanGroup[] {
    this.joinLogs();
    for (const trace of this.traces.values()) settleWrappers(trace);
    const groups = groupSpans(this.traces);
    this.traces.clear();
    return groups;
  }

  /** Records whose span is not there are dropped, and so are the messages of one that is no call. */
  private joinLogs(): void {
    for (const [traceId, ofTrace] of this.logs) {
      for (const [spanId, logs] of ofTrace) {
        const span = this.traces.get(traceId)?.get(spanId);
        const facts = span?.facts ?? span?.alone?.facts;
        if (facts) joinLogs(facts, logs);
        const logged = logs.flatMap(({ evaluations }) => evaluations ?? []);
        if (span && logged.length > 0)
          span.artifacts = { ...span.artifacts, evaluations: logged.concat(span.artifacts?.evaluations ?? []) };
      }
      this.logs.delete(traceId);
    }
  }

  /** An unfinished row is an earlier state of its span: it yields to a finished one, and contradicts none. */
  private reconcile(entry: SpanEntry, known: SpanEntry): SpanEntry {
    const [print, knownPrint] = [fingerprint(entry), fingerprint(known)];
    const wins =
      entry.unfinished === known.unfinished ? isPreferred(entry, print, known, knownPrint) : known.unfinished;
    const kept = wins ? entry : known;
    const disagree = print !== knownPrint && !entry.unfinished && !known.unfinished;
    kept.conflicting = entry.conflicting || known.conflicting || disagree;
    kept.repeats = entry.repeats + known.repeats + 1;
    return kept;
  }
}
