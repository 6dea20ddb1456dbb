/** Finds the pairs of records that may be of one call, in linear time, and merges those that the rule accepts. */

import { groupBy } from "../../base/collections.ts";
import { CLOCK_STEP } from "../../behaviour/clock.ts";
import { absorb } from "./absorb.ts";
import { AgentIndex } from "./agent-index.ts";
import { type Call, chronologically, current, outermostFirst, remaining, requestedNames, traceOf } from "./call.ts";
import { coincide, MAX_CANDIDATES } from "./intervals.ts";
import { EVIDENCE, type Evidence, evidenceFor, isVetoed, type Pair, sameName } from "./merge-rule.ts";
import { own } from "./owners.ts";

type Context = Pick<Pair, "requested" | "working">;

function contextOf(calls: Call[]): Context {
  return {
    requested: new Set(requestedNames(calls)),
    working: new Set(calls.filter(({ kind }) => kind === "llm" || kind === "tool").map((call) => call.above)),
  };
}

/** The record of its kind that `call` is directly inside: by the tree, or for an agent also by name and time. */
function enclosing(call: Call, agents: AgentIndex): Call | undefined {
  const { above } = call;
  if (call.kind !== "agent") return above?.kind === call.kind ? above : undefined;
  const isNamesake = (other?: Call): boolean => other?.kind === "agent" && sameName({ a: other, b: call });
  const isLinked = (other: Call): boolean =>
    (!above || other.above === above) &&
    other.above !== call &&
    (other.facts.instrumentation !== call.facts.instrumentation || (call.orphaned && traceOf(other) === traceOf(call)));
  const stated = above ?? agents.statedBy(call);
  return isNamesake(stated) ? stated : agents.withName(call.facts.name)?.around(call).find(isLinked);
}

/** Among attempts, the outer record is of one that ended as it did: that with the best evidence, or else the last. */
function mergeInto(outer: Call, inside: Call[], context: Context): void {
  const judge = (b: Call): Evidence | undefined => evidenceFor({ a: outer, b, nested: true, ...context });
  const endsOtherwise = ({ facts }: Call): number => Number(facts.outcome.success !== outer.facts.outcome.success);
  const fitting = inside
    .map((call) => ({ call, rank: EVIDENCE.indexOf(judge(call) as Evidence), mismatch: endsOtherwise(call) }))
    .filter(({ rank }) => rank >= 0)
    .sort((x, y) => x.mismatch - y.mismatch || x.rank - y.rank || chronologically(y.call, x.call));
  const taken: Call[] = [];
  for (const { call } of fitting) {
    const isOther = taken.slice(0, MAX_CANDIDATES).some((a) => isVetoed({ a, b: call, nested: false, ...context }));
    const evidence = isOther ? undefined : judge(call);
    if (!evidence) continue;
    absorb(outer, call, evidence.name);
    taken.push(call);
  }
}

/** Merges records that lie one directly inside the other. `calls` lists parents first. */
export function mergeNested(calls: Call[]): Call[] {
  const agentCalls = calls.filter((call) => call.kind === "agent");
  const mayNest = ({ kind, above, orphaned, facts }: Call): boolean =>
    kind === "agent" ? above !== undefined || orphaned || facts.ownerSpanId !== undefined : above?.kind === kind;
  if (!calls.some(mayNest) && !isMixed(agentCalls)) return calls;
  const agents = new AgentIndex(agentCalls);
  const groups = groupBy(calls, (call) => enclosing(call, agents));
  if (groups.size === 0) return calls;
  const { requested, working } = contextOf(calls);
  for (const [around, all] of groups) {
    const outer = current(around) as Call;
    const inside = all.filter((call) => !call.removed && call !== outer);
    // An agent's record around several calls is of none of them.
    if (outer.kind === "agent" && !inside.every((call) => coincide(call, inside[0] as Call))) continue;
    mergeInto(outer, inside, { requested, working: new Set(working.has(around) ? [outer] : []) });
  }
  return remaining(calls);
}

function pairUp(alike: Call[], evidence: Evidence, context: Context): void {
  let running: Call[] = [];
  for (const b of alike.sort(outermostFirst)) {
    running = running.filter((other) => other.end + CLOCK_STEP > b.start).slice(-MAX_CANDIDATES);
    const twin = running.find((a) => evidenceFor({ a, b, nested: false, ...context }, [evidence]));
    if (!twin) {
      running.push(b);
      continue;
    }
    if (!twin.owner && own(twin, b.owner, b.ownerEvidence)) twin.above = b.above;
    absorb(twin, b, evidence.name);
  }
}

function isMixed(calls: Call[]): boolean {
  return calls.some((call) => call.spans[0].facts?.instrumentation !== calls[0]?.spans[0].facts?.instrumentation);
}

function mergeAmong(calls: Call[], table: readonly Evidence[], context: Context): void {
  // Of one instrumentation's records only copies can merge, so most sessions need no other search.
  const mixed = isMixed(calls);
  for (const evidence of table.filter(({ name }) => name === "copy" || (mixed && name !== "nesting"))) {
    for (const alike of groupBy(calls, (call) => (call.removed ? undefined : evidence.key(call.facts))).values()) {
      if (alike.length > 1 && (evidence.name === "copy" || isMixed(alike))) pairUp(alike, evidence, context);
    }
  }
}

const STRONG = EVIDENCE.filter(({ strong }) => strong);

/**
 * Merges records that lie apart, even in two traces, once owners are known. A provider's instrumentation often does
 * not see the framework's spans, so on strong evidence a record without an owner may match one that has one.
 */
export function mergeApart(calls: Call[]): Call[] {
  const responseIds = calls.map(({ facts }) => facts.responseId).filter((id) => id !== undefined);
  if (!isMixed(calls) && new Set(responseIds).size === responseIds.length) return calls;
  const context = contextOf(calls);
  for (const [kind, ofKind] of groupBy(calls, (call) => call.kind)) {
    if (kind === "agent" || kind === "handoff") continue;
    for (const owned of groupBy(ofKind, (call) => call.owner ?? null).values()) mergeAmong(owned, EVIDENCE, context);
    if (ofKind.some((call) => !call.owner)) mergeAmong(ofKind, STRONG, context);
  }
  return remaining(calls);
}
