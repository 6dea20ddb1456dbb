/** Holds a case to the ranges of a baseline of version 1. Whatever leaves them is a change. */
import { figure, quoted } from "../../base/text.ts";
import { LINK_VERBS, linkKey } from "../../behaviour/topology.ts";
import type { CaseRecord, Examples, TrialGroup } from "../case-record.ts";
import { coverageCheckOf, subjectOf } from "../describe.ts";
import { type Finding, notJudged } from "../finding.ts";
import type { RowMaker } from "../gate/features.ts";
import { allowedDirection } from "../gate/limits.ts";
import { inWords, labelFor, partsOf, withoutArguments } from "../labels.ts";
import type { KeptRange, Measurement, Place } from "../measurement.ts";
import type { Settings } from "../options.ts";
import type { CheckName } from "../result.ts";
import { type Totals, totalsOf } from "../totals.ts";
import type { Measures } from "../trial.ts";
import { brokenHabits } from "./habits.ts";
import type { CaseRanges, Range } from "./schema.ts";

/** In version 1, something is a rule if it held in all runs, or in this many. */
const ENOUGH_RUNS = 10;

/** A count of the candidate, and the range that it was held to. `label` is that of the calls that it counts. */
interface Held {
  name: string;
  value: number;
  range: KeptRange;
  label?: string;
}

/** `direction` is that in which calls changed, which some modes allow. */
type Report = (
  check: CheckName,
  subject: string,
  text: string,
  direction?: number,
  details?: Finding["details"],
  held?: Held,
) => void;

function holdCounts(ranges: CaseRanges, totals: Totals, settings: Settings, report: Report): void {
  const { min, max } = ranges.sessions;
  // Counts are for a whole run, or for one session where the runs differ in their number of sessions.
  const scale = (min === max ? min : 1) / totals.sessions;
  const heldTo = (range: Range | undefined, name: string, value: number, label?: string, isFault = false): Held => {
    const [least, most] = range?.allowed ?? [0, 0];
    // A range is of the runs in which its count is not 0.
    const lowest = range?.runs === ranges.runs ? range.min : 0;
    return { name, value, label, range: { min: lowest, max: range?.max ?? 0, allowed: [isFault ? 0 : least, most] } };
  };
  const hold = (
    check: CheckName,
    subject: string,
    what: string,
    range: Range | undefined,
    count: number,
    isFault = false,
    label?: string,
  ): void => {
    const [value, [least, most] = [0, 0]] = [Math.round(count * 1e4) / 1e4, range?.allowed];
    if (value <= most && (value >= least || isFault)) return;
    const text = `${figure(value)} ${what}, where ${least < most && !isFault ? `${figure(least)} to ` : ""}${figure(most)} pass`;
    report(
      check,
      subject,
      text,
      isFault ? 0 : Math.sign(value - most),
      undefined,
      heldTo(range, label ? what : `${subject}: ${what}`, value, label, isFault),
    );
  };
  for (const label of new Set([...Object.keys(ranges.calls), ...totals.calls.keys()])) {
    const [range, calls = 0, failed = 0] = [ranges.calls[label], totals.calls.get(label), totals.failed.get(label)];
    const [subject, succeeded, { name }] = [subjectOf(label), ranges.succeeded[label], partsOf(label)];
    const held = heldTo(range, "calls", calls * scale, label);
    if (!range) report(coverageCheckOf(label), subject, "is new", 1, { extra: [name] }, held);
    else if (calls > 0) hold("node_distribution", subject, "calls", range, calls * scale, false, label);
    else if (range.runs === ranges.runs)
      report(coverageCheckOf(label), subject, "no longer runs", -1, { missing: [name] }, held);
    hold("failures", subject, "failed calls", ranges.failed[label], failed * scale, true, label);
    if (!succeeded) continue;
    if ((calls - failed) * scale > (range?.min ?? 0))
      hold("node_distribution", subject, "successful calls", succeeded, (calls - failed) * scale, true, label);
    const recovered = succeeded.runs === range?.runs && succeeded.runs >= Math.min(ranges.runs, ENOUGH_RUNS);
    if (recovered && failed > 0 && failed === calls)
      report("failures", subject, "every call failed, although at least one succeeded in each reference");
  }
  hold("call_depth", "nesting", "levels", ranges.depth, totals.depth || 1);
  hold("failures", "sessions", "failed outside any call", ranges.crashes, totals.crashes * scale, true);
  if (
    ranges.case === undefined &&
    (totals.sessions < ranges.sessions.allowed[0] || totals.sessions > ranges.sessions.allowed[1])
  )
    report("node_distribution", "Session", `${figure(ranges.sessions.median)} → ${figure(totals.sessions)}`);
  if (!ranges.tokens) return;
  hold("token_usage", "model calls", "record no usage", ranges.unmeasured, totals.unmeasured * scale, true);
  for (const [subject, range, tokens] of [
    ["tokens", ranges.tokens, totals.tokens * scale],
    ["tokens of a model call", ranges.tokensPerCall, totals.tokens / (totals.turns - totals.unmeasured)],
  ] as const) {
    if (!range) continue;
    const most = range.max * (1 + Math.max(settings.tokenTolerance, 1 - range.min / range.max));
    const held: Held = { name: subject, value: tokens, range: { min: range.min, max: range.max, allowed: [0, most] } };
    if (tokens > most)
      report(
        "token_usage",
        subject,
        `at most ${figure(range.max)} before, ${figure(Math.round(tokens))} now`,
        undefined,
        undefined,
        held,
      );
  }
}

function holdLinks(ranges: CaseRanges, totals: Totals, maker: RowMaker, report: Report): void {
  const { mode, unordered } = maker.options;
  const known = new Set(ranges.links.map(linkKey));
  const runsOf = (agent: string): number => ranges.calls[labelFor("agent", agent)]?.runs ?? 0;
  const isRule = (runs: number): boolean => runs >= Math.min(ranges.runs, ENOUGH_RUNS);
  const added = [...totals.links].filter(([key]) => !known.has(key)).map(([, link]) => ({ ...link, direction: 1 }));
  const removed = ranges.links
    .filter(
      ({ from, runs, inferred }) =>
        runs === ranges.runs ||
        (!inferred && runs === runsOf(from) && isRule(runs) && totals.calls.has(labelFor("agent", from))),
    )
    .flatMap((link) => (totals.links.has(linkKey(link)) ? [] : { ...link, direction: -1 }));
  for (const { kind, from, to, inferred, direction } of [...removed, ...added]) {
    // The order of agents shows in the handoffs that are inferred from it, and `holdHabits` judges that order.
    if (kind === "hands_off" && (inferred || (mode !== "learned" && mode !== "strict") || unordered)) continue;
    const check = kind === "calls_model" ? "model_coverage" : "delegation_topology";
    const text = `${direction > 0 ? "now" : "no longer"} ${LINK_VERBS[kind]} ${quoted(to)}`;
    report(check, subjectOf(labelFor("agent", from)), text, direction, {
      [direction > 0 ? "added" : "removed"]: [{ kind, from, to }],
    });
  }
}

/** What is held to the ranges at once: one session of a case, or without cases the whole run. */
interface Unit {
  groups: TrialGroup[];
  only?: Measures;
}

/** The last call of a label in a unit, or its first failed one. Without such a call, a session of the unit. */
function placeIn({ groups, only }: Unit, examples: Examples, check: CheckName, label: string | undefined): Place {
  const places = groups.flatMap((group) => {
    const example = examples.get(group);
    if (!example) return [];
    const calls = [...example.routes.values()].flatMap(({ stages }) => stages.flat());
    const spanId =
      check === "failures"
        ? example.faults.get(label ?? "")
        : calls.findLast((call) => withoutArguments(call.label) === label)?.spanId;
    return { session: example.session, spanId };
  });
  return places.find(({ spanId }) => spanId !== undefined) ?? { session: only?.session ?? places[0]?.session };
}

function measurementOf({ name, value, range }: Held, caseName: string | undefined): Measurement {
  return { name, unit: "count", cases: [{ case: caseName, reference: [], candidate: [value], range }] };
}

export function judgeByRanges(
  ranges: CaseRanges,
  record: CaseRecord,
  examples: Examples,
  maker: RowMaker,
  settings: Settings,
): Finding[] {
  const findings = new Map<string, Finding>();
  const reportOn =
    (unit: Unit): Report =>
    (check, subject, text, direction, details, held) => {
      const derived =
        check === "delegation_topology" ||
        check === "trajectory" ||
        (check === "node_distribution" && subject.startsWith("model "));
      if (direction === undefined || direction !== allowedDirection(settings.mode))
        findings.set(`${check} ${subject} ${text}`, {
          check,
          status: "changed",
          subject,
          text,
          cases: [record.case],
          details,
          derived,
          measure: held && (() => measurementOf(held, record.case)),
          locate: () => placeIn(unit, examples, check, held?.label),
        });
    };
  const units: Unit[] =
    ranges.case === undefined
      ? [{ groups: record.behaviours }]
      : record.behaviours.flatMap((group) => group.sessions.map((only) => ({ groups: [group], only })));
  for (const unit of units) {
    const behaviours = unit.groups.map((group) => (unit.only ? { ...group, sessions: [unit.only] } : group));
    const totals = totalsOf([{ ...record, behaviours }], (label) => maker.labelOf(label));
    holdCounts(ranges, totals, settings, reportOn(unit));
    holdLinks(ranges, totals, maker, reportOn(unit));
  }
  for (const label of record.behaviours.flatMap(({ unanswered = {} }) => Object.keys(unanswered)))
    if (!ranges.calls[label])
      findings.set(
        label,
        notJudged("tool_coverage", `a model asked for ${inWords(label)}, and no call of it is recorded`, [record.case]),
      );
  const swapped = record.settings.find(
    ([, setting, model]) => setting === "embedding model" && !ranges.processingModels.includes(model),
  );
  if (swapped && ranges.processingModels.length > 0)
    reportOn({ groups: record.behaviours })("model_coverage", "embedding model", `${quoted(swapped[2])} is new`);
  return [...findings.values(), ...(settings.mode === "learned" ? brokenHabits(ranges, record, examples, maker) : [])];
}
