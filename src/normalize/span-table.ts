import { ensure } from "../base/collections.ts";
import type { NodeProperties } from "../graph/types.ts";
import type { Span } from "../spans/span.ts";
import type { Micros } from "../spans/time.ts";
import type { LabelReader } from "./labels.ts";
import { ParkedTraces } from "./parked-traces.ts";
import type { Dispatcher, SpanRecord, SpanRole } from "./read/dispatch.ts";
import type { Facts } from "./read/facts.ts";
import type { Outcome } from "./read/outcome.ts";
import { asCount } from "./read/values.ts";
import { settleWrappers } from "./read/wrappers.ts";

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
  /** Of a span that a dialect knows, and that is no call. */
  wrapperOutcome: Outcome | undefined;
  /** It looks like agent work and does not say which, or what runs below it judges the agent. */
  role: SpanRole | undefined;
  /** Only until its trace is whole. */
  alone?: SpanRecord["alone"];
  /** The SDK dropped some of its attributes, or of its events. */
  truncated: boolean;
  droppedEvents: boolean;
  conflicting: boolean;
  /** Its rows beyond the first. */
  repeats: number;
  /** Set once traces are resolved. */
  parent: SpanEntry | undefined;
  brokenParent: "missing" | "cycle" | undefined;
}

export function endOf({ start, durationNanos }: SpanEntry): Micros {
  return start + Math.round(durationNanos / 1000);
}

/** All that the graph can read of a row. The scope is left out: containers differ in whether they keep it. */
function fingerprint(entry: SpanEntry): string {
  return JSON.stringify(entry, (key, value) =>
    [
      "text",
      "description",
      "question",
      "answer",
      "extra",
      "extraFields",
      "conflicting",
      "repeats",
      "instrumentation",
    ].includes(key)
      ? undefined
      : value,
  );
}

/** A total order on two rows of one span: the longer span, then the fuller record. */
function isPreferred(entry: SpanEntry, print: string, other: SpanEntry, otherPrint: string): boolean {
  const difference = entry.durationNanos - other.durationNanos || print.length - otherPrint.length;
  if (difference !== 0) return difference > 0;
  if (print !== otherPrint) return print > otherPrint;
  const rest = ({ facts }: SpanEntry): string =>
    `${facts?.instrumentation} ${facts?.input?.text} ${facts?.output?.text} ${facts?.description}`;
  return rest(entry) > rest(other);
}

export type Traces = Map<string, Map<string, SpanEntry>>;

/** About what an entry takes in memory besides its texts, in bytes. */
const ENTRY_SIZE = 700;
/** Two bytes, and as much again for the copies that pass through on the way to the disk. */
const CHARACTER_SIZE = 4;

function sizeOf(entry: SpanEntry): number {
  const facts = entry.facts ?? entry.alone?.facts;
  return ENTRY_SIZE + CHARACTER_SIZE * ((facts?.input?.text?.length ?? 0) + (facts?.output?.text?.length ?? 0));
}

/** The distinct spans, by trace. Which of two rows stays does not depend on their order. */
export class SpanTable {
  private traces: Traces = new Map();
  private parked: ParkedTraces | undefined;
  private size = 0;
  private readonly budget: number;
  private readonly labels: LabelReader;
  private readonly dispatcher: Dispatcher;
  /** One copy of each string that many rows repeat. */
  private readonly strings = new Map<string, string>();

  /** Past `budget` bytes, spans are parked on disk. */
  constructor(dispatcher: Dispatcher, budget: number, labels: LabelReader) {
    this.labels = labels;
    this.dispatcher = dispatcher;
    this.budget = budget;
  }

  add(span: Span): void {
    const { facts, wrapperOutcome, role, alone } = this.dispatcher.read(span);
    const entry: SpanEntry = {
      traceId: this.shared(span.traceId),
      spanId: span.spanId,
      parentSpanId: span.parentSpanId,
      name: this.shared(span.name),
      service: this.shared(span.service),
      start: span.start,
      durationNanos: span.durationNanos,
      session: this.shared(this.dispatcher.sessionOf(span)),
      application: this.shared(this.dispatcher.applicationOf(span)),
      labels: this.labels.read(span),
      facts,
      wrapperOutcome,
      truncated: (asCount(span.row.DroppedAttributesCount) ?? 0) > 0,
      role,
      alone,
      droppedEvents: (asCount(span.row.DroppedEventsCount) ?? 0) > 0,
      conflicting: false,
      repeats: 0,
      parent: undefined,
      brokenParent: undefined,
    };
    this.insert(entry);
    this.size += sizeOf(entry);
    // Once the disk is in use anyway, less is held: the garbage collector lets the heap grow to a multiple of it.
    if (this.size > (this.parked ? this.budget / 8 : this.budget)) this.park();
  }

  /** Gives up all spans, in sets of traces such that no session lies in two. */
  *drain(): Generator<Traces> {
    if (!this.parked) yield this.takeWhole();
    else {
      this.park();
      for (const entries of this.parked.sets()) {
        for (const entry of entries) this.insert(entry);
        yield this.takeWhole();
      }
    }
  }

  private takeWhole(): Traces {
    const traces = this.take();
    for (const trace of traces.values()) settleWrappers(trace);
    return traces;
  }

  private take(): Traces {
    const { traces } = this;
    this.traces = new Map();
    this.strings.clear();
    this.size = 0;
    return traces;
  }

  private park(): void {
    this.parked ??= new ParkedTraces();
    this.parked.park(Array.from(this.take().values(), (spans) => [...spans.values()]));
  }

  private insert(entry: SpanEntry): void {
    const trace = ensure(this.traces, entry.traceId, () => new Map());
    const known = trace.get(entry.spanId);
    trace.set(entry.spanId, known ? this.reconcile(entry, known) : entry);
  }

  private reconcile(entry: SpanEntry, known: SpanEntry): SpanEntry {
    const [print, knownPrint] = [fingerprint(entry), fingerprint(known)];
    const kept = isPreferred(entry, print, known, knownPrint) ? entry : known;
    kept.conflicting = entry.conflicting || known.conflicting || print !== knownPrint;
    kept.repeats = entry.repeats + known.repeats + 1;
    return kept;
  }

  private shared<T extends string | undefined>(text: T): T {
    if (text === undefined) return text;
    const known = this.strings.get(text);
    if (known === undefined) this.strings.set(text, text);
    return (known ?? text) as T;
  }
}
