import { groupBy, sum } from "../base/collections.ts";
import { counted, figure, printable, quoted, shown } from "../base/text.ts";
import { costText } from "../behaviour/cost/wording.ts";
import type { Cause, CompareResult, RunStats } from "../compare/result.ts";
import { labelled, shortened } from "./lines.ts";
import { entryOf, type Sheet, statusOf } from "./sheet.ts";
import { type Block, type Cell, named } from "./table.ts";

function sideLines(side: string, file: string, stats: RunStats): string[] {
  const calls = (byName: Record<string, number>, kind: string): string =>
    counted(Math.round(sum(Object.values(byName))), `${kind} call`);
  const figures = [
    counted(stats.sessions, "session"),
    calls(stats.agents, "agent"),
    calls(stats.models, "model"),
    calls(stats.tools, "tool"),
    counted(stats.total_tokens, "token"),
    `${figure(stats.failed_calls)} failed`,
  ].join(", ");
  const typical = stats.runs > 1 ? `${counted(stats.runs, "run")}, on average ` : "";
  const cost = stats.cost ? costText(stats.cost) : "unknown: the baseline holds no tokens by model";
  return labelled(side, [printable(file), typical + figures, `cost ${cost}`]).map((line) => line.slice(2));
}

const MAX_CAUSES = 20;
/** With names of 100 characters, the table still fits a pull-request comment beside the other blocks. */
const MAX_CASES = 40;
const MAX_CAUSES_OF_CASE = 2;

export function causeLine({ subject, message, cases, session, span_id }: Cause): string {
  const place =
    span_id === undefined ? (session === undefined ? "" : `session ${shown(session)}`) : `span ${shown(span_id)}`;
  const where = cases.length === 1 ? `case ${quoted(cases[0])}` : cases.length > 1 ? counted(cases.length, "case") : "";
  return [`${subject}: ${message}`, where, place].filter(Boolean).join("; ");
}

function blocksOf({ causes, notes, cases }: CompareResult): Block[] {
  const marked = (mark: string, lines: string[]): string[] =>
    shortened(lines, MAX_CAUSES).map((line) => `${mark.padEnd(13)}${line}`);
  const byStatus = [...groupBy(causes, ({ status }) => status)];
  const order = [...byStatus.map(([status]) => status), "passed"];
  const listed = cases.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
  const passed = cases.filter(({ status }) => status === "passed").length;
  const shownCases = listed.slice(
    0,
    cases.length <= MAX_CASES / 2 ? cases.length : Math.min(MAX_CASES, cases.length - passed),
  );
  const rest = cases.length - shownCases.length;
  const rows = shownCases.map((each): Cell[] => [
    named(shown(each.case)),
    each.status,
    each.reference_sessions,
    each.candidate_sessions,
    each.causes.length > 0 ? shortened(each.causes, MAX_CAUSES_OF_CASE).map((name) => ({ name })) : null,
  ]);
  const leftOut =
    rest === passed
      ? `${counted(rest, shownCases.length > 0 ? "other case" : "case")} passed.`
      : `Of ${counted(rest, "other case")}, ${figure(passed)} passed.`;
  return [
    { paragraphs: [byStatus.flatMap(([status, own]) => marked(status, own.map(causeLine))), marked("note", notes)] },
    { table: [["case", "result", "references", "sessions", "causes"], ...rows] },
    { line: rest > 0 ? [leftOut] : [] },
  ];
}

function verdictOf({ causes }: CompareResult, status: Sheet["status"], command: string): string {
  const count = (wanted: Cause["status"]): number => causes.filter((cause) => cause.status === wanted).length;
  if (status === "failed")
    return `FAILED: ${counted(count("changed"), "change")}. If that is intended, update the baseline.`;
  if (status === "unknown") return "NOT JUDGED: some of this could not be compared, and the rest shows no change.";
  const open = [
    count("unconfirmed") > 0 && `${figure(count("unconfirmed"))} unconfirmed`,
    count("warning") > 0 && counted(count("warning"), "warning"),
  ].filter(Boolean);
  const advice =
    count("unconfirmed") > 0
      ? ` More references${command === "test" ? "" : ", or the reruns of otel-kg test,"} would tell.`
      : "";
  return open.length > 0 ? `PASSED: no confirmed change, ${open.join(", ")}.${advice}` : "PASSED: no change";
}

export function diffSheet(result: CompareResult, candidate: string, reference: string, command = "diff"): Sheet {
  const status = statusOf(result);
  const sides = [
    ...sideLines("reference", reference, result.reference_stats),
    ...sideLines("candidate", candidate, result.candidate_stats),
  ];
  return {
    command,
    status,
    context: [sides],
    entries: result.checks.map(entryOf),
    blocks: blocksOf(result),
    verdict: verdictOf(result, status, command),
    topology: result.topology,
    result,
  };
}
