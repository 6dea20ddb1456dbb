/** A cost that a span records for the calls below it counts once, so recorded costs can be added up. None is estimated. */
import { parentsFirst, sum } from "../../base/collections.ts";
import { roundDollars } from "../read/dollars.ts";
import type { AgentIndex } from "./agent-index.ts";
import type { Call } from "./call.ts";
import { disown } from "./owners.ts";

/** Emitters round each figure, so a total may pass the sum of its parts by this share and still be only that sum. */
const ROUNDING = 0.005;

const recordedBy = (calls: Call[]): number => sum(calls.map(({ facts }) => facts.cost ?? 0));

function setCost(call: Call, dollars: number | undefined): void {
  call.facts = { ...call.facts, cost: dollars && roundDollars(dollars) };
}

function beyond(total: number | undefined, recorded: number): number | undefined {
  return total !== undefined && total - recorded > total * ROUNDING ? total - recorded : undefined;
}

/**
 * A model span that is no call may record more than its requests do. Where one request lacks a cost, the rest is its cost.
 * How several would divide it is unknown.
 */
export function handDownCost(rollUp: Call, requests: Call[]): void {
  const [only, other] = requests.filter(
    ({ facts }) => facts.cost === undefined && (facts.usage || facts.outcome.success),
  );
  if (only && !other) setCost(only, beyond(rollUp.facts.cost, recordedBy(requests)));
}

/** Leaves each agent call what it records beyond the costs below it. That of a `cumulative` agent covers earlier calls too, and is dropped. */
export function keepUnexplainedCost(calls: Call[], agents: AgentIndex, cumulative: ReadonlySet<Call>): void {
  if (!calls.some(({ facts }) => facts.cost !== undefined)) return;
  for (const { host, facts } of calls) {
    if (host?.facts.cost !== undefined && (facts.cost !== undefined || facts.usage)) setCost(host, undefined);
  }
  const below = new Map<Call | undefined, number>();
  const add = (agent: Call | undefined, dollars = 0): void => {
    below.set(agent, (below.get(agent) ?? 0) + dollars);
  };
  for (const call of calls) {
    if (call.kind === "llm" || call.kind === "processing")
      add(call.owner ?? agents.all.around(call)[0], call.facts.cost);
  }
  for (const agent of parentsFirst(agents.all.calls, ({ owner }) => owner, disown).reverse()) {
    const recorded = below.get(agent) ?? 0;
    const rest = cumulative.has(agent) ? undefined : beyond(agent.facts.cost, recorded);
    setCost(agent, rest);
    add(agent.owner, recorded + (rest ?? 0));
  }
}
