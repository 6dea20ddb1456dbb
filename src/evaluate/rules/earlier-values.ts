/** The values that the calls of a tool have taken or returned so far, for `sameAs`. */
import { ensure } from "../../base/collections.ts";
import type { RunCall } from "../../behaviour/run.ts";
import { intervalOf } from "../../behaviour/stages.ts";
import type { Found } from "./argument-paths.ts";
import { plainNumber } from "./numbers.ts";
import type { ArgumentValue } from "./schema.ts";

const UNREAD = "unread";

/**
 * The keys under which a value is kept, and those under which its equals are. Two texts are equal only as they are
 * spelt, since "1.10" and "1.1" may be two versions. A number also equals text that spells it without leading zeros.
 */
function keysOf(value: ArgumentValue): { own: string[]; equal: string[] } {
  const number = /^-?0\d|e/i.test(String(value)) && typeof value === "string" ? undefined : plainNumber(value);
  if (typeof value === "number" && number)
    return { own: [`number ${number}`], equal: [`number ${number}`, `spelt ${number}`] };
  const text = `text ${String(value).normalize()}`;
  return number
    ? { own: [text, `spelt ${number}`], equal: [text, `number ${number}`] }
    : { own: [text], equal: [text] };
}

/** The calls of one response are written together, so none of them comes before another. */
function comesBefore(source: RunCall, call: RunCall): boolean {
  const isSibling = source.requestedBy !== undefined && source.requestedBy === call.requestedBy;
  return !isSibling && intervalOf(source).start < intervalOf(call).start;
}

export class EarlierValues {
  /** Two calls of different responses are enough for a key: a later call is the sibling of only one of them. */
  private readonly sources = new Map<string, RunCall[]>();

  /** Takes the values of a call that has ended. */
  add(source: RunCall, values: Found[]): void {
    for (const found of values) {
      const isSingle = found.kind === "value" && typeof found.value !== "object";
      const keys = isSingle ? keysOf(found.value as ArgumentValue).own : found.kind === "hidden" ? [UNREAD] : [];
      for (const key of keys) {
        const calls = ensure(this.sources, key, () => []);
        if (calls.length === 0 || (calls.length === 1 && calls[0]?.requestedBy !== source.requestedBy))
          calls.push(source);
      }
    }
  }

  holds(value: ArgumentValue, call: RunCall): boolean {
    return keysOf(value).equal.some((key) => this.before(key, call));
  }

  /** An earlier call whose values could not all be read. */
  unread(call: RunCall): RunCall | undefined {
    return this.before(UNREAD, call);
  }

  private before(key: string, call: RunCall): RunCall | undefined {
    return this.sources.get(key)?.find((source) => comesBefore(source, call));
  }
}
