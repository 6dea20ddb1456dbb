/** The memory of an `oxigraph` store, which is that of a WebAssembly module. */
import type { Store } from "oxigraph";
import { InputError } from "../base/errors.ts";
import { MIB } from "../base/limits.ts";

/** A term of the SPARQL JSON results format. */
export interface Binding {
  type: string;
  value: string;
  datatype?: string;
  "xml:lang"?: string;
}

const N_QUADS = { format: "application/n-quads", lenient: true, no_transaction: true };

/** The module traps when its memory cannot grow. */
export function assertRoom(error: unknown): void {
  if (error instanceof Error && error.name === "RuntimeError")
    throw new InputError(
      "the query needs more memory than its store has, which is at most 4 GB; name each predicate, or query fewer sessions",
    );
}

/**
 * Loads blocks of N-Quads. The store grows 64 kB at a time, and V8 collects garbage at each step, which makes loading ten
 * times slower. So now and then it gets a large input that it refuses at once, which makes it grow in one step.
 */
export function loaderFor(store: Store): (block: string) => void {
  let untilGrowth = MIB / 4;
  const load = (input: Uint8Array, isRefused = false): void => {
    try {
      store.load(input, N_QUADS);
    } catch (error) {
      assertRoom(error);
      if (!isRefused) throw error;
    }
  };
  return (block) => {
    untilGrowth -= block.length;
    if (untilGrowth < 0) {
      load(new Uint8Array(32 * MIB), true);
      untilGrowth = 4 * MIB;
    }
    load(Buffer.from(block));
  };
}
