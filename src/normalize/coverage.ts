import { sum } from "../base/collections.ts";
import { NameCounts } from "./name-counts.ts";
import { isIdentifier, safeSpanName } from "./safe-names.ts";
import type { Session } from "./session.ts";
import type { SpanEntry } from "./span-entry.ts";
import type { SpanGroup } from "./span-groups.ts";

/** What became of every span: `spans` is `used` plus `merged` plus the sum of `skipped`. */
export interface Coverage {
  /** Distinct spans, by trace id and span id. */
  spans: number;
  /** Spans that gave a call, or said something of a session, a graph or a handoff. */
  used: number;
  /** Further records of a call that another span gave. */
  merged: number;
  /** The rest, counted by span name. Without recorded text, a name keeps only its known words. */
  skipped: Record<string, number>;
  /** Rows beyond the first of their span. */
  repeatedRows: number;
  /** Spans whose rows disagree. */
  conflictingRepeats: number;
  /** Spans whose parent is not in the input. */
  missingParents: number;
  /** Unreadable lines and rows that were left out. */
  invalidRows: number;
}

/** Adds up the coverage, a group of spans at a time. */
export class CoverageCounter {
  private readonly totals = { spans: 0, used: 0, merged: 0, repeatedRows: 0, conflictingRepeats: 0, missingParents: 0 };
  private readonly skipped = new NameCounts();
  /** A few skipped names that look like a program's, for an error that must say what it saw. */
  readonly examples = new NameCounts(3);
  /** Whether skipped names are counted as they are. */
  keepsNames = false;

  count({ spans }: SpanGroup, session: Session | undefined): void {
    const { totals } = this;
    const accounted = new Set<SpanEntry>(session?.markers);
    totals.used += accounted.size;
    for (const call of session?.calls ?? []) {
      if (call.derived) continue;
      totals.used++;
      totals.merged += call.spans.length - 1;
      for (const span of call.spans) accounted.add(span);
    }
    for (const span of spans) {
      totals.spans++;
      totals.repeatedRows += span.repeats;
      if (span.conflicting) totals.conflictingRepeats++;
      if (span.brokenParent === "missing") totals.missingParents++;
      if (accounted.has(span)) continue;
      this.skipped.add(this.keepsNames ? span.name : safeSpanName(span.name));
      if (totals.used === 0) this.examples.add(isIdentifier(span.name) ? span.name : safeSpanName(span.name));
    }
  }

  toCoverage(invalidRows: number): Coverage {
    const { spans, used, merged, repeatedRows, conflictingRepeats, missingParents } = this.totals;
    return {
      spans,
      used,
      merged,
      skipped: this.skipped.toRecord(),
      repeatedRows,
      conflictingRepeats,
      missingParents,
      invalidRows,
    };
  }
}

export const COVERAGE_COUNTS = [
  "spans",
  "used",
  "merged",
  "repeatedRows",
  "conflictingRepeats",
  "missingParents",
  "invalidRows",
] as const;

export function joinCoverage(all: Coverage[]): Coverage {
  const skipped = new NameCounts();
  for (const [name, count] of all.flatMap((coverage) => Object.entries(coverage.skipped))) skipped.add(name, count);
  const totals = COVERAGE_COUNTS.map((key) => [key, sum(all.map((coverage) => coverage[key]))]);
  return { ...all[0], ...Object.fromEntries(totals), skipped: skipped.toRecord() };
}
