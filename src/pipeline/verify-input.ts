/** Verifies an input of any size a few sessions at a time, whole or one shard of it. */

import { OptionsError } from "../base/errors.ts";
import type { CostTotal } from "../behaviour/cost/index.ts";
import { Summary, type SummaryData } from "../behaviour/summary.ts";
import { keyOf } from "../graph/ids.ts";
import type { Coverage } from "../normalize/coverage.ts";
import { toPortable } from "../normalize/portable-handlers.ts";
import type { Shard } from "../normalize/selection.ts";
import { joinReports } from "../verify/join.ts";
import type { VerifyReport } from "../verify/report.ts";
import { loadShapes, type Shapes } from "../verify/shacl/load-shapes.ts";
import type { VerifyOptions } from "../verify/verify.ts";
import type { Origins } from "./input.ts";
import { type ReduceOptions, reduceInput } from "./reduce.ts";
import type { VerifyArguments } from "./reducers/verify.ts";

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
  cost?: CostTotal;
  coverage: Coverage;
  shard: ShardNote;
}

export function assertShardable({ sessionLocal }: Shapes): void {
  if (!sessionLocal)
    throw new OptionsError(
      "these shapes can look across sessions, so they cannot be checked in shards; verify the whole input",
    );
}

/** `see` gets each part with its report, and so keeps the work on one thread. */
export async function verifyInput(
  origins: Origins,
  options: ReduceOptions,
  settings: VerifyOptions,
  see?: VerifyArguments["see"],
): Promise<Verification> {
  const { shard, prices, ontology } = options;
  const strict = settings.strict === true;
  const shapes = await loadShapes([settings.shapes ?? []].flat(), ontology);
  if (shard) assertShardable(shapes);
  // The built-in shapes need no recorded text.
  const content = shapes.all === shapes.builtIn ? (options.content ?? "none") : "full";
  const { data, coverage, earliest, identity } = await reduceInput(
    origins,
    {
      ...options,
      content,
      lineage: options.lineage || shapes.needs.lineage,
      cost: options.cost || shapes.needs.cost,
      threads: see ? 1 : options.threads,
      asOnePart: !shapes.sessionLocal,
    },
    "verify",
    { ...settings, see, prices, ontology },
    { loaded: shapes },
  );
  const summary = new Summary();
  for (const each of data) summary.addData(each.summary);
  const report = joinReports(
    data.map((each) => each.report),
    earliest?.label,
  );
  const verification = { report, strict, summary, coverage };
  if (!shard) return verification;
  const terms = shapes.all.quads.map(({ predicate, object }) => [
    predicate.value,
    object.termType === "BlankNode" ? "" : object.value,
  ]);
  const { sessionKeys, caseKey, scoreKey, keep, handlers } = options;
  const job = keyOf(
    JSON.stringify([
      identity,
      sessionKeys,
      caseKey,
      scoreKey,
      strict,
      terms,
      keep,
      toPortable(handlers),
      prices,
      ontology?.texts,
    ]),
  );
  return {
    ...verification,
    shard: { ...shard, job, strict, start: earliest?.start, summary: summary.toData() },
  };
}
