/** Finds the records of any container in a JSON value, whatever is wrapped around them. */
import { isObject, type JsonObject, parseIfJson } from "../base/json.ts";
import { MAX_NESTING } from "../base/limits.ts";
import type { Container } from "./containers/container.ts";
import { CONTAINERS } from "./containers/index.ts";
import { type Surroundings, surroundingsIn } from "./containers/plain/index.ts";
import { stepTraces } from "./containers/steps.ts";
import { isFailedQuery } from "./refusals.ts";

export const LIST_KEYS: string[] = [...new Set(CONTAINERS.flatMap((container) => container.lists))];

export interface Found {
  record: unknown;
  /** Absent on a value that stands where a record should, and is none. */
  container?: Container;
  around?: Surroundings;
  /** Whether the search ended here, at the limit of nesting. */
  tooDeep?: true;
}

/** One result of CloudWatch Logs Insights: a list of `{ field, value }`. The whole event is its `@message`. */
function fromInsights(list: unknown[]): JsonObject | undefined {
  const isField = (item: unknown): item is JsonObject => isObject(item) && typeof item.field === "string";
  if (list.length === 0 || !list.every(isField)) return undefined;
  const row: JsonObject = Object.fromEntries(
    list.filter(({ value }) => value !== "").map(({ field, value }) => [field, value]),
  );
  return "@message" in row ? { "@message": row["@message"] } : row;
}

const OPENS = /^\s*[[{]/;

const containerOf = (value: JsonObject): Container | undefined => CONTAINERS.find((each) => each.recognises(value));

/** Log events, queues and data sets carry records as JSON text. */
const fromText = (text: string): unknown =>
  OPENS.test(text) && /(span|trace)_?id/i.test(text) ? parseIfJson(text) : undefined;

/** Deep in a wrapper's own data, a key as common as `data` promises nothing. */
const isListOfRecords = (key: string, value: unknown, depth: number): boolean =>
  Array.isArray(value) && (/spans$/i.test(key) || (depth <= (value.length === 0 ? 1 : 0) && LIST_KEYS.includes(key)));

const isGraph = (value: JsonObject): boolean =>
  ("nodes" in value && "edges" in value) || "node_type" in value || "@context" in value;

/** Adds what `value` holds to `found`, and tells whether there was a record or a list for them. */
function search(value: unknown, found: Found[], around: Surroundings, depth: number): boolean {
  if (depth > MAX_NESTING) return found.push({ record: value, tooDeep: true }) > 0;
  const inner = typeof value === "string" ? fromText(value) : Array.isArray(value) ? fromInsights(value) : undefined;
  if (inner !== undefined) return search(inner, found, around, depth + 1);
  if (Array.isArray(value)) return searchList(value, found, around, depth);
  const container = isObject(value) ? containerOf(value) : undefined;
  // A benchmark's result has a final answer too, and may hold the spans of its run.
  if (isObject(value) && (!container || (container === stepTraces && !("steps" in value)))) {
    if (!isFailedQuery(value) && !isGraph(value) && searchWrapper(value, found, around, depth)) return true;
  }
  found.push({ record: value, container, around });
  return container !== undefined && (container !== stepTraces || "steps" in (value as JsonObject));
}

/** Every member of a list of records must be one, so that a broken span is never passed over. */
function searchList(list: unknown[], found: Found[], around: Surroundings, depth: number): boolean {
  // A row of bare values is one fault, not one for each value.
  const isCell = (item: unknown): boolean =>
    typeof item === "number" || (typeof item === "string" && !OPENS.test(item));
  if (isCell(list[0]) && !list.some((item) => isObject(item) && containerOf(item))) {
    found.push({ record: list });
    return false;
  }
  let any = false;
  for (const item of list) any = search(item, found, around, depth + 1) || any;
  return any;
}

/** The members of a wrapper that hold no record are its own business. */
function searchWrapper(wrapper: JsonObject, found: Found[], outer: Surroundings, depth: number): boolean {
  const around = surroundingsIn(wrapper, outer);
  let any = false;
  for (const key in wrapper) {
    const before = found.length;
    if (search(wrapper[key], found, around, depth + 1) || isListOfRecords(key, wrapper[key], depth)) any = true;
    else found.length = before;
  }
  return any;
}

export function findRecords(value: unknown): Found[] {
  const found: Found[] = [];
  search(value, found, {}, 0);
  return found;
}
