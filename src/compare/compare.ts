import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { checkOptions } from "../base/check.ts";
import { compareText } from "../base/collections.ts";
import { InputError, OptionsError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { summaryOf } from "../base/judgement.ts";
import { quoted } from "../base/text.ts";
import { linkKey } from "../behaviour/topology.ts";
import { checkedGraph } from "../graph/document.ts";
import type { Kg } from "../graph/types.ts";
import {
  assertCurrent,
  type Baseline,
  type BaselineOptions,
  learnBaseline,
  observeGraphs,
  toolArgumentsSchema,
} from "./baseline.ts";
import { checkBaseline } from "./baseline-file.ts";
import type { Check, Settings, Sides, Verdict } from "./check.ts";
import { agentCoverage, modelCoverage, toolCoverage } from "./coverage.ts";
import { edgeDistribution, nodeDistribution } from "./distribution.ts";
import { elementLevelDiff } from "./elements.ts";
import { partsOf, type ToolArguments } from "./labels.ts";
import { compareLinks, type LinkChange } from "./links.ts";
import type { Norms } from "./norms.ts";
import { assertCaseKey, type Observation, observe } from "./observation.ts";
import { failures, invalidRows, tokenUsage } from "./outcomes.ts";
import type { Profile } from "./profile.ts";
import {
  type CheckName,
  type CompareCheck,
  type CompareResult,
  TRAJECTORY_MODES,
  type TrajectoryMode,
} from "./result.ts";
import { callDepth, delegationTopology } from "./shape.ts";
import { statsOfBaseline, statsOfRun } from "./stats.ts";
import { trajectory } from "./trajectory.ts";

export interface CompareOptions extends BaselineOptions {
  /** Also compares every node, edge and property. For the same spans normalized twice, not for two runs. */
  strict?: boolean;
  /** The growth in tokens that still passes, as a share of the references' most. 0.25 by default. */
  tokenTolerance?: number;
  /** How each agent's tool and agent calls must match the references'. "learned" by default. */
  mode?: TrajectoryMode;
}

export const optionsSchema = z.strictObject({
  strict: z.boolean().default(false),
  tokenTolerance: z.number().nonnegative().default(0.25),
  mode: z.enum(TRAJECTORY_MODES).default("learned"),
  toolArguments: toolArgumentsSchema.optional(),
});

const CHECKS: [CheckName, Check][] = [
  ["agent_coverage", agentCoverage],
  ["tool_coverage", toolCoverage],
  ["model_coverage", modelCoverage],
  ["node_distribution", nodeDistribution],
  ["edge_distribution", edgeDistribution],
  ["call_depth", callDepth],
  ["delegation_topology", delegationTopology],
  ["trajectory", trajectory],
  ["failures", failures],
  ["token_usage", tokenUsage],
];

const ALLOWED: Partial<Record<TrajectoryMode, "more" | "fewer">> = {
  "in-order": "more",
  superset: "more",
  subset: "fewer",
};

function toCheck(name: CheckName, verdict: Verdict | undefined, mode: TrajectoryMode): CompareCheck[] {
  if (!verdict) return [];
  const { changes = [], notes = [], obstacle, details } = verdict;
  if (obstacle) return [{ name, passed: false, comparable: false, messages: [`not comparable: ${obstacle}`] }];
  const allowed = ALLOWED[mode];
  const failing = changes.concat(...(["fewer", "more"] as const).map((way) => (way !== allowed && verdict[way]) || []));
  const excused = ((allowed && verdict[allowed]) || []).map((change) => `${change} (allowed in mode ${mode})`);
  return [
    { name, passed: failing.length === 0, comparable: true, messages: [...failing, ...excused, ...notes], ...details },
  ];
}

/** What a candidate is held against. */
export interface Reference {
  baseline: Baseline;
  /** Where it is a single run. */
  only?: Observation;
}

export function referenceFrom(runs: Observation[], toolArguments: ToolArguments): Reference {
  if (runs.length > 1) assertCurrent(runs);
  return { baseline: learnBaseline(runs, toolArguments), only: runs.length === 1 ? runs[0] : undefined };
}

/** A baseline holds digests of the arguments that it was made for, and of no others. */
export function argumentsOf({ toolArguments = {} }: Baseline, asked: ToolArguments | undefined): ToolArguments {
  if (asked === undefined || isDeepStrictEqual(asked, toolArguments)) return toolArguments;
  throw new OptionsError(
    "the baseline was saved for other tool arguments; save it again with these, or leave them out",
  );
}

function sidesOf(candidate: Profile, norms: Norms, graphs: Sides["graphs"], settings: Settings): Sides {
  const asked = new Map(norms.askedFor);
  const models = Object.keys(norms.calls)
    .map(partsOf)
    .filter(({ kind }) => kind === "model");
  const answerOnly = new Set(models.map(({ name }) => name).filter((name) => !asked.has(name)));
  const counts = candidate.counts(new Map([...candidate.askedFor(), ...asked]), answerOnly);
  return { ...settings, candidate, counts, norms, graphs };
}

interface Subject {
  sides: Sides;
  place?: { case: string; session: string };
}

function matchCases(candidate: Observation, { cases }: Baseline, settings: Settings): [Subject[], Verdict] {
  const byName = new Map(cases.map((norms) => [norms.case, norms]));
  const sessions = candidate.cases.toSorted(
    (a, b) => compareText(a.caseId, b.caseId) || a.start - b.start || compareText(a.sessionId, b.sessionId),
  );
  const subjects = sessions.map(({ caseId, sessionId, profile }) => {
    const norms = byName.get(caseId);
    if (!norms)
      throw new InputError(
        `session ${quoted(sessionId)} is of case ${quoted(caseId)}, which no reference has; add it to the baseline`,
      );
    return { sides: sidesOf(profile, norms, [candidate], settings), place: { case: caseId, session: sessionId } };
  });
  const ran = new Set(sessions.map(({ caseId }) => caseId));
  const missing = cases.map((norms) => norms.case as string).filter((name) => !ran.has(name));
  return [subjects, { changes: missing.map((name) => `case ${quoted(name)} no longer runs`), details: { missing } }];
}

/** The links of the subjects in which any changed. A change in one shows over its absence in another. */
function topologyOf(subjects: Subject[]): LinkChange[] {
  const all = subjects.map(({ sides }) => compareLinks(sides));
  const changed = all.filter((links) => links.some(({ change }) => change));
  const links = (changed.length > 0 ? changed : all).flat();
  const byKey = new Map([...links, ...links.filter(({ change }) => change)].map((link) => [linkKey(link), link]));
  return [...byKey].sort(([a], [b]) => compareText(a, b)).map(([, link]) => link);
}

/** `graphs` are the candidate and its only reference, which a strict comparison needs whole. */
export function compareObserved(
  candidate: Observation,
  { baseline, only }: Reference,
  settings: Settings,
  graphs?: [Kg, Kg],
): CompareResult {
  const { strict, mode } = settings;
  if (strict && !graphs)
    throw new OptionsError("a strict comparison needs one graph as its reference, not several or a baseline");
  assertCaseKey(candidate, baseline.caseKey);
  const [subjects, caseCoverage]: [Subject[], Verdict?] =
    baseline.caseKey === undefined
      ? [[{ sides: sidesOf(candidate.whole, baseline.cases[0] as Norms, [candidate, only], settings) }]]
      : matchCases(candidate, baseline, settings);
  const leftOut = invalidRows({ candidate: candidate.invalidRows, reference: baseline.invalidRows ?? 0 });
  const checks = [
    ...toCheck("case_coverage", caseCoverage, mode),
    ...subjects.flatMap(({ sides, place }) =>
      CHECKS.flatMap(([name, check]) => toCheck(name, check(sides), mode)).map((check) => ({ ...check, ...place })),
    ),
    ...toCheck("element_level_diff", strict && graphs ? elementLevelDiff(...graphs) : undefined, mode),
    ...toCheck("invalid_rows", leftOut.length > 0 ? { [strict ? "changes" : "notes"]: leftOut } : undefined, mode),
  ];
  return {
    ...summaryOf(checks),
    topology: candidate.legacy || only?.legacy ? [] : topologyOf(subjects),
    reference_stats: only ? statsOfRun(only) : statsOfBaseline(baseline),
    candidate_stats: statsOfRun(candidate),
  };
}

/**
 * Compares what a run did with one graph, with several that are each one run, or with a baseline: by names, counts and
 * order, and never by ids or times. Throws `InputError` for a side without calls, and for a session of no known case.
 */
export function compareKg(
  candidate: Kg,
  references: Kg | readonly Kg[] | Baseline,
  options: CompareOptions = {},
): CompareResult {
  const { toolArguments: asked, ...settings } = checkOptions(optionsSchema, options, "compareKg");
  const graph = checkedGraph(candidate, "compareKg, the candidate");
  const baseline = isObject(references) && "baselineVersion" in references ? checkBaseline(references) : undefined;
  const toolArguments = baseline ? argumentsOf(baseline, asked) : (asked ?? {});
  const observed = observe([graph], "the candidate", toolArguments);
  if (baseline) return compareObserved(observed, { baseline }, settings);
  const graphs = [references].flat() as Kg[];
  const reference = referenceFrom(observeGraphs(graphs, toolArguments, "compareKg"), toolArguments);
  return compareObserved(
    observed,
    reference,
    settings,
    reference.only && [graph, checkedGraph(graphs[0] as Kg, "compareKg")],
  );
}
