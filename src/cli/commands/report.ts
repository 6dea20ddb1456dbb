import { basename } from "node:path";
import type { Command } from "commander";
import { OptionsError } from "../../base/errors.ts";
import { labelOfFiles, printable } from "../../base/text.ts";
import { replaceFile } from "../../base/write-file.ts";
import { Pricing } from "../../behaviour/cost/pricing.ts";
import { Comparison } from "../../compare/comparison.ts";
import { joinObservations, Observer } from "../../compare/observation.ts";
import { assertOneStdin } from "../../pipeline/input.ts";
import { otherSpansOf } from "../../pipeline/other-spans.ts";
import type { Part } from "../../pipeline/parts.ts";
import { verifyInput } from "../../pipeline/verify-input.ts";
import { diffSheet } from "../../report/diff-sheet.ts";
import { findingsIn, verifySheet } from "../../report/verify-sheet.ts";
import type { VerifyReport } from "../../verify/report.ts";
import { type ComparingFlags, comparingFlagIn, readReference, withComparingOptions } from "../comparing.ts";
import { assertNotAnInput, outputFile } from "../destination.ts";
import { readWith } from "../input.ts";
import {
  type ContentFlag,
  contentOption,
  FILES_HELP,
  type VerifyFlags,
  withExamples,
  withInputOptions,
  withVerifyOptions,
} from "../options.ts";
import { exitWith, print, say } from "../output.ts";

interface Flags extends ComparingFlags, ContentFlag, VerifyFlags {
  output: string;
  against?: string[];
}

async function run(files: string[], flags: Flags, command: Command): Promise<void> {
  const { output, against = [], shapes, strict } = flags;
  const idle = against.length === 0 && comparingFlagIn(command);
  if (idle) throw new OptionsError(`options such as ${idle} say how to compare, so they need --against`);
  assertOneStdin([...files, ...against]);
  await assertNotAnInput([output], [...files, ...against, ...(shapes ?? [])]);
  const { artifactsIn, pageHtml, pageSession, SessionPool, withRecordedIds } = await import(
    "../../report/html/index.ts"
  );
  const comparison = against.length > 0 ? await readReference(against, { ...flags, strict: false }) : undefined;
  const observer =
    comparison &&
    new Observer({
      name: labelOfFiles(files),
      toolArguments: comparison.toolArguments,
      countsTypes: false,
      lineage: comparison.flags.lineage,
      namesSessions: true,
    });
  const [pool, hasContent] = [new SessionPool(), flags.content === "full"];
  const pricing = new Pricing(flags.prices);
  const see = (part: Part, report: VerifyReport): void => {
    observer?.add(part);
    const severities = new Map<unknown, number>();
    const findings = findingsIn(report);
    const sessions = new Map<unknown, unknown>(
      findings.length > 0 ? part.graph().nodes.map(({ id, sessionId }) => [id, sessionId]) : [],
    );
    for (const { node_id, severity } of findings) {
      const session = sessions.get(node_id);
      severities.set(session, Math.max(severities.get(session) ?? 0, severity === "violation" ? 2 : 1));
    }
    const options = { withContent: hasContent, pricing, artifacts: artifactsIn(part.graph(), hasContent) };
    for (const session of part.sessions)
      pool.add(
        withRecordedIds(pageSession(session, options), session, otherSpansOf(session)),
        severities.get(session.node.sessionId) ?? 0,
      );
  };
  const content = hasContent || comparison?.reference.baseline.toolArguments ? "full" : "none";
  const verification = await readWith(files, comparison?.flags ?? flags, (origins, options) =>
    verifyInput(origins, { ...options, content, lineage: true, prices: flags.prices }, { shapes, strict }, see),
  );
  const compared =
    comparison &&
    observer &&
    new Comparison(joinObservations([observer.finish()]), comparison.reference, comparison.settings);
  const result = compared?.result();
  // A page gets passed around, so it names files without their folders.
  const short = (paths: string[]): string => labelOfFiles(paths.map((path) => basename(path)));
  const html = pageHtml({
    title: short(files),
    hasContent,
    verification,
    pool,
    diff: compared && result && { result, explanation: compared.explanation(), against: short(against) },
  });
  await (output === "-" ? print([html]) : replaceFile(output, [html]));
  const sheets = [verifySheet(verification), ...(result ? [diffSheet(result, "", "")] : [])];
  for (const sheet of sheets) say(`${sheet.command} ${sheet.verdict}`);
  if (output !== "-") say(`wrote ${printable(output)}${pool.holdsText ? ", which holds recorded text" : ""}`);
  exitWith(sheets);
}

export function addReport(program: Command): void {
  const command = program
    .command("report")
    .description("write one HTML page that shows a run, its findings and what changed")
    .argument("<file...>", FILES_HELP)
    .requiredOption("-o, --output <file>", "where to write the page", outputFile)
    .option("--against <reference...>", "a baseline or good runs to compare with, as diff does")
    .addOption(contentOption("none"))
    .action(run);
  withExamples(
    withInputOptions(withComparingOptions(withVerifyOptions(command))),
    "otel-kg report spans.jsonl --against baseline.json -o run.html",
  );
}
