import { append, compareText } from "../../base/collections.ts";
import { CLOCK_STEP } from "../../behaviour/clock.ts";
import { sequence } from "../../behaviour/sequence.ts";
import { looseName } from "../read/spellings.ts";
import type { AgentIndex } from "./agent-index.ts";
import { type Call, namesOf, requestedNames, traceOf } from "./call.ts";
import { countWhile } from "./intervals.ts";

export interface Handoff {
  from: Call;
  to: Call;
  inferred: boolean;
}

/** The next call of the agent that a handoff names. One that runs within a tool is that tool's work. */
function receiverOf(handoff: Call, agents: AgentIndex): Call | undefined {
  const calls = handoff.facts.toAgent === undefined ? [] : (agents.withName(handoff.facts.toAgent)?.calls ?? []);
  const receiver = calls[countWhile(calls, (call) => call.start <= handoff.start - CLOCK_STEP)];
  return receiver?.host === handoff ? undefined : receiver;
}

/** A tool that is named like a transfer is one only if it worked, and no other agent started before the one it names. */
function isTransfer(tool: Call, receiver: Call, agents: AgentIndex): boolean {
  const { calls } = agents.all;
  const next = calls[countWhile(calls, (call) => call.start < tool.end + CLOCK_STEP)];
  return tool.facts.outcome.success === true && (!next || receiver.start <= next.start);
}

function senderOf(handoff: Call, agents: AgentIndex): Call | undefined {
  const { owner, facts } = handoff;
  if (facts.fromAgent === undefined || looseName(facts.fromAgent) === looseName(owner?.facts.name)) return owner;
  const calls = agents.withName(facts.fromAgent)?.calls ?? [];
  return calls[countWhile(calls, (call) => call.start <= handoff.start) - 1];
}

/** Fills each agent call's `after` with the agent calls that its spans, or handoff spans, say it takes over from. */
export function readStatedHandoffs(calls: Call[], agents: AgentIndex): void {
  if (!calls.some(({ facts }) => facts.toAgent !== undefined || facts.handoffSpanIds)) return;
  const senders = new Map<Call, (Call | undefined)[]>();
  const hosts = new Set(calls.map((call) => call.host));
  for (const call of calls) {
    if (call.kind === "agent") {
      for (const spanId of call.facts.handoffSpanIds ?? [])
        append(senders, call, agents.withSpan(traceOf(call), spanId));
    }
    const mayHandOff = call.kind === "handoff" || (call.kind === "tool" && !call.derived && !hosts.has(call));
    const receiver = mayHandOff ? receiverOf(call, agents) : undefined;
    if (!receiver || (call.kind === "tool" && !isTransfer(call, receiver, agents))) continue;
    call.kind = "handoff";
    append(senders, receiver, senderOf(call, agents));
  }
  for (const [receiver, all] of senders) {
    receiver.after = [...new Set(all)].filter((sender): sender is Call => sender !== undefined && sender !== receiver);
  }
}

/** The names of the tools that became handoffs, sorted. A handoff span stands for the transfer that a model asked for. */
export function handoffToolsOf(calls: Call[]): string[] {
  const handoffs = calls.filter((call) => call.kind === "handoff");
  if (handoffs.length === 0) return [];
  const transfers = new Set(handoffs.map(({ facts }) => `transfer_to_${looseName(facts.toAgent)}`));
  const names = [
    ...handoffs.flatMap(namesOf),
    ...requestedNames(calls).filter((name) => transfers.has(looseName(name))),
  ];
  return [...new Set(names)].sort(compareText);
}

/** The stated handoffs, and for top-level agent calls without one, those that their order suggests. */
export function findHandoffs(calls: Call[]): Handoff[] {
  const agents = calls.filter((call) => call.kind === "agent");
  if (agents.every(({ facts }) => facts.name === agents[0]?.facts.name)) return [];
  const handoffs = agents.flatMap((to) => to.after.map((from) => ({ from, to, inferred: false })));
  for (const junction of sequence(agents.filter((agent) => !agent.owner && !agent.host))) {
    // Where several end and several begin, nothing tells who took over from whom.
    if (junction.from.length > 1 && junction.to.length > 1) continue;
    for (const to of junction.to.filter((agent) => agent.after.length === 0)) {
      for (const from of junction.from) handoffs.push({ from, to, inferred: true });
    }
  }
  return handoffs.filter(({ from, to }) => from.facts.name !== to.facts.name);
}
