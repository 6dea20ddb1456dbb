import { counted } from "../../base/text.ts";
import { flowchart } from "../mermaid.ts";
import { isShown, type Sheet } from "../sheet.ts";
import { type Block, blockPieces, FENCED_SIZE, fenced } from "../table.ts";
import { entryBlock } from "./text.ts";

const ICONS = { passed: "✅", failed: "❌", unknown: "⚠️" };
const MAX_LINKS = 40;

const lines = (...texts: string[]): Block[] => texts.map((text) => ({ line: [text] }));

function picture(topology: Sheet["topology"] = []): Block[] {
  const changed = topology.filter(({ change }) => change);
  if (changed.length === 0) return [];
  const shown = [...changed, ...topology.filter(({ change }) => !change)].slice(0, MAX_LINKS);
  while (flowchart(shown).length > FENCED_SIZE) shown.pop();
  const rest = topology.length - shown.length;
  return lines(fenced("mermaid", flowchart(shown)), rest > 0 ? `The picture leaves out ${counted(rest, "link")}.` : "");
}

/** A verdict is for a pull-request comment: what is wrong first, the rest folded away, and a blank line so that more can follow. */
export function* markdownPieces(sheet: Partial<Sheet>): Generator<string> {
  const { status, blocks, context = [], entries = [] } = sheet;
  const shown = blocks ? [] : entries.filter(isShown);
  const passed = shown.filter(({ status }) => status === "passed");
  yield* blockPieces(
    true,
    status ? lines(`### ${ICONS[status]} otel-kg ${sheet.command}`, `**${sheet.verdict}**`) : [],
    blocks ?? [entryBlock(shown.filter(({ status }) => status !== "passed"))],
    [...picture(sheet.topology), { paragraphs: context }],
    passed.length > 0
      ? [...lines("<details><summary>What passed</summary>"), entryBlock(passed), ...lines("</details>")]
      : [],
  );
  if (status) yield "\n";
}
