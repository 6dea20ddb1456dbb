/** Control characters, line separators and the marks that reorder text on a screen. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a trace, made safe for one line of a terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * Whole lines made safe for a terminal: tabs and line ends stay. In JSON, Turtle and N-Quads the escapes mean what the
 * characters did.
 */
export function forTerminal(text: string): string {
  return text.replace(UNPRINTABLE, (char, at) =>
    char === "\n" || char === "\t" || text.startsWith("\r\n", at) ? char : printable(char),
  );
}

const MAX_NAME = 100;

/** Any value of a faulty graph as text. An object is not opened: it could hold recorded text, or refuse to be a string. */
export function labelOf(value: unknown): string {
  return typeof value === "object" && value !== null ? "…" : String(value);
}

/** A name from a trace, cut to a length that a line can hold. */
export function shown(name: unknown): string {
  const text = labelOf(name);
  return printable(text.length > MAX_NAME ? `${text.slice(0, MAX_NAME)}…` : text);
}

export function quoted(name: unknown): string {
  return `"${shown(name)}"`;
}

/** A number with commas between thousands, and at most two decimals. */
export function figure(value: number): string {
  return String(Number(value.toFixed(2))).replace(/\B(?=(\d{3})+(?!\d))/g, ",");
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** One printable line as the text or attribute value of XML or HTML. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(/[<>&"'\ufffe\uffff]/g, (char) => `&#${Math.min(char.charCodeAt(0), 0xfffd)};`);
}

export function labelOfFiles([first = "", ...others]: string[]): string {
  return others.length > 0 ? `${first} and ${others.length} more` : first;
}
