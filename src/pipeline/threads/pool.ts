import { sum } from "../../base/collections.ts";
import { TextStore } from "../../base/text-store.ts";
import { joinCoverage } from "../../normalize/coverage.ts";
import { modulesOf, toPortable } from "../../normalize/portable-handlers.ts";
import { inSessionOrder } from "../../normalize/session.ts";
import type { InputOptions } from "../input.ts";
import type { ArgumentsOf, DataOf, ReducerName, Reduction } from "../reducers/index.ts";
import { newSessionMap, type Spilled } from "../spill.ts";
import type { Plan } from "./plan.ts";
import { read, reduceSessions, reduceTraces } from "./stages.ts";

const stages = { read, reduceTraces, reduceSessions };

type Stage = keyof typeof stages;
type ResultOf<Name extends Stage> = Awaited<ReturnType<(typeof stages)[Name]>>;

/** Past any count of ranges or buckets, and far from overflowing. */
const NO_MORE = 2 ** 30;

const sharedCounters = (count: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * count));

/**
 * Gives `undefined` if anything went wrong, or no session was found. One thread then does it again, because only that
 * knows line numbers, and which fault comes first.
 */
export async function reduceOnThreads<Name extends ReducerName>(
  { threads, files }: Plan,
  { onInvalid, onProgress, shard, handlers, ...options }: InputOptions,
  reducer: Name,
  args: ArgumentsOf<Name>,
): Promise<Reduction<DataOf<Name>> | undefined> {
  // It is an ES module, which the command could not `require` on every version of Node.
  const { Tinypool } = await import("tinypool");
  // The build puts this module into dist/chunks. A thread's temporary files must outlive it.
  const filename = new URL("../pipeline/threads/stages.js", import.meta.url).href;
  const pool = new Tinypool({ filename, minThreads: threads - 1, maxThreads: threads - 1, trackUnmanagedFds: false });
  const portable = { handlers: toPortable(handlers) ?? [], modules: modulesOf(handlers) };
  const common = { files, options, ...portable, shard, reducer, args: args as never, sessions: newSessionMap() };
  const temporary: Spilled[] = [];

  async function onAll<Each extends Stage>(name: Each, spilled: Spilled[]): Promise<ResultOf<Each>[]> {
    const task = { ...common, spilled, counters: sharedCounters(files.length), done: sharedCounters(1) };
    const others = Array.from({ length: threads - 1 }, () => pool.run(task, { name }));
    const results = await Promise.all(
      [...others, stages[name]({ ...task, onProgress })].map((result) =>
        result.catch((error) => {
          task.counters.fill(NO_MORE);
          throw error;
        }),
      ),
    );
    temporary.push(...results.flatMap((result) => result.spilled ?? []));
    return results;
  }

  try {
    const reads = await onAll("read", []);
    const whole = await onAll(
      "reduceTraces",
      reads.map(({ spilled }) => spilled),
    );
    const fragments = whole
      .map(({ spilled }) => spilled)
      .filter(({ pieces }) => pieces.some(({ length }) => length > 0));
    const all = [...whole, ...(fragments.length > 0 ? await onAll("reduceSessions", fragments) : [])];
    const [earliest] = all.flatMap((each) => each.earliest ?? []).sort(inSessionOrder);
    const [data, coverage] = [
      all.map((each) => each.data as DataOf<Name>),
      joinCoverage(all.map((each) => each.coverage)),
    ];
    if (coverage.used === 0) return undefined;
    return earliest && { data, coverage, earliest, identity: sum(reads.map(({ rows }) => rows)) };
  } catch {
    return undefined;
  } finally {
    await pool.destroy();
    for (const { texts } of temporary) TextStore.release(texts);
  }
}
