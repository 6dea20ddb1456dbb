import type { Quad } from "@rdfjs/types";
import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { loadOntology, type OntologyOption, ontologySchema } from "../graph/load-ontology.ts";
import { BUILT_IN, type Ontology } from "../graph/ontology.ts";
import type { AnyKg } from "../graph/types.ts";
import { exportedProjection, projectionOf } from "./json-ld.ts";
import type { Projection } from "./projection.ts";
import { PREFIXES } from "./terms.ts";

export interface RdfOptions {
  /** The Turtle files that define a user's terms, or what `loadOntology` gives. A graph with such terms needs it. */
  ontology?: OntologyOption;
}

type Format = "Turtle" | "N-Quads";

const optionsSchema = z.strictObject({ ontology: ontologySchema.optional() });

const callerOf = (format: Format): string => (format === "Turtle" ? "toTurtle" : "toNQuads");

/**
 * The text of a graph in an RDF syntax, a node at a time. `quadsAt` may choose among a node's triples. Without it, the
 * text is the whole graph, and a user's term that `ontology` lacks is an `InputError`.
 */
export async function rdfText(
  kg: AnyKg,
  format: Format,
  quadsAt?: (projection: Projection, position: number) => Quad[],
  ontology: Ontology = BUILT_IN,
): Promise<Iterable<string>> {
  const projection = (quadsAt ? projectionOf : exportedProjection)(kg, callerOf(format), ontology);
  const { Writer } = await import("n3");
  return (function* (): Generator<string> {
    const pieces: string[] = [];
    const sink = {
      write(piece: string, _encoding: string, done?: () => void): void {
        pieces.push(piece);
        done?.();
      },
    };
    const writer = new Writer(sink, {
      format,
      prefixes: { ...PREFIXES, ...Object.fromEntries(ontology.prefixes) },
      end: false,
    });
    for (const position of projection.subjects()) {
      writer.addQuads(quadsAt ? quadsAt(projection, position) : projection.quadsAt(position));
      if (pieces.length > 0) yield pieces.splice(0).join("");
    }
    writer.addQuads([...projection.classQuads]);
    writer.end();
    yield pieces.join("");
  })();
}

async function wholeText(kg: AnyKg, format: Format, options: RdfOptions): Promise<string> {
  checkOptions(optionsSchema, options, callerOf(format));
  return [...(await rdfText(kg, format, undefined, await loadOntology(options.ontology)))].join("");
}

/** The triples of `toJsonLd`, as Turtle. */
export function toTurtle(kg: AnyKg, options: RdfOptions = {}): Promise<string> {
  return wholeText(kg, "Turtle", options);
}

/** The triples of `toJsonLd`, as N-Quads in the default graph. */
export function toNQuads(kg: AnyKg, options: RdfOptions = {}): Promise<string> {
  return wholeText(kg, "N-Quads", options);
}
