/** Refuses shapes that the validator would pass over in silence, or could not finish. */
import type { Quad, Term } from "@rdfjs/types";
import { closest } from "fastest-levenshtein";
import { ShapesError } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import type { Ontology } from "../../graph/ontology.ts";
import { termKey } from "../../rdf/projection.ts";
import { DATATYPES, NODE_PREFIX, PREFIXES, RDF_TYPE } from "../../rdf/terms.ts";
import { lineOf } from "./lines.ts";
import { OWL_IMPORTS, SH, type ShapesFile, type ShapesGraph, shaclName } from "./shapes-graph.ts";
import { compilePattern } from "./strings.ts";
import { unknownTermIn } from "./unknown-terms.ts";
import { BEYOND_CORE, COUNTS, LISTS, NEED_PATH, PATHS, SHAPE_LISTS, SHAPE_VALUES, SWITCHES } from "./vocabulary.ts";

/** The part of SHACL-SPARQL that is run. */
const SPARQL = /^(sparql|select|prefixes|SPARQLConstraint|SPARQLSelectExecutable)$/;

function patternProblem(pattern: Term, flags: Term | undefined): string | undefined {
  try {
    compilePattern(pattern.value, flags?.value);
    return undefined;
  } catch (error) {
    return `sh:pattern "${pattern.value}" cannot be run: ${(error as Error).message.replace(/^Invalid regular expression: .*: /s, "")}`;
  }
}

function extensionIn({ predicate, object }: Quad, graph: ShapesGraph): [term: Term, problem: string][] {
  if (predicate.value === OWL_IMPORTS && !graph.has(object))
    return [[object, "owl:imports is not followed; pass each shapes file yourself"]];
  const term = predicate.value === RDF_TYPE ? object : predicate;
  const extension = shaclName(term.value) ?? "";
  if (!BEYOND_CORE.test(extension) || SPARQL.test(extension)) return [];
  return [[term, `sh:${extension} cannot be run; beyond SHACL Core, only sh:sparql with sh:select can`]];
}

function problemOf({ subject, predicate, object }: Quad, graph: ShapesGraph): string | undefined {
  const name = shaclName(predicate.value);
  if (name === undefined) return undefined;
  const datatype = object.termType === "Literal" ? object.datatype.value : undefined;
  if (SWITCHES.includes(name) && !(datatype === DATATYPES.boolean && /^(true|false)$/.test(object.value)))
    return `sh:${name} needs true or false, without quotes`;
  if (COUNTS.includes(name) && !(datatype && /^\+?\d+$/.test(object.value))) return `sh:${name} needs a whole number`;
  if (name === "pattern") return patternProblem(object, graph.one(subject, "flags"));
  if (/^qualifiedM..Count$/.test(name) && !graph.one(subject, "qualifiedValueShape"))
    return `sh:${name} needs an sh:qualifiedValueShape`;
  if (LISTS.includes(name) && !graph.list(object)) return `sh:${name} needs a list`;
  if (NEED_PATH.includes(name) && !graph.one(subject, "path")) return `sh:${name} needs a shape with an sh:path`;
  if (name === "path" && graph.objects(subject, predicate.value).length > 1) return "a shape has more than one sh:path";
  if (name === "inversePath" && object.termType !== "NamedNode")
    return "sh:inversePath can be run only on a single property";
  const shapes = SHAPE_LISTS.includes(name) ? graph.list(object) : SHAPE_VALUES.includes(name) ? [object] : [];
  const undefinedShape = shapes?.find((shape) => shape.termType !== "BlankNode" && !graph.has(shape));
  if (!undefinedShape) return undefined;
  const defined = graph.subjects.filter(({ termType }) => termType === "NamedNode").map(({ value }) => value);
  return `sh:${name} names <${undefinedShape.value}>, which no shapes file defines; the nearest is <${closest(undefinedShape.value, defined)}>`;
}

/** SHACL leaves the meaning of a shape that refers to itself undefined (3.4.3). A path that does has none. */
function refersToItself(term: Term, graph: ShapesGraph, open: Set<string>, cleared: Set<string>): boolean {
  const key = termKey(term);
  if (open.has(key) || cleared.has(key)) return open.has(key);
  open.add(key);
  const inner = graph.parameters(term).flatMap(([name, value]) => {
    if (SHAPE_LISTS.includes(name)) return graph.list(value) ?? [];
    const isPath = (name === "path" || PATHS.includes(name)) && value.termType === "BlankNode";
    return isPath || SHAPE_VALUES.includes(name) ? [value] : [];
  });
  const steps = graph.list(term)?.filter((step) => step.termType === "BlankNode") ?? [];
  const found = [...inner, ...steps].some((each) => refersToItself(each, graph, open, cleared));
  open.delete(key);
  cleared.add(key);
  return found;
}

export function assertRunnable(files: ShapesFile[], all: ShapesGraph, builtIn: ShapesGraph, ontology: Ontology): void {
  const cleared = new Set<string>();
  const isRecursive = ({ subject }: Quad): boolean => refersToItself(subject, all, new Set(), cleared);
  for (const { name, text, quads } of files) {
    const [term, extension] = quads.flatMap((quad) => extensionIn(quad, all))[0] ?? [];
    if (term) throw new ShapesError(printable(`${name}:${lineOf(text, term) ?? 1}: ${extension}`));
    const problem =
      unknownTermIn(quads, all, builtIn, ontology) ??
      quads.map((quad) => problemOf(quad, all)).find(Boolean) ??
      (quads.some(isRecursive) ? "a shape refers to itself, which SHACL leaves undefined" : undefined);
    if (problem) throw new ShapesError(printable(`${name}: ${problem}`));
  }
  const subjects = files.flatMap(({ quads }) =>
    quads.filter((quad) => quad.predicate.value.startsWith(SH)).map((quad) => quad.subject),
  );
  if (!subjects.some((shape) => builtIn.has(shape) || all.targetsOf(shape).length > 0)) {
    throw new ShapesError(
      `${files.map((file) => file.name).join(", ")}: no shape targets anything that a graph holds, so nothing would be checked; ` +
        `classes are in <${PREFIXES.mas}> and nodes in <${NODE_PREFIX}>`,
    );
  }
}
