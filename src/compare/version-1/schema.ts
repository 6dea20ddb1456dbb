/** A baseline of version 1 holds, for each case, the ranges and habits that its runs showed, and no sessions. */
import * as z from "zod";
import { LINK_KINDS } from "../../behaviour/topology.ts";
import { toolArgumentsSchema } from "../arguments.ts";

export function rangeBaselineSchema() {
  const count = z.number().nonnegative();
  const runs = z.int().positive();
  const tokens = z.strictObject({ min: count, median: count, max: count });
  const range = z.strictObject({ runs, ...tokens.shape, allowed: z.tuple([count, count]) });
  const label = z.string().regex(/^(agent|model|tool|processing) /, 'expected a label such as "tool search"');
  const labels = z.array(label);
  const agent = z.strictObject({
    agent: z.string().nullable(),
    runs: count,
    always: labels,
    sometimes: labels,
    together: z.array(labels).optional(),
    order: z.array(z.union([z.tuple([label, label]), z.tuple([label, label, z.literal("last")])])),
    firstCallTokens: tokens.optional(),
    paths: z.array(z.array(z.union([label, labels]))).optional(),
  });
  const link = {
    kind: z.enum(LINK_KINDS),
    from: z.string(),
    to: z.string(),
    runs,
    inferred: z.literal(true).optional(),
  };
  const ranges = z.strictObject({
    case: z.string().optional(),
    runs,
    sessions: range,
    depth: range,
    calls: z.record(label, range),
    failed: z.record(label, range),
    succeeded: z.record(label, range),
    crashes: range.optional(),
    tokens: tokens.optional(),
    tokensPerCall: tokens.optional(),
    unmeasured: range.optional(),
    askedFor: z.array(z.tuple([z.string(), z.string()])),
    processingModels: z.array(z.string()),
    unordered: z.literal(true).optional(),
    links: z.array(z.strictObject(link)),
    agents: z.array(agent).min(1),
  });
  return z.strictObject({
    baselineVersion: z.literal(1),
    runs,
    caseKey: z.string().optional(),
    toolArguments: toolArgumentsSchema.optional(),
    invalidRows: count.optional(),
    cases: z.array(ranges).min(1),
  });
}

export type RangeBaseline = z.output<ReturnType<typeof rangeBaselineSchema>>;
export type CaseRanges = RangeBaseline["cases"][number];
/** Of the runs in which a count is not 0. `allowed` is the least and the most that pass. */
export type Range = CaseRanges["depth"];
