/** Joins the reports of an input's shards into that of the whole. */
import * as z from "zod";
import { checkInput } from "../base/check.ts";
import { compareText } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { Summary, summarySchema } from "../behaviour/summary.ts";
import { COVERAGE_COUNTS, joinCoverage } from "../normalize/coverage.ts";
import { nothingRecognised } from "../normalize/normalizer.ts";
import { shardSchema } from "../normalize/selection.ts";
import { joinReports } from "../verify/join.ts";
import type { ShardReport, Verification } from "./verify-input.ts";

export function checkShardReport(value: unknown): ShardReport {
  const finding = z.looseObject({
    code: z.string(),
    severity: z.enum(["violation", "warning", "info"]),
    message: z.string(),
    remedy: z.string(),
  });
  const result = z.object({ ok: z.boolean(), violations: z.array(finding) });
  const count = z.int().nonnegative();
  const counts = Object.fromEntries(COVERAGE_COUNTS.map((key) => [key, count]));
  const schema = z.object({
    shard: z.object({
      index: count,
      count,
      job: z.string(),
      strict: z.boolean(),
      start: z.number().optional(),
      summary: summarySchema(),
    }),
    ok: z.boolean(),
    run_id: z.string(),
    structural_checks: z.record(z.string(), result),
    shacl: result.extend({ skipped: z.literal(false), warnings: z.array(finding) }),
    coverage: z.object({ ...counts, skipped: z.record(z.string(), count) }),
  });
  const { shard } = checkInput(schema, value, "report of verify --shard --format json");
  checkInput(shardSchema, { index: shard.index, count: shard.count }, "shard");
  return value as ShardReport;
}

/** The verification of the whole. Throws unless the reports are of one job, and each of its shards is there once. */
export function mergeShards(reports: ShardReport[]): Verification {
  const { job, count, strict } = (reports[0] as ShardReport).shard;
  if (reports.some(({ shard }) => shard.job !== job || shard.count !== count))
    throw new InputError(
      "the reports are not shards of one job: their inputs, ranges, options or numbers of shards differ",
    );
  const indexes = reports.map(({ shard }) => shard.index).sort((a, b) => a - b);
  const gap = [...indexes, count + 1].findIndex((index, at) => index !== at + 1);
  if (gap !== -1)
    throw new InputError(
      indexes[gap] === gap ? `shard ${gap}/${count} is given twice` : `shard ${gap + 1}/${count} is missing`,
    );
  const coverage = joinCoverage(reports.map((report) => report.coverage));
  const [earliest] = reports
    .filter(({ shard }) => shard.start !== undefined)
    .sort((a, b) => (a.shard.start as number) - (b.shard.start as number) || compareText(a.run_id, b.run_id));
  if (!earliest || coverage.used === 0) throw nothingRecognised(coverage);
  const summary = new Summary();
  for (const { shard } of reports) summary.addData(shard.summary);
  return { report: joinReports(reports, earliest.run_id), strict, summary, coverage };
}
