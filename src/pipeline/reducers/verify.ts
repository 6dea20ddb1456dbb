import { annotate } from "../../behaviour/annotate.ts";
import { type Prices, Pricing } from "../../behaviour/cost/index.ts";
import { Summary, type SummaryData } from "../../behaviour/summary.ts";
import { GraphIndex } from "../../graph/graph-index.ts";
import type { Ontology } from "../../graph/ontology.ts";
import { Projection } from "../../rdf/projection.ts";
import { joinReports } from "../../verify/join.ts";
import type { VerifyReport } from "../../verify/report.ts";
import { loadShapes, type Shapes } from "../../verify/shacl/load-shapes.ts";
import { type VerifyOptions, verifyProjection } from "../../verify/verify.ts";
import type { Part } from "../parts.ts";

export interface VerifyArguments extends VerifyOptions {
  prices?: Prices;
  ontology?: Ontology;
  /** On one thread only: the shapes where they are loaded already, and a function that gets each part with its report. */
  loaded?: Shapes;
  see?: (part: Part, report: VerifyReport) => unknown;
}

export async function verifyParts(
  parts: Iterable<Part>,
  { shapes: sources = [], loaded, see, prices, ontology, ...settings }: VerifyArguments,
): Promise<{ report: VerifyReport; summary: SummaryData }> {
  const shapes = loaded ?? (await loadShapes([sources].flat(), ontology));
  const [summary, reports] = [new Summary(new Pricing(prices)), [] as VerifyReport[]];
  for (const part of parts) {
    const graph = part.isDocument ? annotate(part.graph(), { ...shapes.needs, prices }) : part.graph();
    summary.add(part.sessions);
    const report = await verifyProjection(new Projection(new GraphIndex(graph), ontology), undefined, settings, shapes);
    await see?.(part, report);
    // A shard or a thread may get no session. Whether any did is known when they are joined.
    const isExcused = !part.isDocument && graph.nodes.length === 0;
    if (isExcused) report.structural_checks.check_empty_graph = { ok: true, violations: [] };
    reports.push({ ...report, ok: report.ok || isExcused });
  }
  return { report: joinReports(reports, undefined), summary: summary.toData() };
}
