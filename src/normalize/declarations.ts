/** The agents and routes that a session's graph spans declare, under the names that the agents have in the graph. */
import { append, groupBy } from "../base/collections.ts";
import type { Call } from "./calls/call.ts";
import { countWhile, MAX_CANDIDATES } from "./calls/intervals.ts";
import { looseName, subjectOf } from "./read/spellings.ts";
import type { Session } from "./session.ts";
import { endOf, type SpanEntry } from "./span-entry.ts";

export interface Declarations {
  description: string | undefined;
  /** Each with the name that it is declared by. */
  agents: Map<string, string>;
  routes: [from: string, to: string][];
}

/** The agent call that is all that a step did, whatever trace it is in. `agents` are by start. */
function agentFilling(step: SpanEntry, agents: Call[]): Call | undefined {
  const first = countWhile(agents, ({ start }) => start < step.start);
  return agents
    .slice(first, first + MAX_CANDIDATES)
    .find(({ end, durationNanos }) => end <= endOf(step) && durationNanos >= step.durationNanos / 2);
}

/**
 * The agent that each declared name stands for. A decorator may give a node's agent another name. A node that ran without
 * being an agent is a plain step, and stands for none.
 */
function agentsByName(names: string[], { calls, spans }: Session): Map<string, string> {
  const running = calls.filter(({ kind }) => kind === "agent");
  const exact = new Set(running.map(({ facts }) => facts.name));
  const loose = new Map([...exact].map((name) => [looseName(name), name]));
  const declared = new Set(names.map((name) => looseName(name)));
  const others = running.filter(({ facts }) => !declared.has(looseName(facts.name)));
  const steps = groupBy(spans, ({ name, facts }) => (facts?.kind === "graph" ? undefined : subjectOf(name)));
  const agents = new Map<string, string>();
  for (const name of names) {
    const ran = exact.has(name) ? name : loose.get(looseName(name));
    const filling = (): Call | undefined => steps.get(name)?.flatMap((step) => agentFilling(step, others) ?? [])[0];
    const agent = ran ?? (steps.has(name) ? filling()?.facts.name : name);
    if (agent !== undefined) agents.set(name, agent);
  }
  return agents;
}

/**
 * In a distributed application a node may be a service of that name, whose agents are named after its methods. This gives the
 * agents of each such node, that of the longest call first. A service that runs another node's agent is no node itself.
 */
function agentsByService(agents: Map<string, string>, { calls }: Session): Map<string, string[]> {
  const byService = groupBy(calls, ({ spans: [{ service }] }) => service && looseName(service));
  const ran = new Set(calls.flatMap(({ kind, facts }) => (kind === "agent" ? [facts.name] : [])));
  const taken = new Set(agents.values());
  const hosted = new Map<string, string[]>();
  for (const [name, agent] of agents) {
    const own = ran.has(agent) ? undefined : byService.get(looseName(name));
    if (!own) continue;
    const longestFirst = own.filter(({ kind }) => kind === "agent").sort((a, b) => b.durationNanos - a.durationNanos);
    const names = [...new Set(longestFirst.flatMap(({ facts }) => facts.name ?? []))];
    if (!names.some((each) => taken.has(each))) hosted.set(name, names);
  }
  return hosted;
}

/** A route leads on through what is no agent, such as a node of tools. One back to the same agent is none. */
function routesBetween(agents: Map<string, string>, edges: [string, string][]): Declarations["routes"] {
  const next = new Map<string, string[]>();
  for (const [from, to] of edges) append(next, from, to);
  const routes: Declarations["routes"] = [];
  for (const [name, from] of agents) {
    const reached = new Set(next.get(name));
    for (const node of reached) {
      const to = agents.get(node);
      if (to === undefined) for (const further of next.get(node) ?? []) reached.add(further);
      else if (to !== from) routes.push([from, to]);
    }
  }
  return routes;
}

/** `undefined` for a session without a graph span. */
export function declarationsOf(session: Session): Declarations | undefined {
  const graphs = session.markers.flatMap(({ facts }) => (facts?.kind === "graph" ? [facts] : []));
  if (graphs.length === 0) return undefined;
  const agents = agentsByName([...new Set(graphs.flatMap(({ declaredAgents }) => declaredAgents ?? []))], session);
  const hosted = agentsByService(agents, session);
  for (const [name, [main]] of hosted) {
    if (main === undefined) agents.delete(name);
    else agents.set(name, main);
  }
  // Each graph has its own `tools` node, so routes do not lead from one graph into another.
  const routes = graphs.flatMap(({ declaredAgents = [], declaredRoutes = [] }) => {
    const own = declaredAgents.flatMap((name) =>
      agents.has(name) ? [[name, agents.get(name) as string] as const] : [],
    );
    return routesBetween(new Map(own), declaredRoutes);
  });
  return {
    description: graphs[0]?.description,
    agents: new Map([...agents].flatMap(([name, agent]) => (hosted.get(name) ?? [agent]).map((each) => [each, name]))),
    routes,
  };
}
