import type { AgentIndex } from "./agent-index.ts";
import type { Call } from "./call.ts";

/** Gives `call` an owner if there is one to give, and tells whether there was. */
export function own(call: Call, owner: Call | undefined, evidence: Call["ownerEvidence"]): boolean {
  if (!owner) return false;
  call.owner = owner;
  call.ownerEvidence = evidence;
  return true;
}

export function disown(call: Call): void {
  call.owner = call.ownerEvidence = undefined;
}

/** Finds the agent call that made each other call, by the best evidence that its own spans give. */
export function assignOwners(calls: Call[], agents: AgentIndex): void {
  const ancestors = new Map<Call | undefined, Call | undefined>();
  for (const call of calls) {
    if (call.kind === "agent") continue;
    const ancestor = call.above?.kind === "agent" ? call.above : ancestors.get(call.above);
    ancestors.set(call, ancestor);
    if (own(call, agents.statedBy(call), "stated") || own(call, ancestor, "ancestor")) continue;
    if (!own(call, agents.namedBy(call), "name") && call.orphaned) own(call, agents.onlyOneRunning(call), "time");
  }
}

/** A call that still has no owner belongs to the owner of the call that it runs in. */
export function inheritOwners(calls: Call[]): void {
  for (const call of calls) {
    if (call.kind !== "agent" && !call.owner) own(call, call.above?.owner, "enclosing");
  }
}
