import type { Term } from "@rdfjs/types";
import type { Neighbours } from "../../graph/graph-index.ts";
import { BUILT_IN, type Ontology } from "../../graph/ontology.ts";
import type { Projection, Values } from "../../rdf/projection.ts";
import { RDF_TYPE, termName } from "../../rdf/terms.ts";
import type { ShapesGraph } from "./shapes-graph.ts";

/** The values that a path reaches from a node: other nodes, and plain values. Both may repeat. */
export interface Path {
  links: Neighbours;
  values: Values;
  /** The key that holds the plain values. Without one they are the names of the node's types. */
  key?: string;
  /** Whether `links` and `values` are all that the path reaches from a node. Without it, they always are. */
  known?: (position: number) => boolean;
}

const NONE: readonly never[] = [];
const nothing = (): readonly never[] => NONE;

/** The path of a node shape: to the node itself. */
export const SELF: Path = { links: (position) => [position], values: nothing };

function follow<T>(first: Neighbours, next: (position: number) => readonly T[]): (position: number) => readonly T[] {
  return (position) => {
    const middle = first(position);
    return middle.length === 1 ? next(middle[0] as number) : [...new Set(middle)].flatMap(next);
  };
}

/** An inverse step would go on from a plain value too, so a node whose path meets one midway is not screened. */
function sequenceOf(step: Path | undefined, rest: Path | undefined): Path | undefined {
  if (!step || !rest) return undefined;
  const known = (position: number): boolean =>
    step.values(position).length === 0 &&
    (step.known?.(position) ?? true) &&
    (!rest.known || step.links(position).every(rest.known));
  return { key: rest.key, links: follow(step.links, rest.links), values: follow(step.links, rest.values), known };
}

/** A predicate, its inverse, or a sequence of these. Any other path gives `undefined`. */
export function compilePath(term: Term, shapes: ShapesGraph, projection: Projection): Path | undefined {
  if (term.termType === "NamedNode") {
    if (term.value === RDF_TYPE) return { links: nothing, values: (position) => projection.typesAt(position) };
    const key = termName(term.value, projection.ontology);
    return key === undefined ? undefined : { links: projection.links(key), values: projection.values(key), key };
  }
  const steps = shapes.list(term)?.map((step) => compilePath(step, shapes, projection));
  if (steps) return steps.reduceRight((rest, step) => sequenceOf(step, rest));
  const inverse = shapes.parameters(term).length === 1 ? shapes.one(term, "inversePath") : undefined;
  const key = inverse && termName(inverse.value, projection.ontology);
  return key === undefined ? undefined : { links: projection.links(key, true), values: nothing };
}

/** A path as a finding names it. */
export function describePath(term: Term, shapes: ShapesGraph, ontology: Ontology = BUILT_IN): string {
  if (term.termType === "NamedNode")
    return term.value === RDF_TYPE ? "node_type" : (termName(term.value, ontology) ?? localName(term));
  const steps = shapes.list(term);
  if (steps) return steps.map((step) => describePath(step, shapes, ontology)).join("/");
  const [name, inner] = shapes.parameters(term)[0] ?? [];
  if (!inner) return "path";
  if (name === "alternativePath")
    return `(${(shapes.list(inner) ?? []).map((step) => describePath(step, shapes, ontology)).join("|")})`;
  if (name === "inversePath") return `^${describePath(inner, shapes, ontology)}`;
  return (
    describePath(inner, shapes, ontology) + (name === "zeroOrMorePath" ? "*" : name === "oneOrMorePath" ? "+" : "?")
  );
}

export function localName({ value }: Pick<Term, "value">): string {
  return value.replace(/.*[#/:]/, "");
}
