/** What each thread does, the main one too. All finish a stage before any begins the next. */
import type { Coverage } from "../../normalize/coverage.ts";
import { type NormalizeOptions, Normalizer } from "../../normalize/normalizer.ts";
import { fromPortable, type Modules, type PortableHandler } from "../../normalize/portable-handlers.ts";
import type { Shard } from "../../normalize/selection.ts";
import type { SessionPlace } from "../../normalize/session.ts";
import type { SpanGroup } from "../../normalize/span-groups.ts";
import { type InputOptions, PROGRESS_STEPS } from "../input.ts";
import { partsOfSessions } from "../parts.ts";
import { type ReducerName, reduceParts } from "../reducers/index.ts";
import { BUCKETS, joinedGroups, SessionSpill, type Spilled, TraceSpill } from "../spill.ts";
import type { Plan } from "./plan.ts";
import { claims, readShare } from "./ranges.ts";

export interface Task {
  files: Plan["files"];
  options: NormalizeOptions;
  handlers: PortableHandler[];
  modules: Modules;
  shard: Shard | undefined;
  reducer: ReducerName;
  args: never;
  /** These are shared between the threads, and the last two are new for each stage. */
  sessions: Uint16Array;
  counters: Int32Array;
  done: Int32Array;
  /** What the threads wrote in the stage before. */
  spilled: Spilled[];
  onProgress?: InputOptions["onProgress"];
}

export interface Reduced {
  data: unknown;
  coverage: Coverage;
  earliest: SessionPlace | undefined;
}

function progress({ done, onProgress }: Task, own: number, of: "row" | "session"): void {
  if (own % PROGRESS_STEPS[of] !== 0) return;
  const all = Atomics.add(done, 0, PROGRESS_STEPS[of]) + PROGRESS_STEPS[of];
  onProgress?.(all, of);
}

export async function read(task: Task): Promise<{ spilled: Spilled; rows: number }> {
  const handlers = await fromPortable(task.handlers, task.modules);
  const [normalizer, spill] = [new Normalizer({ ...task.options, handlers }), new TraceSpill(task.sessions)];
  let rows = 0;
  await readShare(task.files, task.counters, (span) => {
    spill.add(normalizer.entryOf(span));
    progress(task, ++rows, "row");
  });
  return { spilled: spill.finish(), rows };
}

async function reduce(task: Task, groups: Iterable<SpanGroup>): Promise<Reduced> {
  const normalizer = new Normalizer(task.options);
  normalizer.shard = task.shard ?? { index: 1, count: 1 };
  normalizer.counter.keepsNames = false;
  normalizer.onSession = (sessions) => progress(task, sessions, "session");
  const data = await reduceParts(task.reducer, task.args, partsOfSessions(normalizer.sessions(groups)));
  return { data, coverage: normalizer.coverage, earliest: normalizer.earliest };
}

export async function reduceTraces(task: Task): Promise<Reduced & { spilled: Spilled }> {
  const rest = new SessionSpill();
  const reduced = await reduce(task, rest.wholeGroups(task.spilled, claims(task.counters, 0, BUCKETS), task.sessions));
  return { ...reduced, spilled: rest.finish() };
}

export function reduceSessions(task: Task): Promise<Reduced> {
  return reduce(task, joinedGroups(task.spilled, claims(task.counters, 0, BUCKETS)));
}
