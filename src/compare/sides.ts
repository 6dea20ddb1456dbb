/** The two sides of a comparison, narrowed to the cases that are judged. */
import { OptionsError } from "../base/errors.ts";
import { Pricing } from "../behaviour/cost/pricing.ts";
import { digestOfCase } from "../graph/ids.ts";
import { assertCases, assertComplete, assertSessions, learnBaseline } from "./baseline.ts";
import type { Baseline } from "./baseline-file.ts";
import { type CaseRecord, pooled } from "./case-record.ts";
import { RowMaker } from "./gate/features.ts";
import { inferredPairs } from "./handoffs.ts";
import { labelFor } from "./labels.ts";
import { assertKey, type Observation } from "./observation.ts";
import type { Settings } from "./options.ts";
import { aliasesOf } from "./settings.ts";

/** What a candidate is held against. */
export interface Reference {
  baseline: Baseline;
  /** Where it is a single run. */
  only?: Observation;
  lacksOtherNames?: boolean;
}

export function referenceFrom(runs: Observation[], { toolArguments }: Pick<Settings, "toolArguments">): Reference {
  if (runs.length > 1) assertComplete(runs);
  return {
    baseline: learnBaseline(runs, { toolArguments }),
    only: runs.length === 1 ? runs[0] : undefined,
    lacksOtherNames: runs.some((run) => run.lacksOtherNames),
  };
}

export interface Sides extends Reference {
  candidate: Observation;
  settings: Settings;
  maker: RowMaker;
  /** One for both sides. */
  pricing: Pricing;
  /** The candidate's cases that are judged. */
  records: CaseRecord[];
  /** The names of the references' cases that are judged. */
  expected: (string | undefined)[];
  warnOnly: Set<string | undefined>;
}

/** The cases of a run that the settings ask for. A run without a case key can stand for the one case that they name. */
export function casesToJudge(run: Observation, baseline: Baseline, { cases, mode }: Settings): CaseRecord[] {
  const [first] = run.cases;
  if (first && run.caseKey === undefined && cases?.length === 1) return [{ ...first, case: cases[0] }];
  if (mode !== "traffic" || cases) assertKey(run, "case", baseline.caseKey);
  // References may hold a name for which the candidate has only a digest.
  const plain = new Map(
    baseline.cases.flatMap((each) => (each.case === undefined ? [] : [[digestOfCase(each.case), each.case]])),
  );
  const named = run.cases.map((record) =>
    plain.has(record.case as string) ? { ...record, case: plain.get(record.case as string) } : record,
  );
  const wanted = named.filter((record) => cases?.includes(record.case as string) ?? true);
  return mode === "traffic" && wanted.length > 0 ? [pooled(wanted, run.examples)] : wanted;
}

export function sidesOf(candidate: Observation, reference: Reference, settings: Settings): Sides {
  const { cases, mode } = settings;
  let { baseline } = reference;
  assertCases(
    cases ?? [],
    [...baseline.cases, ...(baseline.caseKey === undefined ? [] : candidate.cases)],
    "neither side has",
  );
  assertCases(settings.warnOnly, [...baseline.cases, ...candidate.cases], "neither side has");
  const isWanted = (name: string | undefined): boolean => cases?.includes(name as string) ?? true;
  const records = casesToJudge(candidate, baseline, settings);
  const { optionalTools = [], warnOnly = [] } = baseline.baselineVersion === 1 ? {} : baseline;
  if (settings.optionalTools.length > 0) assertSessions(baseline, "an optional tool");
  if (settings.latencyTolerance !== undefined || settings.retryTolerance !== undefined)
    assertSessions(baseline, "a tolerance for latency or retries");
  if (settings.costTolerance !== undefined) assertSessions(baseline, "a tolerance for cost");
  if (mode === "traffic") {
    assertSessions(baseline, "mode traffic");
    const wanted = baseline.cases.filter((record) => isWanted(record.case));
    if (wanted.length === 0) throw new OptionsError("the references have none of these cases");
    baseline = { ...baseline, caseKey: undefined, cases: [pooled(wanted)] };
  }
  const all = [...baseline.cases, ...records];
  const unordered = all.some((each) => ("behaviours" in each ? each.behaviours : [each]).some((one) => one.unordered));
  const maker = new RowMaker({
    mode,
    aliases: aliasesOf(all),
    optional: new Set([...optionalTools, ...settings.optionalTools].map((tool) => labelFor("tool", tool))),
    unrecorded: new Set([
      ...candidate.unrecorded,
      ...(reference.only?.unrecorded ?? []),
      ...(reference.lacksOtherNames ? ["other names"] : []),
      ...(settings.lineage === false ? ["lineage"] : []),
    ]),
    unordered,
    doubtful: inferredPairs(unordered ? all.filter((each) => "behaviours" in each) : []),
  });
  const expected = baseline.cases.map((each) => each.case).filter((name) => mode === "traffic" || isWanted(name));
  return {
    ...reference,
    baseline,
    candidate,
    settings,
    maker,
    pricing: new Pricing(settings.prices),
    records,
    expected,
    warnOnly: new Set([...warnOnly, ...settings.warnOnly]),
  };
}

/** Only then can nodes and edges be counted against each other. */
export function isAgainstOneGraph({ baseline, only, candidate, settings }: Sides): boolean {
  return Boolean(only && candidate.types) && baseline.caseKey === undefined && settings.mode !== "traffic";
}
