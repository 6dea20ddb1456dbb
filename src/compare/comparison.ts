/** Holds a candidate against its references, and gathers what is found into a result. */
import { append, compareNatural, compareText } from "../base/collections.ts";
import { summaryOf } from "../base/judgement.ts";
import { counted } from "../base/text.ts";
import { LINK_TARGETS, type Link, linkKey } from "../behaviour/topology.ts";
import { type CaseRecord, sessionsSeen } from "./case-record.ts";
import { causesOf } from "./causes.ts";
import {
  caseCoverage,
  hiddenCalls,
  lackingPaths,
  lostMeasures,
  offPaths,
  otherCensus,
  sessionCount,
  typeCounts,
  unrecorded,
} from "./certain.ts";
import { checksOf } from "./checks.ts";
import { findingsOf, Locator } from "./departures.ts";
import { type Finding, notJudged } from "./finding.ts";
import { Gate, TEST_SHARES, type Verdict } from "./gate/gate.ts";
import { settle } from "./gate/reruns.ts";
import type { Departure, Pair } from "./gate/table.ts";
import type { Observation } from "./observation.ts";
import type { Settings } from "./options.ts";
import type { CaseResult, Cause, CheckName, CompareResult, LinkChange } from "./result.ts";
import { findOtherModels, notesOnSettings } from "./settings.ts";
import { casesToJudge, type Reference, type Sides, sidesOf } from "./sides.ts";
import { statsOf, statsOfRanges } from "./stats.ts";
import { totalsOf } from "./totals.ts";
import { judgeByRanges } from "./version-1/judge.ts";
import type { RangeBaseline } from "./version-1/schema.ts";
import { type Weather, weatherOf } from "./weather.ts";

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
const TOO_FEW = "the sides have too few sessions for any difference to be told from chance";
const SOME_CASES_NOTE = "to judge only some cases, name them with --case, or with the option cases";
const VERSION_1_NOTE =
  "the baseline has version 1, so anything outside its ranges fails, also by chance; save it again for the statistical gate";

/** Some cases that are judged together, with what the statistics say of them. */
interface Suite {
  gate: Gate;
  pairs: Pair[];
  verdict: Verdict;
}

function byRanges({ cases }: RangeBaseline, sides: Sides): Finding[] {
  const { records, maker, settings } = sides;
  const { mode } = settings;
  const known = new Map(cases.map((ranges) => [ranges.case, ranges]));
  return records.flatMap((record) => {
    const ranges = known.get(record.case);
    if (!ranges) return [];
    const findings = [
      ...judgeByRanges(ranges, record, sides.candidate.examples, maker, settings),
      ...hiddenCalls(record, "candidate", sides),
    ];
    if (mode === "learned" || mode === "traffic") return findings;
    if (ranges.agents.some(({ paths }) => !paths)) return [...findings, lackingPaths(record, mode)];
    const works = ranges.agents.flatMap(({ agent, paths = [] }) => paths.map((path) => ({ agent, path })));
    return [...findings, ...offPaths(record, works, true, mode, sides)];
  });
}

export class Comparison {
  private readonly sides: Sides;
  private readonly reference: Reference;
  /** The cases that can fail, and apart from them the warn-only ones, so that their variation loosens no other. */
  private readonly suites: Suite[] = [];
  private readonly notes: string[] = [];

  /** With `reruns`, a part of the false-alarm budget is kept for `settle`. */
  constructor(candidate: Observation, reference: Reference, settings: Settings, reruns = 0) {
    this.sides = sidesOf(candidate, reference, settings);
    this.reference = reference;
    const { baseline, records, maker, warnOnly } = this.sides;
    for (const warns of baseline.baselineVersion === 1 ? [] : [false, true]) {
      const references = (baseline.cases as CaseRecord[]).filter((record) => warnOnly.has(record.case) === warns);
      const gate = new Gate(references, maker, {
        ...settings,
        reruns,
        share: reruns > 0 && !warns ? TEST_SHARES.firstRun : 1,
      });
      const pairs = gate.pairsOf(records);
      this.suites.push({
        gate,
        pairs,
        verdict: pairs.length > 0 ? gate.judge(pairs) : { departures: [], suspicions: [] },
      });
    }
  }

  /** Runs the unconfirmed cases again until they are settled, unless the result fails already. */
  async settle(run: (cases: string[] | undefined) => Promise<Observation>): Promise<void> {
    const [suite] = this.suites;
    if (!suite || this.findings().some(({ status }) => status === "changed")) return;
    const { baseline, settings } = this.sides;
    let [reruns, sessions] = [0, 0];
    suite.verdict.departures = await settle(suite.gate, suite.pairs, suite.verdict, async (names) => {
      const fresh = await run(baseline.caseKey === undefined ? settings.cases : (names as string[]));
      const records = casesToJudge(fresh, this.reference.baseline, settings).filter((record) =>
        names.includes(record.case),
      );
      reruns++;
      for (const record of records) sessions += sessionsSeen(record);
      return records;
    });
    if (reruns > 0)
      this.notes.push(
        `unconfirmed cases were run again: ${counted(sessions, "more session")} in ${counted(reruns, "rerun")}`,
      );
  }

  /** `more` are findings of the caller's own. */
  result(more: Finding[] = []): CompareResult {
    const { baseline, candidate, only, records, expected, maker } = this.sides;
    const pairs = this.suites.flatMap((suite) => suite.pairs);
    const findings = [...this.findings(), ...more];
    const known = new Set(expected);
    const subjects = records
      .filter((record) => known.has(record.case))
      .map((record) => ({
        case: record.case,
        session: record.behaviours.map((group) => candidate.examples.get(group)?.session).find(Boolean),
      }));
    const names = CHECKS.filter((name) => name !== "edge_distribution" || this.isAgainstOneGraph());
    const causes = causesOf(findings);
    const notes = [
      ...notesOnSettings(pairs),
      ...this.weather().notes,
      ...findings.flatMap(({ isNoted, subject, text }) => (isNoted ? `${subject} ${text}` : [])),
      ...(2 * records.length < expected.length ? [SOME_CASES_NOTE] : []),
      ...(maker.options.unordered ? [CLOCK_NOTE] : []),
      ...(baseline.baselineVersion === 1 ? [VERSION_1_NOTE] : []),
      ...this.notes,
    ];
    const isExpected = (each: { case?: string }): boolean => known.has(each.case);
    return {
      ...summaryOf(
        checksOf(
          [...findings, ...this.figures(pairs)],
          subjects,
          "scoreKey" in baseline && baseline.scoreKey ? [...names, "score"] : names,
        ),
      ),
      causes,
      cases: this.caseResults(causes),
      notes,
      topology: maker.options.unrecorded.has("owners") ? [] : this.topology(findings, pairs),
      reference_stats:
        baseline.baselineVersion === 1
          ? statsOfRanges(baseline.cases.filter(isExpected), baseline.runs)
          : statsOf(totalsOf(baseline.cases.filter(isExpected)), baseline.runs, only?.types),
      candidate_stats: statsOf(
        totalsOf(records),
        records.reduce((most, { runs }) => Math.max(most, runs), 1),
        candidate.types,
      ),
    };
  }

  /** Of the cases that can fail, or else of the warn-only ones. */
  private weather(): Weather {
    const [failing = [], warning = []] = this.suites.map(({ pairs }) => pairs);
    const { notes, findings } = weatherOf(failing.length > 0 ? failing : warning, this.sides.settings);
    const softened = (finding: Finding): Finding =>
      failing.length > 0 || finding.status === "note" ? finding : { ...finding, status: "warning" };
    return { notes, findings: findings.map(softened) };
  }

  private isAgainstOneGraph(): boolean {
    const { baseline, only, candidate, settings } = this.sides;
    return Boolean(only && candidate.types) && baseline.caseKey === undefined && settings.mode !== "traffic";
  }

  private findings(): Finding[] {
    const { sides } = this;
    const { baseline, warnOnly } = sides;
    const ofCases =
      baseline.baselineVersion === 1
        ? byRanges(baseline, sides)
        : this.suites.flatMap((suite) => this.findingsOf(suite));
    const softened = (finding: Finding): Finding =>
      finding.status !== "unconfirmed" && finding.cases?.every((name) => warnOnly.has(name))
        ? { ...finding, status: "warning" }
        : finding;
    return [...caseCoverage(sides), ...ofCases.map(softened), ...unrecorded(sides), ...this.weather().findings];
  }

  private findingsOf({ gate, pairs, verdict }: Suite): Finding[] {
    const { sides } = this;
    const { baseline, candidate, maker, settings } = sides;
    const { mode } = settings;
    const pathMode = mode === "learned" || mode === "traffic" ? (gate.steady ? "strict" : undefined) : mode;
    const isJudged = ({ feature }: Departure): boolean =>
      feature.name !== "argument" || candidate.lackingArguments.size === 0;
    // That a new baseline holds a session is a fact, whether or not chance put it there.
    const accepted = (departure: Departure): Departure =>
      candidate.isBaseline && departure.test === "habit" ? { ...departure, status: "changed" } : departure;
    const paths = ({ reference: { record }, candidate: own }: Pair): Finding[] =>
      pathMode
        ? offPaths(
            own.record,
            record.behaviours.flatMap(({ agents }) => agents),
            !record.omitted?.behaviours,
            pathMode,
            sides,
          )
        : [];
    const findings = [
      ...pairs.flatMap((pair) => [
        ...sessionCount(pair, sides),
        ...otherCensus(pair, sides),
        ...hiddenCalls(pair.candidate.record, "candidate", sides),
        ...hiddenCalls(pair.reference.record, "reference", sides),
        ...lostMeasures(pair, sides),
        ...paths(pair),
      ]),
      ...findOtherModels(pairs, baseline.cases as CaseRecord[], maker).map(
        // In traffic a rare fallback can be chance, so the statistics decide.
        (finding): Finding =>
          mode === "traffic" ? { ...finding, status: "note", details: undefined, isNoted: true } : finding,
      ),
      ...(mode === "traffic" && pairs.length > 0 && gate.ratesFor(pairs).shifts === 0
        ? [notJudged("node_distribution", TOO_FEW)]
        : []),
      ...findingsOf(
        verdict.departures.filter(isJudged).map(accepted),
        new Locator(maker, candidate.examples),
        !pathMode,
      ),
    ];
    const hasChanged = findings.some(({ status }) => status === "changed");
    return [
      ...findings,
      ...(this.isAgainstOneGraph() ? pairs.flatMap((pair) => typeCounts(pair, sides, hasChanged)) : []),
    ];
  }

  /** The figures that checks give whether they pass or not. */
  private figures(pairs: Pair[]): Finding[] {
    const { mode, tokenTolerance: tolerance } = this.sides.settings;
    const note = (
      check: CheckName,
      details: Finding["details"],
      cases?: Finding["cases"],
      messages: string[] = [],
    ): Finding => ({ check, status: "note", subject: check, text: "", messages, details, cases });
    return [
      note("trajectory", { mode }),
      ...(this.sides.maker.options.unordered ? [note("delegation_topology", {}, undefined, [CLOCK_NOTE])] : []),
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

  private caseResults(causes: Cause[]): CaseResult[] {
    const { baseline, records, expected } = this.sides;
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
  private topology(findings: Finding[], pairs: Pair[]): LinkChange[] {
    const { records, maker } = this.sides;
    const linksOf = (side: CaseRecord[]): Link[] => [...totalsOf(side, (label) => maker.labelOf(label)).links.values()];
    const links = new Map<string, LinkChange>();
    const mark = (marked: Link[], change?: LinkChange["change"]): void => {
      for (const { kind, from, to } of marked)
        links.set(linkKey({ kind, from, to }), change ? { kind, from, to, change } : { kind, from, to });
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
      mark([...before.filter(touches(details.missing)), ...((details.removed ?? []) as Link[])], "removed");
      mark([...now.filter(touches(details.extra)), ...((details.added ?? []) as Link[])], "added");
    }
    return [...links].sort(([a], [b]) => compareText(a, b)).map(([, link]) => link);
  }
}
