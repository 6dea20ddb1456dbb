/** A session as a trial of its case: what it did, and what that took. A baseline stores both, and neither holds recorded text. */

import { compareText, groupBy, increment, sortedRecord } from "../base/collections.ts";
import { exchangesOf } from "../behaviour/exchanges.ts";
import { hasFailed } from "../behaviour/failures.ts";
import { retriedRequests } from "../behaviour/retries.ts";
import { numberIn, type RunCall, type RunSession, textIn, textsIn } from "../behaviour/run.ts";
import { isAction, stagesOf } from "../behaviour/stages.ts";
import { hasUnorderedAgents } from "../behaviour/topology.ts";
import { tokenTotals } from "../behaviour/totals.ts";
import { type Unknown, unknownsOf } from "../behaviour/unknowns.ts";
import type { ArgumentDigests } from "./arguments.ts";
import { labelFor, SERVER } from "./labels.ts";
import type { Sources, TracedSources } from "./sources.ts";

/** An agent's name, or `null` for the top level of a session. */
export type Scope = string | null;

/** The labels of the tools and agents that an agent called, in order. A list is a parallel group. */
export type Path = (string | string[])[];

/** What one agent did in one session. */
export interface AgentWork {
  agent: Scope;
  path: Path;
  /** Its model and processing calls, by label. */
  calls?: Record<string, number>;
  failed?: Record<string, number>;
  /** The labels whose last call failed. */
  unrecovered?: string[];
}

export type Argument = [label: string, path: string, digest: string];

/** Sessions that did the same have equal behaviours. A refused model request that was made again is no part of one. */
export interface Behaviour extends Sources {
  agents: AgentWork[];
  depth: number;
  handoffs?: [from: string, to: string, how: "stated" | "inferred"][];
  /** By label: the exchange of its first call, where that is not the first. */
  exchanges?: Record<string, number>;
  /** A tool's server counts as one, under the path `SERVER`. */
  arguments?: Argument[];
  /** By label: calls that were interrupted, and tools that were asked for and have no span. */
  interrupted?: Record<string, number>;
  unanswered?: Record<string, number>;
  /** The labels under which other records know its tools and agents. */
  otherNames?: string[];
  /** Why it may have made calls that its spans do not show. */
  unknown?: Unknown["kind"][];
  /** Responses that were cut short, by reason. */
  stops?: Record<string, number>;
  /** Model calls that record no usage. */
  unmeasured?: number;
  /** It failed outside any call. */
  crashed?: true;
  /** The clock could not order its agents. */
  unordered?: true;
}

export interface Measures {
  /** Which of its side's runs the session is of. */
  run: number;
  /** The time in which a top-level call was running, so without the user's pauses. */
  ms?: number;
  input?: number;
  output?: number;
  /** Only where it is more than input and output. */
  total?: number;
  cached?: number;
  /** The input tokens of the first model call, which do not depend on what the agent goes on to do. */
  first?: number;
  retried?: number;
  score?: number;
  /** Only in a candidate that a page shows, and never in a baseline. */
  session?: string;
}

interface Place {
  spanId: string | undefined;
  start: number;
}

export interface Action extends Place {
  label: string;
}

/** Where a behaviour can be seen in the spans. */
export interface Example {
  session: string | undefined;
  unknown: string | undefined;
  start: number;
  /** By agent: its path with the spans, and its own last span. */
  routes: Map<Scope, { stages: Action[][]; end: Place }>;
  /** By label: the span of the first call that failed. By reason: that of the first response that was cut short. */
  faults: Map<string, string | undefined>;
  unsourced: TracedSources["spans"];
}

export interface Trial {
  behaviour: Behaviour;
  measures: Measures;
  example(): Example;
}

/** By the finish reason as the graph spells it. */
const CUT_SHORT = new Map<unknown, string>([
  ["length", "max_tokens"],
  ["content_filter", "content_filter"],
  ["error", "error"],
]);

const labelOfCall = ({ kind, name }: RunCall): string => labelFor(kind, name);
const stopOf = (call: RunCall): string | undefined =>
  hasFailed(call) ? undefined : CUT_SHORT.get(call.node.finishReason);
const ifAny = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

function tally<T>(calls: T[], keyOf: (call: T) => string | undefined): Record<string, number> | undefined {
  const counts = new Map<string, number>();
  for (const call of calls) {
    const key = keyOf(call);
    if (key !== undefined) increment(counts, key);
  }
  return counts.size > 0 ? sortedRecord(counts) : undefined;
}

function distinctSorted<T>(items: T[]): T[] | undefined {
  const byText = new Map(items.map((item) => [JSON.stringify(item), item]));
  return ifAny([...byText].sort(([a], [b]) => compareText(a, b)).map(([, item]) => item));
}

function workOf(agent: Scope, made: RunCall[], stages: string[][]): AgentWork {
  const failed = tally(made, (call) => (hasFailed(call) ? labelOfCall(call) : undefined));
  const last = failed && new Map(made.map((call) => [labelOfCall(call), call]));
  return {
    agent,
    path: stages.map((stage) => (stage.length === 1 ? (stage[0] as string) : stage.toSorted())),
    calls: tally(made, (call) => (isAction(call) ? undefined : labelOfCall(call))),
    failed,
    unrecovered: failed && ifAny(Object.keys(failed).filter((label) => hasFailed(last?.get(label) as RunCall))),
  };
}

function laterExchanges(calls: RunCall[]): Record<string, number> | undefined {
  const first = new Map<string, number>();
  for (const [call, exchange] of exchangesOf(calls))
    if (isAction(call) && !first.has(labelOfCall(call))) first.set(labelOfCall(call), exchange);
  const later = [...first].filter(([, exchange]) => exchange > 1);
  return later.length > 0 ? sortedRecord(new Map(later)) : undefined;
}

function busyMilliseconds(calls: RunCall[]): number {
  let [busy, until] = [0, 0];
  for (const { owner, node } of calls) {
    const [start, end] = [numberIn(node.startTime) ?? 0, numberIn(node.endTime) ?? 0];
    if (owner || end <= until) continue;
    busy += end - Math.max(start, until);
    until = end;
  }
  return Math.max(0, Math.round(busy * 1000));
}

function measuresOf({ node, calls }: RunSession, retried: number): Measures {
  const { input, output, total, measuredCalls } = tokenTotals(calls);
  const cached = calls.reduce((sum, call) => sum + (numberIn(call.node.cacheReadTokenCount) ?? 0), 0);
  const first = calls.find((call) => call.kind === "model" && !hasFailed(call));
  return {
    run: 0,
    ms: node.syntheticTimes ? undefined : busyMilliseconds(calls),
    input: measuredCalls > 0 ? input : undefined,
    output: measuredCalls > 0 ? output : undefined,
    total: total > input + output ? total : undefined,
    cached: cached || undefined,
    first: numberIn(first?.node.promptTokenCount),
    retried: retried || undefined,
    score: Number.isFinite(node.score) ? (node.score as number) : undefined,
  };
}

/** `digests` has the tool calls whose arguments are compared. */
export function trialOf(session: RunSession, digests: Map<RunCall, ArgumentDigests>, sources: TracedSources): Trial {
  const { node } = session;
  const [retried, unknowns] = [retriedRequests(session.calls), unknownsOf(session)];
  const calls = retried.size > 0 ? session.calls.filter((call) => !retried.has(call)) : session.calls;
  const labelOfAction = (call: RunCall): string =>
    labelOfCall(call) + (digests.has(call) ? ` #${digests.get(call)?.whole}` : "");
  const invoked = groupBy(calls, ({ kind, name }) => (kind === "agent" ? name : undefined));
  const made = groupBy(calls, ({ owner }): Scope => owner?.name ?? null);
  const scopes = [null, ...[...invoked.keys()].sort()].map((agent) => {
    const own = made.get(agent) ?? [];
    return {
      agent,
      own,
      stages: stagesOf(own.filter(isAction)),
      last: (agent === null ? own : invoked.get(agent))?.at(-1),
    };
  });
  const behaviour: Behaviour = {
    agents: scopes.map(({ agent, own, stages }) =>
      workOf(
        agent,
        own,
        stages.map((stage) => stage.map(labelOfAction)),
      ),
    ),
    depth: calls.reduce((deepest, { depth }) => Math.max(deepest, depth), 0),
    handoffs: distinctSorted(
      calls.flatMap(({ name, takesOverFrom }) =>
        takesOverFrom.map(({ sender, stated }): NonNullable<Behaviour["handoffs"]>[number] => [
          sender.name,
          name,
          stated ? "stated" : "inferred",
        ]),
      ),
    ),
    exchanges: laterExchanges(calls),
    arguments: distinctSorted([
      ...[...digests].flatMap(([call, { byPath }]) => byPath.map((each): Argument => [labelOfCall(call), ...each])),
      ...calls
        .filter(({ node }) => typeof node.server === "string")
        .map((call): Argument => [labelOfCall(call), SERVER, call.node.server as string]),
    ]),
    interrupted: tally(calls, (call) =>
      call.kind === "tool" && call.node.interrupted ? labelOfCall(call) : undefined,
    ),
    unanswered: tally(unknowns, ({ tool }) => (tool === undefined ? undefined : labelFor("tool", tool))),
    otherNames: distinctSorted(
      calls.filter(isAction).flatMap(({ kind, node }) => textsIn(node.otherNames).map((name) => labelFor(kind, name))),
    ),
    unknown: distinctSorted(
      unknowns
        .filter(({ hides, tool, kind }) => hides !== "details" && tool === undefined && kind !== "unreadable")
        .map(({ kind }) => kind),
    ),
    stops: tally(calls, stopOf),
    unmeasured: tokenTotals(calls).unmeasuredCalls || undefined,
    // A session that fails with a top-level call is counted with that call.
    crashed: (node.success === false && !calls.some((call) => !call.owner && hasFailed(call))) || undefined,
    unordered: hasUnorderedAgents(session) || undefined,
    unsourced: sources.unsourced,
    untraced: sources.untraced,
  };
  const placeOf = (call: RunCall | undefined, time: "startTime" | "endTime"): Place => ({
    spanId: textIn(call?.node.spanId),
    start: numberIn(call?.node[time]) ?? 0,
  });
  const example = (): Example => ({
    session: textIn(node.sessionId),
    unknown: unknowns.find(({ kind, tool }) => tool === undefined && behaviour.unknown?.includes(kind))?.reason,
    start: numberIn(node.startTime) ?? 0,
    routes: new Map(
      scopes.map(({ agent, stages, last }) => [
        agent,
        {
          stages: stages.map((stage) =>
            stage.map((call) => ({ label: labelOfAction(call), ...placeOf(call, "startTime") })),
          ),
          end: placeOf(last, "endTime"),
        },
      ]),
    ),
    faults: new Map(
      calls
        .filter((call) => hasFailed(call) || stopOf(call))
        .map((call): [string, string | undefined] => [stopOf(call) ?? labelOfCall(call), textIn(call.node.spanId)])
        .reverse(),
    ),
    unsourced: sources.unsourced?.length ? sources.spans : undefined,
  });
  return { behaviour, measures: measuresOf(session, retried.size), example };
}

export function totalTokens({ input = 0, output = 0, total }: Measures): number {
  return total ?? input + output;
}
