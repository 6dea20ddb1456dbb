/**
 * Spans on disk, in buckets that each fit in memory. They go first by their trace. The sessions whose traces all fell into
 * one bucket are then whole, and the others go once more by their session. Threads share their work the same way.
 */
import { crc32 } from "node:zlib";
import { compareText, ensure } from "../base/collections.ts";
import { MIB } from "../base/limits.ts";
import { type StoredTexts, TextStore } from "../base/text-store.ts";
import type { Piece } from "../behaviour/lineage/prompt.ts";
import type { LogEntry } from "../normalize/log-entry.ts";
import { type Entry, isLogEntry, type SpanEntry } from "../normalize/span-entry.ts";
import type { SpanGroup } from "../normalize/span-groups.ts";
import { SpanTable } from "../normalize/span-table.ts";
import { newCharacters, type PackedPrompts, PromptPacker, PromptUnpacker } from "./spilled-prompts.ts";

export const BUCKETS = 512;
/** The characters that wait to be written. */
const BUFFERED = 2 * MIB;
const SESSION_SLOTS = 2 ** 22;
const SEVERAL = 0xffff;

/** What one writer put into the buckets. Any thread can read it. */
export interface Spilled {
  texts: StoredTexts;
  pieces: number[][];
}

export class BucketWriter {
  private readonly store: TextStore;
  private readonly pieces: number[][] = Array.from({ length: BUCKETS }, () => []);
  private readonly waiting: string[][] = Array.from({ length: BUCKETS }, () => []);
  private size = 0;

  /** `held` is the characters that may stay in memory. */
  constructor(held = 0) {
    this.store = new TextStore(held);
  }

  add(bucket: number, value: unknown): void {
    const text = JSON.stringify(value);
    this.waiting[bucket]?.push(text);
    this.size += text.length;
    if (this.size > BUFFERED) this.flush();
  }

  finish(): Spilled {
    this.flush();
    return { texts: this.store.share(), pieces: this.pieces };
  }

  private flush(): void {
    this.waiting.forEach((texts, bucket) => {
      if (texts.length > 0) this.pieces[bucket]?.push(this.store.add(`[${texts.splice(0).join(",")}]`));
    });
    this.size = 0;
  }
}

export function* readBucket<T>(all: Spilled[], bucket: number): Generator<T> {
  for (const { texts, pieces } of all)
    for (const piece of pieces[bucket] ?? []) yield* JSON.parse(TextStore.read(texts, piece)) as T[];
}

/** By a hash of a session's id: the one bucket that has spans which name it, plus 1. A collision only costs time. */
export function newSessionMap(): Uint16Array {
  return new Uint16Array(new SharedArrayBuffer(2 * SESSION_SLOTS));
}

/** Lists are written and parsed much faster than objects, whose keys repeat. `null` stands for what is absent. */
function pack(entry: SpanEntry, prompts: PackedPrompts | undefined): unknown[] {
  const { traceId, spanId, parentSpanId, name, service, start, durationNanos, session, application, facts } = entry;
  const { labels, wrapperOutcome, role, alone, truncated, droppedEvents, conflicting, repeats, brokenParent } = entry;
  const { unfinished, artifacts, added, wrapperState } = entry;
  const usual = [traceId, spanId, parentSpanId, name, service, start, durationNanos, session, application, facts];
  const isRare =
    labels ??
    artifacts ??
    added ??
    wrapperOutcome ??
    role ??
    alone ??
    brokenParent ??
    (truncated || unfinished || droppedEvents || repeats > 0);
  if (isRare)
    usual.push({
      labels,
      artifacts,
      added,
      wrapperOutcome,
      wrapperState,
      role,
      alone,
      truncated,
      droppedEvents,
      unfinished,
      conflicting,
      repeats,
      brokenParent,
    } as never);
  if (prompts) usual[11] = prompts as never;
  return usual;
}

function unpack(packed: never[], prompts: PromptUnpacker): SpanEntry {
  const rare: Partial<SpanEntry> = packed[10] ?? {};
  const entry: SpanEntry = {
    traceId: packed[0] as never,
    spanId: packed[1] as never,
    parentSpanId: packed[2] ?? undefined,
    name: packed[3] as never,
    service: packed[4] ?? undefined,
    start: packed[5] as never,
    durationNanos: packed[6] as never,
    session: packed[7] ?? undefined,
    application: packed[8] ?? undefined,
    labels: rare.labels,
    facts: packed[9] ?? undefined,
    artifacts: rare.artifacts,
    added: rare.added,
    wrapperOutcome: rare.wrapperOutcome,
    wrapperState: rare.wrapperState,
    truncated: rare.truncated ?? false,
    role: rare.role,
    alone: rare.alone,
    droppedEvents: rare.droppedEvents ?? false,
    unfinished: rare.unfinished ?? false,
    conflicting: rare.conflicting ?? false,
    repeats: rare.repeats ?? 0,
    parent: undefined,
    brokenParent: rare.brokenParent,
  };
  if (packed[11]) prompts.unpack(entry, packed[11]);
  return entry;
}

export class TraceSpill {
  private readonly writer = new BucketWriter();
  private readonly prompts = new PromptPacker();
  private readonly sessions: Uint16Array;
  private last = { traceId: "", bucket: 0, session: undefined as string | undefined };

  constructor(sessions: Uint16Array) {
    this.sessions = sessions;
  }

  add(entry: Entry): void {
    const { traceId } = entry;
    if (traceId !== this.last.traceId) this.last = { traceId, bucket: crc32(traceId) % BUCKETS, session: undefined };
    const { bucket } = this.last;
    if (isLogEntry(entry)) {
      this.writer.add(bucket, entry);
      return;
    }
    const { session } = entry;
    if (session !== undefined && session !== this.last.session) {
      const slot = crc32(session) % SESSION_SLOTS;
      const found = Atomics.compareExchange(this.sessions, slot, 0, bucket + 1);
      if (found !== 0 && found !== bucket + 1) Atomics.store(this.sessions, slot, SEVERAL);
      this.last.session = session;
    }
    this.writer.add(bucket, pack(entry, this.prompts.pack(entry, bucket)));
  }

  finish(): Spilled {
    return this.writer.finish();
  }
}

/** A part of a session: its id, its spans, and the position of each one's parent among them. */
type Fragment = [id: string, spans: never[][], parents: number[]];

export class SessionSpill {
  private readonly writer = new BucketWriter();
  private readonly prompts = new PromptPacker();

  /** The groups of some buckets of traces that are whole. Those that may not be are kept here. */
  *wholeGroups(traces: Spilled[], buckets: Iterable<number>, sessions: Uint16Array): Generator<SpanGroup> {
    for (const bucket of buckets) {
      const [table, prompts] = [new SpanTable(), new PromptUnpacker()];
      for (const packed of readBucket<never[] | LogEntry>(traces, bucket))
        table.add(Array.isArray(packed) ? unpack(packed, prompts) : packed);
      for (const group of table.groups()) {
        const { id, isTrace, spans } = group;
        if (isTrace || sessions[crc32(id) % SESSION_SLOTS] !== SEVERAL) yield group;
        else {
          const positions = new Map<SpanEntry | undefined, number>(spans.map((span, at) => [span, at]));
          const ofSession = crc32(id) % BUCKETS;
          this.writer.add(ofSession, [
            id,
            spans.map((span) => pack(span, this.prompts.pack(span, ofSession))),
            spans.map(({ parent }) => positions.get(parent) ?? -1),
          ]);
        }
      }
    }
  }

  finish(): Spilled {
    return this.writer.finish();
  }
}

/** The groups that `SessionSpill`s kept, each joined from its fragments. */
export function* joinedGroups(fragments: Spilled[], buckets: Iterable<number>): Generator<SpanGroup> {
  for (const bucket of buckets) {
    const [groups, prompts] = [new Map<string, SpanGroup>(), new PromptUnpacker()];
    for (const [id, packed, parents] of readBucket<Fragment>(fragments, bucket)) {
      const spans = packed.map((span) => unpack(span, prompts));
      const group = ensure(groups, id, () => ({ id, isTrace: false, spans: [] }));
      spans.forEach((span, at) => {
        span.parent = spans[parents[at] as number];
        group.spans.push(span);
      });
    }
    for (const group of groups.values())
      yield { ...group, spans: group.spans.sort((a, b) => compareText(a.traceId, b.traceId)) };
  }
}

/** About what an entry takes in memory besides its texts, in bytes. */
const ENTRY_SIZE = 700;
/** Two bytes, and as much again for the copies that pass through on the way to the disk. */
const CHARACTER_SIZE = 4;

function charactersOf(entry: Entry, counted: WeakSet<Piece>): number {
  if (isLogEntry(entry)) return entry.logged.length;
  const facts = entry.facts ?? entry.alone?.facts;
  const state = facts?.graphState ?? entry.wrapperState;
  const ofState = (state?.input?.length ?? 0) + (state?.output?.length ?? 0);
  return (
    ofState + (facts?.input?.text?.length ?? 0) + (facts?.output?.text?.length ?? 0) + newCharacters(entry, counted)
  );
}

/** One thread's spans: in memory up to a budget in bytes, and past it on disk. */
export class SpanStore {
  private table = new SpanTable();
  private spill: { traces: TraceSpill; sessions: Uint16Array } | undefined;
  private readonly counted = new WeakSet<Piece>();
  private budget: number;

  constructor(budget: number) {
    this.budget = budget;
  }

  add(entry: Entry): void {
    (this.spill?.traces ?? this.table).add(entry);
    if (this.spill) return;
    this.budget -= ENTRY_SIZE + CHARACTER_SIZE * charactersOf(entry, this.counted);
    if (this.budget >= 0) return;
    const sessions = newSessionMap();
    this.spill = { traces: new TraceSpill(sessions), sessions };
    for (const held of this.table.entries()) this.spill.traces.add(held);
    this.table = new SpanTable();
  }

  /** Can be taken once. */
  *groups(): Generator<SpanGroup> {
    if (!this.spill) return yield* this.table.groups();
    const [spilled, rest] = [[this.spill.traces.finish()], new SessionSpill()];
    const buckets = (): Iterable<number> => Array(BUCKETS).keys();
    try {
      yield* rest.wholeGroups(spilled, buckets(), this.spill.sessions);
      spilled.push(rest.finish());
      yield* joinedGroups(spilled.slice(1), buckets());
    } finally {
      for (const { texts } of spilled) TextStore.release(texts);
    }
  }
}
