/** What is wrong with a session's spans, or missing from them, as properties of its Session. */
import { groupBy } from "../base/collections.ts";
import { unansweredRequests } from "../behaviour/requests.ts";
import type { NodeProperties } from "../graph/types.ts";
import { finishReasonOf, nameOf, requestedToolsOf } from "./call-properties.ts";
import type { Session } from "./session.ts";
import type { SpanEntry } from "./span-entry.ts";

const CALL_KINDS = new Set<unknown>(["agent", "llm", "tool", "processing"]);
const recordsCall = ({ facts }: SpanEntry): boolean => CALL_KINDS.has(facts?.kind);

function idsOf(spans: SpanEntry[]): string[] | undefined {
  return spans.length > 0 ? [...new Set(spans.map((span) => span.spanId))].sort() : undefined;
}

function wrappers({ spans, calls }: Session): SpanEntry[] {
  const recording = spans.filter(recordsCall);
  if (recording.length === calls.reduce((count, call) => count + (call.derived ? 0 : call.spans.length), 0)) return [];
  const ofCalls = new Set(calls.flatMap((call) => call.spans));
  return recording.filter((span) => !ofCalls.has(span));
}

/**
 * Where all calls of a trace hang from one missing parent, that is the service which called the agent. Where they hang
 * from several places, a span between them was lost. An orphan with no call below it is ordinary work, and one call
 * that is recorded on both sides of a gap closes it.
 */
function afterGaps({ spans, calls }: Session): SpanEntry[] {
  if (!spans.some(({ brokenParent }) => brokenParent === "missing")) return [];
  const topOf = new Map<SpanEntry | undefined, SpanEntry>();
  for (const span of spans) topOf.set(span, topOf.get(span.parent) ?? span);
  const tops = new Set(spans.filter(recordsCall).map((span) => topOf.get(span) as SpanEntry));
  for (const call of calls) {
    const own = call.kind === "agent" ? call.spans.map((span) => topOf.get(span) as SpanEntry) : [];
    if (own.some((top) => !top.brokenParent)) for (const top of own) if (top.brokenParent) tops.delete(top);
  }
  return [...groupBy(tops, ({ traceId }) => traceId).values()].flatMap((own) =>
    own.every(({ parentSpanId }) => parentSpanId === own[0]?.parentSpanId)
      ? []
      : own.filter(({ brokenParent }) => brokenParent === "missing"),
  );
}

function unanswered({ calls, handoffTools }: Session): SpanEntry[] {
  const requests = unansweredRequests(calls, (call) => ({
    kind: call.kind === "llm" ? "model" : call.kind,
    names: [nameOf(call) ?? "", ...call.otherNames],
    owner: call.owner,
    requested: requestedToolsOf(call),
    stoppedForTool: finishReasonOf(call) === "tool_call",
  }));
  return requests.filter(({ tool }) => !handoffTools.includes(tool as string)).map(({ call }) => call.spans[0]);
}

export function defectsOf(session: Session): NodeProperties {
  const { spans, calls, markers, invalidRows } = session;
  const where = (holds: (span: SpanEntry) => boolean): string[] | undefined => idsOf(spans.filter(holds));
  const cut = calls.filter(({ facts }) => facts.input?.opaque === "cut" || facts.output?.opaque === "cut");
  return {
    wrapperSpanIds: idsOf(wrappers(session)),
    orphanSpanIds: where((span) => span.brokenParent === "missing"),
    gapSpanIds: idsOf(afterGaps(session)),
    cyclicSpanIds: where((span) => span.brokenParent === "cycle"),
    conflictingSpanIds: where((span) => span.conflicting),
    truncatedSpanIds: where((span) => span.truncated),
    droppedEventSpanIds: where((span) => span.droppedEvents),
    unfinishedSpanIds: where((span) => span.unfinished),
    unplacedSpanIds: where((span) => span.role === "unplaced"),
    unansweredSpanIds: idsOf(unanswered(session)),
    cutTextSpanIds: idsOf(cut.map((call) => call.spans[0])),
    unrecognisedSpanCount: (calls.length === 0 && spans.length - markers.length) || undefined,
    invalidRowCount: invalidRows || undefined,
  };
}
