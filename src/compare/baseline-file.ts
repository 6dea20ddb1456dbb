import * as z from "zod";
import { checkInput, checkOptions } from "../base/check.ts";
import { InputError } from "../base/errors.ts";
import { readJson } from "../base/json-items.ts";
import { type FileName, fileNameSchema, openSource, type Source } from "../base/source.ts";
import { replaceFile } from "../base/write-file.ts";
import { modelUsageSchema } from "../behaviour/cost/usage.ts";
import { UNKNOWN_KINDS } from "../behaviour/unknowns.ts";
import { type ToolArguments, toolArgumentsSchema } from "./arguments.ts";
import { type CaseRecord, SETTINGS } from "./case-record.ts";
import { namesSchema } from "./options.ts";
import { type RangeBaseline, rangeBaselineSchema } from "./version-1/schema.ts";

export const BASELINE_VERSION = 2;

/** What the sessions of good runs did. It holds no recorded text. */
export interface SessionBaseline {
  baselineVersion: typeof BASELINE_VERSION;
  /** Of the case that has the most. */
  runs: number;
  caseKey?: string;
  scoreKey?: string;
  toolArguments?: ToolArguments;
  optionalTools?: string[];
  warnOnly?: string[];
  /** Unreadable rows that were left out of the runs. */
  invalidRows?: number;
  /** One entry where there is no case key. */
  cases: CaseRecord[];
}

export type Baseline = SessionBaseline | RangeBaseline;

function sessionBaselineSchema(): z.ZodType<SessionBaseline> {
  const [text, count, flag] = [z.string(), z.number().nonnegative(), z.literal(true).optional()];
  const label = text.regex(/^(agent|model|tool|processing) /, 'expected a label such as "tool search"');
  const [counts, amount] = [z.record(label, count).optional(), count.optional()];
  const work = z.strictObject({
    agent: text.nullable(),
    path: z.array(z.union([label, z.array(label)])),
    calls: counts,
    failed: counts,
    unrecovered: z.array(label).optional(),
  });
  const measures = z.strictObject({
    run: z.int().nonnegative(),
    ms: amount,
    input: amount,
    output: amount,
    total: amount,
    cached: amount,
    first: amount,
    retried: amount,
    score: z.number().optional(),
  });
  const group = z.strictObject({
    agents: z.array(work),
    depth: count,
    handoffs: z.array(z.tuple([text, text, z.enum(["stated", "inferred"])])).optional(),
    exchanges: counts,
    arguments: z.array(z.tuple([label, text, text])).optional(),
    interrupted: counts,
    unanswered: counts,
    otherNames: z.array(label).optional(),
    unknown: z.array(z.enum(UNKNOWN_KINDS)).optional(),
    stops: z.record(text, count).optional(),
    unmeasured: amount,
    crashed: flag,
    unordered: flag,
    unsourced: z.array(z.tuple([label, text, z.int().positive()])).optional(),
    untraced: z.array(label).optional(),
    sessions: z.array(measures).min(1),
  });
  const record = z.strictObject({
    case: text.optional(),
    runs: z.int().positive(),
    omitted: z.strictObject({ sessions: count, behaviours: count, census: text.optional() }).optional(),
    settings: z.array(z.tuple([text.nullable(), z.enum(SETTINGS), text])),
    askedFor: z.array(z.tuple([text, text])),
    usage: z.strictObject({ sessions: z.int().positive(), models: z.array(modelUsageSchema()) }).optional(),
    behaviours: z.array(group).min(1),
  });
  return z.strictObject({
    baselineVersion: z.literal(BASELINE_VERSION),
    runs: z.int().positive(),
    caseKey: text.optional(),
    scoreKey: text.optional(),
    toolArguments: toolArgumentsSchema.optional(),
    optionalTools: namesSchema.optional(),
    warnOnly: namesSchema.optional(),
    invalidRows: amount,
    cases: z.array(record).min(1),
  });
}

export function checkBaseline(value: unknown): Baseline {
  const { baselineVersion } = checkInput(z.object({ baselineVersion: z.int().positive() }), value, "baseline");
  if (baselineVersion > BASELINE_VERSION)
    throw new InputError(
      `the baseline has version ${baselineVersion}, newer than ${BASELINE_VERSION}; upgrade otel-kg`,
    );
  const baseline = checkInput<Baseline>(
    baselineVersion === 1 ? rangeBaselineSchema() : sessionBaselineSchema(),
    value,
    "baseline",
  );
  const names = baseline.cases.map((each) => each.case);
  const areNamed =
    baseline.caseKey === undefined ? names.length === 1 && names[0] === undefined : !names.includes(undefined);
  if (areNamed && new Set(names).size === names.length) return baseline;
  throw new InputError("not a valid baseline: two cases have the same name, or one has none");
}

export function isBaselineFile({ head }: Source): boolean {
  return /(?<!\\)"baselineVersion"\s*:/.test(head.toString("latin1", 0, 4096));
}

export function readBaselineSource(source: Source): Promise<Baseline> {
  return readJson(source, checkBaseline);
}

export async function readBaseline(file: FileName): Promise<Baseline> {
  const source = await openSource(checkOptions(fileNameSchema, file, "readBaseline"));
  if (isBaselineFile(source)) return readBaselineSource(source);
  await source.close();
  throw new InputError("not a baseline; make one from runs with otel-kg baseline or createBaseline", source);
}

/** A short behaviour or session is one line, so that version control shows what changed. */
export async function baselineText(baseline: Baseline): Promise<string> {
  const { default: stringify } = await import("json-stringify-pretty-compact");
  return `${stringify(checkBaseline(baseline), { indent: 1, maxLength: 400 })}\n`;
}

/** If writing fails, an existing file stays as it was. */
export async function writeBaseline(baseline: Baseline, file: FileName): Promise<void> {
  const text = await baselineText(baseline);
  await replaceFile(checkOptions(fileNameSchema, file, "writeBaseline"), [text]);
}
