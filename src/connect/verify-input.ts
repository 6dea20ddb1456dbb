/** Verifies an input of any size a few sessions at a time, whole or one shard of it. */
import { OptionsError } from "../base/errors.ts";
import { type Run, readRun } from "../behaviour/run.ts";
import { Summary, type SummaryData } from "../behaviour/summary.ts";
import { keyOf } from "../graph/ids.ts";
import type { Coverage } from "../normalize/coverage.ts";
import type { Shard } from "../normalize/selection.ts";
import { Projection } from "../rdf/projection.ts";
import { joinReports } from "../verify/join.ts";
import type { VerifyReport } from "../verify/report.ts";
import { loadShapes, type Shapes } from "../verify/shacl/load-shapes.ts";
import { type VerifyOptions, verifyProjection } from "../verify/verify.ts";
import { type InputOptions, type Origin, openInput, partsOf, wholeGraph } from "./input.ts";

export interface Verification {
  report: VerifyReport;
  strict: boolean;
  summary: Summary;
  /** Absent for a graph document. */
  coverage?: Coverage;
  shard?: ShardNote;
}

/** What a shard's report needs besides, to be merged with the others. */
export interface ShardNote extends Shard {
  /** Equal for the shards of one input that were verified alike. */
  job: string;
  strict: boolean;
  /** Of its earliest session, in Unix microseconds. */
  start?: number;
  summary: SummaryData;
}

export interface ShardReport extends VerifyReport {
  coverage: Coverage;
  shard: ShardNote;
}

export function assertShardable({ sessionLocal }: Shapes): void {
  if (!sessionLocal)
    throw new OptionsError(
      "these shapes can look across sessions, so they cannot be checked in shards; verify the whole input",
    );
}

/** `see` gets each part of the graph with its report. */
export async function verifyInput(
  origins: Origin[],
  options: InputOptions,
  { shapes: sources = [], ...settings }: VerifyOptions,
  see?: (part: Run, report: VerifyReport) => unknown,
): Promise<Verification> {
  const { shard } = options;
  const strict = settings.strict === true;
  const shapes = await loadShapes([sources].flat());
  if (shard) assertShardable(shapes);
  // The built-in shapes need no recorded text.
  const input = await openInput(origins, {
    ...options,
    content: shapes.all === shapes.builtIn ? (options.content ?? "none") : "full",
  });
  // Shapes may need recorded text, and the report still holds none.
  if (input.builder) input.builder.counter.keepsNames = false;
  const summary = new Summary();
  const reports: VerifyReport[] = [];
  for (const part of shapes.sessionLocal ? partsOf(input) : [wholeGraph(input)]) {
    const run = readRun(part);
    summary.add(run);
    const report = await verifyProjection(new Projection(run.index), undefined, settings, shapes);
    await see?.(run, report);
    // A shard may get no session. Whether any shard did is known when they are merged.
    if (shard && part.nodes.length === 0) report.structural_checks.check_empty_graph = { ok: true, violations: [] };
    reports.push({ ...report, ok: report.ok || (shard !== undefined && part.nodes.length === 0) });
  }
  const { builder } = input;
  const verification = {
    report: joinReports(reports, builder?.earliest?.label),
    strict,
    summary,
    coverage: builder?.coverage,
  };
  if (!shard) return verification;
  const terms = shapes.all.quads.map(({ predicate, object }) => [
    predicate.value,
    object.termType === "BlankNode" ? "" : object.value,
  ]);
  const job = keyOf(
    JSON.stringify([input.identity, options.sessionKeys, options.caseKey, options.scoreKey, strict, terms]),
  );
  return {
    ...verification,
    shard: { ...shard, job, strict, start: builder?.earliest?.start, summary: summary.toData() },
  };
}
