import { compareText } from "../../base/collections.ts";
import { inPieces } from "../../base/json.ts";
import { MIB } from "../../base/limits.ts";
import { counted, figure } from "../../base/text.ts";
import { TextStore } from "../../base/text-store.ts";
import type { PageCall, PageSession } from "./data.ts";

/** What a page holds at the most. */
export const PAGE_LIMITS = { sessions: 2000, calls: 20_000, characters: 30 * MIB };

interface Entry {
  session: PageSession;
  /** Of its calls, in the store. */
  pieces: number[];
  /** 2 with a violation, 1 with a warning. */
  severity: number;
}

const artifactTexts = ({ artifacts = [] }: PageCall | PageSession): string[] =>
  artifacts.flatMap(({ text }) => text ?? []);

const hasText = (call: PageCall): boolean =>
  (call.input ?? call.output ?? call.error ?? artifactTexts(call)[0]) !== undefined;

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
   * The sessions that fit, by start: first those that diverge, then those with a violation, a failure or a warning, then
   * the costliest. Of a session that is too long, the calls that fail or that `spans` point at stay, and the earliest.
   */
  take(
    diverging: Set<string | undefined>,
    spans: Set<string | undefined>,
  ): { sessions: PageSession[]; omissions: string[] } {
    const rank = ({ session, severity }: Entry): number =>
      diverging.has(session.name) ? 4 : severity === 2 ? 3 : session.failed || session.failures > 0 ? 2 : severity;
    const ranked = this.entries.sort(
      (a, b) =>
        rank(b) - rank(a) ||
        (b.session.tokens ?? 0) - (a.session.tokens ?? 0) ||
        compareText(a.session.id, b.session.id),
    );
    const left = { ...PAGE_LIMITS };
    const sessions: PageSession[] = [];
    let [cutSessions, bareCalls] = [0, 0];
    for (const { session, pieces } of ranked) {
      const room = Math.min(left.calls, ranked.length > 1 ? PAGE_LIMITS.calls / 2 : PAGE_LIMITS.calls);
      if (left.sessions-- === 0 || room < Math.min(session.callCount, 100)) break;
      const all = pieces.flatMap((piece): PageCall[] => JSON.parse(this.store.get(piece)));
      const matters = (call: PageCall): number =>
        Number(call.status === "failed") + 2 * Number(call.spanIds.some((id) => spans.has(id)));
      const kept = new Set(all.toSorted((a, b) => matters(b) - matters(a)).slice(0, room));
      if (kept.size < all.length) cutSessions++;
      left.calls -= kept.size;
      for (const call of kept) {
        if (!hasText(call)) continue;
        left.characters -= JSON.stringify([call.input, call.output, call.error, artifactTexts(call)]).length;
        if (left.characters >= 0) continue;
        call.input = call.output = "Left out, because the page is at its limit of recorded text.";
        call.error = undefined;
        for (const artifact of call.artifacts ?? []) artifact.text = undefined;
        bareCalls++;
      }
      sessions.push({ ...session, calls: all.filter((call) => kept.has(call)) });
    }
    this.store.close();
    const omissions = [
      sessions.length < ranked.length &&
        `The page holds ${figure(sessions.length)} of ${counted(ranked.length, "session")}: those that diverge, have findings or fail, and then the costliest. The totals and the topology are of all.`,
      cutSessions > 0 &&
        `Of ${counted(cutSessions, "long session")}, it holds the first calls, and those that fail or have findings.`,
      bareCalls > 0 && `It leaves out the recorded text of ${counted(bareCalls, "call")}.`,
    ];
    return {
      sessions: sessions.sort((a, b) => (a.start ?? 0) - (b.start ?? 0) || compareText(a.name, b.name)),
      omissions: omissions.filter((text) => text !== false),
    };
  }
}
