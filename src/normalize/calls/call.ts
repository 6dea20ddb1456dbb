import { compareText } from "../../base/collections.ts";
import { keyOf } from "../../graph/ids.ts";
import type { Micros } from "../../spans/time.ts";
import type { Facts } from "../read/facts.ts";
import { endOf, type SpanEntry } from "../span-entry.ts";

const NONE: readonly never[] = [];

/** One real call, while the passes over its session work out what it is and where it belongs. */
export class Call {
  kind: Exclude<Facts["kind"], "graph" | "session">;
  /** The spans that record it, outermost first. */
  spans: [SpanEntry, ...SpanEntry[]];
  facts: Facts;
  /** No span records it alone: it is read from the span of the model call whose provider ran it. */
  derived = false;
  /** Every name that it absorbed, sorted, without its own. */
  otherNames: readonly string[] = NONE;
  /** The names of the evidence on which its records were merged, sorted. */
  mergeEvidence: readonly string[] = NONE;
  /** It judges the run and is no part of it: an evaluator's span, or one below that. */
  evaluates = false;
  start: Micros;
  end: Micros;
  durationNanos: number;
  /** The nearest call among its spans' ancestors. */
  above: Call | undefined;
  /** Its chain of parents ends at a span that the export lacks. */
  orphaned = false;
  /** It turned out to be no call of its own. What was below it now is below `successor`. */
  removed = false;
  successor: Call | undefined;
  /** The agent call that made it; of an agent call, the one that delegated to it. */
  owner: Call | undefined;
  ownerEvidence: "stated" | "ancestor" | "name" | "time" | "request" | "enclosing" | undefined;
  /** The tool or processing call of the same owner that it runs in; of a derived call, the model call. */
  host: Call | undefined;
  /** What the spans say comes before it: the model call that asked for a tool, or the agents that handed off. */
  after: readonly Call[] = NONE;
  /** The version of its service, where that is not the session's. */
  otherServiceVersion: string | undefined;
  private knownKey: string | undefined;

  constructor(span: SpanEntry, facts: Facts, above: Call | undefined, key?: string) {
    this.kind = facts.kind as Call["kind"];
    this.spans = [span];
    this.facts = facts;
    this.start = span.start;
    this.end = endOf(span);
    this.durationNanos = span.durationNanos;
    this.above = above;
    this.knownKey = key;
  }

  /** What its node ids derive from. It costs a hash, so it is made on first use. */
  get key(): string {
    this.knownKey ??= keyOf(this.spans[0].traceId, this.spans[0].spanId);
    return this.knownKey;
  }
}

/** A call for each span that records one. `spans` and the result both list parents first. */
export function callsOf(spans: SpanEntry[]): Call[] {
  const calls: Call[] = [];
  const nearest = new Map<SpanEntry | undefined, Call>();
  const orphans = new Set<SpanEntry | undefined>();
  const evaluating = new Set<SpanEntry | undefined>();
  for (const span of spans) {
    const { facts, parent } = span;
    if (span.brokenParent === "missing" || orphans.has(parent)) orphans.add(span);
    if (span.role === "evaluator" || evaluating.has(parent)) evaluating.add(span);
    let call = nearest.get(parent);
    if (facts && facts.kind !== "graph" && facts.kind !== "session") {
      const own = new Call(span, facts, call);
      own.evaluates = evaluating.has(span);
      own.orphaned = orphans.has(span);
      calls.push(own);
      if (own.kind !== "handoff") call = own;
    }
    if (call) nearest.set(span, call);
  }
  return calls;
}

/** What stands for a call now. */
export function current(call: Call | undefined): Call | undefined {
  let at = call;
  while (at?.removed) at = at.successor;
  return at;
}

export function remove(call: Call, successor: Call | undefined): void {
  const next = current(successor);
  call.removed = true;
  call.successor = next === call ? undefined : next;
}

/** The calls that were not removed, with `above` leading past those that were. */
export function remaining(calls: Call[]): Call[] {
  const left = calls.filter((call) => !call.removed);
  for (const call of left) {
    const above = current(call.above);
    call.above = above === call ? undefined : above;
  }
  return left;
}

export function traceOf(call: Call): string {
  return call.spans[0].traceId;
}

/** By start; of two that start together, the one that ends first. */
export function chronologically(a: Call, b: Call): number {
  return a.start - b.start || a.end - b.end || compareText(a.key, b.key);
}

/** By start; of two that start together, the one that encloses the other. */
export function outermostFirst(a: Call, b: Call): number {
  return a.start - b.start || b.end - a.end || compareText(a.key, b.key);
}

/** Its own name first, if it has one. */
export function namesOf({ facts, otherNames }: Call): readonly string[] {
  return facts.name === undefined ? otherNames : [facts.name, ...otherNames];
}

/** The names of the tools that the model calls among `calls` ask for. */
export function requestedNames(calls: Call[]): string[] {
  return calls.flatMap(({ facts }) => facts.requests?.flatMap(({ name }) => name ?? []) ?? []);
}

/** The first of the items that are left when each test in turn keeps those that pass it, if any do. */
export function preferring<T>(items: T[], tests: ((item: T) => boolean)[]): T | undefined {
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), items)[0];
}

/** For each span, the nearest of `calls` at or above it. `spans` lists parents first. A derived call has no span of its own. */
export function nearestCalls(spans: SpanEntry[], calls: Call[]): Map<SpanEntry | undefined, Call | undefined> {
  const nearest = new Map<SpanEntry | undefined, Call | undefined>(
    calls.flatMap((call) => (call.derived ? [] : call.spans.map((span) => [span, call] as const))),
  );
  for (const span of spans) if (!nearest.has(span)) nearest.set(span, nearest.get(span.parent));
  return nearest;
}
