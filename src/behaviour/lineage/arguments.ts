/** The values in a tool call's arguments, each with a path that holds none. */
import { isObject, parseIfJson } from "../../base/json.ts";
import { identifiersListedIn, isFieldName } from "./identifiers.ts";

/** The path of all of a call's arguments. */
export const ALL_ARGUMENTS = ".";
/** Stands in a path for a key that may be a value. */
const MASK = "*";

export interface Argument {
  path: string;
  /** The key that it stands under, past any lists. */
  name: string;
  value: string;
}

const PYTHON_TOKEN = /'((?:[^'\\]|\\.)*)'?|"(?:[^"\\]|\\.)*"?|\b(?:True|False|None)\b/g;
const PYTHON_WORDS: Record<string, string> = { True: "true", False: "false", None: "null" };
const MAX_PYTHON_LENGTH = 100_000;

/** Some instrumentations record arguments as Python prints them. */
function parsePython(text: string): unknown {
  if (!/^\s*[[{]+\s*'/.test(text) || text.length > MAX_PYTHON_LENGTH) return undefined;
  const quoted = (inner: string): string =>
    `"${inner.replace(/\\.|"/g, (mark) => (mark === "\\'" ? "'" : mark === '"' ? '\\"' : mark))}"`;
  return parseIfJson(
    text.replace(PYTHON_TOKEN, (token, inner) =>
      inner === undefined ? (PYTHON_WORDS[token] ?? token) : quoted(inner),
    ),
  );
}

/** The object, list or text that a text holds as JSON, or as Python prints it. */
export function parseData(text: string): unknown {
  return parseIfJson(text) ?? parsePython(text);
}

function collect(value: unknown, path: string, name: string, all: Argument[]): void {
  const below = (key: string | number): string => (path === "" ? String(key) : `${path}.${key}`);
  if (Array.isArray(value)) for (const [at, item] of value.entries()) collect(item, below(at), name, all);
  else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      const isName = isFieldName(key);
      if (!isName) all.push({ path: below(MASK), name: "", value: key });
      collect(item, below(isName ? key : MASK), isName ? key : name, all);
    }
  } else if (typeof value === "string" || typeof value === "number") {
    const inner = typeof value === "string" ? parseData(value) : undefined;
    if (typeof inner === "object") collect(inner, path, name, all);
    else {
      const text = String(value).trim();
      for (const item of identifiersListedIn(text, name) ?? [text])
        all.push({ path: path || ALL_ARGUMENTS, name, value: item });
    }
  }
}

/** `isRead` is false for text that has a structure which cannot be parsed. It is then one value. */
export function argumentsIn(text: string): { all: Argument[]; isRead: boolean } {
  const [all, value]: [Argument[], unknown] = [[], parseData(text)];
  collect(value ?? text, "", "", all);
  return { all, isRead: value !== undefined || !/^\s*[[{(]/.test(text) };
}
