/** The ids by which people know a session from their tracing backend, so that the page can be searched for them. */
import { groupBy } from "../../base/collections.ts";
import { counted, labelOf } from "../../base/text.ts";
import { spanIdsOf } from "../../behaviour/holders.ts";
import { recordedIdOf } from "../../behaviour/recorded-id.ts";
import { type RunCall, type RunSession, textIn } from "../../behaviour/run.ts";
import type { PageSession } from "./data.ts";

/** Of spans that are no calls, on a whole page. That is about 10 MB. */
const MAX_OTHER_SPANS = 500_000;

export function withRecordedIds(
  page: PageSession,
  { node, calls }: RunSession,
  otherSpans: { traceId: string; spanId: string; call?: RunCall }[],
): PageSession {
  const traces = [node, ...calls.map((call) => call.node), ...otherSpans].flatMap(
    ({ traceId }) => textIn(traceId) ?? [],
  );
  const byCall = groupBy(otherSpans, ({ call }) => (call ? labelOf(call.node.id) : page.id));
  const spansIn = (id: string): string[] | undefined => byCall.get(id)?.map(({ spanId }) => spanId);
  return {
    ...page,
    recordedId: recordedIdOf(node),
    traceIds: [...new Set(traces)],
    otherSpanIds: [...new Set([...spanIdsOf({ node }), ...(spansIn(page.id) ?? [])])],
    calls: page.calls.map((call) => ({ ...call, otherSpanIds: spansIn(call.id) })),
  };
}

/** Takes out the ids that are past the page's limit, and gives the sentence that says so. */
export function limitOtherSpans(sessions: PageSession[], limit = MAX_OTHER_SPANS): string[] {
  let count = 0;
  for (const holder of sessions.flatMap((session) => [session, ...session.calls])) {
    const ids = holder.otherSpanIds;
    holder.otherSpanIds = ids?.slice(0, Math.max(0, limit - count));
    count += ids?.length ?? 0;
  }
  return count > limit ? [`The search leaves out ${counted(count - limit, "span")} without a call of their own.`] : [];
}
