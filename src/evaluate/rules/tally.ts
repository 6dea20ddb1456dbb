/** Counts how sessions stand to a rule, and words the outcome. Tallies are plain data, so they can cross threads. */
import { compareText, groupBy, sum } from "../../base/collections.ts";
import type { Judgement } from "../../base/judgement.ts";
import { counted, quoted, shown } from "../../base/text.ts";
import { numberIn, type RunSession, textIn } from "../../behaviour/run.ts";
import type { Standing } from "./rule.ts";

export interface RuleCheck extends Judgement {
  /** The sessions that kept the rule, that broke it, and that do not record what it needs. */
  sessions: { kept: number; broken: number; unknown: number };
  /** The call to look at, in the first session that broke it. */
  span_id?: string;
}

const MAX_MESSAGES = 20;

/** Why a session did not keep a rule. */
interface Remark {
  standing: Standing["kind"];
  reason: string;
  session: string;
  start: number;
  spanId?: string;
}

/** How sessions stand to one rule, with the remarks on the earliest of them. */
export interface Tally {
  name: string;
  caseId?: string;
  counts: Record<Standing["kind"], number>;
  remarks: Remark[];
  /** The sessions that kept or broke the rule under a pass rate. They are counted there, and not in `counts`. */
  rated: number;
}

export function newTally(name: string, caseId?: string): Tally {
  return { name, caseId, counts: { kept: 0, broken: 0, unknown: 0, idle: 0 }, remarks: [], rated: 0 };
}

function earliest(remarks: Remark[]): Remark[] {
  remarks.sort((a, b) => a.start - b.start || compareText(a.session, b.session));
  return [...groupBy(remarks, ({ standing }) => standing).values()].flatMap((own) => own.slice(0, MAX_MESSAGES));
}

/** `run` tells apart the sessions of several runs, which may have the same ids. */
export function count(tally: Tally, standing: Standing, { node }: RunSession, run?: string): void {
  tally.counts[standing.kind]++;
  if (standing.kind === "kept") return;
  const ofCase = node.caseId && !tally.caseId ? ` of case ${quoted(node.caseId)}` : "";
  tally.remarks.push({
    standing: standing.kind,
    reason: standing.reason,
    session: `session ${quoted(node.sessionId)}${ofCase}${run === undefined ? "" : ` in ${shown(run)}`}`,
    start: numberIn(node.startTime) ?? 0,
    spanId: standing.kind === "broken" ? textIn(standing.call?.node.spanId) : undefined,
  });
  if (tally.remarks.length > 10 * MAX_MESSAGES) tally.remarks = earliest(tally.remarks);
}

export function totalOf(parts: Tally[], kind: Standing["kind"]): number {
  return sum(parts.map(({ counts }) => counts[kind]));
}

/** What the earliest sessions of one standing have to say, and the first span to look at. */
export function remarksOf(
  parts: Tally[],
  kind: Standing["kind"],
  namesSessions: boolean,
): { messages: string[]; spanId?: string } {
  const remarks = earliest(parts.flatMap((part) => part.remarks)).filter(({ standing }) => standing === kind);
  const messages = remarks.slice(0, kind === "idle" ? 1 : undefined).map(({ reason, session, spanId }) => {
    const where = namesSessions && kind !== "idle" ? `${session}: ` : "";
    return `${kind === "broken" ? "" : "nothing to judge: "}${where}${reason}${spanId ? ` (span ${shown(spanId)})` : ""}`;
  });
  const more = kind === "idle" || kind === "kept" ? 0 : totalOf(parts, kind) - MAX_MESSAGES;
  if (more > 0) messages.push(`and ${counted(more, "more session")}`);
  return { messages, spanId: remarks[0]?.spanId };
}

/** `parts` are the tallies of one rule. It has no check of its own where pass rates account for all that it judged. */
export function toCheck(parts: Tally[], severalSessions: boolean): RuleCheck | undefined {
  const total = (kind: Standing["kind"]): number => totalOf(parts, kind);
  const worst = (["broken", "unknown", "kept"] as const).find((kind) => total(kind) > 0) ?? "idle";
  if (worst === "idle" && (total("idle") === 0 || parts.some(({ rated }) => rated > 0))) return undefined;
  const { messages, spanId } = remarksOf(parts, worst, severalSessions);
  return {
    name: parts[0]?.name as string,
    case: parts[0]?.caseId,
    passed: worst === "kept",
    comparable: worst === "kept" || worst === "broken",
    messages,
    sessions: { kept: total("kept"), broken: total("broken"), unknown: total("unknown") },
    span_id: spanId,
  };
}
