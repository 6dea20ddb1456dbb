import type { SpanEntry } from "../span-entry.ts";
import { listOtherNames } from "./absorb.ts";
import { AgentIndex } from "./agent-index.ts";
import { type Call, callsOf, chronologically } from "./call.ts";
import { keepUnexplainedCost } from "./costs.ts";
import { readStatedHandoffs } from "./handoffs.ts";
import { mergeApart, mergeNested } from "./merge.ts";
import { assignNesting, liftLaterTurns } from "./nesting.ts";
import { assignOwners, inheritOwners } from "./owners.ts";
import { linkRequests } from "./requests.ts";
import { dropModelRollUps, keepUnexplainedUsage } from "./roll-ups.ts";
import { addServerTools } from "./server-tools.ts";
import { promoteNamedWrappers, settleTentativeAgents } from "./tentative.ts";

/** The real calls of one session in the order of their starts, handoffs among them. These passes serve every dialect. */
export function assembleCalls(spans: SpanEntry[]): Call[] {
  promoteNamedWrappers(spans);
  const settled = settleTentativeAgents(callsOf(spans));
  liftLaterTurns(settled);
  const records = mergeNested(dropModelRollUps(settled));
  const agents = new AgentIndex(records.filter((call) => call.kind === "agent"));
  assignOwners(records, agents);
  const recorded = mergeApart(records);
  linkRequests(recorded);
  inheritOwners(recorded);
  const calls = addServerTools(recorded);
  for (const call of calls) listOtherNames(call);
  assignNesting(calls, agents);
  readStatedHandoffs(calls, agents);
  const cumulative = keepUnexplainedUsage(calls, agents);
  keepUnexplainedCost(calls, agents, cumulative);
  return calls.sort(chronologically);
}
