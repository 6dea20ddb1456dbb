/** Usage that a span repeats from the calls below it counts once, on those calls. */
import { groupBy, parentsFirst } from "../../base/collections.ts";
import { isMeasured, type Usage, usageDiffers } from "../read/usage.ts";
import type { AgentIndex } from "./agent-index.ts";
import { type Call, remaining, remove } from "./call.ts";
import { handDownCost } from "./costs.ts";
import { countWhile } from "./intervals.ts";
import { disown } from "./owners.ts";

/** What model spans add up to, where a span without usage stands for those below it. */
interface Sum extends Required<Pick<Usage, "input" | "output">> {
  requests: number;
  /** Successful requests that record no usage. */
  unmeasured: number;
}

function isRollUp(usage: Usage | undefined, below: Sum | undefined): boolean {
  if (!below || !isMeasured(usage)) return false;
  if (!usageDiffers(usage, below)) return below.requests > 1;
  return below.requests > 0 && below.unmeasured > 0 && (usage.input ?? 0) > below.input;
}

/** A model span whose usage covers several requests below it is no request itself. `calls` lists parents first. */
export function dropModelRollUps(calls: Call[]): Call[] {
  if (!calls.some(({ above }) => above?.kind === "llm")) return calls;
  const sums = new Map<Call, Sum>();
  const models = calls.filter((call) => call.kind === "llm");
  for (const call of models.toReversed()) {
    const { usage, outcome } = call.facts;
    if (isRollUp(usage, sums.get(call))) remove(call, call.above);
    if (call.above?.kind !== "llm") continue;
    const own =
      isMeasured(usage) && !call.removed
        ? { input: usage.input ?? 0, output: usage.output ?? 0, requests: 1, unmeasured: 0 }
        : (sums.get(call) ?? { input: 0, output: 0, requests: 0, unmeasured: outcome.success ? 1 : 0 });
    const sum = sums.get(call.above) ?? { input: 0, output: 0, requests: 0, unmeasured: 0 };
    for (const key of ["input", "output", "requests", "unmeasured"] as const) sum[key] += own[key];
    sums.set(call.above, sum);
  }
  // A tool that only the roll-up records goes to its first request.
  for (const [rollUp, requests] of groupBy(models, ({ above }) => (above?.removed ? above : undefined))) {
    handDownCost(rollUp, requests);
    const recorded = new Set(requests.flatMap(({ facts }) => facts.serverTools?.map(({ name }) => name) ?? []));
    const others = rollUp.facts.serverTools?.filter(({ name }) => !recorded.has(name));
    const first = requests[0] as Call;
    if (others) first.facts = { ...first.facts, serverTools: [...(first.facts.serverTools ?? []), ...others] };
  }
  return remaining(calls);
}

const COUNTS = ["input", "output", "total", "cacheRead", "cacheWrite", "reasoning"] as const;

function plus(a: Usage = {}, b: Usage = {}): Usage {
  return Object.fromEntries(COUNTS.map((key) => [key, (a[key] ?? 0) + (b[key] ?? 0)]));
}

function remainder(usage: Usage, explained: Usage): Usage | undefined {
  const rest: Usage = {};
  for (const key of COUNTS) {
    const count = usage[key];
    if (count !== undefined) rest[key] = Math.max(0, count - (explained[key] ?? 0));
  }
  // Calls that record only a total explain no input or output.
  if (!explained.input && !explained.output) return rest.total ? { total: rest.total } : undefined;
  if (rest.input !== undefined && rest.output !== undefined) rest.total = rest.input + rest.output;
  if (rest.input === 0) rest.cacheRead = rest.cacheWrite = undefined;
  if (rest.output === 0) rest.reasoning = undefined;
  return isMeasured(rest) ? rest : undefined;
}

/** Whether the agent counts on from its earlier calls. */
function accumulates(agent: Call, below: Usage, agents: AgentIndex): boolean {
  if (agent.facts.cumulativeUsage) return true;
  const calls = agents.withName(agent.facts.name)?.calls ?? [];
  const before = calls[countWhile(calls, (call) => call.start < agent.start) - 1]?.facts.usage;
  return isMeasured(before) && !usageDiffers(agent.facts.usage, plus(before, below));
}

/** Leaves each agent call the usage that no model call or agent call below it explains. Gives those that count on from earlier calls. */
export function keepUnexplainedUsage(calls: Call[], agents: AgentIndex): Set<Call> {
  const cumulative = new Set<Call>();
  if (!agents.all.calls.some((agent) => agent.facts.usage)) return cumulative;
  const below = new Map<Call | undefined, Usage>();
  const add = (agent: Call | undefined, usage: Usage | undefined): void => {
    if (isMeasured(usage)) below.set(agent, plus(below.get(agent), usage));
  };
  for (const call of calls) {
    // A model call without an owner is taken for one of the innermost agent that was running.
    if (call.kind === "llm") add(call.owner ?? agents.all.around(call)[0], call.facts.usage);
  }
  const kept = new Map<Call, Usage | undefined>();
  const callersFirst = parentsFirst(agents.all.calls, ({ owner }) => owner, disown);
  for (const agent of callersFirst.reverse()) {
    const [{ usage }, explained] = [agent.facts, below.get(agent)];
    if (usage && explained) {
      if (accumulates(agent, explained, agents)) cumulative.add(agent);
      kept.set(agent, cumulative.has(agent) ? undefined : remainder(usage, explained));
    }
    add(agent.owner, explained ? plus(explained, kept.get(agent)) : usage);
  }
  for (const [agent, usage] of kept) agent.facts = { ...agent.facts, usage };
  return cumulative;
}
