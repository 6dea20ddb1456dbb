import { join } from "node:path";
import type { Command } from "commander";
import { isFolder, isSameFolder } from "../../base/folder.ts";
import { printable } from "../../base/text.ts";
import { replaceFile } from "../../base/write-file.ts";
import type { Evaluation } from "../../evaluate/score/evaluate.ts";
import { assertOneStdin } from "../../pipeline/input.ts";
import { toCsv } from "../../report/csv.ts";
import { csvRows, reportBlocks, summaryBlocks } from "../../report/evaluation.ts";
import { SHEET_FORMATS } from "../../report/formats/index.ts";
import { TRACES_FOLDER } from "../../spans/run-files.ts";
import { assertNotAnInput, outputFolder } from "../destination.ts";
import { EXIT } from "../exit.ts";
import { type BlocksFlag, parseNumber, withExamples } from "../options.ts";
import { printSheet, say, tell } from "../output.ts";
import { saveRun } from "../save-run.ts";
import { loadEvaluator, RUN_HELP, readRuns, type ScoringFlags, withScoringOptions } from "../scoring.ts";

interface Flags extends ScoringFlags, BlocksFlag {
  output?: string;
  minScore?: number;
}

const RESULTS: Record<string, (evaluation: Evaluation) => Iterable<string> | Promise<string[]>> = {
  "task_results.csv": async (evaluation) => [await toCsv(csvRows(evaluation))],
  "summary_metrics.json": ({ summary }) => SHEET_FORMATS.json({ result: summary }),
  "evaluation_report.md": (evaluation) => SHEET_FORMATS.markdown({ blocks: reportBlocks(evaluation) }),
};

async function run(runs: string[], flags: Flags, command: Command): Promise<void> {
  const { output, tasks, classifier, scorer } = flags;
  assertOneStdin(runs);
  const evaluate = await loadEvaluator(flags, command);
  const traces = await readRuns(runs, flags);
  const evaluation = await evaluate(runs, traces);
  if (output !== undefined) {
    const results = Object.keys(RESULTS).map((name) => join(output, name));
    await assertNotAnInput(results, [
      ...runs,
      classifier,
      scorer,
      tasks && (await isFolder(tasks)) ? undefined : tasks,
    ]);
    // A run that is scored in its own folder has its traces there already.
    const isSaved =
      runs.length === 1 &&
      (await isSameFolder(runs[0] as string, output)) &&
      (await isFolder(join(output, TRACES_FOLDER)));
    if (!isSaved) await saveRun(output, traces, runs, true);
    for (const [name, text] of Object.entries(RESULTS)) await replaceFile(join(output, name), await text(evaluation));
    tell(`Wrote the results${isSaved ? "" : " and the step traces"} to ${printable(output)}\n`);
  }
  await printSheet({ blocks: summaryBlocks(evaluation), result: evaluation }, flags.format);
  if (evaluation.summary.score >= (flags.minScore ?? 0) - 1e-9) return;
  say(`the mean score, ${evaluation.summary.score.toFixed(3)}, is below --min-score ${flags.minScore}`);
  process.exitCode = EXIT.found;
}

export function addEval(program: Command): void {
  const command = program
    .command("eval")
    .description("score the tasks of a run, and say why the failed ones failed")
    .argument("<run...>", `${RUN_HELP}; sessions with one task id are trials of that task`)
    .option("-o, --output <folder>", "write the results, a report and the step traces there", outputFolder)
    .option("--min-score <score>", "exit with 1 if the mean score is lower", parseNumber)
    .action(run);
  withExamples(
    withScoringOptions(command),
    "otel-kg eval runs/react --gold gold --tasks tasks.yaml -o results",
    "otel-kg eval trials.jsonl --case-key test.case --score-key test.score",
    "otel-kg eval monday.jsonl tuesday.jsonl --scorer scorer.mjs",
  );
}
