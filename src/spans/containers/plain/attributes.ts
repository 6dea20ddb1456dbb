/** Attributes in the forms that plain spans have them. */
import { InputError } from "../../../base/errors.ts";
import { dig, isObject, type JsonObject, parseIfJson } from "../../../base/json.ts";
import { MAX_NESTING, TOO_DEEP } from "../../../base/limits.ts";
import type { Attributes } from "../../row.ts";

/** Databases keep a list or a map as JSON text. */
export const unquoted = (value: unknown): unknown =>
  typeof value === "string" ? (parseIfJson(value) ?? value) : value;

/** The value in OTLP's `AnyValue` in either case, or in Go's `{ Type, Value }`. Any other object is a value itself. */
function untyped(value: unknown, depth: number): unknown {
  if (!isObject(value)) return value;
  if (depth > MAX_NESTING) throw new InputError(TOO_DEEP);
  if ("Type" in value && "Value" in value) return value.Value;
  // Phoenix writes every member of an `AnyValue`, all but one as null.
  const [key, inner] = Object.entries(value).find(([, member]) => member !== null) ?? [];
  if (key === undefined) return undefined;
  const type = /^(string|bool|int|double|bytes|array|kvlist)(?:V|_v)alue$/.exec(key)?.[1];
  const members = [dig(inner, "values") ?? []].flat();
  if (type === "array") return members.map((item) => untyped(item, depth + 1));
  if (type === "kvlist") return fromPairs(members, depth + 1);
  if (type === "int" && typeof inner === "string" && /^-?\d{1,15}$/.test(inner)) return Number(inner);
  return type ? inner : value;
}

/** From `[key, value]` or `{ key, value }`. Any other member makes it no list of attributes. */
function fromPairs(list: unknown[], depth: number): Attributes | undefined {
  const entries: [string, unknown][] = [];
  for (const pair of list) {
    const [key, value] = isObject(pair)
      ? [pair.key ?? pair.Key, untyped(pair.value ?? pair.Value, depth)]
      : Array.isArray(pair)
        ? pair
        : [];
    if (typeof key !== "string") return undefined;
    entries.push([key, value]);
  }
  return Object.fromEntries(entries);
}

/** Phoenix gathers `a.0.b` and `a.1.b` into a list of objects. The list stays too, as it may be a structured value. */
function addIndexedKeys(entries: [string, unknown][], key: string, value: unknown, depth: number): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_NESTING) throw new InputError(TOO_DEEP);
  const isList = Array.isArray(value);
  for (const [name, member] of Object.entries(value)) {
    if (isList && isObject(member)) entries.push([`${key}.${name}`, member]);
    addIndexedKeys(entries, `${key}.${name}`, member, depth + 1);
  }
}

/** From an object, a list of pairs, or either as JSON text. Anything else gives `undefined`. */
export function toAttributes(written: unknown): Attributes | undefined {
  const value = unquoted(written);
  const object = Array.isArray(value) ? fromPairs(value, 0) : value;
  if (!isObject(object)) return undefined;
  if (!Object.values(object).some((member) => typeof member === "object")) return object;
  // A table has a null in each column that this span lacks.
  const entries = Object.entries(object).filter(([, member]) => member !== null && member !== undefined);
  for (const key in object) addIndexedKeys(entries, key, object[key], 0);
  return Object.fromEntries(entries);
}

/** The attributes that a table has as columns, such as `attributes.llm.model_name`. */
export function columnsUnder(prefix: string, record: JsonObject): Attributes | undefined {
  const keys = Object.keys(record).filter((key) => key.startsWith(prefix));
  if (keys.length === 0) return undefined;
  return toAttributes(Object.fromEntries(keys.map((key) => [key.slice(prefix.length), record[key]])));
}
