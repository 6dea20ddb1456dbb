/** Finds a session or call by an id: one of an address, or one that the spans recorded. */
import type { PageCall, PageSession, PageTarget } from "../src/report/html/data.ts";

export interface Place {
  session: PageSession;
  call?: PageCall;
}

/** Span and trace ids are hexadecimal, and some backends show them in capitals or with `0x`. */
export const plainId = (text: string): string => text.toLowerCase().replace(/^0x(?=[\da-f]{4})/, "");

/** The call that a span records or lies in. */
export function callWith({ calls }: PageSession, id: string): PageCall | undefined {
  const wanted = plainId(id);
  const has = (ids: string[] = []): boolean => ids.some((each) => plainId(each) === wanted);
  return calls.find((call) => call.id === id || has(call.spanIds) || has(call.otherSpanIds));
}

/** Without `call` where only the session is on the page. A single id may also be a span's, a trace's or a recorded session id. */
export function placeOf(sessions: PageSession[], target: PageTarget): Place | undefined {
  const { session: key, call: id } = target;
  const only = (found: PageSession[]): PageSession | undefined => (found.length === 1 ? found[0] : undefined);
  const session =
    sessions.find((each) => each.id === key) ??
    only(sessions.filter(({ name, recordedId = name }) => recordedId === key)) ??
    only(sessions.filter(({ name }) => name === key)) ??
    sessions.find(({ traceIds = [], otherSpanIds = [] }) => [...traceIds, ...otherSpanIds].includes(plainId(key)));
  if (session) return { session, call: id === undefined ? undefined : callWith(session, id) };
  // Other session keys put the same call in another session.
  const holder = sessions.find((each) => callWith(each, id ?? key));
  return holder && { session: holder, call: callWith(holder, id ?? key) };
}

/** In the order of the page. */
export function failedCalls(sessions: PageSession[]): PageTarget[] {
  return sessions.flatMap(({ id, calls }) =>
    calls.filter(({ status }) => status === "failed").map((call) => ({ session: id, call: call.id })),
  );
}
