import { parentsFirst } from "../../base/collections.ts";
import { CLOCK_STEP } from "../../behaviour/clock.ts";
import { sameText } from "../read/payload.ts";
import { looseName } from "../read/spellings.ts";
import type { AgentIndex } from "./agent-index.ts";
import { type Call, preferring } from "./call.ts";
import { beginsAfter, liesInside, MAX_CANDIDATES, Timeline } from "./intervals.ts";
import { disown, own } from "./owners.ts";

/** How tools that run an agent are named after it. */
const AGENT_TOOL_AFFIXES = /^(ask|call|consult|delegate_to|invoke|query|run|use)_|_(agent|tool)$/g;

/** In a tool call shorter than this, the clock's step at both ends makes anything nearby seem to lie inside. */
const MIN_TOOL_DURATION = 2 * CLOCK_STEP;

/** A tool that ran an agent spent most of its time on that. */
const MIN_SHARE = 0.5;

/** Where an instrumentation never parents an agent under its tool, this share is evidence by itself. */
const MIN_SHARE_IF_DETACHED = 0.8;

const shareOf = (tool: Call, agent: Call): number => agent.durationNanos / tool.durationNanos;
const subject = ({ facts }: Call): string => looseName(facts.name).replace(AGENT_TOOL_AFFIXES, "");

/** Lying inside another agent's tool call may be chance. These speak for the tool having run it, strongest first. */
const RAN_AGENT_SIGNS: ((tool: Call, agent: Call) => boolean)[] = [
  (tool, agent) => subject(tool) === subject(agent),
  (tool, agent) => sameText(tool.facts.output, agent.facts.output),
  (tool, agent) => agent.facts.detached === true && shareOf(tool, agent) >= MIN_SHARE_IF_DETACHED,
];

/** The tool call that ran an agent whose span is beside that tool's, or beside its caller's. */
function runningTool(agent: Call, tools: Timeline): Call | undefined {
  const beside = ({ owner }: Call): boolean =>
    owner !== undefined && owner !== agent && [owner, owner.above].includes(agent.above);
  const filled = (tool: Call): boolean =>
    tool.end - tool.start >= MIN_TOOL_DURATION && shareOf(tool, agent) >= MIN_SHARE;
  const signs = RAN_AGENT_SIGNS.map((sign) => (tool: Call) => sign(tool, agent));
  const candidates = tools.around(agent).filter((tool) => beside(tool) && filled(tool));
  const likely = candidates.filter((tool) => signs.some((sign) => sign(tool)));
  return preferring(likely, signs);
}

/**
 * A context that outlives a turn parents the next turn under it. An agent call that begins after the same agent's call
 * above it has ended lies beside that one. Another agent may have been started to run in the background. `calls` lists parents first.
 */
export function liftLaterTurns(calls: Call[]): void {
  if (!calls.some(({ kind, above }) => kind === "agent" && above)) return;
  const agentAbove = new Map<Call | undefined, Call | undefined>();
  for (const call of calls) {
    let agent = call.above?.kind === "agent" ? call.above : agentAbove.get(call.above);
    for (let steps = 0; call.kind === "agent" && agent && steps < MAX_CANDIDATES; steps++) {
      if (looseName(agent.facts.name) !== looseName(call.facts.name) || !beginsAfter(call, agent)) break;
      call.above = agent.above;
      agent = agentAbove.get(agent);
    }
    agentAbove.set(call, agent);
  }
}

function assignCaller(agent: Call, agents: AgentIndex, tools: Timeline): void {
  const stated = agents.statedBy(agent);
  const { host } = agent;
  const tool = host?.kind === "agent" || !host ? runningTool(agent, tools) : undefined;
  if (tool) agent.host = tool;
  if (stated && liesInside(agent, stated)) own(agent, stated, "stated");
  else if (tool && tool.owner !== host) own(agent, tool.owner, "time");
  else own(agent, host?.kind === "agent" ? host : host?.owner, "ancestor");
}

/** Finds the agent call that delegated to each agent call, and the tool or processing call that each call runs in. */
export function assignNesting(calls: Call[], agents: AgentIndex): void {
  // A model call holds only the tools that its provider ran: any other call below it comes after it.
  for (const call of calls) call.host = call.above?.kind === "llm" && !call.derived ? call.above.host : call.above;
  const agentCalls = calls.filter((call) => call.kind === "agent");
  const tools = new Timeline(
    agentCalls.length > 1 ? calls.filter((call) => call.kind === "tool" && !call.derived) : [],
  );
  for (const agent of agentCalls) assignCaller(agent, agents, tools);

  // Stated owners and the tree can contradict each other.
  const unhost = (call: Call): void => {
    call.host = undefined;
  };
  parentsFirst(agentCalls, (agent) => agent.owner, disown);
  for (const call of calls) {
    if (call.host?.kind === "agent" || call.host?.owner !== call.owner) unhost(call);
  }
  if (calls.some((call) => call.host)) parentsFirst(calls, (call) => call.host, unhost);
}
