import { InputError } from "./errors.ts";
import { hasTooManyParts, nullifyNonFinite } from "./json.ts";
import { JsonScanner } from "./json-scanner.ts";
import { TOO_MANY_PARTS } from "./limits.ts";
import { type JsonItem, LineSplitter } from "./line-splitter.ts";
import { readAll, type Source } from "./source.ts";

export type { JsonItem };

/**
 * Whether the text has one value a line, judged by a line that is a whole object with no comma or bracket after it.
 * Lines are split faster than documents, and a broken one leaves the rest readable.
 */
export function hasObjectLines({ head, whole }: Source): boolean {
  const text = head.toString("latin1") + (whole ? "\n\0" : "");
  const opensDocument = /^\s*(\[\s*[{[]|\{\s*\n|\{[^\n]*\[\s*\n)/.test(text);
  const hasSeveralLines = /[^\s\0][ \t\r]*\n\s*[^\s\0]/.test(text);
  return !opensDocument && hasSeveralLines && /(?:^|\n)\{[^\r\n]*\}[ \t\r]*\n\s*[^\s,\]}]/.test(text);
}

/** Streams a file's JSON values to `take`. Top-level arrays, and the arrays under `lists`, come element by element. */
export async function readJsonItems(source: Source, lists: string[], take: (item: JsonItem) => void): Promise<void> {
  const splitter = hasObjectLines(source)
    ? new LineSplitter(source.file, take)
    : new JsonScanner(source.file, lists, take);
  for await (const chunk of source.chunks) splitter.push(chunk);
  splitter.end();
}

const lineEndsIn = (text: string): number => text.replace(/[^\n]+/g, "").length;

/** V8's own message is not passed on, because it can quote recorded text. */
function syntaxProblem(text: string, message: string, position: number): string {
  if (/^Unterminated|end of JSON/.test(message) || position >= text.trimEnd().length)
    return "the JSON value is cut short";
  if (!/^[[{]/.test(text)) return "not valid JSON: the line has other text, such as a comment or a program's output";
  if (/after JSON/.test(message)) return "not valid JSON: more follows the value on its line";
  const trailingComma = /[\]}]/.test(text.charAt(position)) && text.slice(0, position).trimEnd().endsWith(",");
  return trailingComma ? "not valid JSON: a comma stands before a closing bracket" : "not valid JSON";
}

/** Numbers that are not finite become null, in `item.text` too: they cost their value and no more. */
export function parseItem(item: JsonItem, file: string): unknown {
  const { text, line } = item;
  if (hasTooManyParts(text)) throw new InputError(TOO_MANY_PARTS, { file, line });
  try {
    return JSON.parse(text);
  } catch (error) {
    item.text = /^[[{]/.test(text) ? nullifyNonFinite(text) : text;
    if (item.text !== text) return parseItem(item, file);
    const { message } = error as Error;
    const position = Number(/at position (\d+)/.exec(message)?.[1]);
    const linesBefore = lineEndsIn(text.slice(0, position || 0));
    throw new InputError(syntaxProblem(text, message, position), { file, line: line + linesBefore });
  }
}

/** Reads a file that is one JSON value. An `InputError` of `check` gets the file's name. */
export async function readJson<T>(source: Source, check: (value: unknown) => T): Promise<T> {
  const { file } = source;
  const text = (await readAll(source)).toString().trimEnd();
  const leading = /^\s*/.exec(text)?.[0] ?? "";
  try {
    if (text === "") throw new InputError("the file is empty");
    return check(parseItem({ text: text.slice(leading.length), line: 1 + lineEndsIn(leading) }, file));
  } catch (error) {
    throw error instanceof InputError ? error.at({ file }) : error;
  }
}
