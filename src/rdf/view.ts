import factory from "@rdfjs/data-model";
import type { DatasetCore, NamedNode, Quad, Term } from "@rdfjs/types";
import { ensure } from "../base/collections.ts";
import type { Projection } from "./projection.ts";
import { RDF_TYPE, SUBCLASS_OF, termName } from "./terms.ts";

type Pattern = Term | null | undefined;

function fits(quad: Quad, subject: Pattern, predicate: Pattern, object: Pattern, graph: Pattern): boolean {
  return (
    (!subject || subject.equals(quad.subject)) &&
    (!predicate || predicate.equals(quad.predicate)) &&
    (!object || object.equals(quad.object)) &&
    (!graph || graph.equals(quad.graph))
  );
}

/** A read-only RDF/JS dataset. `select` may give more quads than fit the pattern, and never fewer. */
class View implements DatasetCore {
  private readonly select: (subject?: Pattern, predicate?: Pattern, object?: Pattern) => readonly Quad[];

  constructor(select: View["select"]) {
    this.select = select;
  }

  get size(): number {
    return this.select().length;
  }

  match(subject?: Pattern, predicate?: Pattern, object?: Pattern, graph?: Pattern): DatasetCore {
    const quads = this.select(subject, predicate, object).filter((quad) =>
      fits(quad, subject, predicate, object, graph),
    );
    return new View(() => quads);
  }

  has({ subject, predicate, object, graph }: Quad): boolean {
    return this.match(subject, predicate, object, graph).size > 0;
  }

  add(): never {
    throw new TypeError("the view of a graph is read-only");
  }

  delete(): never {
    return this.add();
  }

  [Symbol.iterator](): Iterator<Quad> {
    return this.select()[Symbol.iterator]();
  }
}

/** The projection as a dataset that makes quads only for the patterns that it is asked. */
export function viewOf(projection: Projection): DatasetCore {
  const subjectsOf = (subject: Pattern): number[] =>
    subject
      ? [projection.positionOf(subject)].filter((position) => position !== undefined)
      : [...projection.subjects()];

  const keys = new Map<string, string | undefined>();

  return new View((subject, predicate, object) => {
    if (!predicate)
      return projection.classQuads.concat(subjectsOf(subject).flatMap((position) => projection.quadsAt(position)));
    if (predicate.value === SUBCLASS_OF) return projection.classQuads;
    const key = ensure(keys, predicate.value, () => termName(predicate.value, projection.ontology));
    if (predicate.termType !== "NamedNode" || (key === undefined && predicate.value !== RDF_TYPE)) return [];
    const quad = (position: number, target: Term): Quad =>
      factory.quad((subject as NamedNode) ?? projection.termAt(position), predicate, target as NamedNode);

    if (!subject && key !== undefined && object?.termType === "NamedNode") {
      const target = projection.positionOf(object);
      return target === undefined
        ? []
        : [...new Set(projection.links(key, true)(target))].map((position) => quad(position, object));
    }
    const quads: Quad[] = [];
    for (const position of subjectsOf(subject))
      for (const target of projection.objects(position, key)) quads.push(quad(position, target));
    return quads;
  });
}
