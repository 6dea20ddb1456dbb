/** What the platforms' readers share. Each check throws `InputError`, in which `what` completes "not a valid …". */
import { InputError } from "../../../base/errors.ts";
import { isObject, isShallow, type JsonObject, parseIfJson } from "../../../base/json.ts";
import { MAX_NESTING, TOO_DEEP } from "../../../base/limits.ts";
import { EVALUATION_EVENT } from "../../log-row.ts";
import type { Attributes } from "../../row.ts";
import { toNanos } from "../../time.ts";

/** Exports write a missing value as null or as empty text. */
export const isAbsent = (value: unknown): boolean => value === undefined || value === null || value === "";

/** An object, which exports of tables write as JSON text. Anything else is an empty one. */
export function objectOf(value: unknown): JsonObject {
  const parsed = typeof value === "string" ? parseIfJson(value) : value;
  return isObject(parsed) ? parsed : {};
}

/** The checked members of one record. Where a member has several names, the first one that is there counts. */
export class Members {
  readonly record: JsonObject;
  private readonly what: string;

  constructor(record: unknown, what: string) {
    if (!isObject(record)) throw new InputError(`not a valid ${what}: expected an object`);
    this.record = record;
    this.what = what;
  }

  private find(keys: string[]): string | undefined {
    return keys.find((key) => !isAbsent(this.record[key]));
  }

  private fail(problem: string): never {
    throw new InputError(`not a valid ${this.what}: ${problem}`);
  }

  missing(key: string): never {
    return this.fail(`${key} is missing`);
  }

  value(...keys: string[]): unknown {
    const key = this.find(keys);
    return key && this.record[key];
  }

  text(...keys: string[]): string | undefined {
    const value = this.value(...keys);
    return value === undefined || typeof value === "string"
      ? value
      : this.fail(`${this.find(keys)}: expected a string`);
  }

  time(...keys: string[]): bigint | undefined {
    const value = this.value(...keys);
    if (value === undefined) return undefined;
    return toNanos(value) ?? this.fail(`${this.find(keys)}: expected an ISO 8601 time or an epoch number`);
  }

  list(key: string): unknown[] {
    const value = this.value(key) ?? [];
    return Array.isArray(value) ? value : this.fail(`${key}: expected an array`);
  }

  object(...keys: string[]): JsonObject {
    const value = this.value(...keys) ?? {};
    return isObject(value) ? value : this.fail(`${this.find(keys)}: expected an object`);
  }
}

/** Attributes as an SDK would have set them: structured values as JSON text, and absent ones left out. */
export function toAttributes(values: JsonObject, prefix = ""): Attributes {
  const present = Object.entries(values).filter(([, value]) => !isAbsent(value));
  return Object.fromEntries(
    present.map(([key, value]) => {
      if (!isShallow(value)) throw new InputError(TOO_DEEP);
      return [prefix + key, typeof value === "object" ? JSON.stringify(value) : value];
    }),
  );
}

/** A platform's score as the event of the GenAI conventions. A value that is text is a label. */
export function scoreEvent(
  name: unknown,
  value: unknown,
  explanation?: unknown,
): { name: string; attributes: Attributes } {
  const result = { name, [typeof value === "string" ? "score.label" : "score.value"]: value, explanation };
  return { name: EVALUATION_EVENT, attributes: toAttributes(result, "gen_ai.evaluation.") };
}

/** Whether `JSON.parse` has rounded a time in nanoseconds, or a long id among a tool's arguments. */
export function hasRoundedNumbers(record: JsonObject): boolean {
  return !isShallow(record, 4 * MAX_NESTING, Number.MAX_SAFE_INTEGER);
}
