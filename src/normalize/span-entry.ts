import type { NodeProperties } from "../graph/types.ts";
import type { Micros } from "../spans/time.ts";
import type { LogEntry } from "./log-entry.ts";
import type { Added } from "./read/additions.ts";
import type { Artifacts } from "./read/artifacts.ts";
import type { SpanRecord, SpanRole } from "./read/dispatch.ts";
import type { Facts } from "./read/facts.ts";
import type { Outcome } from "./read/outcome.ts";

/** What stays in memory of one distinct span. */
export interface SpanEntry {
  traceId: string;
  spanId: string;
  parentSpanId: string | undefined;
  name: string;
  service: string | undefined;
  start: Micros;
  durationNanos: number;
  /** Its own session id; once traces are resolved, the outermost one above it. */
  session: string | undefined;
  application: string | undefined;
  labels: NodeProperties | undefined;
  facts: Facts | undefined;
  artifacts?: Artifacts;
  /** What a caller's handlers add in their own terms. */
  added?: Added;
  /** Of a span that a dialect knows, and that is no call. */
  wrapperOutcome: Outcome | undefined;
  wrapperState?: SpanRecord["wrapperState"];
  /** It looks like agent work and does not say which, or what runs below it judges the agent. */
  role: SpanRole | undefined;
  /** Only until its trace is whole. */
  alone?: SpanRecord["alone"];
  /** The SDK dropped some of its attributes, or of its events. */
  truncated: boolean;
  droppedEvents: boolean;
  /** It was exported before it ended, and no finished copy has come. */
  unfinished: boolean;
  conflicting: boolean;
  /** Its rows beyond the first. */
  repeats: number;
  /** Set once traces are resolved. */
  parent: SpanEntry | undefined;
  brokenParent: "missing" | "cycle" | undefined;
}

/** What a row is reduced to. */
export type Entry = SpanEntry | LogEntry;

export function isLogEntry(entry: Entry): entry is LogEntry {
  return "logged" in entry;
}

export function endOf({ start, durationNanos }: SpanEntry): Micros {
  return start + Math.round(durationNanos / 1000);
}

export type Traces = Map<string, Map<string, SpanEntry>>;
