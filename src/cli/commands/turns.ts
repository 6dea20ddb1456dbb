import type { Command } from "commander";
import { compareText } from "../../base/collections.ts";
import { OptionsError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { numberIn, textIn } from "../../behaviour/run.ts";
import { recordsOf, totalsAfter, turnTotals } from "../../evaluate/turns.ts";
import { partsOf } from "../../pipeline/input.ts";
import { listing } from "../../report/listing.ts";
import { turnBlocks, withTotals } from "../../report/steps.ts";
import { type InputFlags, readInput } from "../input.ts";
import { type BlocksFlag, blocksFormatOption, FILES_HELP, withExamples, withInputOptions } from "../options.ts";
import { printSheet } from "../output.ts";

type Place = [start: number, session: string];

const compare = (a: Place, b: Place): number => a[0] - b[0] || compareText(a[1], b[1]);

async function run(files: string[], flags: InputFlags & BlocksFlag & { session?: string }): Promise<void> {
  const listed = listing(flags.format, compare);
  let totals = turnTotals([]);
  let last: Place | undefined;
  for (const part of partsOf(await readInput(files, flags, "none"))) {
    for (const each of part.sessions) {
      const session = textIn(each.node.sessionId) ?? "";
      if (session !== (flags.session ?? session)) continue;
      const [turns, place] = [recordsOf(each), [numberIn(each.node.startTime) ?? 0, session] as Place];
      const own = turnTotals(turns);
      listed.add(place, { session, turns, totals: own }, () => turnBlocks(session, turns, own));
      // Sessions come in any order, and the stop reason of all is that of the last.
      if (turns.length > 0 && compare(place, last ?? place) >= 0) last = place;
      totals = { ...totalsAfter(totals, turns), stop_reason: (last === place ? own : totals).stop_reason };
    }
  }
  if (listed.size() === 0)
    throw new OptionsError(`there is no session${flags.session === undefined ? "" : ` ${quoted(flags.session)}`}`);
  const blocks = listed.size() > 1 ? withTotals(listed.blocks(), totals) : listed.blocks();
  await printSheet({ blocks, result: { sessions: listed.items(), totals } }, flags.format);
}

export function addTurns(program: Command): void {
  const command = program
    .command("turns")
    .description("list each model call with its stop reason, tools and tokens")
    .argument("<file...>", FILES_HELP)
    .option("--session <id>", "only this session")
    .addOption(blocksFormatOption())
    .action(run);
  withExamples(withInputOptions(command), "otel-kg turns spans.jsonl --format json");
}
