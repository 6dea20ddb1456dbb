/** One change shows in many findings. A cause is the finding that says most about it. */
import { compareText, groupBy } from "../base/collections.ts";
import type { Finding } from "./finding.ts";
import { KINDS, type KindName } from "./gate/kinds.ts";
import type { Departure } from "./gate/table.ts";
import { labelFor, withoutArguments } from "./labels.ts";
import type { Cause, CauseStatus } from "./result.ts";

export const STATUS_ORDER: CauseStatus[] = ["changed", "not judged", "warning", "unconfirmed"];

const KIND_ORDER = Object.keys(KINDS);
/** These follow from almost any other change in behaviour. */
const DERIVED = new Set<KindName>(["follows", "lastOrder", "handoff", "depth", "turns", "actions", "repeat", "total"]);
/** These follow from a change in whether, or how often, one of their labels is called. */
const RELATIONS = new Set<KindName>(["order", "link", "exchange"]);
/** These follow from more calls. */
const VOLUMES = new Set<KindName>(["input", "output", "meanPrompt"]);

function isDerived({ derived, departure }: Finding): boolean {
  if (!departure) return derived === true;
  const { name, label = "", kind } = departure.feature;
  return DERIVED.has(name) || (label.startsWith("model ") && kind.check !== "failures");
}

function rankOf(finding: Finding): number {
  const own = finding.departure
    ? KIND_ORDER.indexOf(finding.departure.feature.name)
    : isDerived(finding)
      ? KIND_ORDER.indexOf("lastOrder")
      : -1;
  const isTypeCount = finding.details?.differences !== undefined && finding.derived;
  return own + (isDerived(finding) ? KIND_ORDER.length : 0) + (isTypeCount ? KIND_ORDER.length : 0);
}

/** The agents that call a departure's label, on the side that has more of it. */
function callersOf({ feature, direction, pairs }: Departure): string[] {
  const works = pairs.flatMap((pair) =>
    (direction > 0 ? pair.candidate : pair.reference).record.behaviours.flatMap(({ agents }) => agents),
  );
  const callers = works.filter(({ path, calls = {} }) =>
    [...path.flat(), ...Object.keys(calls)].some((label) => withoutArguments(label) === feature.label),
  );
  return [...new Set(callers.map(({ agent }) => (agent === null ? "" : labelFor("agent", agent))))];
}

/** Of the argument that a finding on unsourced arguments names. */
function pathOf({ details }: Finding): string | undefined {
  const [increase] = details?.increases ?? [];
  return increase && "path" in increase ? increase.path : undefined;
}

function explains(cause: Finding, finding: Finding): boolean {
  if (cause.status === "not judged" || finding.status === "not judged") return false;
  if (finding.check === "unsourced_arguments")
    return cause.check === finding.check && cause.subject === finding.subject && pathOf(cause) === pathOf(finding);
  if (cause.check === "unsourced_arguments" || finding.check === "cost") return false;
  if (cause.subject === finding.subject && (finding.departure || finding.check !== cause.check)) {
    const paths = [cause, finding].map(({ departure }) =>
      departure?.feature.name === "argument" ? departure.feature.other : undefined,
    );
    return paths.includes(undefined) || paths[0] === paths[1];
  }
  if (cause.check === "cost") return false;
  if (isDerived(finding)) return cause.check !== "token_usage" || finding.check === "token_usage";
  const [by, of] = [cause.departure, finding.departure?.feature];
  if (!by || !of || !["use", "calls", "attempts", "failed", "turns"].includes(by.feature.name)) return false;
  if (VOLUMES.has(of.name)) return by.direction > 0;
  return RELATIONS.has(of.name) && [of.label, of.other].includes(by.feature.label);
}

/** Leaves out what came or went only because the agent that calls it did. */
function withoutCallees(findings: Finding[]): Finding[] {
  const keyOf = (finding: Finding, label = ""): string => `${finding.status} ${finding.departure?.direction} ${label}`;
  const isUse = ({ departure }: Finding): boolean => departure?.feature.name === "use";
  const agents = new Set(
    findings
      .filter((each) => isUse(each) && each.check === "agent_coverage")
      .map((each) => keyOf(each, each.departure?.feature.label)),
  );
  const isCallee = (finding: Finding): boolean =>
    callersOf(finding.departure as Departure).every(
      (caller) => caller !== finding.departure?.feature.label && agents.has(keyOf(finding, caller)),
    );
  return findings.map((finding) =>
    agents.size > 0 && isUse(finding) && isCallee(finding)
      ? { ...finding, departure: undefined, derived: true }
      : finding,
  );
}

/** A finding, with all that say the same in any case. */
type Joined = Finding & { alike: Finding[] };

function joinedAcrossCases(findings: Finding[]): Joined[] {
  return [...groupBy(findings, ({ status, subject, text }) => `${status} ${subject} ${text}`).values()].map((same) => {
    const first = same[0] as Finding;
    return { ...first, alike: same, cases: first.cases && [...new Set(same.flatMap(({ cases = [] }) => cases))] };
  });
}

/** The findings that no other explains, worst first. */
export function leadingFindings(findings: Finding[]): Joined[] {
  const size = ({ departure }: Finding): number =>
    departure ? Math.abs(departure.now - departure.before) / Math.max(departure.now, departure.before, 1) : 1;
  const ranked = joinedAcrossCases(withoutCallees(findings.filter(({ status }) => status !== "note"))).sort(
    (a, b) =>
      STATUS_ORDER.indexOf(a.status as CauseStatus) - STATUS_ORDER.indexOf(b.status as CauseStatus) ||
      rankOf(a) - rankOf(b) ||
      (b.cases?.length ?? 0) - (a.cases?.length ?? 0) ||
      size(b) - size(a) ||
      compareText(a.subject, b.subject),
  );
  const causes: Joined[] = [];
  for (const finding of ranked) {
    const explaining = causes.filter((cause) => explains(cause, finding));
    const covered = new Set(explaining.flatMap(({ cases = [] }) => cases));
    // A shift is a property of the suite: chance has a part in which cases it lists.
    const isWhole = !finding.cases || [finding, ...explaining].some(({ departure }) => departure?.test === "shift");
    const rest = finding.cases?.filter((name) => !covered.has(name));
    if (explaining.length === 0 || (!isWhole && rest?.length)) causes.push({ ...finding, cases: rest });
  }
  return causes;
}

export function causesOf(findings: Finding[]): Cause[] {
  return leadingFindings(findings).map(({ status, check, subject, text, cases = [], session, spanId }) => ({
    status: status as CauseStatus,
    check,
    subject,
    message: text,
    cases: cases.filter((name) => name !== undefined),
    session,
    span_id: spanId,
  }));
}
