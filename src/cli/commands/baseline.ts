import type { Command } from "commander";
import { checkOptions } from "../../base/check.ts";
import { compareText, increment, sum } from "../../base/collections.ts";
import { OptionsError } from "../../base/errors.ts";
import { counted, printable } from "../../base/text.ts";
import { argumentsOf, assertSessions, baselineToKeep, updateOptionsSchema } from "../../compare/baseline.ts";
import { baselineText, readBaseline, type SessionBaseline, writeBaseline } from "../../compare/baseline-file.ts";
import { sessionsKept, sessionsSeen } from "../../compare/case-record.ts";
import { percent, subjectOf } from "../../compare/describe.ts";
import { withoutArguments } from "../../compare/labels.ts";
import type { Observation } from "../../compare/observation.ts";
import { compareOptionsSchema } from "../../compare/options.ts";
import { sensitivityOf } from "../../compare/sensitivity.ts";
import { assertOneStdin } from "../../pipeline/input.ts";
import { type BaselineFacts, baselineLines } from "../../report/baseline-text.ts";
import { paragraphs } from "../../report/lines.ts";
import { type BaselineFlags, baselineOptions, observeRuns, withKeysOf } from "../comparing.ts";
import { assertNotAnInput, outputFile } from "../destination.ts";
import { repeatable, threadsOption, wholeNumber, withExamples, withInputOptions } from "../options.ts";
import { print, say, tell } from "../output.ts";
import { commandRunner, type RecordingFlags, recordingsOption } from "../recording.ts";

interface Flags extends BaselineFlags, RecordingFlags {
  output: string;
  runs?: number;
  from?: string;
  relearn?: string[];
  drop?: string[];
}

function factsOf(baseline: SessionBaseline): BaselineFacts {
  const { cases, caseKey } = baseline;
  const [uses, kept] = [new Map<string, number>(), sum(cases.map(sessionsKept))];
  for (const { agents, sessions } of cases.flatMap(({ behaviours }) => behaviours))
    for (const label of new Set(agents.flatMap(({ path }) => path.flat().map(withoutArguments))))
      increment(uses, label, sessions.length);
  return {
    ...sensitivityOf(baseline, compareOptionsSchema.parse({})),
    cases: caseKey === undefined ? undefined : cases.length,
    sessionsSeen: sum(cases.map(sessionsSeen)),
    sessionsKept: kept,
    uses: [...uses]
      .sort(([a, x], [b, y]) => y - x || compareText(a, b))
      .map(([label, count]) => [subjectOf(label), percent(count / kept)]),
  };
}

function assertUsage(inputs: string[], { runs, from, relearn, recordings }: Flags): void {
  if (inputs.length === 0 && from === undefined)
    throw new OptionsError("give the files of good runs, or --runs N and a command after --");
  if (relearn && from === undefined) throw new OptionsError("--relearn changes a baseline, so it needs --from");
  if (runs === undefined && recordings !== undefined)
    throw new OptionsError("--recordings keeps the runs of a command, so it needs --runs");
  if (runs === undefined && process.argv.includes("--"))
    throw new OptionsError("to run a command, say how often with --runs N");
}

async function run(inputs: string[], flags: Flags): Promise<void> {
  const { output, from, relearn, drop, warnOnly } = flags;
  assertUsage(inputs, flags);
  const options = { toolArguments: flags.toolArgument, optionalTools: flags.optionalTool, warnOnly, relearn, drop };
  const update = checkOptions(updateOptionsSchema, options, "baseline");
  const earlier = from === undefined ? undefined : await readBaseline(from);
  if (earlier) assertSessions(earlier, "--from");
  const reading = earlier ? { ...flags, ...withKeysOf(earlier, from as string, flags) } : flags;
  const toolArguments = earlier ? argumentsOf(earlier, update.toolArguments) : (update.toolArguments ?? {});
  let runs: Observation[] = [];
  if (flags.runs === undefined) {
    assertOneStdin([...inputs, from ?? ""]);
    await assertNotAnInput([output], inputs);
    runs = await observeRuns(inputs, reading, toolArguments);
  } else {
    const runCommand = commandRunner(inputs, reading, toolArguments, from);
    while (runs.length < flags.runs) {
      say(`run ${runs.length + 1} of ${flags.runs}`);
      runs.push(await runCommand(relearn));
    }
  }
  const baseline = baselineToKeep(runs, update, earlier);
  await (output === "-" ? print([await baselineText(baseline)]) : writeBaseline(baseline, output));
  const heading = `Wrote a baseline of ${counted(baseline.runs, "run")} to ${output === "-" ? "standard output" : printable(output)}`;
  tell(paragraphs([heading, ...baselineLines(factsOf(baseline))]));
}

export function addBaseline(program: Command): void {
  const command = program
    .command("baseline")
    .description("save what good runs did, for diff and test")
    .argument("[run...]", "one file of spans or one graph document for each run; with --runs, the command after --")
    .requiredOption("-o, --output <file>", "where to write the baseline", outputFile)
    .option("--runs <count>", "run the command this many times, and record each run", wholeNumber(1))
    .addOption(recordingsOption())
    .addOption(threadsOption())
    .option("--from <baseline>", "start from this baseline, and add the runs to it")
    .option(
      "--relearn <case>",
      "with --from: replace this case by the new runs, and change no other (repeatable)",
      repeatable,
    )
    .option("--drop <case>", "leave this case out (repeatable)", repeatable)
    .action(run);
  for (const option of baselineOptions()) command.addOption(option);
  withExamples(
    withInputOptions(command),
    "otel-kg baseline --runs 5 --case-key test.case -o baseline.json -- python suite.py",
    "otel-kg baseline runs/*.jsonl -o baseline.json",
    "otel-kg baseline --from baseline.json --relearn refund --runs 5 -o baseline.json -- python suite.py",
  );
}
