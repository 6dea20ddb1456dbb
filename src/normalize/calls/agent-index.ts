import { groupBy } from "../../base/collections.ts";
import { looseName } from "../read/spellings.ts";
import { type Call, traceOf } from "./call.ts";
import { Timeline } from "./intervals.ts";

/** Groups calls now and sorts a group when it is first asked for. */
function timelines(calls: Call[], keyOf: (call: Call) => string): (key: string) => Timeline | undefined {
  let groups: Map<string, Call[] | Timeline> | undefined;
  return (key) => {
    groups ??= groupBy(calls, keyOf);
    const group = groups.get(key);
    if (Array.isArray(group)) groups.set(key, new Timeline(group));
    return groups.get(key) as Timeline | undefined;
  };
}

/** The agent calls of one session, by each kind of evidence that can point at one. */
export class AgentIndex {
  private readonly agents: Call[];
  private readonly bySpan = new Map<string, Call>();
  private readonly byName: (key: string) => Timeline | undefined;
  private readonly byTrace: (key: string) => Timeline | undefined;
  readonly all: Timeline;

  constructor(agents: Call[]) {
    this.agents = agents;
    this.all = new Timeline(agents);
    this.byName = timelines(agents, (agent) => looseName(agent.facts.name));
    this.byTrace = timelines(agents, traceOf);
  }

  /** The agent that a span of `traceId` means by `spanId`, which may be in another trace. */
  withSpan(traceId: string, spanId: string): Call | undefined {
    if (this.bySpan.size === 0) {
      for (const agent of this.agents)
        for (const span of agent.spans)
          this.bySpan.set(span.spanId, agent).set(`${span.traceId} ${span.spanId}`, agent);
    }
    return this.bySpan.get(`${traceId} ${spanId}`) ?? this.bySpan.get(spanId);
  }

  withName(name: string | undefined): Timeline | undefined {
    return this.byName(looseName(name));
  }

  statedBy(call: Call): Call | undefined {
    const { ownerSpanId, ownerTraceId } = call.facts;
    const agent = ownerSpanId === undefined ? undefined : this.withSpan(ownerTraceId ?? traceOf(call), ownerSpanId);
    return agent === call ? undefined : agent;
  }

  /** The running agent call of a name that `call` carries; among several, one of its own trace. */
  namedBy(call: Call): Call | undefined {
    for (const name of call.facts.ownerNames ?? []) {
      const running = this.withName(name)?.runningAt(call) ?? [];
      if (running.length > 0) return running.find((agent) => traceOf(agent) === traceOf(call)) ?? running[0];
    }
    return undefined;
  }

  onlyOneRunning(call: Call): Call | undefined {
    const running = this.byTrace(traceOf(call))?.covering(call.start, call.start, 2) ?? [];
    return running.length === 1 ? running[0] : undefined;
  }
}
