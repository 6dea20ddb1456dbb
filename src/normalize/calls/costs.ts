/** A cost that a span records for the calls below it counts once, on those calls. So recorded costs can be added up. */
import { ensure, parentsFirst, sum } from "../../base/collections.ts";
import { roundDollars } from "../read/dollars.ts";
import type { AgentIndex } from "./agent-index.ts";
import type { Call } from "./call.ts";
import { disown } from "./owners.ts";

/** Emitters round each figure, so a total may pass the sum of its parts by this share and still be only that sum. */
const ROUNDING = 0.005;

const tokensOf = ({ facts: { usage } }: Call): number =>
  Math.max(0, usage?.total ?? (usage?.input ?? 0) + (usage?.output ?? 0));

const lacksCost = (call: Call): boolean => call.facts.cost === undefined && tokensOf(call) > 0;

const recordedBy = (calls: Call[]): number => sum(calls.map(({ facts }) => facts.cost ?? 0));

function setCost(call: Call, dollars: number | undefined): void {
  call.facts = { ...call.facts, cost: dollars && roundDollars(dollars) };
}

function beyond(total: number | undefined, recorded: number): number | undefined {
  return total !== undefined && total - recorded > total * ROUNDING ? total - recorded : undefined;
}

function shareByTokens(dollars: number, calls: Call[]): void {
  const tokens = sum(calls.map(tokensOf));
  for (const call of calls) setCost(call, (dollars * tokensOf(call)) / tokens);
}

/** Gives the requests of a model span that is no call what it records beyond their own costs. */
export function handDownCost(rollUp: Call, requests: Call[]): void {
  const rest = beyond(rollUp.facts.cost, recordedBy(requests));
  if (rest !== undefined) shareByTokens(rest, requests.filter(lacksCost));
}

/** The dollars that the calls below an agent record, and those of the calls that have tokens and no cost. */
interface Below {
  recorded: number;
  open: Call[];
}

/**
 * What an agent records beyond the costs below it is shared among the calls that have tokens and no cost, itself included,
 * since a price table would count those again. Where there is none, the agent keeps it. The cost of a `cumulative` agent
 * covers earlier calls too, and is dropped.
 */
export function keepUnexplainedCost(calls: Call[], agents: AgentIndex, cumulative: ReadonlySet<Call>): void {
  if (!calls.some(({ facts }) => facts.cost !== undefined)) return;
  for (const { host, facts } of calls) {
    if (host?.facts.cost !== undefined && (facts.cost !== undefined || facts.usage)) setCost(host, undefined);
  }
  const below = new Map<Call | undefined, Below>();
  const under = (agent: Call | undefined): Below => ensure(below, agent, () => ({ recorded: 0, open: [] }));
  for (const call of calls) {
    if (call.kind !== "llm" && call.kind !== "processing") continue;
    const own = under(call.owner ?? agents.all.around(call)[0]);
    own.recorded += call.facts.cost ?? 0;
    if (call.kind === "llm" && lacksCost(call)) own.open.push(call);
  }
  for (const agent of parentsFirst(agents.all.calls, ({ owner }) => owner, disown).reverse()) {
    const { recorded, open } = under(agent);
    const rest = cumulative.has(agent) ? undefined : beyond(agent.facts.cost, recorded);
    setCost(agent, undefined);
    if (lacksCost(agent)) open.push(agent);
    const caller = under(agent.owner);
    caller.recorded += recorded + (rest ?? 0);
    if (rest === undefined) caller.open = joined(caller.open, open);
    else if (open.length > 0) shareByTokens(rest, open);
    else setCost(agent, rest);
  }
}

/** Adding to the longer list keeps a deep chain of delegations from taking quadratic time. */
function joined(a: Call[], b: Call[]): Call[] {
  const [longer, shorter] = a.length >= b.length ? [a, b] : [b, a];
  for (const call of shorter) longer.push(call);
  return longer;
}
