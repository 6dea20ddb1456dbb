/** Works through an input a part at a time: on one thread or, if it is large, on all cores. */
import { type InputOptions, type Origins, openInput, partsOf } from "./input.ts";
import { type ArgumentsOf, type DataOf, type ReducerName, type Reduction, reduceParts } from "./reducers/index.ts";
import { planThreads } from "./threads/plan.ts";

export interface ReduceOptions extends InputOptions {
  /** By default as many as there are cores, for an input that is large enough to gain by it. */
  threads?: number;
  /** For a reducer that must see all sessions at once. */
  asOnePart?: boolean;
}

/** `localArgs` cannot cross threads, and only save work where there is one. */
export async function reduceInput<Name extends ReducerName>(
  origins: Origins,
  { threads, asOnePart, ...options }: ReduceOptions,
  name: Name,
  args: ArgumentsOf<Name>,
  localArgs?: Partial<ArgumentsOf<Name>>,
): Promise<Reduction<DataOf<Name>>> {
  const plan = await planThreads(origins, options, asOnePart ? 1 : threads);
  const shared = plan && (await (await import("./threads/pool.ts")).reduceOnThreads(plan, options, name, args));
  if (shared) return shared;
  const input = await openInput(origins, options);
  const { normalizer, identity } = input;
  // What a result says of spans holds no recorded text, whatever a reducer reads of it.
  if (normalizer) normalizer.counter.keepsNames = false;
  const data = await reduceParts(
    name,
    { ...args, ...localArgs },
    partsOf(input, asOnePart ? Number.POSITIVE_INFINITY : undefined),
  );
  return { data: [data], coverage: normalizer?.coverage, earliest: normalizer?.earliest, identity };
}
