/** The spans of a session that record no call, such as HTTP requests. A graph does not hold them. */
import type { RunCall, RunSession } from "../behaviour/run.ts";
import type { Call } from "../normalize/calls/call.ts";
import type { DescribedSession } from "../normalize/describe.ts";
import type { Session } from "../normalize/session.ts";
import type { SpanEntry } from "../normalize/span-entry.ts";

/** For each span of a session, the call that it records or lies in. `spans` lists parents first. */
export function callsAround({ calls, spans }: Session): Map<SpanEntry | undefined, Call | undefined> {
  const around = new Map<SpanEntry | undefined, Call | undefined>();
  for (const call of calls) if (!call.derived) for (const span of call.spans) around.set(span, call);
  for (const span of spans) if (!around.has(span)) around.set(span, around.get(span.parent));
  return around;
}

/** Each with the call that it lies in. Empty for a session that was read from a graph. */
export function otherSpansOf(
  session: RunSession | DescribedSession,
): { traceId: string; spanId: string; call?: RunCall }[] {
  if (!("source" in session)) return [];
  const { source, described } = session;
  const [around, ofCalls] = [callsAround(source), new Set(source.calls.flatMap(({ spans }) => spans))];
  return source.spans
    .filter((span) => !ofCalls.has(span))
    .map((span) => ({ traceId: span.traceId, spanId: span.spanId, call: described.get(around.get(span)) }));
}
