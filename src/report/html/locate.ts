/** Finds the session or call on the page that a finding or a change is about. */
import { append } from "../../base/collections.ts";
import type { PageSession, PageTarget } from "./data.ts";

/** As findings, causes and divergences state it. */
export interface Whereabouts {
  node_id?: string;
  /** A session's name, which two applications may share. */
  session?: string;
  span_id?: string;
}

/** Gives the call, or else the session. `undefined` where neither is on the page. */
export type Locator = (where: Whereabouts) => PageTarget | undefined;

export function locatorOf(sessions: PageSession[]): Locator {
  const byKey = new Map<string | undefined, PageTarget>();
  const byName = new Map<string | undefined, PageTarget[]>();
  for (const { id: session, name, calls } of sessions) {
    byKey.set(session, { session });
    append(byName, name, { session });
    for (const { id: call, spanIds } of calls) {
      // A tool that the provider ran shares the span of its model call, which comes first.
      for (const key of [call, ...spanIds.flatMap((span) => [span, `${name} ${span}`])])
        if (!byKey.has(key)) byKey.set(key, { session, call });
    }
  }
  return ({ node_id, session, span_id }) => {
    const named = byName.get(session);
    const bySpan = byKey.get(session === undefined ? span_id : `${session} ${span_id}`);
    return byKey.get(node_id) ?? bySpan ?? (named?.length === 1 ? named[0] : undefined);
  };
}
