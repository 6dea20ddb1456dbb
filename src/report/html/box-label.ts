/** The names in the topology's boxes. A long name is wrapped, because its end is often all that tells it from others. */
import { increment } from "../../base/collections.ts";
import { printable } from "../../base/text.ts";

const LINE_COLUMNS = 32;
/** Of a longer name, the middle is left out. */
const [HEAD, TAIL] = [60, 36];

/** Wide scripts take two columns. */
export function columnsOf(text: string): number {
  return [...text].reduce((columns, char) => columns + (char >= "\u2e80" ? 2 : 1), 0);
}

function shortened(name: string): string {
  const chars = [...printable(name)];
  return (chars.length > HEAD + TAIL + 1 ? [...chars.slice(0, HEAD), "…", ...chars.slice(-TAIL)] : chars).join("");
}

/** Breaks after a separator or before a capital, and inside a word only if it is longer than a line. */
function wrapped(text: string): string[] {
  const lines = [""];
  const words = text.split(/(?<=[\s_./:-])(?![\s_./:-])|(?<=\p{Ll})(?=\p{Lu})/u);
  for (const piece of words.flatMap((word) => (columnsOf(word) > LINE_COLUMNS ? [...word] : word))) {
    if (columnsOf(lines.at(-1) + piece) > LINE_COLUMNS) lines.push(piece);
    else lines[lines.length - 1] += piece;
  }
  return lines;
}

/** The lines of each box. Names of one kind that still look alike get a number. */
export function boxLabels(boxes: { kind: string; name: string }[]): string[][] {
  const seen = new Map<string, number>();
  return boxes.map(({ kind, name }) => {
    const text = shortened(name);
    increment(seen, `${kind} ${text}`);
    const count = seen.get(`${kind} ${text}`);
    return wrapped(count === 1 ? text : `${text} (${count})`);
  });
}
