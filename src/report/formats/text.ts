import { groupBy } from "../../base/collections.ts";
import { figure } from "../../base/text.ts";
import { shortened } from "../lines.ts";
import { type Entry, isShown, type Sheet } from "../sheet.ts";
import { type Block, blockPieces } from "../table.ts";

const MARKS = { passed: "ok  ", failed: "FAIL", unknown: "n/a ", warning: "warn" };

function entryLines({ name, status, messages, remedy }: Entry): string[] {
  if (remedy === undefined)
    return [`${MARKS[status]} ${name}`, ...shortened(messages, 12).map((message) => `       ${message}`)];
  return [
    `${name} ×${figure(messages.length)}`,
    ...shortened(messages, 5).map((message) => `  ${message}`),
    `  → ${remedy}`,
  ];
}

/** A paragraph for each kind of finding, and for each case's checks. */
export function entryBlock(entries: Entry[]): Block {
  const groups = groupBy(entries, (entry) => (entry.remedy === undefined ? (entry.group ?? "") : entry));
  const linesOf = (own: Entry[]): string[] => [...(own[0]?.group ? [own[0].group] : []), ...own.flatMap(entryLines)];
  return { paragraphs: [...groups.values()].map(linesOf) };
}

export function textPieces({ context = [], entries = [], blocks, verdict = "" }: Partial<Sheet>): Iterable<string> {
  const body = blocks ?? [entryBlock(entries.filter(isShown))];
  return blockPieces(false, [{ paragraphs: context }], body, [{ line: [verdict] }]);
}

export const toText = (sheet: Sheet): string => [...textPieces(sheet)].join("");
