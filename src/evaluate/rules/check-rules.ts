import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { compareNatural, ensure, groupBy, sum } from "../../base/collections.ts";
import { InputError, OptionsError } from "../../base/errors.ts";
import { type Judgements, summaryOf } from "../../base/judgement.ts";
import { counted, quoted } from "../../base/text.ts";
import { type CostOptions, Pricing, pricesSchema } from "../../behaviour/cost/index.ts";
import { traceLineage } from "../../behaviour/lineage/index.ts";
import { checkedSessions } from "../../behaviour/read-sessions.ts";
import { numberIn, type RunSession, textIn } from "../../behaviour/run.ts";
import { digestOfCase } from "../../graph/ids.ts";
import type { AnyKg } from "../../graph/types.ts";
import { argumentRules } from "./arguments.ts";
import { callRules } from "./calls.ts";
import { endingRules } from "./ending.ts";
import { exchangeRules } from "./exchange-limits.ts";
import { limitRules } from "./limits.ts";
import { lineageRules } from "./lineage.ts";
import { modelRules } from "./models.ts";
import { passRateCheck, standingToAll } from "./pass-rate.ts";
import { type Rule, type Standing, Subject } from "./rule.ts";
import { parseRules, type Rules, type SessionRules } from "./schema.ts";
import { count, newTally, type RuleCheck, type Tally, toCheck } from "./tally.ts";

export type { RuleCheck };

export interface RulesResult extends Judgements<RuleCheck> {
  sessions: number;
}

/** What the rules found in some sessions. */
export interface Tallies {
  /** By rule. */
  tallies: Tally[];
  /** By case that has a pass rate. */
  trials: Tally[];
  /** The cases that ran. */
  ran: Set<string>;
  sessions: number;
  calls: number;
  invalidRows: number;
}

const FAMILIES = [callRules, modelRules, argumentRules, lineageRules, limitRules, exchangeRules, endingRules];

function withTallies(rules: SessionRules, caseId?: string): [Rule, Tally][] {
  return FAMILIES.flatMap((family) => family(rules)).map((rule) => [rule, newTally(rule.name, caseId)]);
}

function caseOf({ node }: RunSession, { caseKey, cases = {} }: Rules, hasCases: boolean): string {
  const [session, caseId] = [`session ${quoted(node.sessionId)}`, textIn(node.caseId)];
  if (node.caseKey === undefined || (caseKey ?? node.caseKey) !== node.caseKey)
    throw new InputError(
      `the rules have ${hasCases ? "cases" : "a pass rate for each case"}, and the run was not normalized with ${caseKey ? `the case key ${quoted(caseKey)}` : "a case key; give caseKey in the rules, or --case-key"}`,
    );
  if (caseId === undefined)
    throw new InputError(`${session} has no attribute ${quoted(node.caseKey)} to name its case`);
  if (!hasCases) return caseId;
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

/** What the rules need of a session besides its calls, and whether they count repeated trials. */
export function needsOf(rules: Rules): { text: boolean; lineage: boolean; trials: boolean } {
  const all = [rules, ...Object.values(rules.cases ?? {})];
  return {
    text: all.some((each) => each.answer || each.arguments),
    lineage: all.some(({ sourced, flows }) => sourced || flows),
    trials: all.some(({ passRate }) => passRate !== undefined),
  };
}

function passRateOf({ passRate, cases = {} }: Rules, caseId: string): number | undefined {
  return (Object.hasOwn(cases, caseId) ? cases[caseId]?.passRate : undefined) ?? passRate;
}

/** A pass rate that covers no rule would be met by any run. */
function assertRatesCoverRules(rules: Rules, common: [Rule, Tally][], byCase: Map<string, [Rule, Tally][]>): void {
  const covers = (own: [Rule, Tally][]): boolean => [...common, ...own].some(([rule]) => rule.isGoal);
  const isVoid =
    (rules.passRate !== undefined && !covers([...byCase.values()].flat())) ||
    [...byCase].some(([name, own]) => rules.cases?.[name]?.passRate !== undefined && !covers(own));
  if (isVoid)
    throw new OptionsError(
      "a passRate has no rule to count; it covers required, sequence, parallel, limits, stopReason, answer.contains and answer.matches, and every session must keep the others",
    );
}

/** Judges sessions, a part at a time, by rules that have been checked. `run` names them where there are several runs. */
export function tallyParts(
  parts: Iterable<{ sessions: RunSession[] }>,
  { rules, prices, run }: { rules: Rules; run?: string } & CostOptions,
): Tallies {
  const [pricing, needs] = [new Pricing(prices), needsOf(rules)];
  const common = withTallies(rules);
  const byCase = new Map(Object.entries(rules.cases ?? {}).map(([name, own]) => [name, withTallies(own, name)]));
  assertRatesCoverRules(rules, common, byCase);
  const tallies = [common, ...byCase.values()].flat().map(([, tally]) => tally);
  const found = { tallies, ran: new Set<string>(), sessions: 0, calls: 0, invalidRows: 0 };
  const trials = new Map<string, Tally>();
  const judge = (session: RunSession, caseId: string): void => {
    const [subject, isRated] = [new Subject(session, pricing), passRateOf(rules, caseId) !== undefined];
    const goals: [Rule, Standing][] = [];
    for (const [rule, tally] of [...common, ...(byCase.get(caseId) ?? [])]) {
      const [standing, isCovered] = [rule.judge(subject), isRated && rule.isGoal];
      if (isCovered) goals.push([rule, standing]);
      if (!isCovered || standing.kind === "idle") count(tally, standing, session, run);
      else if (standing.kind !== "unknown") tally.rated++;
    }
    if (goals.length === 0) return;
    const tally = ensure(trials, caseId, () => newTally("passRate", caseId));
    count(tally, standingToAll(goals), session, run);
  };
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
      const caseId = byCase.size > 0 || needs.trials ? caseOf(session, rules, byCase.size > 0) : "";
      found.ran.add(caseId);
      judge(session, caseId);
    }
  }
  return { ...found, trials: [...trials.values()] };
}

function passRateChecks(all: Tallies[], rules: Rules): RuleCheck[] {
  const byCase = groupBy(
    all.flatMap(({ trials }) => trials),
    ({ caseId }) => caseId,
  );
  return [...byCase]
    .sort(([a], [b]) => compareNatural(a, b))
    .map(([caseId, parts]) => passRateCheck(parts, passRateOf(rules, caseId) as number));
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
    ...judged.flatMap((tally) => toCheck(tally, sessions > 1) ?? []),
    ...passRateChecks(all, rules),
    ...runCheck(
      "invalid_rows",
      false,
      invalidRows > 0 ? [`${counted(invalidRows, "unreadable row")} left out could break any rule`] : [],
    ),
  ];
  return { ...summaryOf(checks), sessions };
}

/**
 * Judges each session of a graph by the rules, or of a list of graphs that are repeated runs. A rule that had nothing
 * to judge says so, and has not passed.
 */
export function checkRules(kg: AnyKg | readonly AnyKg[], rules: Rules, options: CostOptions = {}): RulesResult {
  const graphs = (Array.isArray(kg) && kg.length > 0 ? kg : [kg]) as AnyKg[];
  const runs = graphs.map((graph) => checkedSessions(graph, "checkRules"));
  const { prices } = checkOptions(z.strictObject({ prices: pricesSchema.optional() }), options, "checkRules");
  const parsed = parseRules(rules);
  if (parsed.problem !== undefined) throw new OptionsError(`checkRules: ${parsed.problem}`);
  const tallies = runs.map((sessions, at) => {
    // Lineage is written to the nodes, and those are the caller's.
    for (const each of needsOf(parsed.rules).lineage ? sessions.flatMap((session) => [session, ...session.calls]) : [])
      each.node = { ...each.node };
    const run = runs.length > 1 ? `run ${at + 1}` : undefined;
    const found = tallyParts([{ sessions }], { rules: parsed.rules, prices, run });
    if (run !== undefined && found.calls === 0)
      throw new InputError(`${run} holds no call, so there is nothing to check`);
    return found;
  });
  return resultOf(tallies, parsed.rules);
}
