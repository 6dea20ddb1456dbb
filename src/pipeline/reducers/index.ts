/** What can be done with the parts of an input on any thread. Arguments and data cross threads, so they are plain values. */
import type { Coverage } from "../../normalize/coverage.ts";
import type { SessionPlace } from "../../normalize/session.ts";
import type { Part } from "../parts.ts";

type Reducer<Arguments, Data> = (parts: Iterable<Part>, args: Arguments) => Data | Promise<Data>;

const REDUCERS = {
  verify: async () => (await import("./verify.ts")).verifyParts,
  document: async () => (await import("./document.ts")).writeParts,
  rules: async () => (await import("../../evaluate/rules/check-rules.ts")).tallyParts,
  observe: async () => (await import("../../compare/observation.ts")).observeParts,
} satisfies Record<string, () => Promise<Reducer<never, unknown>>>;

export type ReducerName = keyof typeof REDUCERS;
type ReducerOf<Name extends ReducerName> = Awaited<ReturnType<(typeof REDUCERS)[Name]>>;
export type ArgumentsOf<Name extends ReducerName> = Parameters<ReducerOf<Name>>[1];
export type DataOf<Name extends ReducerName> = Awaited<ReturnType<ReducerOf<Name>>>;

/** Each of `data` is of some sessions, in no fixed order. A graph document has nothing else. */
export interface Reduction<Data> {
  data: Data[];
  coverage?: Coverage;
  earliest?: SessionPlace;
  identity?: unknown;
}

export async function reduceParts<Name extends ReducerName>(
  name: Name,
  args: ArgumentsOf<Name>,
  parts: Iterable<Part>,
): Promise<DataOf<Name>> {
  return ((await REDUCERS[name]()) as Reducer<ArgumentsOf<Name>, DataOf<Name>>)(parts, args);
}
