/** The limits of a session, applied to each exchange of a conversation. */
import { maxBy } from "../../base/collections.ts";
import { splitConversation } from "../../behaviour/conversation.ts";
import { chargeOf } from "../../behaviour/cost/charges.ts";
import { numberIn, type RunCall } from "../../behaviour/run.ts";
import { unknownsOf } from "../../behaviour/unknowns.ts";
import { rulesOfLimits } from "./limits.ts";
import { keptUnless, type Rule, type Standing, Subject } from "./rule.ts";
import type { SessionRules } from "./schema.ts";

/** One exchange, or several that may be one. They are counted from 1. */
interface Stretch {
  first: number;
  last: number;
  subject: Subject;
}

/** An agent call that lasts for several exchanges keeps only its name and its outcome, since the rest cannot be divided. */
function withoutFigures(call: RunCall): RunCall {
  const { id, node_type, spanId, otherNames, success, interrupted } = call.node;
  return { ...call, node: { id, node_type, spanId, otherNames, success, interrupted } as RunCall["node"] };
}

/** The calls of each stretch. An agent call that lasts for several belongs to the last, in which it ends. */
function placeAgents(groups: RunCall[][]): RunCall[][] {
  const lastOf = new Map<RunCall, number>();
  for (let at = groups.length - 1; at >= 0; at--)
    for (const call of groups[at] as RunCall[])
      for (let { owner } = call; owner && !lastOf.has(owner); owner = owner.owner) lastOf.set(owner, at);
  const placed = groups.map((): RunCall[] => []);
  groups.forEach((calls, at) => {
    for (const call of calls) {
      const last = Math.max(at, lastOf.get(call) ?? at);
      placed[last]?.push(last === at ? call : withoutFigures(call));
    }
  });
  return placed;
}

function millisecondsOf(calls: RunCall[]): number | undefined {
  const timed = calls.filter(
    ({ node }) => numberIn(node.startTime) !== undefined && numberIn(node.endTime) !== undefined,
  );
  const [first, last] = [
    maxBy(timed, ({ node }) => -Number(node.startTime)),
    maxBy(timed, ({ node }) => Number(node.endTime)),
  ];
  return first && last && (Number(last.node.endTime) - Number(first.node.startTime)) * 1000;
}

function subjectsOf(whole: Subject, groups: RunCall[][]): Subject[] {
  if (groups.length <= 1) return [whole];
  const { node } = whole.session;
  // A request without a span concerns only its own exchange. Any other gap may lie in each.
  const shared = whole.unknowns.filter(({ kind }) => kind !== "request");
  const failedInCall = whole.session.calls.some((call) => call.node.success === false);
  return placeAgents(groups).map((calls, at) => {
    const success = at === groups.length - 1 && !failedInCall ? node.success : undefined;
    const session = { node: { ...node, duration: millisecondsOf(calls), statedSeconds: undefined, success }, calls };
    const own =
      shared.length === whole.unknowns.length
        ? []
        : unknownsOf({ node: { id: node.id, node_type: node.node_type, handoffTools: node.handoffTools }, calls });
    return new Subject(session, whole.pricing, [...shared, ...own]);
  });
}

/** The exchanges, and the stretches that may each be a single exchange although they are counted as several. */
function stretchesOf(whole: Subject): { exchanges: Stretch[]; doubtful: Stretch[] } {
  const exchanges = splitConversation(whole.session);
  const runs: { first: number; last: number; calls: RunCall[] }[] = [];
  exchanges.forEach(({ calls, mayContinue }, at) => {
    if (!mayContinue || at === 0) runs.push({ first: at + 1, last: at + 1, calls: [] });
    const run = runs.at(-1) as (typeof runs)[number];
    run.last = at + 1;
    for (const call of calls) run.calls.push(call);
  });
  const [single, joined] = [exchanges, runs.length < exchanges.length ? runs : []].map((groups) =>
    subjectsOf(
      whole,
      groups.map(({ calls }) => calls),
    ),
  ) as [Subject[], Subject[]];
  return {
    exchanges: single.map((subject, at) => ({ first: at + 1, last: at + 1, subject })),
    doubtful: runs.flatMap(({ first, last }, at) =>
      first < last ? { first, last, subject: joined[at] as Subject } : [],
    ),
  };
}

const usesModel = ({ session }: Subject): boolean => session.calls.some((call) => chargeOf(call) !== undefined);

/** `countsModels`: the limit is on what models use, so an exchange without one keeps it in a session that records them. */
function forEachExchange(rule: Rule, countsModels: boolean, split: typeof stretchesOf): Rule {
  const judge = (whole: Subject): Standing => {
    // No part passes a limit that the whole keeps.
    const overall = rule.judge(whole);
    if (overall.kind === "kept" || overall.kind === "idle") return overall;
    const { exchanges, doubtful } = split(whole);
    const skipsUnused = countsModels && whole.calls("model").length > 0;
    let doubt = whole.hidden("calls");
    for (const { first, subject } of exchanges) {
      if (skipsUnused && !usesModel(subject)) continue;
      const standing = rule.judge(subject);
      if (standing.kind === "broken") return { ...standing, reason: `exchange ${first}: ${standing.reason}` };
      if (standing.kind === "unknown") doubt ??= `exchange ${first}: ${standing.reason}`;
    }
    for (const { first, last, subject } of doubtful) {
      const standing = rule.judge(subject);
      if (standing.kind === "broken" || (standing.kind === "unknown" && !(skipsUnused && !usesModel(subject))))
        doubt ??= `the spans do not show whether exchanges ${first} to ${last} are one, and together: ${standing.reason}`;
    }
    return keptUnless(doubt);
  };
  return { ...rule, judge };
}

export function exchangeRules({ limits }: SessionRules): Rule[] {
  const { turns, tokens, cost, ...others } = limits?.perExchange ?? {};
  const known = new WeakMap<Subject, ReturnType<typeof stretchesOf>>();
  const split: typeof stretchesOf = (whole) => {
    if (!known.has(whole)) known.set(whole, stretchesOf(whole));
    return known.get(whole) as ReturnType<typeof stretchesOf>;
  };
  const section = "limits.perExchange";
  return [
    ...rulesOfLimits({ turns, tokens, cost }, section).map((rule) => forEachExchange(rule, true, split)),
    ...rulesOfLimits(others, section).map((rule) => forEachExchange(rule, false, split)),
  ];
}
