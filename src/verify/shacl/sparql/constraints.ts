/** Reads the `sh:sparql` constraints of a user's shapes (SHACL 5), and refuses those that could not be run. */
import type { Quad, Term } from "@rdfjs/types";
import { Store } from "oxigraph";
import { ShapesError } from "../../../base/errors.ts";
import { printable } from "../../../base/text.ts";
import type { Ontology } from "../../../graph/ontology.ts";
import { termKey } from "../../../rdf/projection.ts";
import { QueryProblem } from "../../../rdf/sparql/tokens.ts";
import { PREFIXES } from "../../../rdf/terms.ts";
import { lineOf } from "../lines.ts";
import { OWL_IMPORTS, SH, type ShapesFile, type ShapesGraph, shaclName, type Target } from "../shapes-graph.ts";
import { SHAPE_LISTS, SHAPE_VALUES } from "../vocabulary.ts";
import { prepareQuery, type Query } from "./query.ts";
import { termsOfGraphs } from "./terms.ts";

/** Focus nodes of a shape: those of a target, taken through the paths of the property shapes around it. */
export interface Route {
  target: Target;
  /** Each selects the `?value`s of one path. */
  steps: Query[];
}

export interface SparqlConstraint {
  shape: Term;
  /** The value of `sh:sparql`. */
  node: Term;
  query: Query;
  routes: Route[];
  /** Its file and line. */
  place: string;
}

const REPEATS = new Map([
  ["zeroOrMorePath", "*"],
  ["oneOrMorePath", "+"],
  ["zeroOrOnePath", "?"],
]);

/** A SHACL path as the tokens of a SPARQL one (SHACL 2.3.1). */
function pathTokens(path: Term, shapes: ShapesGraph): string[] {
  if (path.termType === "NamedNode") return [`<${path.value}>`];
  const joined = (steps: Term[], by: string): string[] => [
    "(",
    ...steps.flatMap((step) => [by, ...pathTokens(step, shapes)]).slice(1),
    ")",
  ];
  const steps = shapes.list(path);
  if (steps) return joined(steps, "/");
  const [name, inner] = shapes.parameters(path).find(([each]) => each.endsWith("Path")) ?? [];
  if (!name || !inner) throw new QueryProblem("the shape's sh:path is no path", 1);
  if (name === "alternativePath") return joined(shapes.list(inner) ?? [], "|");
  const repeat = REPEATS.get(name);
  return ["(", ...(repeat ? [...pathTokens(inner, shapes), repeat] : ["^", ...pathTokens(inner, shapes)]), ")"];
}

/** Those of the ontology, and over them those along `sh:prefixes/owl:imports*` and `sh:declare` (SHACL 5.2.1). */
function prefixesOf(node: Term, shapes: ShapesGraph, ontology: Ontology): Map<string, string> {
  const holders = new Map(shapes.objects(node, `${SH}prefixes`).map((term) => [termKey(term), term]));
  const declared = new Map<string, string>();
  for (const holder of holders.values()) {
    for (const imported of shapes.objects(holder, OWL_IMPORTS)) holders.set(termKey(imported), imported);
    for (const declaration of shapes.objects(holder, `${SH}declare`)) {
      const [prefix, namespace] = ["prefix", "namespace"].map((name) => {
        const [value, other] = shapes.objects(declaration, SH + name);
        if (!value || other) throw new QueryProblem(`an sh:declare of this query needs one sh:${name}`, 1);
        return value.value;
      }) as [string, string];
      if ((declared.get(prefix) ?? namespace) !== namespace)
        throw new QueryProblem(`the prefix "${prefix}:" is declared with two namespaces`, 1);
      declared.set(prefix, namespace);
    }
  }
  return new Map([...Object.entries(PREFIXES), ...ontology.prefixes, ...declared]);
}

class Reader {
  private readonly store = new Store();
  private readonly shapes: ShapesGraph;
  private readonly ontology: Ontology;

  constructor(shapes: ShapesGraph, ontology: Ontology) {
    this.ontology = ontology;
    this.shapes = shapes;
  }

  queryOf(text: string, shape: Term, prefixes: ReadonlyMap<string, string>): Query {
    const path = this.shapes.one(shape, "path");
    const context = { store: this.store, prefixes, path: path && pathTokens(path, this.shapes) };
    return prepareQuery(text, { ...context, terms: termsOfGraphs(this.ontology) });
  }

  routesTo(shape: Term): Route[] {
    const { shapes } = this;
    if (shapes.isDeactivated(shape)) return [];
    const inherited = shapes.quads.flatMap(({ subject: parent, predicate, object }): Route[] => {
      const name = shaclName(predicate.value) ?? "";
      const members = SHAPE_LISTS.includes(name) ? shapes.list(object) : SHAPE_VALUES.includes(name) ? [object] : [];
      if (!members?.some((member) => member.equals(shape)) || shapes.isDeactivated(parent)) return [];
      if (name !== "property")
        throw new QueryProblem(
          `sh:sparql cannot be run in a shape that sh:${name} refers to; give the shape a target, or put the whole condition in the query`,
          1,
        );
      const step = shapes.one(parent, "path")
        ? [this.queryOf("SELECT DISTINCT $this ?value { $this $PATH ?value }", parent, new Map())]
        : [];
      return this.routesTo(parent).map(({ target, steps }) => ({ target, steps: [...steps, ...step] }));
    });
    return [...shapes.targetsOf(shape).map((target) => ({ target, steps: [] })), ...inherited];
  }
}

/** The active ones. The shapes must have passed `assertRunnable`. */
export function readConstraints(files: ShapesFile[], shapes: ShapesGraph, ontology: Ontology): SparqlConstraint[] {
  const reader = new Reader(shapes, ontology);
  const placeOf = (term: Term, within?: number): string => {
    const isIn = ({ predicate, object }: Quad): boolean => predicate === term || object === term;
    const { name, text } = files.find(({ quads }) => quads.some(isIn)) as ShapesFile;
    return `${name}:${lineOf(text, term, within) ?? 1}`;
  };
  const refusal = (message: string, term: Term, within?: number): ShapesError =>
    new ShapesError(printable(`${placeOf(term, within)}: ${message}`));
  const quads = files.flatMap((file) => file.quads);
  const uses = quads.filter(({ predicate }) => predicate.value === `${SH}sparql`);
  for (const { subject, predicate, object } of quads) {
    if (predicate.value === `${SH}select` && !uses.some((use) => use.object.equals(subject)))
      throw refusal("no sh:sparql refers to this sh:select, so it would not be run", object);
  }
  return uses.flatMap(({ subject: shape, predicate, object: node }) => {
    if (shapes.isDeactivated(node) || shapes.isDeactivated(shape)) return [];
    const [select, other] = shapes.objects(node, `${SH}select`);
    if (select?.termType !== "Literal" || other)
      throw refusal(
        "sh:sparql needs a constraint with one sh:select, as text",
        other ?? (node.termType === "BlankNode" ? predicate : node),
      );
    try {
      const query = reader.queryOf(select.value, shape, prefixesOf(node, shapes, ontology));
      return { shape, node, query, routes: reader.routesTo(shape), place: placeOf(select) };
    } catch (error) {
      throw error instanceof QueryProblem ? refusal(error.message, select, error.line) : error;
    }
  });
}
