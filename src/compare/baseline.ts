import { z } from "zod";
import { checkOptions } from "../base/check.ts";
import { compareText, groupBy, sortedRecord, sum } from "../base/collections.ts";
import { InputError, OptionsError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { checkedGraph } from "../graph/document.ts";
import type { Kg } from "../graph/types.ts";
import type { ToolArguments } from "./labels.ts";
import { learn, type Norms } from "./norms.ts";
import { assertCaseKey, type Observation, observe } from "./observation.ts";

export const BASELINE_VERSION = 1;

/** What is normal for an agent, learned from its runs. It holds no recorded text. */
export interface Baseline {
  baselineVersion: number;
  runs: number;
  caseKey?: string;
  toolArguments?: ToolArguments;
  /** Unreadable rows that were left out of the runs. */
  invalidRows?: number;
  /** One entry where there is no case key. */
  cases: Norms[];
}

export interface BaselineOptions {
  /** By tool: the dotted paths of the arguments to compare, such as `{ search: ["filter.city"] }`. "." is all of them. */
  toolArguments?: ToolArguments;
}

/** Sorted, so that two spellings of one request are equal. */
export const toolArgumentsSchema = z
  .record(z.string(), z.array(z.string().min(1)).min(1))
  .transform((byTool) =>
    sortedRecord(new Map(Object.entries(byTool).map(([tool, paths]) => [tool, [...new Set(paths)].sort()]))),
  );

function assertArgumentsFound(references: Observation[], toolArguments: ToolArguments): void {
  for (const [tool, paths] of Object.entries(toolArguments)) {
    const lacking = references.find(({ whole }) => whole.lackingArguments.has(tool));
    if (lacking) throw new InputError(`${lacking.name} records no arguments of tool ${quoted(tool)}`);
    const absent = paths.find((path) => !references.some(({ whole }) => whole.foundArguments.has(`${tool}:${path}`)));
    if (absent)
      throw new OptionsError(`no reference has a call of tool ${quoted(tool)} with the argument ${quoted(absent)}`);
  }
}

/** There is at least one reference. */
export function learnBaseline(references: Observation[], toolArguments: ToolArguments): Baseline {
  const caseKey = references.find((reference) => reference.caseKey !== undefined)?.caseKey;
  for (const reference of references) assertCaseKey(reference, caseKey);
  assertArgumentsFound(references, toolArguments);
  const byCase = groupBy(
    references.flatMap(({ cases }) => cases),
    ({ caseId }) => caseId,
  );
  const cases = [...byCase]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, sessions]) => ({ case: name, ...learn(sessions.map(({ profile }) => profile)) }));
  return {
    baselineVersion: BASELINE_VERSION,
    runs: references.length,
    caseKey,
    toolArguments: Object.keys(toolArguments).length > 0 ? toolArguments : undefined,
    invalidRows: sum(references.map(({ invalidRows }) => invalidRows)) || undefined,
    cases: caseKey === undefined ? [learn(references.map(({ whole }) => whole))] : cases,
  };
}

/** A graph of `norm` serves as the only reference, where each check can say what it lacks. */
export function assertCurrent(references: Observation[]): void {
  const legacy = references.find((reference) => reference.legacy);
  if (legacy)
    throw new InputError(
      `${legacy.name} was written by norm, and records too little for a baseline; normalize its spans again with otel-kg`,
    );
}

/** The most calls in one agent's paths that a baseline keeps. */
const MAX_PATH_CALLS = 2000;

/** A baseline that is small enough to keep. */
export function baselineToKeep(references: Observation[], toolArguments: ToolArguments): Baseline {
  assertCurrent(references);
  const baseline = learnBaseline(references, toolArguments);
  for (const agent of baseline.cases.flatMap(({ agents }) => agents)) {
    if ((agent.paths?.flat(2).length ?? 0) > MAX_PATH_CALLS) agent.paths = undefined;
  }
  // Without the keys that have no value, it equals what is read back from its file.
  return JSON.parse(JSON.stringify(baseline));
}

export function observeGraphs(graphs: readonly Kg[], toolArguments: ToolArguments, caller: string): Observation[] {
  checkOptions(z.array(z.unknown(), "expected an array of graphs").min(1, "there is no reference"), graphs, caller);
  return graphs.map((graph, at) => {
    const name = graphs.length > 1 ? `reference ${at + 1}` : "the reference";
    return observe([checkedGraph(graph, `${caller}, ${name}`)], name, toolArguments);
  });
}

/** Learns what is normal from graphs that are each one good run. Their order does not show in the result. */
export function createBaseline(runs: readonly Kg[], options: BaselineOptions = {}): Baseline {
  const schema = z.strictObject({ toolArguments: toolArgumentsSchema.default({}) });
  const { toolArguments } = checkOptions(schema, options, "createBaseline");
  return baselineToKeep(observeGraphs(runs, toolArguments, "createBaseline"), toolArguments);
}
