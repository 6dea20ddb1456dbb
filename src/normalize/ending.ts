import { maxBy } from "../base/collections.ts";
import { CLOCK_STEP } from "../behaviour/clock.ts";
import type { Outcome } from "./read/outcome.ts";
import { extentOf, type Session } from "./session.ts";
import { endOf, type SpanEntry } from "./span-entry.ts";

/** How the outermost framework span that ends last went. A crash outside any call shows only there. */
function frameworkOutcome({ spans, calls }: Session): Outcome | undefined {
  const outcomeOf = (span: SpanEntry): Outcome | undefined =>
    span.wrapperOutcome ?? (span.facts?.tentative ? span.facts.outcome : undefined);
  if (!spans.some((span) => outcomeOf(span)?.success === false)) return undefined;
  const covered = new Set<SpanEntry | undefined>();
  const outermost = spans.filter((span) => {
    if (covered.has(span.parent) || span.facts || span.wrapperOutcome) covered.add(span);
    return !covered.has(span.parent) && outcomeOf(span) !== undefined;
  });
  const last = maxBy(outermost, endOf);
  return last && endOf(last) + CLOCK_STEP > extentOf(calls).end ? outcomeOf(last) : undefined;
}

/** Whether a session's end span, or the framework span around its last calls, says that it failed. */
export function endsInFailure(session: Session): boolean {
  const endFailed = session.markers.some(({ facts }) => facts?.ends && facts.outcome.success === false);
  return endFailed || frameworkOutcome(session)?.success === false;
}
