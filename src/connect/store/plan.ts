/** Which sessions a load may write, and which stored ones it does away with. */
import { append, groupBy } from "../../base/collections.ts";
import { counted, quoted } from "../../base/text.ts";
import type { SessionRows } from "./rows.ts";

export interface StoredCall {
  session: string;
  /** The `sessionId`. Where the spans name none, that is the trace. */
  name: string;
  trace: string;
  spans: string[];
}

export interface Plan {
  changed: SessionRows[];
  /** Writing these would lose stored calls. */
  partial: SessionRows[];
  /** The stored sessions that lose calls to a changed one. */
  formers: string[];
  /** Those that lose all their traces. One that loses only some is left to its own load. */
  superseded: string[];
}

const valuesOf = ({ nodes }: SessionRows, ...keys: string[]): string[] =>
  nodes.flatMap(({ row }) => keys.flatMap((key) => (row[key] ?? []) as string | string[]));

export const tracesOf = (session: SessionRows): string[] => [...new Set(valuesOf(session, "traceId"))];

const spansOf = (session: SessionRows): string[] => valuesOf(session, "spanId", "spanIds", "wrapperSpanIds");

/**
 * For each session, the stored calls of other sessions that become its own: those of a session with which it shares a span,
 * or a trace that names just one of the two. A trace may also hold several sessions side by side.
 */
function takeovers(sessions: SessionRows[], stored: StoredCall[]): Map<SessionRows, StoredCall[]> {
  const inTrace = groupBy(stored, ({ trace }) => trace);
  const loading = groupBy(
    sessions.flatMap((session) => tracesOf(session).map((trace) => ({ trace, session }))),
    ({ trace }) => trace,
  );
  const taken = new Map<SessionRows, StoredCall[]>();
  for (const [trace, calls] of inTrace) {
    const own = (loading.get(trace) ?? []).map(({ session }) => session);
    const named = new Set([...calls, ...own].map(({ name }) => name).filter((name) => name !== trace));
    const [bySession, holders] = [
      groupBy(calls, ({ session }) => session),
      new Map(calls.flatMap((call) => call.spans.map((id) => [id, call.session]))),
    ];
    for (const session of own) {
      const others = new Set(named.size === 1 ? bySession.keys() : spansOf(session).map((id) => holders.get(id)));
      others.delete(session.id);
      for (const other of others) for (const call of bySession.get(other as string) ?? []) append(taken, session, call);
    }
  }
  return taken;
}

export function planLoad(sessions: SessionRows[], stored: StoredCall[], replace: boolean): Plan {
  const callsOf = groupBy(stored, ({ session }) => session);
  const taken = takeovers(sessions, stored);
  const keepsAll = (session: SessionRows, known: Set<string>): boolean =>
    [...(callsOf.get(session.id) ?? []), ...(taken.get(session) ?? [])].every(
      // Without the span that names its session, a trace would take the calls under its own id.
      ({ spans, name, trace }) => spans.every((id) => known.has(id)) && (session.name !== trace || name === trace),
    );

  // A session that is left out no longer vouches for the calls that it took from another.
  let changed = sessions;
  for (let before = -1; !replace && stored.length > 0 && changed.length !== before; ) {
    const known = new Set(changed.flatMap(spansOf));
    before = changed.length;
    changed = changed.filter((session) => keepsAll(session, known));
  }
  const written = new Set(changed);
  const lost = groupBy(new Set(changed.flatMap((session) => taken.get(session) ?? [])), ({ session }) => session);
  return {
    changed,
    partial: sessions.filter((session) => !written.has(session)),
    formers: [...lost.keys()],
    superseded: [...lost].flatMap(([id, calls]) => (calls.length === callsOf.get(id)?.length ? id : [])),
  };
}

export function partialText(names: string[]): string {
  return `did not store ${counted(names.length, "session")}, such as that of ${quoted(names[0])}: the store holds calls of that session which this input lacks. Give all of the session's spans together, or --replace to drop what is stored`;
}
