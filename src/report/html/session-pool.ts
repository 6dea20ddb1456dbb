import { compareText, sum } from "../../base/collections.ts";
import { inPieces } from "../../base/json.ts";
import { MIB } from "../../base/limits.ts";
import { counted, figure } from "../../base/text.ts";
import { TextStore } from "../../base/text-store.ts";
import type { PageCall, PageSession } from "./data.ts";

/** What a page holds at the most. */
export const PAGE_LIMITS = { sessions: 2000, calls: 20_000, characters: 30 * MIB };

/** So many of the slowest sessions are always on the page, each with at least so many of its calls. */
const RESERVED = { sessions: 10, calls: 200 };
/** Of a session that is cut, so many of the slowest calls stay, and so many of the last. */
const NOTABLE_CALLS = 20;

interface Entry {
  session: PageSession;
  /** Of its calls, in the store. */
  pieces: number[];
  /** 2 with a violation, 1 with a warning. */
  severity: number;
}

const artifactTexts = ({ artifacts = [] }: PageCall | PageSession): unknown[] =>
  artifacts.flatMap(({ text }) => text ?? []);

const hasText = (call: PageCall): boolean =>
  (call.input ?? call.output ?? call.error ?? artifactTexts(call)[0]) !== undefined;

const sortedBy = (entries: Entry[], measure: "tokens" | "seconds"): Entry[] =>
  entries
    .filter(({ session }) => (session[measure] ?? 0) > 0)
    .sort((a, b) => (b.session[measure] ?? 0) - (a.session[measure] ?? 0) || compareText(a.session.id, b.session.id));

/** Each session's better place, in the order by tokens or in that by duration. */
function placesOf(entries: Entry[]): (entry: Entry) => number {
  const places = new Map<Entry, number>();
  for (const measure of ["tokens", "seconds"] as const)
    for (const [at, entry] of sortedBy(entries, measure).entries())
      places.set(entry, Math.min(at, places.get(entry) ?? at));
  return (entry) => places.get(entry) ?? entries.length;
}

/** First the calls that `spans` point at, then those that fail, the slowest and the last, and then the earliest. */
function byImportance(calls: PageCall[], spans: Set<string | undefined>): PageCall[] {
  const slowest = calls.toSorted((a, b) => b.duration - a.duration).slice(0, NOTABLE_CALLS);
  const notable = new Set([...slowest, ...calls.slice(-NOTABLE_CALLS)]);
  const weight = (call: PageCall): number =>
    4 * Number(call.spanIds.some((id) => spans.has(id))) +
    2 * Number(call.status === "failed") +
    Number(notable.has(call));
  return calls.toSorted((a, b) => weight(b) - weight(a));
}

/** Holds all sessions, their calls on disk, until it is known which of them matter most. */
export class SessionPool {
  private readonly store = new TextStore(32 * MIB);
  private readonly entries: Entry[] = [];

  holdsText = false;

  add(session: PageSession, severity: number): void {
    this.holdsText ||= session.calls.some(hasText) || artifactTexts(session).length > 0;
    const pieces = Array.from(inPieces(session.calls, ","), (text) => this.store.add(`[${text}]`));
    this.entries.push({ session: { ...session, calls: [] }, pieces, severity });
  }

  /**
   * The sessions that fit, by start. Room goes first to those that diverge, then to those with a violation, a failure or
   * a warning, then to the costliest and the slowest in turn. Some is held back for the very slowest.
   */
  take(
    diverging: Set<string | undefined>,
    spans: Set<string | undefined>,
  ): { sessions: PageSession[]; omissions: string[] } {
    const rank = ({ session, severity }: Entry): number =>
      diverging.has(session.name) ? 4 : severity === 2 ? 3 : session.failed || session.failures > 0 ? 2 : severity;
    const place = placesOf(this.entries);
    const ranked = this.entries.sort(
      (a, b) => rank(b) - rank(a) || place(a) - place(b) || compareText(a.session.id, b.session.id),
    );
    const slowest = sortedBy(ranked, "seconds").slice(0, RESERVED.sessions);
    const reserved = new Map(slowest.map((entry) => [entry, Math.min(entry.session.callCount, RESERVED.calls)]));
    const left = { ...PAGE_LIMITS };
    left.sessions -= reserved.size;
    left.calls -= sum([...reserved.values()]);
    let isFull = false;
    const sessions: PageSession[] = [];
    let [cutSessions, bareCalls] = [0, 0];
    for (const entry of ranked) {
      const { session, pieces } = entry;
      left.calls += reserved.get(entry) ?? 0;
      const room = Math.min(left.calls, ranked.length > 1 ? PAGE_LIMITS.calls / 2 : PAGE_LIMITS.calls);
      if (!reserved.has(entry)) {
        isFull ||= left.sessions-- === 0 || room < Math.min(session.callCount, 100);
        if (isFull) continue;
      }
      const all = pieces.flatMap((piece): PageCall[] => JSON.parse(this.store.get(piece)));
      const kept = new Set(byImportance(all, spans).slice(0, room));
      if (kept.size < all.length) cutSessions++;
      left.calls -= kept.size;
      for (const call of kept) {
        if (!hasText(call)) continue;
        left.characters -= JSON.stringify([call.input, call.output, call.error, artifactTexts(call)]).length;
        if (left.characters >= 0) continue;
        call.input = call.output = call.error = undefined;
        call.textLeftOut = true;
        for (const artifact of call.artifacts ?? []) artifact.text = undefined;
        bareCalls++;
      }
      sessions.push({ ...session, calls: all.filter((call) => kept.has(call)) });
    }
    this.store.close();
    const omissions = [
      sessions.length < ranked.length &&
        `The page holds ${figure(sessions.length)} of ${counted(ranked.length, "session")}: those that diverge, have findings or fail, and then the slowest and those with the most tokens. The totals and the topology are of all.`,
      cutSessions > 0 &&
        `Of ${counted(cutSessions, "long session")}, the page holds the calls that fail or have findings, the slowest, the first and the last.`,
      bareCalls > 0 && `The page leaves out the recorded text of ${counted(bareCalls, "call")}.`,
    ];
    return {
      sessions: sessions.sort((a, b) => (a.start ?? 0) - (b.start ?? 0) || compareText(a.name, b.name)),
      omissions: omissions.filter((text) => text !== false),
    };
  }
}
