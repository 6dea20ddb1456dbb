/** Each reader takes an attribute value, as a string or typed, and gives `undefined` for one that is absent or odd. */
import { asJson, asText, isObject, type JsonObject, membersOf } from "../../base/json.ts";
import type { Attributes } from "../../spans/row.ts";

export { asJson, asText, membersOf };

export function asNumber(value: unknown): number | undefined {
  const numeric = typeof value === "number" || typeof value === "bigint";
  const number =
    numeric || (typeof value === "string" && /^\s*-?[\d.]+(e[+-]?\d+)?\s*$/i.test(value)) ? Number(value) : Number.NaN;
  // Adding 0 turns -0, which JSON cannot hold, into 0.
  return Number.isFinite(number) ? number + 0 : undefined;
}

/** A negative count stays, so that verification reports it. */
export function asCount(value: unknown): number | undefined {
  const number = asNumber(value);
  return Number.isSafeInteger(number) ? number : undefined;
}

export function asBoolean(value: unknown): boolean | undefined {
  if (typeof value === "boolean") return value;
  const word = asText(value)?.toLowerCase();
  return word === "true" || word === "1" ? true : word === "false" || word === "0" ? false : undefined;
}

export function asObject(value: unknown): JsonObject | undefined {
  const parsed = asJson(value);
  return isObject(parsed) ? parsed : undefined;
}

/** An array, a JSON or Python list in a string, or one value. */
export function asTexts(value: unknown): string[] | undefined {
  const isList = typeof value === "string" && /^[[(]/.test(value);
  const list = isList ? (asJson(value) ?? [...value.matchAll(/'([^']*)'/g)].map((match) => match[1])) : value;
  const texts = (Array.isArray(list) ? list : [list]).map(asText).filter((text) => text !== undefined);
  return texts.length > 0 ? texts : undefined;
}

/** A list of pairs, or of objects with a `source` and a `target`. */
export function asRoutes(value: unknown): [string, string][] | undefined {
  const routes = membersOf(asJson(value)).flatMap((edge): [string, string][] => {
    const [from, to] = (isObject(edge) ? [edge.source, edge.target] : membersOf(edge)).map(asText);
    return from === undefined || to === undefined ? [] : [[from, to]];
  });
  return routes.length > 0 ? routes : undefined;
}

const MAX_SEGMENTS = 12;

/** The list that attributes such as `prefix.0.role` and `prefix.1.tool_calls.0.id` spell out. */
export function indexedAttributes(attributes: Attributes, prefix: string): unknown[] | undefined {
  let root: JsonObject | undefined;
  for (const key in attributes) {
    if (key[prefix.length - 1] !== "." || !key.startsWith(prefix) || isObject(attributes[key])) continue;
    const path = key.slice(prefix.length).split(".", MAX_SEGMENTS);
    const leaf = path.pop() as string;
    if (!/^\d+$/.test(path[0] ?? "")) continue;
    root ??= Object.create(null) as JsonObject;
    let at = root;
    for (const segment of path) {
      if (!isObject(at[segment])) at[segment] = Object.create(null);
      at = at[segment] as JsonObject;
    }
    at[leaf] ??= attributes[key];
  }
  // Keys that are indexes enumerate in ascending order.
  return root && Object.values(root);
}
