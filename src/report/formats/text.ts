import { groupBy } from "../../base/collections.ts";
import { figure } from "../../base/text.ts";
import { paragraphs, shortened } from "../lines.ts";
import { type Entry, isShown, type Review, type Sheet } from "../sheet.ts";
import { blocksText } from "../table.ts";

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
export function entryParagraphs(entries: Entry[]): string[][] {
  const groups = groupBy(entries, (entry) => (entry.remedy === undefined ? (entry.group ?? "") : entry));
  return [...groups.values()].map((own) => [...(own[0]?.group ? [own[0].group] : []), ...own.flatMap(entryLines)]);
}

export function caseTable({ table, rest }: Review, markdown: boolean): string[][] {
  return [table.length > 1 ? [blocksText([{ table }], markdown).trimEnd()] : [], rest ? [rest] : []];
}

export function toText({ context, entries, review, verdict }: Sheet): string {
  const body = review ? [...review.paragraphs, ...caseTable(review, false)] : entryParagraphs(entries.filter(isShown));
  return paragraphs(...context, ...body, [verdict]);
}
