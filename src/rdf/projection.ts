import factory from "@rdfjs/data-model";
import type { Literal, NamedNode, Quad, Term } from "@rdfjs/types";
import { ensure } from "../base/collections.ts";
import { anyOf, GraphIndex, hasId, type Neighbours } from "../graph/graph-index.ts";
import { BUILT_IN, type Ontology, subtypesOf } from "../graph/ontology.ts";
import type { AnyKg, AnyNode } from "../graph/types.ts";
import { isUserTerm, withFullNames } from "../graph/user-terms.ts";
import { DERIVED } from "./derived.ts";
import {
  datatypeOf,
  declaredDatatype,
  decodeName,
  encodeName,
  lexicalOf,
  NODE_PREFIX,
  RDF_TYPE,
  SUBCLASS_OF,
  termIri,
  UNNAMED_PREFIX,
} from "./terms.ts";

export type Values = (position: number) => readonly unknown[];

/** The objects that a subject has under one predicate. `key` is absent for `rdf:type`. */
export interface Statement {
  key: string | undefined;
  predicate: NamedNode;
  objects: (NamedNode | Literal)[];
}

const NONE: readonly never[] = [];

const TYPE_TERM: NamedNode = factory.namedNode(RDF_TYPE);

export function literalOf(value: unknown, key: string, ontology: Ontology = BUILT_IN): Literal {
  const datatype = datatypeOf(value, declaredDatatype(key, ontology));
  return factory.literal(lexicalOf(value, datatype), factory.namedNode(datatype));
}

/** The edge types that entail `type` in the other direction. Between a user's two, `owl:inverseOf` works both ways. */
function oppositesOf(type: string, ontology: Ontology): string[] {
  const stating = isUserTerm(type) ? [...ontology.edges].filter(([, { inverseOf }]) => inverseOf === type) : [];
  const inverses = [ontology.edges.get(type)?.inverseOf ?? [], stating.map(([other]) => other)].flat();
  return inverses.flatMap((inverse) => subtypesOf(inverse, ontology));
}

/** Equal for equal terms. */
export function termKey(term: Term): string {
  return term.termType === "Literal"
    ? `"${term.datatype.value}@${term.language} ${term.value}`
    : `${term.termType} ${term.value}`;
}

/**
 * A graph seen as RDF, with what the ontology entails. Nothing is copied: subjects are positions in the index, and
 * terms are made when asked for. JSON-LD, Turtle, N-Quads and the SHACL screen all read the graph through this.
 */
export class Projection {
  readonly index: GraphIndex;
  readonly ontology: Ontology;
  /** Every key under which some subject may have links. */
  readonly edgeKeys: ReadonlySet<string>;
  private readonly laterTwins: Set<number>;
  private readonly outward = new Map<string, Neighbours>();
  private readonly inward = new Map<string, Neighbours>();
  private readonly terms = new Map<string, NamedNode>();
  private readonly readers = new Map<string, Values>();
  private classTree: Quad[] | undefined;
  private linksInUse: [string, Neighbours][] | undefined;

  constructor(given: GraphIndex, ontology: Ontology = BUILT_IN) {
    const graph = withFullNames(given as unknown as AnyKg, ontology);
    const index = graph.nodes === given.nodes ? given : new GraphIndex(graph);
    this.index = index;
    this.ontology = ontology;
    const keys = [...ontology.edges.keys(), ...index.edgesByType.keys()].filter((key) => typeof key === "string");
    this.edgeKeys = new Set([...keys, ...[...DERIVED].flatMap(([key, { links }]) => (links ? key : []))]);
    this.laterTwins = new Set([...index.twins.values()].flat());
  }

  /** Validators read `rdfs:subClassOf` from the data, so every projection holds the class tree. */
  get classQuads(): readonly Quad[] {
    this.classTree ??= [...this.ontology.classes].flatMap(([name, { parents }]) =>
      parents.map((parent) => factory.quad(this.termOf(name), factory.namedNode(SUBCLASS_OF), this.termOf(parent))),
    );
    return this.classTree;
  }

  /** Whether a node's objects under a key are just its own values there, with every text an `xsd:string`. */
  isPlain(key: string): boolean {
    return !this.edgeKeys.has(key) && !isUserTerm(key);
  }

  /** Nodes that share an id are one subject, as they are in RDF. */
  *subjects(): Generator<number> {
    for (let position = 0; position < this.index.size; position++) {
      if (this.isSubject(position)) yield position;
    }
  }

  isSubject(position: number): boolean {
    return this.laterTwins.size === 0 || !this.laterTwins.has(position);
  }

  termAt(position: number): NamedNode {
    const { nodes, danglingIds } = this.index;
    const id = position < nodes.length ? nodes[position]?.id : danglingIds[position - nodes.length];
    return factory.namedNode(
      position >= nodes.length || hasId(id) ? NODE_PREFIX + encodeName(id as string) : UNNAMED_PREFIX + position,
    );
  }

  positionOf(term: Term): number | undefined {
    if (term.termType !== "NamedNode") return undefined;
    const id = decodeName(term.value, NODE_PREFIX);
    if (id !== undefined) return this.index.positionOf(id);
    const position = Number(decodeName(term.value, UNNAMED_PREFIX));
    return this.index.nodes[position] && this.termAt(position).equals(term) ? position : undefined;
  }

  typesAt(position: number): readonly string[] {
    const type = this.index.types[position];
    if (typeof type === "string" && (this.laterTwins.size === 0 || !this.index.twins.has(position))) return [type];
    return [...new Set(this.nodesAt(position).map((node) => node.node_type))].filter(
      (each) => typeof each === "string",
    );
  }

  /** The plain values under a key. A list gives one for each member, and may repeat one. */
  values(key: string): Values {
    const { nodes, twins } = this.index;
    const inherited = key in Object.prototype;
    const derive = DERIVED.get(key)?.reader?.(this.index, this.ontology);
    const valuesIn = (node: AnyNode | undefined): readonly unknown[] => {
      const value = derive && node ? derive(node) : node?.[key];
      if (value === undefined || value === null || (value === "" && key === "id")) return NONE;
      if (inherited && !Object.hasOwn(node as AnyNode, key)) return NONE;
      return Array.isArray(value) ? value.filter((item) => item !== undefined && item !== null) : [value];
    };
    if (key === "node_type") return () => NONE;
    return (position) =>
      twins.size > 0 && twins.has(position) ? this.nodesAt(position).flatMap(valuesIn) : valuesIn(nodes[position]);
  }

  /** The subjects that a key leads to, or with `inverse` comes from. An edge that stands twice gives its end twice. */
  links(key: string, inverse = false): Neighbours {
    return ensure(inverse ? this.inward : this.outward, key, () => {
      const { index, ontology } = this;
      const derived = DERIVED.get(key)?.links?.(index, inverse);
      if (derived || !this.edgeKeys.has(key)) return derived ?? anyOf([]);
      const along = (types: string[], backwards: boolean): Neighbours[] =>
        types
          .filter((type) => index.edgesByType.has(type))
          .map((type) => (backwards ? index.sources(type) : index.targets(type)));
      const types = subtypesOf(key, ontology);
      const opposites = types.flatMap((type) => oppositesOf(type, ontology));
      return anyOf([...along(types, inverse), ...along(opposites, !inverse)]);
    });
  }

  /** The distinct objects under a key, or under `rdf:type` without one. */
  objects(position: number, key: string | undefined): (NamedNode | Literal)[] {
    if (key === undefined) return this.typesAt(position).map((type) => this.termOf(type));
    const literals = ensure(this.readers, key, () => this.values(key))(position).map((value) =>
      literalOf(value, key, this.ontology),
    );
    const distinct =
      literals.length > 1 ? [...new Map(literals.map((term) => [termKey(term), term])).values()] : literals;
    const linked = this.links(key)(position);
    if (linked.length === 1 && distinct.length === 0) return [this.termAt(linked[0] as number)];
    return linked.length === 0 ? distinct : [...distinct, ...[...new Set(linked)].map((other) => this.termAt(other))];
  }

  private keysAt(position: number): Set<string | undefined> {
    this.linksInUse ??= [...this.edgeKeys].map((key) => [key, this.links(key)]);
    const keys = new Set<string | undefined>([undefined]);
    for (const node of this.nodesAt(position)) for (const key of Object.keys(node)) keys.add(key);
    if (this.index.nodes[position]) for (const [key, { reader }] of DERIVED) if (reader) keys.add(key);
    for (const [key, neighbours] of this.linksInUse) if (neighbours(position).length > 0) keys.add(key);
    return keys;
  }

  statements(position: number, keys: Iterable<string | undefined> = this.keysAt(position)): Statement[] {
    const statements: Statement[] = [];
    for (const key of keys) {
      const objects = this.objects(position, key);
      if (objects.length > 0)
        statements.push({ key, predicate: key === undefined ? TYPE_TERM : this.termOf(key), objects });
    }
    return statements;
  }

  quadsAt(position: number, keys?: (string | undefined)[]): Quad[] {
    let subject: NamedNode | undefined;
    const quads: Quad[] = [];
    for (const { predicate, objects } of this.statements(position, keys)) {
      subject ??= this.termAt(position);
      for (const object of objects) quads.push(factory.quad(subject, predicate, object));
    }
    return quads;
  }

  private termOf(name: string): NamedNode {
    return ensure(this.terms, name, () => factory.namedNode(termIri(name, this.ontology)));
  }

  private nodesAt(position: number): AnyNode[] {
    const node = this.index.nodes[position];
    if (!this.index.twins.has(position)) return node ? [node] : [];
    return [position, ...(this.index.twins.get(position) ?? [])].flatMap((at) => this.index.nodes[at] ?? []);
  }
}
