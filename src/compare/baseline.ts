import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { append, compareText, sum } from "../base/collections.ts";
import { InputError, OptionsError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { checkedGraph } from "../graph/document.ts";
import { keyOf } from "../graph/ids.ts";
import type { AnyKg } from "../graph/types.ts";
import type { ToolArguments } from "./arguments.ts";
import { BASELINE_VERSION, type Baseline, checkBaseline, type SessionBaseline } from "./baseline-file.ts";
import { type CaseRecord, joinRecords, type RecordPart, sampleOf } from "./case-record.ts";
import { assertKey, type Observation, observe } from "./observation.ts";
import { type BaselineOptions, baselineOptionsSchema, namesSchema } from "./options.ts";

export interface UpdateOptions extends BaselineOptions {
  /** Cases whose sessions are replaced by those of the new runs. The other cases of those runs are then left out. */
  relearn?: readonly string[];
  /** Cases to leave out. */
  drop?: readonly string[];
}

export const updateOptionsSchema = baselineOptionsSchema.extend({
  relearn: namesSchema.default([]),
  drop: namesSchema.default([]),
});

export type Update = z.output<typeof updateOptionsSchema>;

/** A saved baseline keeps a sample of so many sessions, or so many of each case if that is more. */
const KEPT_SESSIONS = { inAll: 1000, ofEachCase: 50 };

function assertArgumentsFound(runs: Observation[], toolArguments: ToolArguments, isNew: boolean): void {
  for (const [tool, paths] of Object.entries(toolArguments)) {
    const lacking = runs.find(({ lackingArguments }) => lackingArguments.has(tool));
    if (lacking) throw new InputError(`${lacking.name} records no whole arguments of tool ${quoted(tool)}`);
    const absent =
      isNew && paths.find((path) => !runs.some(({ foundArguments }) => foundArguments.has(`${tool}:${path}`)));
    if (absent)
      throw new OptionsError(`no reference has a call of tool ${quoted(tool)} with the argument ${quoted(absent)}`);
  }
}

export function assertCases(names: readonly string[], cases: { case?: string }[], lacker: string): void {
  const known = new Set(cases.map((each) => each.case));
  const unknown = names.find((name) => !known.has(name));
  if (unknown === undefined) return;
  throw new OptionsError(
    `${lacker} no case ${quoted(unknown)}${known.has(undefined) ? ", as there is no case key" : ""}`,
  );
}

/** A baseline holds digests of the arguments that it was made for, and of no others. */
export function argumentsOf({ toolArguments = {} }: Baseline, asked: ToolArguments | undefined): ToolArguments {
  if (asked === undefined || isDeepStrictEqual(asked, toolArguments)) return toolArguments;
  throw new OptionsError(
    "the baseline was saved for other tool arguments; save it again with these, or leave them out",
  );
}

export function assertSessions(baseline: Baseline, need: string): asserts baseline is SessionBaseline {
  if (baseline.baselineVersion === 1)
    throw new InputError(
      `a baseline of version 1 holds only ranges of counts, and ${need} needs sessions; save it again from runs`,
    );
}

/** A graph of `norm` serves as the only reference, where each check can say what it lacks. */
export function assertComplete(runs: Observation[]): void {
  const lacking = runs.find(({ unrecorded }) => unrecorded.size > 0);
  if (lacking)
    throw new InputError(
      `${lacking.name} was written by norm, and records too little for a baseline; normalize its spans again with otel-kg`,
    );
}

/** The cases of `earlier`, with the sessions of `runs` added. The order of the runs does not show. */
function joinedCases(
  earlier: CaseRecord[],
  runs: Observation[],
  isWanted: (name: string | undefined) => boolean,
): CaseRecord[] {
  const parts = new Map<string | undefined, RecordPart[]>();
  let next = 0;
  for (const record of earlier) {
    append(parts, record.case, { record, runOf: Number });
    for (const { sessions } of record.behaviours) for (const { run } of sessions) next = Math.max(next, run + 1);
  }
  const keyed = runs.map(({ cases }) => ({ cases, key: runs.length > 1 ? keyOf(JSON.stringify(cases)) : "" }));
  keyed
    .sort((a, b) => compareText(a.key, b.key))
    .forEach(({ cases }, at) => {
      for (const record of cases)
        if (isWanted(record.case)) append(parts, record.case, { record, runOf: () => next + at });
    });
  return [...parts].sort(([a], [b]) => compareText(a, b)).map(([name, own]) => joinRecords(name, own));
}

function sortedUnion(...lists: (readonly string[] | undefined)[]): string[] | undefined {
  const names = new Set(lists.flatMap((list) => list ?? []));
  return names.size > 0 ? [...names].sort() : undefined;
}

/** With every session. There is at least one run, or an earlier baseline. */
export function learnBaseline(
  runs: Observation[],
  update: Partial<Update>,
  earlier?: SessionBaseline,
): SessionBaseline {
  const { relearn = [], drop = [], warnOnly = [] } = update;
  const toolArguments = earlier ? argumentsOf(earlier, update.toolArguments) : (update.toolArguments ?? {});
  const [caseKey, scoreKey] = (["caseKey", "scoreKey"] as const).map(
    (key) => (earlier ?? runs.find((run) => run[key]))?.[key],
  );
  for (const run of runs) {
    assertKey(run, "case", caseKey);
    assertKey(run, "score", scoreKey);
  }
  assertArgumentsFound(runs, toolArguments, !earlier);
  assertCases(
    relearn,
    runs.flatMap(({ cases }) => cases),
    "the new runs have",
  );
  assertCases(drop, [...(earlier?.cases ?? []), ...runs.flatMap(({ cases }) => cases)], "the baseline has");
  const kept = (earlier?.cases ?? []).filter((record) => ![...relearn, ...drop].includes(record.case as string));
  const cases = joinedCases(
    kept,
    runs,
    (name) => !drop.includes(name as string) && (relearn.length === 0 || relearn.includes(name as string)),
  );
  if (cases.length === 0) throw new OptionsError("no case would be left in the baseline");
  assertCases(warnOnly, cases, "the baseline has");
  const isScored = ({ behaviours }: CaseRecord): boolean =>
    behaviours.some(({ sessions }) => sessions.some(({ score }) => score !== undefined));
  if (scoreKey !== undefined && !cases.some(isScored))
    throw new InputError(`no session of the references has a number in the attribute ${quoted(scoreKey)}`);
  return {
    baselineVersion: BASELINE_VERSION,
    runs: cases.reduce((most, record) => Math.max(most, record.runs), 0),
    caseKey,
    scoreKey,
    toolArguments: Object.keys(toolArguments).length > 0 ? toolArguments : undefined,
    optionalTools: sortedUnion(earlier?.optionalTools, update.optionalTools),
    warnOnly: sortedUnion(
      earlier?.warnOnly?.filter((name) => !drop.includes(name)),
      warnOnly,
    ),
    invalidRows: sum([earlier?.invalidRows ?? 0, ...runs.map(({ invalidRows }) => invalidRows)]) || undefined,
    cases,
  };
}

/** A baseline that is small enough to keep. */
export function baselineToKeep(
  runs: Observation[],
  update: Partial<Update>,
  earlier?: SessionBaseline,
): SessionBaseline {
  assertComplete(runs);
  const baseline = learnBaseline(runs, update, earlier);
  const most = Math.max(KEPT_SESSIONS.ofEachCase, Math.floor(KEPT_SESSIONS.inAll / baseline.cases.length));
  // Without the keys that have no value, it equals what is read back from its file.
  return JSON.parse(JSON.stringify({ ...baseline, cases: baseline.cases.map((record) => sampleOf(record, most)) }));
}

export function observeGraphs(
  graphs: readonly AnyKg[],
  { toolArguments = {}, lineage }: BaselineOptions,
  caller: string,
  least = 1,
): Observation[] {
  checkOptions(z.array(z.unknown(), "expected an array of graphs").min(least, "there is no reference"), graphs, caller);
  return graphs.map((graph, at) => {
    const name = graphs.length > 1 ? `reference ${at + 1}` : "the reference";
    return observe(checkedGraph(graph, `${caller}, ${name}`), name, toolArguments, lineage);
  });
}

/** Keeps what graphs that are each one good run did. Their order does not show in the result. */
export function createBaseline(runs: readonly AnyKg[], options: BaselineOptions = {}): SessionBaseline {
  const update = checkOptions(baselineOptionsSchema, options, "createBaseline");
  return baselineToKeep(observeGraphs(runs, update, "createBaseline"), update);
}

/** A copy of a baseline with more runs, which may be none, and with the changes that the options ask for. */
export function updateBaseline(
  baseline: Baseline,
  runs: readonly AnyKg[],
  options: UpdateOptions = {},
): SessionBaseline {
  const [earlier, update] = [checkBaseline(baseline), checkOptions(updateOptionsSchema, options, "updateBaseline")];
  assertSessions(earlier, "an update");
  return baselineToKeep(
    observeGraphs(runs, { ...update, toolArguments: argumentsOf(earlier, update.toolArguments) }, "updateBaseline", 0),
    update,
    earlier,
  );
}
