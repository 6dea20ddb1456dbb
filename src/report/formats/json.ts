import type { Sheet } from "../sheet.ts";

/** What `JSON.stringify` gives with an indent of 2. Lists and iterators, at the top or just below it, come an item at a time. */
function* piecesOf(value: unknown, indent: string): Generator<string> {
  const isList = typeof value === "object" && value !== null && Symbol.iterator in value;
  if (indent.length > (isList ? 2 : 0)) return yield JSON.stringify(value, null, 2).replaceAll("\n", `\n${indent}`);
  const [open, close] = isList ? "[]" : "{}";
  let before = open;
  for (const each of isList ? (value as Iterable<unknown>) : Object.entries(value as object)) {
    const [key, item] = isList ? [undefined, each ?? null] : (each as [string, unknown]);
    if (item === undefined) continue;
    yield `${before}\n${indent}  ${isList ? "" : `${JSON.stringify(key)}: `}`;
    yield* piecesOf(item, `${indent}  `);
    before = ",";
  }
  yield before === open ? `${open}${close}` : `\n${indent}${close}`;
}

export function* jsonPieces({ result }: Partial<Sheet>): Generator<string> {
  yield* piecesOf(result, "");
  yield "\n";
}
