import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { compareText, groupBy, sum } from "../../base/collections.ts";
import { InputError, OptionsError } from "../../base/errors.ts";
import { type Judgement, type Judgements, summaryOf } from "../../base/judgement.ts";
import { counted, quoted, shown } from "../../base/text.ts";
import { type CostOptions, Pricing, pricesSchema } from "../../behaviour/cost/index.ts";
import { traceLineage } from "../../behaviour/lineage/index.ts";
import { checkedSessions } from "../../behaviour/read-sessions.ts";
import { numberIn, type RunSession, textIn } from "../../behaviour/run.ts";
import { digestOfCase } from "../../graph/ids.ts";
import type { AnyKg } from "../../graph/types.ts";
import { callRules } from "./calls.ts";
import { endingRules } from "./ending.ts";
import { limitRules } from "./limits.ts";
import { lineageRules } from "./lineage.ts";
import { type Rule, type Standing, Subject } from "./rule.ts";
import { parseRules, type Rules, type SessionRules } from "./schema.ts";

export interface RuleCheck extends Judgement {
  /** The sessions that kept the rule, that broke it, and that do not record what it needs. */
  sessions: { kept: number; broken: number; unknown: number };
  /** The call to look at, in the first session that broke it. */
  span_id?: string;
}

export interface RulesResult extends Judgements<RuleCheck> {
  sessions: number;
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
interface Tally {
  name: string;
  caseId?: string;
  counts: Record<Standing["kind"], number>;
  remarks: Remark[];
}

/** What the rules found in some sessions. */
export interface Tallies {
  tallies: Tally[];
  /** The cases that ran. */
  ran: Set<string>;
  sessions: number;
  calls: number;
  invalidRows: number;
}

function earliest(remarks: Remark[]): Remark[] {
  remarks.sort((a, b) => a.start - b.start || compareText(a.session, b.session));
  return [...groupBy(remarks, ({ standing }) => standing).values()].flatMap((own) => own.slice(0, MAX_MESSAGES));
}

function count(tally: Tally, standing: Standing, { node }: RunSession): void {
  tally.counts[standing.kind]++;
  if (standing.kind === "kept") return;
  tally.remarks.push({
    standing: standing.kind,
    reason: standing.reason,
    session: `session ${quoted(node.sessionId)}${node.caseId && !tally.caseId ? ` of case ${quoted(node.caseId)}` : ""}`,
    start: numberIn(node.startTime) ?? 0,
    spanId: standing.kind === "broken" ? textIn(standing.call?.node.spanId) : undefined,
  });
  if (tally.remarks.length > 10 * MAX_MESSAGES) tally.remarks = earliest(tally.remarks);
}

/** `parts` are the tallies of one rule. */
function toCheck(parts: Tally[], severalSessions: boolean): RuleCheck {
  const total = (kind: Standing["kind"]): number => sum(parts.map(({ counts }) => counts[kind]));
  const worst = (["broken", "unknown", "kept"] as const).find((kind) => total(kind) > 0) ?? "idle";
  const remarks = earliest(parts.flatMap((part) => part.remarks)).filter(({ standing }) => standing === worst);
  const messages = remarks.slice(0, worst === "idle" ? 1 : undefined).map(({ reason, session, spanId }) => {
    const where = severalSessions && worst !== "idle" ? `${session}: ` : "";
    return `${worst === "broken" ? "" : "nothing to judge: "}${where}${reason}${spanId ? ` (span ${shown(spanId)})` : ""}`;
  });
  if (worst !== "idle" && worst !== "kept" && total(worst) > MAX_MESSAGES)
    messages.push(`and ${counted(total(worst) - MAX_MESSAGES, "more session")}`);
  return {
    name: parts[0]?.name as string,
    case: parts[0]?.caseId,
    passed: worst === "kept",
    comparable: worst === "kept" || worst === "broken",
    messages,
    sessions: { kept: total("kept"), broken: total("broken"), unknown: total("unknown") },
    span_id: remarks[0]?.spanId,
  };
}

function withTallies(rules: SessionRules, caseId?: string): [Rule, Tally][] {
  return [...callRules(rules), ...lineageRules(rules), ...limitRules(rules), ...endingRules(rules)].map((rule) => [
    rule,
    { name: rule.name, caseId, counts: { kept: 0, broken: 0, unknown: 0, idle: 0 }, remarks: [] },
  ]);
}

function caseOf({ node }: RunSession, { caseKey, cases = {} }: Rules): string {
  const [session, caseId] = [`session ${quoted(node.sessionId)}`, textIn(node.caseId)];
  if (node.caseKey === undefined || (caseKey ?? node.caseKey) !== node.caseKey)
    throw new InputError(
      `the rules have cases, and the run was not normalized with ${caseKey ? `the case key ${quoted(caseKey)}` : "a case key; give caseKey in the rules, or --case-key"}`,
    );
  if (caseId === undefined)
    throw new InputError(`${session} has no attribute ${quoted(node.caseKey)} to name its case`);
  const listed = Object.hasOwn(cases, caseId)
    ? caseId
    : Object.keys(cases).find((name) => digestOfCase(name) === caseId);
  if (listed === undefined)
    throw new InputError(`${session} is of case ${quoted(caseId)}, which the rules do not list`);
  return listed;
}

/** A check of the run as a whole, which exists only where it has something to say. */
function runCheck(name: string, comparable: boolean, messages: string[]): RuleCheck[] {
  return messages.length > 0
    ? [{ name, passed: false, comparable, messages, sessions: { kept: 0, broken: 0, unknown: 0 } }]
    : [];
}

/** What the rules need of a session besides its calls. */
export function needsOf(rules: Rules): { text: boolean; lineage: boolean } {
  const all = [rules, ...Object.values(rules.cases ?? {})];
  return { text: all.some(({ answer }) => answer), lineage: all.some(({ sourced, flows }) => sourced || flows) };
}

/** Judges sessions, a part at a time, by rules that have been checked. */
export function tallyParts(
  parts: Iterable<{ sessions: RunSession[] }>,
  { rules, prices }: { rules: Rules } & CostOptions,
): Tallies {
  const [pricing, needs] = [new Pricing(prices), needsOf(rules)];
  const common = withTallies(rules);
  const byCase = new Map(Object.entries(rules.cases ?? {}).map(([name, own]) => [name, withTallies(own, name)]));
  const tallies = [common, ...byCase.values()].flat().map(([, tally]) => tally);
  const found: Tallies = { tallies, ran: new Set(), sessions: 0, calls: 0, invalidRows: 0 };
  for (const { sessions } of parts) {
    for (const session of sessions) {
      if (session.node.unrecorded !== undefined || session.calls.some(({ node }) => node.unrecorded !== undefined))
        throw new InputError(
          "a graph written by norm records too little for rules; normalize its spans again with otel-kg",
        );
      if (needs.lineage) traceLineage(session);
      found.sessions++;
      found.calls += session.calls.length;
      found.invalidRows += numberIn(session.node.invalidRowCount) ?? 0;
      const [caseId, subject] = [byCase.size > 0 ? caseOf(session, rules) : "", new Subject(session, pricing)];
      found.ran.add(caseId);
      for (const [rule, tally] of [...common, ...(byCase.get(caseId) ?? [])])
        count(tally, rule.judge(subject), session);
    }
  }
  return found;
}

export function resultOf(all: Tallies[], rules: Rules): RulesResult {
  const [sessions = 0, calls, invalidRows = 0] = (["sessions", "calls", "invalidRows"] as const).map((key) =>
    sum(all.map((each) => each[key])),
  );
  const hasRun = (name: string): boolean => all.some(({ ran }) => ran.has(name));
  const missing = Object.keys(rules.cases ?? {}).filter((name) => !hasRun(name));
  const judged = (all[0] as Tallies).tallies.flatMap(({ caseId }, at) =>
    caseId === undefined || hasRun(caseId) ? [all.map(({ tallies }) => tallies[at] as Tally)] : [],
  );
  if (judged.length + missing.length === 0) throw new OptionsError("the rules are empty, so there is nothing to check");
  if (calls === 0) throw new InputError("the run holds no call, so there is nothing to check");
  const checks = [
    ...runCheck(
      "cases",
      true,
      missing.map((name) => `case ${quoted(name)} did not run`),
    ),
    ...judged.map((tally) => toCheck(tally, sessions > 1)),
    ...runCheck(
      "invalid_rows",
      false,
      invalidRows > 0 ? [`${counted(invalidRows, "unreadable row")} left out could break any rule`] : [],
    ),
  ];
  return { ...summaryOf(checks), sessions };
}

/** Judges each session of a graph by the rules. A rule that had nothing to judge says so, and has not passed. */
export function checkRules(kg: AnyKg, rules: Rules, options: CostOptions = {}): RulesResult {
  const sessions = checkedSessions(kg, "checkRules");
  const { prices } = checkOptions(z.strictObject({ prices: pricesSchema.optional() }), options, "checkRules");
  const parsed = parseRules(rules);
  if (parsed.problem !== undefined) throw new OptionsError(`checkRules: ${parsed.problem}`);
  // Lineage is written to the nodes, and those are the caller's.
  for (const each of needsOf(parsed.rules).lineage ? sessions.flatMap((session) => [session, ...session.calls]) : [])
    each.node = { ...each.node };
  return resultOf([tallyParts([{ sessions }], { rules: parsed.rules, prices })], parsed.rules);
}
