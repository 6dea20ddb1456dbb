import { isWrapperName } from "../handlers/index.ts";
import { subjectOf } from "../read/spellings.ts";
import type { SpanEntry } from "../span-entry.ts";
import { AgentIndex } from "./agent-index.ts";
import { type Call, remaining, remove } from "./call.ts";

/**
 * A prebuilt agent's own name is that of the framework's span directly around its steps. Nothing on that span marks it
 * as an agent, so the steps do. `spans` lists parents first.
 */
export function promoteNamedWrappers(spans: SpanEntry[]): void {
  for (const { facts, parent } of spans) {
    if (!facts?.tentative || !facts.genericName || !parent?.wrapperOutcome || parent.facts) continue;
    const [name, outcome, { instrumentation }] = [subjectOf(parent.name), parent.wrapperOutcome, facts];
    if (name && !isWrapperName(name))
      parent.facts = {
        kind: "agent",
        name,
        instrumentation,
        outcome,
        tentative: true,
        genericName: true,
        graphState: parent.wrapperState,
      };
  }
}

/** What would own a model call made directly below `call`, given what would own one beside it. */
function claimBelow(call: Call, outer: Call | undefined): Call | undefined {
  if (call.kind === "tool") return undefined;
  if (call.kind !== "agent") return outer;
  if (!call.facts.tentative) return call;
  return outer && (!outer.facts.tentative || call.facts.genericName) ? outer : call;
}

/** Keeps the tentative agents, such as graph nodes, that call a model which no other agent owns. */
export function settleTentativeAgents(calls: Call[]): Call[] {
  if (!calls.some((call) => call.facts.tentative)) return calls;
  const certain = new AgentIndex(calls.filter((call) => call.kind === "agent" && !call.facts.tentative));
  const claims = new Map<Call | undefined, Call | undefined>();
  const confirmed = new Set<Call | undefined>();
  for (const call of calls) {
    const claim = claimBelow(call, claims.get(call.above));
    claims.set(call, claim);
    if (call.kind === "llm" && claim?.facts.tentative && !certain.statedBy(call) && !certain.namedBy(call)) {
      confirmed.add(claim);
    }
  }
  for (const call of calls) {
    if (call.kind === "agent" && call.facts.tentative && !confirmed.has(call)) remove(call, call.above);
  }
  return remaining(calls);
}
