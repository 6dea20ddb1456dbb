/** Puts the findings of a comparison into its result. It judges nothing. */
import { append, compareNatural, compareText } from "../base/collections.ts";
import { summaryOf } from "../base/judgement.ts";
import { LINK_TARGETS, type Link, linkKey } from "../behaviour/topology.ts";
import { type CaseRecord, sessionsSeen } from "./case-record.ts";
import { causesOf } from "./causes.ts";
import { checksOf } from "./checks.ts";
import type { Finding } from "./finding.ts";
import type { Pair } from "./gate/table.ts";
import type { CaseResult, Cause, CheckName, CompareResult, LinkChange } from "./result.ts";
import { notesOnSettings } from "./settings.ts";
import { isAgainstOneGraph, type Sides } from "./sides.ts";
import { statsOf, statsOfRanges } from "./stats.ts";
import { totalsOf } from "./totals.ts";

const CHECKS: CheckName[] = [
  "agent_coverage",
  "tool_coverage",
  "model_coverage",
  "node_distribution",
  "edge_distribution",
  "call_depth",
  "delegation_topology",
  "trajectory",
  "failures",
  "token_usage",
];

const CLOCK_NOTE =
  "only stated handoffs are compared: agent calls lie too close for the clock to order them; give mock models a delay of 5 ms";
const SOME_CASES_NOTE = "to judge only some cases, name them with --case, or with the option cases";
const VERSION_1_NOTE =
  "the baseline has version 1, so anything outside its ranges fails, also by chance; save it again for the statistical gate";

/** The figures that checks give whether they pass or not. */
function figures(sides: Sides, pairs: Pair[]): Finding[] {
  const { mode, tokenTolerance: tolerance } = sides.settings;
  const note = (
    check: CheckName,
    details: Finding["details"],
    cases?: Finding["cases"],
    messages: string[] = [],
  ): Finding => ({ check, status: "note", subject: check, text: "", messages, details, cases });
  return [
    note("trajectory", { mode }),
    ...(sides.maker.options.unordered ? [note("delegation_topology", {}, undefined, [CLOCK_NOTE])] : []),
    ...pairs.flatMap(({ name, reference, candidate }) => {
      const [before, now] = [totalsOf([reference.record]), totalsOf([candidate.record])];
      const unit = name === undefined && before.sessions === now.sessions ? before.sessions : 1;
      const tokens = {
        reference: (unit * before.tokens) / before.sessions,
        candidate: (unit * now.tokens) / now.sessions,
        tolerance,
      };
      return [
        note("call_depth", { reference: before.depth, candidate: now.depth }, [name]),
        note("token_usage", tokens, [name]),
      ];
    }),
  ];
}

function caseResults(sides: Sides, causes: Cause[]): CaseResult[] {
  const { baseline, records, expected } = sides;
  if (baseline.caseKey === undefined) return [];
  const byCase = new Map<string | undefined, Cause[]>();
  for (const cause of causes) for (const name of cause.cases) append(byCase, name, cause);
  const before = new Map(
    baseline.cases.map((each) => [each.case, "behaviours" in each ? sessionsSeen(each) : each.runs]),
  );
  const now = new Map(records.map((record) => [record.case, sessionsSeen(record)]));
  return [...new Set([...expected, ...now.keys()] as string[])].sort(compareNatural).map((name) => ({
    case: name,
    status: byCase.get(name)?.[0]?.status ?? "passed",
    reference_sessions: before.get(name) ?? 0,
    candidate_sessions: now.get(name) ?? 0,
    causes: [...new Set(byCase.get(name)?.map(({ subject }) => subject))],
  }));
}

/** The candidate's links. Those that a finding names are marked, and so are those of an agent that came or went. */
function topology(sides: Sides, findings: Finding[], pairs: Pair[]): LinkChange[] {
  const { records, maker } = sides;
  const linksOf = (side: CaseRecord[]): Link[] => [...totalsOf(side, (label) => maker.labelOf(label)).links.values()];
  const links = new Map<string, LinkChange>();
  const mark = (marked: LinkChange[], change?: LinkChange["change"]): void => {
    for (const { kind, from, to, inferred } of marked)
      links.set(linkKey({ kind, from, to }), {
        kind,
        from,
        to,
        ...(inferred && { inferred }),
        ...(change && { change }),
      });
  };
  const [before, now] = [linksOf(pairs.map(({ reference }) => reference.record)), linksOf(records)];
  mark(now);
  for (const { status, check, details = {} } of findings) {
    if (status !== "changed") continue;
    const touches =
      (names: string[] = []) =>
      ({ kind, from, to }: Link): boolean =>
        (check === "agent_coverage" && names.includes(from)) ||
        (check === `${LINK_TARGETS[kind]}_coverage` && names.includes(to));
    mark([...before.filter(touches(details.missing)), ...(details.removed ?? [])], "removed");
    mark([...now.filter(touches(details.extra)), ...(details.added ?? [])], "added");
  }
  return [...links].sort(([a], [b]) => compareText(a, b)).map(([, link]) => link);
}

export function resultOf(sides: Sides, pairs: Pair[], findings: Finding[], ownNotes: string[]): CompareResult {
  const { baseline, candidate, only, records, expected, maker } = sides;
  const known = new Set(expected);
  const subjects = records
    .filter((record) => known.has(record.case))
    .map((record) => ({
      case: record.case,
      session: record.behaviours.map((group) => candidate.examples.get(group)?.session).find(Boolean),
    }));
  const names = CHECKS.filter((name) => name !== "edge_distribution" || isAgainstOneGraph(sides));
  if ("scoreKey" in baseline && baseline.scoreKey) names.push("score");
  const causes = causesOf(findings);
  const notes = [
    ...notesOnSettings(pairs),
    ...ownNotes,
    ...findings.flatMap(({ isNoted, subject, text }) => (isNoted ? `${subject} ${text}` : [])),
    ...(2 * records.length < expected.length ? [SOME_CASES_NOTE] : []),
    ...(maker.options.unordered ? [CLOCK_NOTE] : []),
    ...(baseline.baselineVersion === 1 ? [VERSION_1_NOTE] : []),
  ];
  const isExpected = (each: { case?: string }): boolean => known.has(each.case);
  return {
    ...summaryOf(checksOf([...findings, ...figures(sides, pairs)], subjects, names)),
    causes,
    cases: caseResults(sides, causes),
    notes,
    topology: maker.options.unrecorded.has("owners") ? [] : topology(sides, findings, pairs),
    reference_stats:
      baseline.baselineVersion === 1
        ? statsOfRanges(baseline.cases.filter(isExpected), baseline.runs)
        : statsOf(baseline.cases.filter(isExpected), baseline.runs, sides.pricing, only?.types),
    candidate_stats: statsOf(
      records,
      records.reduce((most, { runs }) => Math.max(most, runs), 1),
      sides.pricing,
      candidate.types,
    ),
  };
}
