/** Findings that need no statistics: what is missing, what cannot be judged, and what a mode demands. */
import { sum } from "../base/collections.ts";
import { counted, figure, printable, quoted } from "../base/text.ts";
import type { Unknown } from "../behaviour/unknowns.ts";
import { type CaseRecord, censusOf, sessionsKept, sessionsSeen } from "./case-record.ts";
import { findingOfDivergence } from "./departures.ts";
import { type Finding, lackedByNorm, notJudged } from "./finding.ts";
import { allowedDirection } from "./gate/limits.ts";
import type { Pair } from "./gate/table.ts";
import { divergenceOf, knownPaths, type PathMode } from "./paths.ts";
import type { Sides } from "./sides.ts";
import { totalsOf } from "./totals.ts";
import type { AgentWork, Measures } from "./trial.ts";
import { compareTypes } from "./type-counts.ts";

/** In traffic, a window cuts some traces at its edges. So small a share of sessions cannot hide a change that is large enough to fail. */
const NEGLIGIBLE = 0.01;

const UNKNOWN_WORDS: Record<Unknown["kind"], string> = {
  unplaced: "spans that may be calls, but that no handler recognises",
  lost: "spans whose parent is missing",
  unreadable: "unreadable rows",
  request: "responses that asked for a tool which has no span",
  dropped: "spans with dropped attributes or events",
};

/** A candidate that may hide calls is not judged. Neither is any, where all its references may. */
export function hiddenCalls(
  record: CaseRecord,
  side: "candidate" | "reference",
  { candidate, settings }: Sides,
): Finding[] {
  const groups = record.behaviours.filter(({ unknown }) => unknown);
  const share = sum(groups.map(({ sessions }) => sessions.length)) / sessionsKept(record);
  const [group] = groups;
  if (!group || (settings.mode === "traffic" ? share <= NEGLIGIBLE : side === "reference" && share < 1)) return [];
  const example = side === "candidate" ? candidate.examples.get(group) : undefined;
  const text = `the ${side} has ${UNKNOWN_WORDS[group.unknown?.[0] ?? "lost"]}`;
  const messages = [`not comparable: ${text}${example?.unknown ? `: ${example.unknown}` : ""}`];
  return [
    {
      ...notJudged("node_distribution", `${text}; otel-kg verify lists them`, [record.case]),
      subject: "unknown calls",
      messages,
      session: example?.session,
    },
  ];
}

export function caseCoverage({ baseline, candidate, records, expected, warnOnly }: Sides): Finding[] {
  const [ran, known] = [new Set(records.map((record) => record.case)), new Set(expected)];
  if (baseline.caseKey === undefined && ran.size > 0) return [];
  const base = { check: "case_coverage", subject: "new case" } as const;
  const missing = expected.filter((name) => !ran.has(name));
  const added = [...ran].filter((name) => !known.has(name));
  return [
    { ...base, status: "note", text: "", messages: [] },
    ...missing.map(
      (name): Finding => ({
        ...base,
        status: warnOnly.has(name) ? "warning" : "changed",
        subject: "missing case",
        text: "it no longer runs",
        messages: [`case ${quoted(name)} no longer runs`],
        cases: [name],
        details: { missing: [name as string] },
      }),
    ),
    ...added.map(
      (name): Finding =>
        candidate.isBaseline
          ? {
              ...base,
              status: "changed",
              text: "only the new baseline has it",
              messages: [`case ${quoted(name)} is new`],
              cases: [name],
            }
          : {
              ...base,
              status: warnOnly.has(name) ? "warning" : "not judged",
              text: "no reference has it, so add it to the baseline",
              messages: [`case ${quoted(name)} is not judged, because no reference has it; add it to the baseline`],
              cases: [name],
            },
    ),
  ];
}

/** What a side does not record. Rows that were left out may hold any call, and under `strict` they fail. */
export function unrecorded({ candidate, baseline, records, maker, settings }: Sides): Finding[] {
  const isNegligible = (rows: number, side: string): boolean =>
    settings.mode === "traffic" &&
    rows <= NEGLIGIBLE * sum((side === "candidate" ? records : (baseline.cases as CaseRecord[])).map(sessionsSeen));
  const lacks = maker.options.unrecorded;
  const [tool] = [...candidate.lackingArguments].sort();
  const leftOut = Object.entries({ candidate: candidate.invalidRows, reference: baseline.invalidRows ?? 0 }).filter(
    ([, count]) => count > 0,
  );
  return [
    lacks.has("owners") && lackedByNorm("call_depth", "delegations"),
    lacks.has("handoffs") && lackedByNorm("delegation_topology", "handoffs or delegations"),
    lacks.has("owners") && lackedByNorm("trajectory", "owners of calls"),
    lacks.has("outcomes") && lackedByNorm("failures", "outcomes"),
    lacks.has("tokens") && lackedByNorm("token_usage", "token counts"),
    tool !== undefined && notJudged("trajectory", `the candidate records no whole arguments of tool ${quoted(tool)}`),
    ...leftOut.map(
      ([side, count]): Finding => ({
        check: "invalid_rows",
        status: settings.strict ? "changed" : isNegligible(count, side) ? "note" : "not judged",
        subject: `the ${side}`,
        isNoted: !settings.strict && isNegligible(count, side),
        text: `was read with ${counted(count, "unreadable row")} left out`,
      }),
    ),
  ].filter((finding) => finding !== false);
}

/** A measure that every reference records and the candidate does not. */
export function lostMeasures({ name, reference, candidate }: Pair, { baseline, maker }: Sides): Finding[] {
  const shareWith = ({ behaviours }: CaseRecord, key: keyof Measures): number => {
    const sessions = behaviours.flatMap((group) => group.sessions);
    return sessions.filter((each) => each[key] !== undefined).length / sessions.length;
  };
  const [scored, isScored] = [shareWith(reference.record, "score"), shareWith(candidate.record, "score")];
  const findings: Finding[] = [];
  if ("scoreKey" in baseline && ((scored === 1 && isScored < 1) || (scored > 0 && isScored === 0)))
    findings.push(
      notJudged("score", `the candidate has sessions without a number in ${quoted(baseline.scoreKey)}`, [name]),
    );
  const isUnmeasured =
    candidate.record.behaviours.some(({ unmeasured }) => unmeasured) && shareWith(candidate.record, "input") === 0;
  if (isUnmeasured && shareWith(reference.record, "input") === 1 && !maker.options.unrecorded.has("tokens"))
    findings.push({
      check: "token_usage",
      status: "changed",
      subject: "usage",
      text: "is no longer recorded",
      cases: [name],
    });
  return findings;
}

/** Without cases a run is a fixed piece of work, so it must have as many sessions as the references all have. */
export function sessionCount({ reference, candidate }: Pair, { settings }: Sides): Finding[] {
  const { record } = reference;
  if (record.case !== undefined || settings.mode === "traffic") return [];
  const counts = new Map<number, number>();
  for (const { run } of record.behaviours.flatMap(({ sessions }) => sessions))
    counts.set(run, (counts.get(run) ?? 0) + 1);
  const [before, now] = [sessionsSeen(record) / record.runs, sessionsSeen(candidate.record) / candidate.record.runs];
  const varies = record.omitted ? !Number.isInteger(before) : new Set(counts.values()).size > 1;
  if (varies || before === now) return [];
  const change = `${figure(before)} → ${figure(now)}`;
  const text = `${figure(before)} before, ${figure(now)} now; give --case-key for repeated trials, or --mode traffic for samples`;
  return [
    { check: "node_distribution", status: "changed", subject: "sessions", text, messages: [`Session: ${change}`] },
  ];
}

/** A sample cannot hold a steady run exactly, but the census of its behaviours can. */
export function otherCensus({ reference, candidate }: Pair, { settings, maker }: Sides): Finding[] {
  const census = settings.mode === "learned" && maker.options.optional.size === 0 && reference.record.omitted?.census;
  if (!census || census === censusOf(candidate.record)) return [];
  const text =
    "some sessions behave differently; the baseline keeps only a sample of its sessions, so give the reference runs themselves to see which, or use --mode traffic";
  return [{ check: "trajectory", status: "changed", subject: "sessions", text, derived: true }];
}

/** `works` are what the references' agents did. Unless `isWhole`, a baseline has kept only a sample of it. */
export function offPaths(
  record: CaseRecord,
  works: Pick<AgentWork, "agent" | "path">[],
  isWhole: boolean,
  mode: PathMode,
  sides: Sides,
): Finding[] {
  const { maker, candidate } = sides;
  if (maker.options.unrecorded.has("owners") || candidate.lackingArguments.size > 0) return [];
  const known = knownPaths(works, maker);
  const startOf = (group: CaseRecord["behaviours"][number]): number =>
    candidate.examples.get(group)?.start ?? Number.MAX_VALUE;
  for (const group of record.behaviours.toSorted((a, b) => startOf(a) - startOf(b))) {
    const divergence = divergenceOf(group, candidate.examples.get(group), known, mode, maker);
    if (!divergence) continue;
    return [isWhole ? findingOfDivergence(divergence, record.case) : lackingPaths(record, mode)];
  }
  return [];
}

export function lackingPaths(record: CaseRecord, mode: PathMode): Finding {
  const reason = `the baseline has not kept all the paths of its runs, which mode ${mode} needs; give the runs themselves`;
  return notJudged("trajectory", reason, [record.case]);
}

/** Counts by type, against a single graph. They fail only beside another change, so that a verdict needs no graph. */
export function typeCounts(
  { reference, candidate: own }: Pair,
  { candidate, only, maker, settings }: Sides,
  hasChanged: boolean,
): Finding[] {
  const [before, now] = [totalsOf([reference.record]), totalsOf([own.record])];
  const { mode, unordered, optional, unrecorded } = maker.options;
  const isExact = hasChanged && optional.size === 0 && before.retried + now.retried === 0;
  // Which response asked for a tool is known only where messages are recorded.
  const free = ["Session", "requestedBy", ...(unordered || mode === "unordered" ? ["handsOffTo"] : [])];
  if (only?.types?.declaresAgents || candidate.types?.declaresAgents) free.push("Agent", "belongsToMAS");
  return (["nodes", "edges"] as const).flatMap((elements): Finding[] => {
    if (!only?.types || !candidate.types) return [];
    const sides = [only.types[elements], candidate.types[elements]] as const;
    const differences = compareTypes(
      [...sides],
      [before.sessions, now.sessions],
      unrecorded.has("ids"),
      (type) => isExact && !free.includes(type),
    );
    const [check, subject] = [elements === "nodes" ? "node_distribution" : "edge_distribution", elements] as const;
    const changes = differences
      .filter((row) => row.gated && Math.sign(row.candidate - row.reference) !== allowedDirection(settings.mode))
      .map(
        (row) =>
          `${printable(row.type)}: ${figure(row.reference)} → ${figure(row.candidate)}${row.per_session ? " per session" : ""}`,
      );
    const status = changes.length > 0 ? "changed" : "note";
    return [
      {
        check,
        status,
        subject,
        text: changes.slice(0, 3).join(", "),
        messages: changes,
        derived: true,
        details: { differences },
      },
    ];
  });
}
