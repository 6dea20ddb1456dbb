import type { Command } from "commander";
import { compareText } from "../../base/collections.ts";
import { OptionsError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { numberIn, textIn } from "../../behaviour/run.ts";
import { recordsOf, turnTotals } from "../../evaluate/turns.ts";
import { partsOf } from "../../pipeline/input.ts";
import { type SessionTurns, turnBlocks } from "../../report/steps.ts";
import { type InputFlags, readInput } from "../input.ts";
import { type BlocksFlag, blocksFormatOption, FILES_HELP, withExamples, withInputOptions } from "../options.ts";
import { printSheet } from "../output.ts";

async function run(files: string[], flags: InputFlags & BlocksFlag & { session?: string }): Promise<void> {
  const found: [start: number, SessionTurns][] = [];
  for (const part of partsOf(await readInput(files, flags, "none"))) {
    for (const each of part.sessions) {
      const session = textIn(each.node.sessionId) ?? "";
      if (session !== (flags.session ?? session)) continue;
      const turns = recordsOf(each);
      found.push([numberIn(each.node.startTime) ?? 0, { session, turns, totals: turnTotals(turns) }]);
    }
  }
  if (found.length === 0)
    throw new OptionsError(`there is no session${flags.session === undefined ? "" : ` ${quoted(flags.session)}`}`);
  const sessions = found
    .sort((a, b) => a[0] - b[0] || compareText(a[1].session, b[1].session))
    .map(([, session]) => session);
  const totals = turnTotals(sessions.flatMap(({ turns }) => turns));
  const all = [
    "All: ",
    totals.turns,
    " turns, ",
    totals.tool_calls,
    " tool calls, ",
    totals.input_tokens,
    " tokens in, ",
    totals.output_tokens,
    " out",
  ];
  await printSheet(
    {
      blocks: [...sessions.flatMap(turnBlocks), ...(sessions.length > 1 ? [{ line: all }] : [])],
      result: { sessions, totals },
    },
    flags.format,
  );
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
