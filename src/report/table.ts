import { markdownTable } from "markdown-table";
import { counted, figure, labelOf, printable, shown } from "../base/text.ts";
import { paragraphs } from "./lines.ts";

/** A name from the input. In Markdown it stands in a code span, where it cannot be markup, a link or a mention. */
export interface Name {
  name: unknown;
}

/** Plain texts are ours. */
export type Cell = string | number | null | undefined | Name | Name[];

/** A part of a sheet, before it is text or Markdown. A table's first row is its head. Paragraphs are laid out already. */
export type Block = { heading: string } | { line: Cell[] } | { table: Cell[][] } | { paragraphs: string[][] };

/** GitHub refuses a comment of more than 65,536 characters. A picture and three fenced blocks of text share them. */
export const FENCED_SIZE = 14_000;

export const named = (name: unknown): Name | null => (name === null || name === undefined ? null : { name });

export const decimals = (value: number | null): string | null => (value === null ? null : value.toFixed(3));

export const percent = (share: number | null): string | null =>
  share === null ? null : `${(100 * share).toFixed(1)}%`;

const fenceFor = (text: string, least: number): string =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

/** In a fenced block too, a name cannot be markup. */
export function fenced(language: string, text: string): string {
  const cut = text.lastIndexOf("\n", FENCED_SIZE) + 1;
  const rest = text.length > FENCED_SIZE ? text.slice(cut).split("\n").length - 1 : 0;
  const kept = rest > 0 ? `${text.slice(0, cut)}… and ${counted(rest, "more line")}` : text.trimEnd();
  return `${fenceFor(kept, 3)}${language}\n${kept}\n${fenceFor(kept, 3)}`;
}

function codeSpan(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 || text.trim() === "" ? `${fence} ${text} ${fence}` : `\`${text}\``;
}

function cellText(cell: Cell, markdown: boolean): string {
  if (cell === null || cell === undefined) return "–";
  if (typeof cell !== "object") return typeof cell === "number" ? figure(cell) : cell;
  return [cell]
    .flat()
    .map(({ name }) => (markdown ? codeSpan(printable(labelOf(name))) : shown(name)))
    .join(", ");
}

/** Columns of figures are aligned to the right. */
export function tableText(rows: string[][]): string {
  const align = (rows[0] ?? []).map((_, at) =>
    rows.slice(1).every((row) => /^([+-]?\$?[\d,.]+%?|–)$/.test(row[at] ?? "")) ? "r" : "",
  );
  return markdownTable(rows, { align });
}

function blockText(block: Block, markdown: boolean, isFirst: boolean): string {
  if ("heading" in block) return markdown ? `${isFirst ? "#" : "##"} ${block.heading}` : block.heading;
  if ("line" in block) return block.line.map((cell) => cellText(cell, markdown)).join("");
  if ("paragraphs" in block) {
    const text = paragraphs(...block.paragraphs);
    return markdown && text.trim() ? fenced("text", text) : text.slice(0, -1);
  }
  const inTable = (cell: Cell): string => cellText(cell, markdown).replace(/\|/g, markdown ? "\\|" : "|");
  return block.table.length > 1 ? tableText(block.table.map((row) => row.map(inTable))) : "";
}

/** Blocks with a blank line between them. Empty ones are left out. */
export function* blockPieces(markdown: boolean, ...lists: Iterable<Block>[]): Generator<string> {
  let isFirst = true;
  for (const blocks of lists) {
    for (const block of blocks) {
      const text = blockText(block, markdown, isFirst);
      if (text) yield `${isFirst ? "" : "\n"}${text}\n`;
      isFirst &&= !text;
    }
  }
}
