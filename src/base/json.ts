import { MAX_NESTING, MAX_PARTS } from "./limits.ts";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether `JSON.stringify` can write a value, no walk through it goes deeper than the limit, and no number in it is larger. */
export function isShallow(value: unknown, depth = MAX_NESTING, largest = Number.POSITIVE_INFINITY): boolean {
  if (typeof value === "number") return !(Math.abs(value) > largest);
  if (typeof value !== "object" || value === null) return typeof value !== "bigint";
  if (depth === 0) return false;
  if (Array.isArray(value)) return value.every((item) => isShallow(item, depth - 1, largest));
  for (const key in value) {
    const item = (value as JsonObject)[key];
    if (typeof item !== "string" && !isShallow(item, depth - 1, largest)) return false;
  }
  return true;
}

/** Counts commas and opening brackets, also escaped ones and those within strings, which may be parsed in their turn. */
export function hasTooManyParts(text: string): boolean {
  if (text.length <= MAX_PARTS) return false;
  const part = /[,[{]|u00(?:2c|[57]b|5c)/gi;
  let parts = 0;
  while (parts <= MAX_PARTS && part.test(text)) parts++;
  return parts > MAX_PARTS;
}

/** JSON in which the order of keys does not show. */
export function sortedJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(sortedJson).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? "null";
  const members = Object.keys(value).sort();
  return `{${members.map((key) => `${JSON.stringify(key)}:${sortedJson(value[key])}`).join(",")}}`;
}

/** The index just past the string literal that opens at `open`. */
function stringEnd(text: string, open: number): number {
  for (let quote = text.indexOf('"', open + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let slashes = 0;
    while (text.charCodeAt(quote - 1 - slashes) === 0x5c) slashes++;
    if (slashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

/** Rewrites what `pattern` finds outside the string literals of JSON text. */
function replaceOutsideStrings(text: string, pattern: string, replace: (found: string) => string): string {
  const token = new RegExp(`"|${pattern}`, "g");
  let rewritten = "";
  let copied = 0;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === '"') token.lastIndex = stringEnd(text, match.index);
    else {
      rewritten += text.slice(copied, match.index) + replace(match[0]);
      copied = token.lastIndex;
    }
  }
  return rewritten + text.slice(copied);
}

export function mayHaveLongIntegers(text: string): boolean {
  return /[:,[]\s*-?\d{16}/.test(text);
}

/** Puts quotes around the integers that `JSON.parse` would round. */
export function quoteLongIntegers(text: string): string {
  const longInteger = String.raw`(?<![\d.eE+-])-?\d{16,}(?![\d.eE])`;
  return replaceOutsideStrings(text, longInteger, (digits) =>
    Number.isSafeInteger(Number(digits)) ? digits : `"${digits}"`,
  );
}

/** Python writes NaN and Infinity into JSON, which has neither. */
export function nullifyNonFinite(text: string): string {
  return replaceOutsideStrings(text, "NaN|-?Infinity", () => "null");
}

const MARK = "\u001f";

function unmark(value: unknown, depth: number): unknown {
  if (depth === 0) return undefined;
  if (Array.isArray(value)) return value.map((item) => unmark(item, depth - 1));
  if (!isObject(value)) return value;
  const members: [string, unknown][] = [];
  for (const [marked, child] of Object.entries(value)) {
    const key = marked.endsWith(MARK) ? marked.slice(0, -1) : marked;
    const inner = unmark(child, depth - 1);
    if (key === marked || !Object.hasOwn(value, key)) members.push([key, inner]);
    else for (const [leaf, item] of Object.entries(inner ?? {})) members.push([`${key}.${leaf}`, item]);
  }
  return Object.fromEntries(members);
}

/**
 * Parses valid JSON without the two losses of `JSON.parse`. Long integers become strings. A key that stands twice,
 * once with a value and once with an object, keeps the value, and the object's members join it as `key.member`.
 */
export function parseLossless(text: string): unknown {
  // A quote after a word character always closes a string, so this touches keys only.
  const marked = quoteLongIntegers(text).replace(/(?<=\w)"(?=\s*:\s*\{)/g, '\\u001f"');
  return unmark(JSON.parse(marked), 4 * MAX_NESTING);
}

/** The object, array or string that a text holds, with long integers as strings. Any other text gives `undefined`. */
export function parseIfJson(text: string | undefined): unknown {
  if (text === undefined || !/^\s*[[{"]/.test(text)) return undefined;
  try {
    let parsed: unknown = JSON.parse(text);
    if (isShallow(parsed, MAX_NESTING, Number.MAX_SAFE_INTEGER)) return parsed;
    parsed = JSON.parse(quoteLongIntegers(text));
    return isShallow(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** The value at a path of keys and indexes. */
export function dig(value: unknown, ...path: (string | number)[]): unknown {
  let at = value;
  for (const key of path) at = typeof at === "object" && at !== null ? (at as JsonObject)[key] : undefined;
  return at;
}

/** Every text and number in a value, also within texts that are JSON, and with `keys` its keys too. */
export function leavesOf(value: unknown, keys = false, leaves: string[] = []): string[] {
  if (Array.isArray(value)) for (const item of value) leavesOf(item, keys, leaves);
  else if (isObject(value)) {
    for (const key in value) {
      if (keys) leaves.push(key);
      leavesOf(value[key], keys, leaves);
    }
  } else if (value !== undefined && value !== null) {
    const inner = typeof value === "string" && value.includes("\\") ? parseIfJson(value) : undefined;
    if (inner === undefined) leaves.push(String(value));
    else leavesOf(inner, keys, leaves);
  }
  return leaves;
}

/** Values as JSON with a separator between them, in pieces that are far from the longest string there can be. */
export function* inPieces(values: Iterable<unknown>, separator: string): Generator<string> {
  let piece = "";
  for (const value of values) {
    piece += (piece && separator) + JSON.stringify(value);
    if (piece.length >= 2 ** 20) {
      yield piece;
      piece = "";
    }
  }
  if (piece) yield piece;
}

/** A text that is not empty, or a number as text. */
export function asText(value: unknown): string | undefined {
  if (typeof value === "string") return value === "" ? undefined : value;
  return typeof value === "number" && Number.isFinite(value) ? String(value) : undefined;
}

/** Parses a string that holds a JSON object, array or string. Any other string gives `undefined`; typed values pass. */
export function asJson(value: unknown): unknown {
  if (typeof value === "string") return parseIfJson(value);
  return isShallow(value) ? value : undefined;
}

/** The members of an array, or of an object whose keys are indexes. */
export function membersOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : isObject(value) ? Object.values(value) : [];
}
