import { readFile } from "node:fs/promises";
import factory from "@rdfjs/data-model";
import type { NamedNode, Quad, Term } from "@rdfjs/types";
import { causeOf, ShapesError } from "../../base/errors.ts";
import { pathOf } from "../../base/source.ts";
import { type Needs, needsOfTerms } from "../../graph/analyses.ts";
import { isTurtleText } from "../../graph/namespaces.ts";
import { BUILT_IN, type Ontology } from "../../graph/ontology.ts";
import { isSessionLocal } from "./locality.ts";
import { SHAPE_TRIPLES } from "./shapes.generated.ts";
import { SH, type ShapesFile, ShapesGraph } from "./shapes-graph.ts";

/** The path or URL of a Turtle file, or Turtle text. */
export type ShapesSource = string | URL;

export interface Shapes {
  all: ShapesGraph;
  builtIn: ShapesGraph;
  /** Whether they can be checked a session at a time. The built-in ones can. */
  sessionLocal: boolean;
  /** What a graph must hold for a user's shapes to mean anything. */
  needs: Needs;
}

function decode([termType, value = "", datatype = ""]: string[]): Term {
  if (termType === "Literal") return factory.literal(value, factory.namedNode(datatype));
  // The parser numbers the blank nodes of a user's file as it numbered these.
  return termType === "BlankNode" ? factory.blankNode(`builtin-${value}`) : factory.namedNode(value);
}

function builtInQuads(): Quad[] {
  const [encoded, triples]: [string[][], number[][]] = JSON.parse(SHAPE_TRIPLES);
  const terms = encoded.map(decode);
  return triples.map((triple) => factory.quad(...(triple.map((at) => terms[at]) as [NamedNode, NamedNode, NamedNode])));
}

export async function readShapes(source: ShapesSource): Promise<string> {
  return isTurtleText(source) ? source : readFile(source, "utf8");
}

async function parse(source: ShapesSource): Promise<ShapesFile> {
  const name = isTurtleText(source) ? "shapes" : pathOf(source);
  try {
    const { Parser } = await import("n3");
    const text = await readShapes(source);
    return { name, text, quads: new Parser({ format: "Turtle" }).parse(text) };
  } catch (error) {
    const line = (error as { context?: { line?: number } }).context?.line;
    throw new ShapesError(
      line ? `${name}:${line}: not valid Turtle (${causeOf(error)})` : `${name}: cannot be read (${causeOf(error)})`,
    );
  }
}

/** The built-in term that a triple names or, of a query, the local name of everything that it names. */
function termsOf({ predicate, object }: Quad): string[] {
  if (predicate.value === `${SH}select`) return object.value.match(/(?<=:)\w+/g) ?? [];
  return object.termType === "NamedNode" ? [BUILT_IN.names.get(object.value) ?? []].flat() : [];
}

/** The shapes of `shapes/`, and the user's beside them. Throws `ShapesError` for any that could not be run. */
export async function loadShapes(sources: ShapesSource[], ontology: Ontology = BUILT_IN): Promise<Shapes> {
  const builtIn = new ShapesGraph(builtInQuads());
  if (sources.length === 0) return { all: builtIn, builtIn, sessionLocal: true, needs: needsOfTerms([]) };
  const files = await Promise.all(sources.map(parse));
  const all = new ShapesGraph(builtIn.quads.concat(files.flatMap((file) => file.quads)));
  const { assertRunnable } = await import("./runnable.ts");
  assertRunnable(files, all, builtIn, ontology);
  if (all.quads.some(({ predicate }) => [`${SH}sparql`, `${SH}select`].includes(predicate.value)))
    all.runSparql = (await import("./sparql/run.ts")).sparqlRunnerFor(files, all, ontology);
  // A query can join any two nodes by a value, and count over all of them.
  const sessionLocal = !all.runSparql && files.every(({ quads }) => isSessionLocal(quads, ontology));
  return { all, builtIn, sessionLocal, needs: needsOfTerms(files.flatMap(({ quads }) => quads.flatMap(termsOf))) };
}
