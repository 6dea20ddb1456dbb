/** Runs `sh:sparql` constraints on `oxigraph`, and maps their solutions to results (SHACL 5.3). */
import factory from "@rdfjs/data-model";
import type { DatasetCore, Quad, Term } from "@rdfjs/types";
import { Store } from "oxigraph";
import { ShapesError } from "../../../base/errors.ts";
import { inBlocks } from "../../../base/write-file.ts";
import { isA, type Ontology } from "../../../graph/ontology.ts";
import type { Projection } from "../../../rdf/projection.ts";
import { assertRoom, type Binding, loaderFor } from "../../../rdf/store.ts";
import { DATATYPES, RDF_TYPE, termName } from "../../../rdf/terms.ts";
import { viewOf } from "../../../rdf/view.ts";
import type { Result } from "../result.ts";
import { focusTerms } from "../screen.ts";
import { SH, type ShapesFile, type ShapesGraph, type Target } from "../shapes-graph.ts";
import { readConstraints, type SparqlConstraint } from "./constraints.ts";
import type { Query } from "./query.ts";
import { quotableIn } from "./quotable.ts";
import { predicatesOf } from "./reads.ts";

/** Focus nodes to a query: enough that parsing it does not count, and few enough that its answer fits a string. */
const BATCH = 2000;

const COMPONENT: Term = factory.namedNode(`${SH}SPARQLConstraintComponent`);
const VIOLATION: Term = factory.namedNode(`${SH}Violation`);
const TRUE: Term = factory.literal("true", factory.namedNode(DATATYPES.boolean));

function termOf({ type, value, datatype, "xml:lang": language }: Binding): Term {
  if (type === "literal") return factory.literal(value, datatype ? factory.namedNode(datatype) : language);
  return type === "uri" ? factory.namedNode(value) : factory.blankNode(value);
}

/** In N-Triples, and so in SPARQL. UTF-8 has no lone surrogates. */
function written(term: Term): string {
  if (term.termType !== "Literal") return `<${term.value}>`;
  const text = JSON.stringify(Buffer.from(term.value).toString());
  return term.language ? `${text}@${term.language}` : `${text}^^<${term.datatype.value}>`;
}

const keysOf = (predicates: string[], { ontology }: Projection): Set<string> =>
  new Set(predicates.flatMap((iri) => termName(iri, ontology) ?? []));

function* linesOf(projection: Projection, predicates: string[] | undefined): Generator<string> {
  const line = ({ subject, predicate, object }: Quad): string =>
    `<${subject.value}> <${predicate.value}> ${written(object)} .\n`;
  const keys = predicates && [...keysOf(predicates, projection), ...(predicates.includes(RDF_TYPE) ? [undefined] : [])];
  for (const quad of projection.classQuads) yield line(quad);
  for (const position of projection.subjects()) yield projection.quadsAt(position, keys).map(line).join("");
}

function targetsIn(target: Target, projection: Projection, view: DatasetCore): Term[] {
  if (target.kind !== "targetClass") return focusTerms(target, view);
  const name = termName(target.term.value, projection.ontology) ?? target.term.value;
  return [...projection.subjects()]
    .filter((position) => projection.typesAt(position).some((type) => isA(type, name, projection.ontology)))
    .map((position) => projection.termAt(position));
}

type Solution = [focus: Term, bindings: Map<string, Term>];

function* solutionsOf(query: Query, focusNodes: Term[], store: Store): Generator<Solution> {
  const distinct = [...new Map(focusNodes.map((term) => [written(term), term]))];
  for (let start = 0; start < distinct.length; start += BATCH) {
    const batch = distinct.slice(start, start + BATCH);
    const answer = store.query(query.on(batch.map(([text]) => text)), { results_format: "json" }) as string;
    for (const row of JSON.parse(answer).results.bindings as Record<string, Binding>[]) {
      const focus = batch[Number(row[query.numberName]?.value)]?.[1] as Term;
      yield [focus, new Map(Object.entries(row).map(([name, binding]) => [name, termOf(binding)]))];
    }
  }
}

function resultsOf(
  constraint: SparqlConstraint,
  solutions: Solution[],
  shapes: ShapesGraph,
  projection: Projection,
): Result[] {
  if (solutions.length === 0) return [];
  const { shape, node, query, place } = constraint;
  const predicates = predicatesOf(constraint);
  const isQuotable = quotableIn(query, predicates && keysOf(predicates, projection), projection);
  const shapePath = shapes.one(shape, "path");
  return solutions.map(([focusNode, bindings]) => {
    if (TRUE.equals(bindings.get("failure")))
      throw new ShapesError(`${place}: the query gave ?failure true, so the graph could not be checked`);
    const shown = new Map([...bindings].map(([name, term]) => [name, isQuotable(name, term) ? term : null]));
    const path = shown.get("path");
    return {
      focusNode,
      sourceShape: shape,
      sourceConstraintComponent: COMPONENT,
      severity: shapes.one(node, "severity") ?? shapes.one(shape, "severity") ?? VIOLATION,
      path: path?.termType === "NamedNode" ? path : (shapePath ?? null),
      value: bindings.get("value") ?? (shapePath ? null : focusNode),
      sparql: { constraint: node, bindings: shown },
    };
  });
}

/** One store serves them all, and holds only the predicates that they read. */
function runConstraints(constraints: SparqlConstraint[], shapes: ShapesGraph, projection: Projection): Result[] {
  const view = viewOf(projection);
  const read = constraints.map(predicatesOf);
  const store = new Store();
  try {
    const load = loaderFor(store);
    const predicates = read.every((each) => each !== undefined) ? read.flat() : undefined;
    for (const block of inBlocks(linesOf(projection, predicates))) load(block);
    return constraints.flatMap((constraint) => {
      const focusNodes = constraint.routes.flatMap(({ target, steps }) =>
        steps.reduce(
          (from, step) => Array.from(solutionsOf(step, from, store), ([, bindings]) => bindings.get("value") as Term),
          targetsIn(target, projection, view),
        ),
      );
      return resultsOf(constraint, [...solutionsOf(constraint.query, focusNodes, store)], shapes, projection);
    });
  } catch (error) {
    assertRoom(error);
    throw error;
  } finally {
    // The garbage collector does not see the module's memory, and would free it late.
    (store as Store & { free(): void }).free();
  }
}

/** `undefined` where every constraint is deactivated. Throws `ShapesError` for one that could not be run. */
export function sparqlRunnerFor(
  files: ShapesFile[],
  shapes: ShapesGraph,
  ontology: Ontology,
): ShapesGraph["runSparql"] {
  const constraints = readConstraints(files, shapes, ontology);
  return constraints.length === 0 ? undefined : (projection) => runConstraints(constraints, shapes, projection);
}
