import type { Quad, Term } from "@rdfjs/types";
import { append, ensure } from "../../base/collections.ts";
import { type Projection, termKey } from "../../rdf/projection.ts";
import { PREFIXES, RDF_TYPE, SUBCLASS_OF } from "../../rdf/terms.ts";
import type { Result } from "./result.ts";

export const SH = "http://www.w3.org/ns/shacl#";

export const OWL_IMPORTS = "http://www.w3.org/2002/07/owl#imports";

export const TARGETS = ["targetClass", "targetNode", "targetSubjectsOf", "targetObjectsOf"] as const;

export interface ShapesFile {
  name: string;
  text: string;
  quads: Quad[];
}

export interface Target {
  kind: (typeof TARGETS)[number];
  term: Term;
}

/** The name of a term of the SHACL vocabulary. */
export function shaclName(iri: string): string | undefined {
  return iri.startsWith(SH) ? iri.slice(SH.length) : undefined;
}

interface Subject {
  term: Term;
  objects: Map<string, Term[]>;
  parameters: [name: string, value: Term][];
}

const [FIRST, REST, NIL] = [`${PREFIXES.rdf}first`, `${PREFIXES.rdf}rest`, `${PREFIXES.rdf}nil`];

/** Look-ups in the triples of some shapes. */
export class ShapesGraph {
  readonly quads: readonly Quad[];
  /** Each target of an active shape. */
  readonly targets: (Target & { shape: Term })[];
  /** Runs the `sh:sparql` constraints, where there are any. */
  runSparql?: (projection: Projection) => Result[];
  private readonly bySubject = new Map<string, Subject>();
  /** The same by the very terms of the triples, which spares making a key. */
  private readonly byTerm = new Map<Term, Subject | undefined>();

  constructor(quads: readonly Quad[]) {
    this.quads = quads;
    for (const { subject: term, predicate, object } of quads) {
      const subject = ensure(this.bySubject, termKey(term), () => ({ term, objects: new Map(), parameters: [] }));
      append(subject.objects, predicate.value, object);
      const name = shaclName(predicate.value);
      if (name !== undefined) subject.parameters.push([name, object]);
    }
    for (const { subject, object } of quads)
      for (const term of [subject, object]) this.byTerm.set(term, this.about(term));
    const active = this.subjects.filter((shape) => !this.isDeactivated(shape));
    this.targets = active.flatMap((shape) => this.targetsOf(shape).map((target) => ({ ...target, shape })));
  }

  private about(term: Term): Subject | undefined {
    return this.byTerm.get(term) ?? this.bySubject.get(termKey(term));
  }

  get subjects(): Term[] {
    return [...this.bySubject.values()].map(({ term }) => term);
  }

  has(subject: Term): boolean {
    return this.about(subject) !== undefined;
  }

  objects(subject: Term, predicate: string): Term[] {
    return this.about(subject)?.objects.get(predicate) ?? [];
  }

  /** The first value of a SHACL property. */
  one(subject: Term, name: string): Term | undefined {
    return this.parameters(subject).find(([each]) => each === name)?.[1];
  }

  /** A subject's SHACL properties, by name, one entry a value. */
  parameters(subject: Term): Subject["parameters"] {
    return this.about(subject)?.parameters ?? [];
  }

  /** `undefined` unless `head` starts a well-formed RDF list. */
  list(head: Term): Term[] | undefined {
    const members: Term[] = [];
    for (let at = head; at.value !== NIL; ) {
      const [first, rest] = [this.objects(at, FIRST), this.objects(at, REST)];
      if (first.length !== 1 || rest.length !== 1 || members.length > this.quads.length) return undefined;
      members.push(first[0] as Term);
      at = rest[0] as Term;
    }
    return members;
  }

  isDeactivated(shape: Term): boolean {
    return this.one(shape, "deactivated")?.value === "true";
  }

  /** A shape that is also a class targets that class (SHACL 2.1.3.3). */
  targetsOf(shape: Term): Target[] {
    const targets = TARGETS.flatMap((kind) => this.objects(shape, SH + kind).map((term): Target => ({ kind, term })));
    const types = new Map(this.objects(shape, RDF_TYPE).map((type) => [type.value, type]));
    for (const type of types.values()) {
      for (const parent of this.objects(type, SUBCLASS_OF)) types.set(parent.value, parent);
    }
    const isClass = types.has(`${PREFIXES.rdfs}Class`) && this.parameters(shape).length > 0;
    return isClass ? [...targets, { kind: "targetClass", term: shape }] : targets;
  }
}
