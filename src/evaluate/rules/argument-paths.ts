/** Paths into a tool call's arguments, such as `flights.0.flight_number`. */
import { hasHiddenText } from "../../base/hidden-text.ts";
import type { JsonObject } from "../../base/json.ts";
import { parseData } from "../../behaviour/lineage/arguments.ts";

/** The path of the arguments as a whole. */
export const ALL_ARGUMENTS = ".";

function keysOf(path: string): string[] {
  return path === ALL_ARGUMENTS ? [] : path.split(".");
}

/** Whether a value at `path` is the one that `pattern` names, or lies inside it. On either side, `*` is any one key. */
export function isWithin(path: string, pattern: string): boolean {
  const [keys, wanted] = [keysOf(path), keysOf(pattern === "*" ? ALL_ARGUMENTS : pattern)];
  return wanted.length <= keys.length && wanted.every((key, at) => key === keys[at] || key === "*" || keys[at] === "*");
}

/** What stands at a path. `hidden` also stands for text with a structure that cannot be parsed. */
export type Found =
  { kind: "value"; value: string | number | boolean | JsonObject } | { kind: "absent" | "hidden" | "misshapen" };

const HAS_STRUCTURE = /^\s*[[{(]/;

function collectEnd(value: unknown, found: Found[]): void {
  const parsed = typeof value === "string" ? parseData(value) : value;
  if (Array.isArray(parsed)) {
    if (parsed.length === 0) found.push({ kind: "absent" });
    for (const item of parsed) collectEnd(item, found);
  } else if (value === undefined || value === null) found.push({ kind: "absent" });
  else if (typeof value === "string" && hasHiddenText(value)) found.push({ kind: "hidden" });
  else found.push({ kind: "value", value: value as string | number | boolean | JsonObject });
}

function collect(given: unknown, keys: string[], found: Found[]): void {
  const [key, ...rest] = keys;
  const value = typeof given === "string" && key !== undefined ? (parseData(given) ?? given) : given;
  if (key === undefined || value === undefined || value === null) collectEnd(value, found);
  else if (typeof value !== "object") {
    const isUnread = typeof value === "string" && (HAS_STRUCTURE.test(value) || hasHiddenText(value));
    found.push({ kind: isUnread ? "hidden" : "misshapen" });
  } else if (key === "*") {
    const items = Object.values(value);
    if (items.length === 0) found.push({ kind: "absent" });
    for (const item of items) collect(item, rest, found);
  } else if (Array.isArray(value)) {
    if (/^\d+$/.test(key)) collect(value[Number(key)], rest, found);
    else found.push({ kind: "misshapen" });
  } else {
    // A key may itself hold dots.
    const ends = keys.flatMap((_, at) => (Object.hasOwn(value, keys.slice(0, at + 1).join(".")) ? at + 1 : []));
    if (ends.length === 0) found.push({ kind: "absent" });
    for (const end of ends) collect((value as JsonObject)[keys.slice(0, end).join(".")], keys.slice(end), found);
  }
}

/** The single values at a path, where a list stands for its items. Text that holds JSON or a Python literal is opened. */
export function valuesAt(data: unknown, path: string): Found[] {
  const found: Found[] = [];
  collect(data, keysOf(path), found);
  return found;
}
