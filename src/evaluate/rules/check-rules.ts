import { InputError, OptionsError } from "../../base/errors.ts";
import { type Judgement, type Judgements, summaryOf } from "../../base/judgement.ts";
import { counted, quoted, shown } from "../../base/text.ts";
import { allSessions, numberIn, type RunSession, readRun, textIn } from "../../behaviour/run.ts";
import { checkedGraph } from "../../graph/document.ts";
import { digestOfCase } from "../../graph/ids.ts";
import type { Kg } from "../../graph/types.ts";
import { unrecordedIn } from "../../graph/unrecorded.ts";
import { callRules } from "./calls.ts";
import { endingRules } from "./ending.ts";
import { limitRules } from "./limits.ts";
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

/** Adds up how the sessions stand to one rule. It keeps the earliest sessions' messages, whatever order they come in. */
class Tally {
  private readonly rule: Rule;
  private readonly caseId: string | undefined;
  private readonly counts = { kept: 0, broken: 0, unknown: 0, idle: 0 };
  private readonly said: {
    standing: Standing["kind"];
    reason: string;
    session: string;
    start: number;
    spanId?: string;
  }[] = [];

  constructor(rule: Rule, caseId?: string) {
    this.rule = rule;
    this.caseId = caseId;
  }

  add(subject: Subject): void {
    const standing = this.rule.judge(subject);
    this.counts[standing.kind]++;
    if (standing.kind === "kept") return;
    const { node } = subject.session;
    this.said.push({
      standing: standing.kind,
      reason: standing.reason,
      session: `session ${quoted(node.sessionId)}${node.caseId && !this.caseId ? ` of case ${quoted(node.caseId)}` : ""}`,
      start: numberIn(node.startTime) ?? 0,
      spanId: standing.kind === "broken" ? textIn(standing.call?.node.spanId) : undefined,
    });
  }

  toCheck(severalSessions: boolean): RuleCheck {
    const { idle, ...sessions } = this.counts;
    const worst =
      sessions.broken > 0 ? "broken" : sessions.unknown > 0 ? "unknown" : sessions.kept > 0 ? "kept" : "idle";
    const said = this.said.filter(({ standing }) => standing === worst).sort((a, b) => a.start - b.start);
    const messages = said.slice(0, worst === "idle" ? 1 : MAX_MESSAGES).map(({ reason, session, spanId }) => {
      const where = severalSessions && worst !== "idle" ? `${session}: ` : "";
      return `${worst === "broken" ? "" : "nothing to judge: "}${where}${reason}${spanId ? ` (span ${shown(spanId)})` : ""}`;
    });
    if (worst !== "idle" && said.length > MAX_MESSAGES)
      messages.push(`and ${counted(said.length - MAX_MESSAGES, "more session")}`);
    const comparable = worst === "kept" || worst === "broken";
    return {
      name: this.rule.name,
      case: this.caseId,
      passed: worst === "kept",
      comparable,
      messages,
      sessions,
      span_id: said[0]?.spanId,
    };
  }
}

function talliesOf(rules: SessionRules, caseId?: string): Tally[] {
  return [...callRules(rules), ...limitRules(rules), ...endingRules(rules)].map((rule) => new Tally(rule, caseId));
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

/** Judges a graph, a part at a time, by rules that have been checked. */
export function judgeParts(parts: Iterable<Kg>, rules: Rules): RulesResult {
  const common = talliesOf(rules);
  const byCase = new Map(Object.entries(rules.cases ?? {}).map(([name, own]) => [name, talliesOf(own, name)]));
  if (common.length + byCase.size === 0) throw new OptionsError("the rules are empty, so there is nothing to check");
  const ran = new Set<string>();
  let [sessions, calls, invalidRows] = [0, 0, 0];
  for (const part of parts) {
    const run = readRun(part);
    if (unrecordedIn(part.nodes).length > 0)
      throw new InputError(
        "a graph written by norm records too little for rules; normalize its spans again with otel-kg",
      );
    calls += run.calls.length;
    for (const session of allSessions(run)) {
      sessions++;
      invalidRows += numberIn(session.node.invalidRowCount) ?? 0;
      const caseId = byCase.size > 0 ? caseOf(session, rules) : "";
      ran.add(caseId);
      const subject = new Subject(run, session);
      for (const tally of [...common, ...(byCase.get(caseId) ?? [])]) tally.add(subject);
    }
  }
  if (calls === 0) throw new InputError("the run holds no call, so there is nothing to check");
  const missing = [...byCase.keys()].filter((name) => !ran.has(name));
  const judged = [...common, ...[...byCase].flatMap(([name, tallies]) => (ran.has(name) ? tallies : []))];
  if (judged.length + missing.length === 0) throw new OptionsError("the rules are empty, so there is nothing to check");
  const checks = [
    ...runCheck(
      "cases",
      true,
      missing.map((name) => `case ${quoted(name)} did not run`),
    ),
    ...judged.map((tally) => tally.toCheck(sessions > 1)),
    ...runCheck(
      "invalid_rows",
      false,
      invalidRows > 0 ? [`${counted(invalidRows, "unreadable row")} left out could break any rule`] : [],
    ),
  ];
  return { ...summaryOf(checks), sessions };
}

/** Judges each session of a graph by the rules. A rule that had nothing to judge says so, and has not passed. */
export function checkRules(kg: Kg, rules: Rules): RulesResult {
  const graph = checkedGraph(kg, "checkRules");
  const parsed = parseRules(rules);
  if (parsed.problem !== undefined) throw new OptionsError(`checkRules: ${parsed.problem}`);
  return judgeParts([graph], parsed.rules);
}
