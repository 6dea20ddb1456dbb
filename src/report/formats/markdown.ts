import { counted } from "../../base/text.ts";
import { paragraphs } from "../lines.ts";
import { flowchart } from "../mermaid.ts";
import { isShown, type Sheet } from "../sheet.ts";
import { caseTable, entryParagraphs } from "./text.ts";

const ICONS = { passed: "✅", failed: "❌", unknown: "⚠️" };

/** GitHub refuses a comment of more than 65,536 characters. The picture and three blocks of text share them. */
const BLOCK_SIZE = 14_000;
const MAX_LINKS = 40;

/** Names from a trace stand only in fenced blocks, where they cannot be markup, a link or a mention. */
function fenced(language: string, text: string): string[] {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return [fence + language, text.trimEnd(), fence];
}

function textBlock(blocks: string[][]): string[] {
  const text = paragraphs(...blocks);
  if (text.trim() === "") return [];
  if (text.length <= BLOCK_SIZE) return fenced("text", text);
  const cut = text.lastIndexOf("\n", BLOCK_SIZE) + 1;
  return fenced("text", `${text.slice(0, cut)}… and ${counted(text.slice(cut).split("\n").length - 1, "more line")}`);
}

function picture({ topology = [] }: Sheet): string[][] {
  const changed = topology.filter(({ change }) => change);
  if (changed.length === 0) return [];
  const shown = [...changed, ...topology.filter(({ change }) => !change)].slice(0, MAX_LINKS);
  while (flowchart(shown).length > BLOCK_SIZE) shown.pop();
  const rest = topology.length - shown.length;
  return [fenced("mermaid", flowchart(shown)), rest > 0 ? [`The picture leaves out ${counted(rest, "link")}.`] : []];
}

/** For a pull-request comment: what is wrong first, and the rest folded away. A blank line ends it, so that more can be appended. */
export function toMarkdown(sheet: Sheet): string {
  const { review } = sheet;
  const entries = review ? [] : sheet.entries.filter(isShown);
  const passed = textBlock(entryParagraphs(entries.filter(({ status }) => status === "passed")));
  const text = paragraphs(
    [`### ${ICONS[sheet.status]} otel-kg ${sheet.command}`],
    [`**${sheet.verdict}**`],
    textBlock(review?.paragraphs ?? entryParagraphs(entries.filter(({ status }) => status !== "passed"))),
    ...(review ? caseTable(review, true) : []),
    ...picture(sheet),
    textBlock(sheet.context),
    ...(passed.length > 0 ? [["<details><summary>What passed</summary>"], passed, ["</details>"]] : []),
  );
  return `${text}\n`;
}
