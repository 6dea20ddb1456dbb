import { compareText } from "../base/collections.ts";
import type { Interval } from "../behaviour/clock.ts";
import type { Pricing } from "../behaviour/cost/index.ts";
import { keyOf } from "../graph/ids.ts";
import type { NodeProperties } from "../graph/types.ts";
import { makeNamesSafe } from "./call-properties.ts";
import { assembleCalls } from "./calls/assemble.ts";
import type { Call } from "./calls/call.ts";
import { handoffToolsOf } from "./calls/handoffs.ts";
import { type LabelKeys, labelsOfSession } from "./labels.ts";
import { endOf, type SpanEntry } from "./span-entry.ts";
import { byStart, type SpanGroup } from "./span-groups.ts";
import { settleVersions } from "./versions.ts";

export interface Session extends Interval {
  /** What its node ids derive from. */
  key: string;
  /** Its `sessionId`. */
  label: string;
  application: string | undefined;
  labels: NodeProperties;
  spans: SpanEntry[];
  /** By start. */
  calls: Call[];
  /** The spans that record something other than a call: the session, a graph or a handoff. */
  markers: SpanEntry[];
  /** The names of the tools whose calls became handoffs, sorted. */
  handoffTools: string[];
  /** On the earliest session: how many rows of the export were left out. */
  invalidRows?: number;
  /** Its lineage is to be traced. `keepText` says whether the text outlasts that. */
  lineage?: { keepText: boolean };
  /** Where its calls are to have their costs. */
  pricing?: Pricing;
}

export type SessionPlace = Pick<Session, "start" | "label" | "key">;

export function inSessionOrder(a: SessionPlace, b: SessionPlace): number {
  return a.start - b.start || compareText(a.label, b.label) || compareText(a.key, b.key);
}

/** The time from the first start to the last end. An end before its own start does not count. */
export function extentOf(intervals: Iterable<Interval>): Interval {
  const extent = { start: Number.POSITIVE_INFINITY, end: Number.NEGATIVE_INFINITY };
  for (const { start, end } of intervals) {
    extent.start = Math.min(extent.start, start);
    extent.end = Math.max(extent.end, start, end);
  }
  return extent;
}

/** An end span may be written long after the session ended, and then says when that was. */
function intervalOf(span: SpanEntry): Interval {
  const end = span.facts?.endedAt;
  if (!end) return { start: span.start, end: endOf(span) };
  return { start: Math.min(span.start, end), end };
}

function applicationOf(spans: SpanEntry[], firstRecord: SpanEntry | undefined): string | undefined {
  let stated: SpanEntry | undefined;
  for (const span of spans) {
    if (span.application !== undefined && (!stated || byStart(span, stated) < 0)) stated = span;
  }
  const service = firstRecord?.service;
  return stated?.application ?? (service?.startsWith("unknown_service") ? undefined : service);
}

/** `undefined` for a group with no call and no session or graph span, such as a health check. */
export function toSession({ id, isTrace, spans }: SpanGroup, keys: LabelKeys): Session | undefined {
  if (!spans.some((span) => span.facts || span.role === "unplaced")) return undefined;
  const records = assembleCalls(spans);
  const calls = records.filter((call) => call.kind !== "handoff");
  const handoffs = records.filter((call) => call.kind === "handoff");
  const frame = spans.filter(({ facts }) => facts?.kind === "session" || facts?.kind === "graph").sort(byStart);
  const unplaced =
    calls.length + frame.length === 0 ? spans.filter(({ role }) => role === "unplaced").sort(byStart) : [];
  if (calls.length + frame.length + unplaced.length === 0) return undefined;

  const bounds = frame.filter(({ facts }) => facts?.kind === "session" || calls.length === 0).map(intervalOf);
  const { start, end } = extentOf([...calls, ...bounds, ...unplaced.map(intervalOf)]);
  const application = applicationOf(spans, calls[0]?.spans[0] ?? frame[0] ?? unplaced[0]);
  const prefixed = application !== undefined && id.startsWith(`${application}_`);
  const labels = Object.assign(labelsOfSession(id, spans, keys), settleVersions(calls, frame));
  // A step trace states its names itself.
  if (!labels.syntheticTimes) makeNamesSafe(records);
  return {
    key: keyOf(isTrace ? "trace" : "session", id),
    label: (labels.syntheticTimes && labels.taskId) || (prefixed && id.slice(application.length + 1)) || id,
    application,
    labels,
    start,
    end,
    spans,
    calls,
    markers: [...frame, ...handoffs.flatMap((call) => call.spans)],
    handoffTools: handoffToolsOf(records),
  };
}
