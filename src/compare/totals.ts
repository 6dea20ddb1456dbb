import { increment, TupleMap } from "../base/collections.ts";
import { type Link, linkKey, ownerLink } from "../behaviour/topology.ts";
import { type CaseRecord, sessionsKept, sessionsSeen } from "./case-record.ts";
import { partsOf, withoutArguments } from "./labels.ts";
import { type Scope, totalTokens } from "./trial.ts";

/** What one run of some cases does. For several runs, the average. */
export interface Totals {
  sessions: number;
  /** By label. */
  calls: Map<string, number>;
  failed: Map<string, number>;
  /** By `linkKey`. A handoff is inferred if no session states it. */
  links: Map<string, Link & { inferred?: boolean }>;
  depth: number;
  crashes: number;
  /** Model calls, those of them that record no usage, and refused requests that were made again. */
  turns: number;
  unmeasured: number;
  retried: number;
  input: number;
  output: number;
  tokens: number;
}

export function totalsOf(records: CaseRecord[], labelOf = withoutArguments): Totals {
  const counts = {
    sessions: 0,
    depth: 0,
    crashes: 0,
    turns: 0,
    unmeasured: 0,
    retried: 0,
    input: 0,
    output: 0,
    tokens: 0,
  };
  const totals: Totals = { ...counts, calls: new Map(), failed: new Map(), links: new Map() };
  // An agent calls few things, again and again, so each of its labels is read once.
  const known = new TupleMap<{ label: string; isModel: boolean }>();
  const addCalls = (agent: Scope, spelt: string, count: number): void => {
    const { label, isModel } = known.ensure([agent, spelt], () => {
      const label = labelOf(spelt);
      const { kind, name } = partsOf(label);
      const link = ownerLink(agent ?? undefined, kind, name);
      if (link) totals.links.set(linkKey(link), link);
      return { label, isModel: kind === "model" };
    });
    increment(totals.calls, label, count);
    if (isModel) totals.turns += count;
  };
  for (const record of records) {
    const each = sessionsSeen(record) / sessionsKept(record) / record.runs;
    for (const group of record.behaviours) {
      const weight = each * group.sessions.length;
      for (const { agent, path, calls = {}, failed = {} } of group.agents) {
        for (const stage of path)
          if (typeof stage === "string") addCalls(agent, stage, weight);
          else for (const spelt of stage) addCalls(agent, spelt, weight);
        for (const [spelt, count] of Object.entries(calls)) addCalls(agent, spelt, weight * count);
        for (const [label, count] of Object.entries(failed)) increment(totals.failed, labelOf(label), weight * count);
      }
      for (const [from, to, how] of group.handoffs ?? []) {
        const link = { kind: "hands_off", from, to, inferred: how === "inferred" } as const;
        if (totals.links.get(linkKey(link))?.inferred !== false) totals.links.set(linkKey(link), link);
      }
      totals.sessions += weight;
      totals.depth = Math.max(totals.depth, group.depth);
      totals.crashes += group.crashed ? weight : 0;
      totals.unmeasured += weight * (group.unmeasured ?? 0);
      for (const measures of group.sessions) {
        totals.retried += each * (measures.retried ?? 0);
        totals.input += each * (measures.input ?? 0);
        totals.output += each * (measures.output ?? 0);
        totals.tokens += each * totalTokens(measures);
      }
    }
  }
  return totals;
}
