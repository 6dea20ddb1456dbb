import { existsSync } from "node:fs";
import type { Command } from "commander";
import { OptionsError } from "../../base/errors.ts";
import { type InputFlags, readWith } from "../input.ts";
import {
  type ContentFlag,
  choice,
  contentOption,
  FILES_HELP,
  wholeNumber,
  withExamples,
  withInputOptions,
} from "../options.ts";
import { print, printSheet } from "../output.ts";

interface Flags extends InputFlags, ContentFlag {
  format: "text" | "json";
  span?: string;
  limit?: number;
}

/** The last of several arguments is the span, unless it names an input. */
function split(args: string[], flagged: string | undefined): [files: string[], span: string | undefined] {
  const last = args.at(-1) as string;
  const isInput = flagged !== undefined || args.length === 1 || last === "-" || existsSync(last);
  return isInput ? [args, flagged] : [args.slice(0, -1), last];
}

async function run(args: string[], flags: Flags): Promise<void> {
  const [files, span] = split(args, flags.span);
  const { limit, content, format } = flags;
  if (span === "") throw new OptionsError("the span is empty; leave it out to explain the failed sessions");
  if (span !== undefined && limit !== undefined)
    throw new OptionsError("--limit counts failed sessions, so it cannot be given with a span");
  const { explainInput } = await import("../../pipeline/explain-input.ts");
  const result = await readWith(files, flags, (origins, options) =>
    explainInput(origins, options, { span, limit, content }),
  );
  if (format === "json") return printSheet({ result }, format);
  const { whyText } = await import("../../report/why.ts");
  await print([whyText(result, span === undefined)]);
}

export function addWhy(program: Command): void {
  const command = program
    .command("why")
    .description(
      "explain a call or a failed session: who asked for it, where its arguments came from, what failed first",
    )
    .usage("[options] <file...> [span]")
    .argument(
      "<file...>",
      `${FILES_HELP}. After them, a call's span id (or its start) or node id, or a session's id or trace id; without one, the failed sessions`,
    )
    .option("--span <id>", "give the span this way if a file has the same name")
    .option("--limit <count>", "how many failed sessions to explain (default: 5)", wholeNumber(1))
    .addOption(choice("--format <format>", "how to print the result", ["text", "json"]))
    .addOption(contentOption("none"))
    .action(run);
  withExamples(withInputOptions(command), "otel-kg why spans.jsonl", "otel-kg why spans.jsonl 2c469a38 --content full");
}
