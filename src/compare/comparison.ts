/** Holds a candidate against its references, and gathers the findings. */
import { counted } from "../base/text.ts";
import { type CaseRecord, sessionsSeen } from "./case-record.ts";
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
import { costFindings } from "./cost.ts";
import { findingsOf, Locator } from "./departures.ts";
import { type Explanation, explanationOf } from "./evidence.ts";
import { type Finding, notJudged } from "./finding.ts";
import { Gate, TEST_SHARES, type Verdict } from "./gate/gate.ts";
import { settle } from "./gate/reruns.ts";
import type { Departure, Pair } from "./gate/table.ts";
import type { Observation } from "./observation.ts";
import type { Settings } from "./options.ts";
import type { CompareResult } from "./result.ts";
import { resultOf } from "./result-of.ts";
import { findOtherModels } from "./settings.ts";
import { casesToJudge, isAgainstOneGraph, type Reference, type Sides, sidesOf } from "./sides.ts";
import { lineageReach } from "./unsourced.ts";
import { judgeByRanges } from "./version-1/judge.ts";
import type { RangeBaseline } from "./version-1/schema.ts";
import { type Weather, weatherOf } from "./weather.ts";

const TOO_FEW = "the candidate and the references have too few sessions to tell any difference from chance";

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
    const pairs = this.suites.flatMap((suite) => suite.pairs);
    const notes = [...this.weather().notes, ...this.notes];
    return resultOf(this.sides, pairs, [...this.findings(), ...more], notes);
  }

  /** The values and places behind the causes of `result()`. */
  explanation(): Explanation {
    return explanationOf(this.sides, this.findings());
  }

  /** What only a tolerance can fail. Of the cases that can fail, or else of the warn-only ones. */
  private weather(): Weather {
    const [failing = [], warning = []] = this.suites.map(({ pairs }) => pairs);
    const pairs = failing.length > 0 ? failing : warning;
    const { notes, findings } = weatherOf(pairs, this.sides.settings);
    const softened = (finding: Finding): Finding =>
      failing.length > 0 || finding.status === "note" ? finding : { ...finding, status: "warning" };
    return { notes, findings: [...findings, ...costFindings(pairs, this.sides)].map(softened) };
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
    return [
      ...caseCoverage(sides),
      ...ofCases.map(softened),
      ...unrecorded(sides),
      ...lineageReach(
        sides,
        this.suites.flatMap(({ pairs }) => pairs),
      ),
      ...this.weather().findings,
    ];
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
      ...(isAgainstOneGraph(sides) ? pairs.flatMap((pair) => typeCounts(pair, sides, hasChanged)) : []),
    ];
  }
}
