/** Who asked for a call, and who for that, up to the session. */
import { type Holders, spanIdsOf } from "../holders.ts";
import { type RunCall, textIn } from "../run.ts";
import { type WhyStep, whyCall } from "./result.ts";

function isGuessed(call: RunCall, holder: RunCall): boolean {
  const { ownerEvidence, parentSpanId } = call.node;
  if (holder.kind === "agent") return ownerEvidence === "time";
  const parent = textIn(parentSpanId);
  if (parent !== undefined && spanIdsOf(holder).includes(parent)) return false;
  // Spans that are no calls may lie between the two, but not where both have one parent.
  const isBeside =
    parent === holder.node.parentSpanId || (holder.owner && spanIdsOf(holder.owner).includes(parent ?? ""));
  return call.ranIn !== holder || ownerEvidence === "time" || isBeside === true;
}

export function askersOf(start: RunCall, holders: Holders): WhyStep[] {
  const steps: WhyStep[] = [];
  const seen = new Set<RunCall>();
  let next: RunCall | undefined = start;
  while (next && !seen.has(next)) {
    const call: RunCall = next;
    seen.add(call);
    const add = (relation: WhyStep["relation"], other: RunCall, inferred: boolean): void => {
      steps.push({ relation, of: textIn(call.node.id) ?? "", call: whyCall(other), inferred });
    };
    if (call.requestedBy) add("requested_by", call.requestedBy, false);
    for (const { sender, stated } of call.takesOverFrom) add("took_over_from", sender, !stated);
    const [holder, sender] = [holders.get(call), call.takesOverFrom.at(-1)?.sender];
    next = sender && !seen.has(sender) ? sender : holder;
    if (!holder || next !== holder) continue;
    const byAgent = call.kind === "agent" ? "delegated_by" : "made_by";
    add(holder.kind === "agent" ? byAgent : "ran_in", holder, isGuessed(call, holder));
  }
  return steps;
}
