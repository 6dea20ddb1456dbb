/** A comparison as the page shows it: each change, with the call that it leads to. */
import { increment } from "../../base/collections.ts";
import { figure, printable, quoted, shown } from "../../base/text.ts";
import { LINK_TARGETS, LINK_VERBS } from "../../behaviour/topology.ts";
import type { CompareCheck, CompareResult, LinkChange } from "../../compare/result.ts";
import { divergenceIn, namesIn } from "../check-details.ts";
import { diffSheet } from "../diff-sheet.ts";
import { entryOf } from "../sheet.ts";
import type { Change, Kind, PageData, PageEntry } from "./data.ts";
import { ownerOf, type PageIndex, type Place, subjectFor, targetAt, type Whereabouts } from "./locate.ts";
import type { DiffParts } from "./suite.ts";

/** Of one list on the page. */
export const MAX_ITEMS = 100;

/** The page shows what these checks find as divergences, and as what was added and dropped. */
const SHOWN_APART = /^(agent_coverage|tool_coverage|delegation_topology|trajectory)$/;

/** A check's message reads `subject: text (span id)`. */
function whereaboutsOf({ name, session }: CompareCheck, message: string): Whereabouts {
  const [, subject] = /^(?:unconfirmed: |warning: )?(.*?): /.exec(message) ?? [];
  return { check: name, session, subject, span_id: / \(span (\S+)\)$/.exec(message)?.[1] };
}

/** The sessions and spans that the changes point at, which a page at its limits keeps first. */
export function changedPlaces({ checks, causes }: CompareResult): Whereabouts[] {
  return [
    ...causes,
    ...checks.flatMap((check) => divergenceIn(check) ?? []),
    ...checks.flatMap((check) => (check.passed ? [] : check.messages.map((text) => whereaboutsOf(check, text)))),
  ];
}

class ChangeLocator {
  private readonly result: CompareResult;
  private readonly index: PageIndex;
  /** By message. */
  private readonly checksWith = new Map<string, number>();

  constructor(result: CompareResult, index: PageIndex) {
    this.result = result;
    this.index = index;
    for (const { messages } of result.checks) for (const text of messages) increment(this.checksWith, text);
  }

  /** Several cases share one message, whose span lies in only one of them. Each leads to its own session. */
  ofMessage(check: CompareCheck, message: string): Place | undefined {
    const where = whereaboutsOf(check, message);
    const cause = this.result.causes.find((each) => each.check === check.name && each.subject === where.subject);
    const session = where.session ?? cause?.session;
    const isShared = (this.checksWith.get(message) ?? 0) > 1;
    const place =
      (isShared ? this.index.withSubject({ ...where, session }) : undefined) ??
      this.index.find({ ...where, session }) ??
      this.index.find({ ...where, session: undefined });
    // A missing case has no session, and what was not judged is no change.
    return place ?? (check.comparable && check.name !== "case_coverage" ? this.firstDivergence(check) : undefined);
  }

  ofAdded(check: CompareCheck, subject: string): Place | undefined {
    return this.index.find({ ...this.stated(check, subject), check: undefined }) ?? this.index.withSubject({ subject });
  }

  /**
   * Where a dropped call was due: the call at which its caller left the references' path, or else the caller itself.
   * Where the caller is gone too, it is the first divergence.
   */
  ofDropped(subject: string, links: LinkChange[], check = this.checkAbout(subject)): Place | undefined {
    const stated = check && this.stated(check, subject);
    const due = (stated && this.index.withSpan(stated)) ?? this.firstDivergence(check);
    const callers = links.map(({ from }) => shown(from));
    if (due?.call && callers.includes(ownerOf(due.call) ?? "")) return due;
    const callsIn = (session: string | undefined): Place[] =>
      callers.flatMap((name) => this.index.callsOf(subjectFor("agent", name), session));
    // What takes over in place of the dropped agent is no callee of the sender.
    const isHandoff = links.length > 0 && links.every(({ kind }) => kind === "hands_off");
    const [caller] = callsIn(due?.session.name ?? check?.session);
    return (isHandoff ? (due ?? caller) : (caller ?? due)) ?? callsIn(undefined)[0];
  }

  private checkAbout(subject: string): CompareCheck | undefined {
    return this.result.checks.find(
      ({ passed, messages }) => !passed && messages.some((text) => text.startsWith(`${subject}: `)),
    );
  }

  private stated(check: CompareCheck, subject: string): Whereabouts {
    const message = check.messages.find((text) => text.startsWith(`${subject}: `));
    return { ...whereaboutsOf(check, message ?? ""), subject };
  }

  private firstDivergence(check: CompareCheck | undefined): Place | undefined {
    const ofCase = this.result.checks.filter((each) => check?.case === undefined || each.case === check.case);
    const [divergence] = ofCase.flatMap((each) => divergenceIn(each) ?? []);
    return divergence && this.index.find(divergence);
  }
}

const restOf = (count: number): PageEntry["items"] =>
  count > MAX_ITEMS ? [{ text: `and ${figure(count - MAX_ITEMS)} more` }] : [];

const calleeOf = ({ kind, to }: LinkChange): string => subjectFor(LINK_TARGETS[kind], shown(to));

function addedOrDropped(result: CompareResult, change: Change, index: PageIndex): PageEntry["items"] {
  const locator = new ChangeLocator(result, index);
  const links = result.topology.filter((link) => link.change === change);
  const places = new Map<string, () => Place | undefined>();
  for (const check of result.checks) {
    const kind = check.name === "node_distribution" ? "processing" : check.name.replace("_coverage", "");
    for (const name of namesIn(check, change === "added" ? "extra" : "missing")) {
      const [text, subject] = [`${kind} ${quoted(name)}`, subjectFor(kind as Kind, shown(name))];
      if (places.has(text)) continue;
      places.set(text, () => {
        if (kind === "case") return undefined;
        if (change === "added") return locator.ofAdded(check, subject);
        return locator.ofDropped(
          subject,
          links.filter((link) => calleeOf(link) === subject),
          check,
        );
      });
    }
  }
  for (const link of links)
    places.set(
      `${quoted(link.from)} ${LINK_VERBS[link.kind]} ${quoted(link.to)}${link.inferred ? " (inferred)" : ""}`,
      () => (change === "added" ? index.withLink(link) : locator.ofDropped(calleeOf(link), [link])),
    );
  const items = [...places].slice(0, MAX_ITEMS).map(([text, place]) => ({ text, target: targetAt(place()) }));
  return [...items, ...restOf(places.size)];
}

export function pageDiff({ result, against }: DiffParts, index: PageIndex): PageData["diff"] {
  const { status, verdict, entries } = diffSheet(result, "", "");
  const locator = new ChangeLocator(result, index);
  const failed = [...new Set(entries.flatMap(({ name, status }) => (status === "failed" ? name : [])))];
  const divergences = result.checks.flatMap((check) => {
    const [divergence, { messages, case: caseId }] = [divergenceIn(check), check];
    return divergence
      ? {
          text: `${caseId === undefined ? "" : `case ${quoted(caseId)}: `}${messages[0]}`,
          target: index.locate({ ...divergence, check: check.name }),
        }
      : [];
  });
  const others = result.checks.filter((check) => !check.passed && !(check.comparable && SHOWN_APART.test(check.name)));
  return {
    status,
    verdict: failed.length > 0 ? `${verdict}. Failed: ${failed.join(", ")}` : verdict,
    against: printable(against),
    added: addedOrDropped(result, "added", index),
    dropped: addedOrDropped(result, "removed", index),
    divergences: [...divergences.slice(0, MAX_ITEMS), ...restOf(divergences.length)],
    unlisted: Math.max(0, others.length - MAX_ITEMS),
    entries: others.slice(0, MAX_ITEMS).map((check) => {
      const { name, group, status, messages } = entryOf(check);
      return {
        name: group ? `${group}: ${name}` : name,
        status,
        count: messages.length,
        items: messages.slice(0, MAX_ITEMS).map((text) => ({ text, target: targetAt(locator.ofMessage(check, text)) })),
      };
    }),
  };
}
