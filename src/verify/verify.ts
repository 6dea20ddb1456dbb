import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { ShapesError } from "../base/errors.ts";
import { fileNameSchema } from "../base/source.ts";
import type { Needs } from "../graph/analyses.ts";
import { loadOntology, type OntologyOption, ontologySchema } from "../graph/load-ontology.ts";
import type { AnyEdge, AnyNode } from "../graph/types.ts";
import { projectionOf } from "../rdf/json-ld.ts";
import type { Projection } from "../rdf/projection.ts";
import { callsOutsideParents } from "./consistency.ts";
import { FindingWriter, sortAndDedupe } from "./findings.ts";
import type { ShaclResult, VerifyReport } from "./report.ts";
import { validate } from "./shacl/engines.ts";
import { loadShapes, type Shapes, type ShapesSource } from "./shacl/load-shapes.ts";
import { toFinding } from "./shacl/wording.ts";
import { runStructuralChecks } from "./structural.ts";

export interface VerifyOptions {
  /** Makes warnings fail. */
  strict?: boolean;
  /** SHACL shapes to check beside the built-in ones: Turtle files, or Turtle text. */
  shapes?: ShapesSource | readonly ShapesSource[];
  /** Your own classes, edges and properties: Turtle files, Turtle text, or what `loadOntology` gives. */
  ontology?: OntologyOption;
  /** Both give the same findings. "screen", the default, is much faster. */
  engine?: "screen" | "standard";
  /** `false` runs the structural checks alone. */
  shacl?: boolean;
}

const argumentsSchema = z.object({
  runId: z.string().optional(),
  options: z
    .strictObject({
      strict: z.boolean().optional(),
      shapes: z
        .union([fileNameSchema, z.array(fileNameSchema)], "expected a path, Turtle text, or an array of them")
        .optional(),
      ontology: ontologySchema.optional(),
      engine: z.enum(["screen", "standard"]).optional(),
      shacl: z.boolean().optional(),
    })
    .refine(
      ({ shacl, shapes = [] }) => shacl !== false || [shapes].flat().length === 0,
      "shapes cannot be checked with shacl: false",
    ),
});

/** A shape on terms that the graph was made without would pass whatever ran. */
function assertAnalysed(nodes: readonly AnyNode[], needs: Needs): void {
  const lacks = {
    lineage: () => nodes.some((node) => node.node_type === "Session" && node.lineageTraced !== true),
    cost: () =>
      nodes.some((node) => node.node_type === "LLMCall") &&
      !nodes.some((node) => node.cost !== undefined || node.costUnknown),
  };
  for (const key of ["lineage", "cost"] as const) {
    if (needs[key] && lacks[key]())
      throw new ShapesError(
        `the shapes read the ${key} of calls, which this graph lacks; normalize with { ${key}: true }`,
      );
  }
}

async function runShacl(
  projection: Projection,
  writer: FindingWriter,
  options: VerifyOptions,
  loaded?: Shapes,
): Promise<ShaclResult> {
  const { strict = false, shapes: sources = [], engine = "screen", shacl = true } = options;
  if (!shacl) return { skipped: true, reason: "turned off with shacl: false" };
  const shapes = loaded ?? (await loadShapes([sources].flat(), projection.ontology));
  assertAnalysed(projection.index.nodes, shapes.needs);
  const results = await validate(engine, shapes.all, projection);
  const ofShapes = results.map((result) => toFinding(result, shapes, projection, writer));
  // A report has one list of warnings, so the one that no shape can express joins those of the shapes.
  const findings = sortAndDedupe(ofShapes.concat(callsOutsideParents(projection.index, writer)));
  const violations = findings.filter(({ severity }) => severity === "violation");
  const warnings = findings.filter(({ severity }) => severity !== "violation");
  const ok = violations.length === 0 && !(strict && warnings.some(({ severity }) => severity === "warning"));
  return { skipped: false, ok, violations, warnings };
}

/**
 * Runs the structural checks, then the SHACL shapes. What is wrong with the graph is in the report; shapes that
 * cannot be run throw `ShapesError`. `runId` labels the report, and is by default the first session's id.
 */
export function verifyKg(
  nodes: AnyNode[],
  edges: AnyEdge[],
  runId?: string,
  options?: VerifyOptions & { shacl?: true },
): Promise<VerifyReport<ShaclResult & { skipped: false }>>;
export function verifyKg(
  nodes: AnyNode[],
  edges: AnyEdge[],
  runId?: string,
  options?: VerifyOptions,
): Promise<VerifyReport>;
export async function verifyKg(
  nodes: AnyNode[],
  edges: AnyEdge[],
  runId?: string,
  options: VerifyOptions = {},
): Promise<VerifyReport> {
  checkOptions(argumentsSchema, { runId, options }, "verifyKg");
  return verifyProjection(
    projectionOf({ nodes, edges }, "verifyKg", await loadOntology(options.ontology)),
    runId,
    options,
  );
}

/** `verifyKg` for a caller that has indexed the graph, and perhaps loaded the shapes, already. The ontology is the projection's. */
export async function verifyProjection(
  projection: Projection,
  runId: string | undefined,
  options: VerifyOptions,
  shapes?: Shapes,
): Promise<VerifyReport> {
  const writer = new FindingWriter(projection.index, projection.ontology);
  const structural = runStructuralChecks(projection.index, writer, projection.ontology);
  const shacl = await runShacl(projection, writer, options, shapes);
  const firstSession = projection.index.nodes.find((node) => node.node_type === "Session")?.sessionId;
  return {
    ok: Object.values(structural).every((check) => check.ok) && shacl.ok !== false,
    run_id: runId ?? (typeof firstSession === "string" ? firstSession : ""),
    structural_checks: structural,
    shacl,
  };
}
