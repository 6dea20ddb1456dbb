import { checkOptions } from "../base/check.ts";
import { InputError, OptionsError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { checkedGraph } from "../graph/document.ts";
import type { AnyKg } from "../graph/types.ts";
import { argumentsOf, assertSessions, observeGraphs } from "./baseline.ts";
import { type Baseline, checkBaseline } from "./baseline-file.ts";
import { Comparison } from "./comparison.ts";
import { subjectOf } from "./describe.ts";
import { Elements, elementLevelDiff } from "./elements.ts";
import type { Finding } from "./finding.ts";
import { labelFor } from "./labels.ts";
import { emptyObservation, observe } from "./observation.ts";
import { type CompareOptions, compareOptionsSchema, type Settings } from "./options.ts";
import type { CompareResult } from "./result.ts";
import { type Reference, referenceFrom } from "./sides.ts";
import { needsLineage } from "./unsourced.ts";

const isBaseline = (value: unknown): boolean => isObject(value) && "baselineVersion" in value;

/** What a new baseline accepts that the references did not: its sessions are the candidate, and its exemptions are changes. */
export function compareBaselines(
  proposed: Baseline,
  name: string,
  reference: Reference,
  settings: Settings,
): CompareResult {
  if (reference.only)
    throw new InputError(`${name}: this is a baseline, and the reference is a run; give the run first`);
  assertSessions(proposed, "the candidate of a comparison");
  if (JSON.stringify(proposed.toolArguments) !== JSON.stringify(reference.baseline.toolArguments))
    throw new InputError(`${name} was saved for other tool arguments than the reference`);
  const { caseKey, scoreKey, cases, invalidRows = 0, optionalTools = [], warnOnly = [] } = proposed;
  const before = reference.baseline.baselineVersion === 1 ? undefined : reference.baseline;
  const exemption = { check: "exemptions", status: "changed" } as const;
  const exemptions: Finding[] = [
    ...optionalTools.flatMap((tool) =>
      before?.optionalTools?.includes(tool)
        ? []
        : { ...exemption, subject: subjectOf(labelFor("tool", tool)), text: "is now optional" },
    ),
    ...warnOnly.flatMap((each) =>
      before?.warnOnly?.includes(each)
        ? []
        : { ...exemption, subject: "warn-only", text: "changes no longer fail", cases: [each] },
    ),
  ];
  const candidate = { ...emptyObservation(name), caseKey, scoreKey, cases, invalidRows, isBaseline: true };
  return new Comparison(candidate, reference, settings).result(exemptions);
}

/**
 * Compares what a run did with one graph, with several that are each one run, or with a baseline: by names, counts and
 * order, and never by ids. A baseline can be the candidate too. Throws `InputError` for a side without calls.
 */
export function compareKg(
  candidate: AnyKg | Baseline,
  references: AnyKg | readonly AnyKg[] | Baseline,
  options: CompareOptions = {},
): CompareResult {
  const settings = checkOptions(compareOptionsSchema, options, "compareKg");
  if (typeof references === "string" || references instanceof Promise)
    throw new OptionsError(
      "compareKg: to compare with a file, give await readBaseline(file) or await readKgJson(file)",
    );
  const graph = isBaseline(candidate) ? undefined : checkedGraph(candidate as AnyKg, "compareKg, the candidate");
  const baseline = isBaseline(references) ? checkBaseline(references) : undefined;
  const toolArguments = baseline ? argumentsOf(baseline, settings.toolArguments) : (settings.toolArguments ?? {});
  const graphs = baseline ? [] : ([references].flat() as AnyKg[]);
  const reference = baseline ? { baseline } : referenceFrom(observeGraphs(graphs, settings, "compareKg"), settings);
  const observed = graph && observe(graph, "the candidate", toolArguments, needsLineage(reference.baseline, settings));
  if (settings.strict && !(graph && graphs.length === 1))
    throw new OptionsError("a strict comparison needs one graph as its reference, not several or a baseline");
  if (!graph || !observed) return compareBaselines(checkBaseline(candidate), "the candidate", reference, settings);
  const elements = settings.strict
    ? [elementLevelDiff(Elements.of(graph), Elements.of(checkedGraph(graphs[0] as AnyKg, "compareKg")))]
    : [];
  return new Comparison(observed, reference, settings).result(elements);
}
