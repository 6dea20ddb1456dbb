import type { Term } from "oxigraph";
import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { causeOf, InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { inBlocks } from "../base/write-file.ts";
import { annotate } from "../behaviour/annotate.ts";
import { type CostOptions, pricesSchema } from "../behaviour/cost/index.ts";
import { needsOfTerms } from "../graph/analyses.ts";
import { checkedGraph } from "../graph/document.ts";
import { loadOntology, type OntologyOption, ontologySchema } from "../graph/load-ontology.ts";
import { BUILT_IN, type Ontology } from "../graph/ontology.ts";
import type { AnyKg } from "../graph/types.ts";
import { rdfText } from "../rdf/serialize.ts";
import { assertRoom, type Binding, loaderFor } from "../rdf/store.ts";
import { DATATYPES, RDF_TYPE, termName } from "../rdf/terms.ts";
import { type QueryName, sparqlOf } from "./named.ts";
import { reachOf } from "./reach.ts";
import { respell } from "./respell.ts";
import { formOf, irisIn, prefixed, prefixesOf, termsIn, undeclaredPrefixIn } from "./words.ts";

export type QueryValue = string | number | boolean | null;

/** ASK gives the one column `answer`, and CONSTRUCT and DESCRIBE give `subject`, `predicate` and `object`. */
export interface QueryResult {
  columns: string[];
  /** A variable without a value is `null`. */
  rows: Record<string, QueryValue>[];
}

export interface QueryOptions extends CostOptions {
  /** Your own terms. Their prefixes are declared in the query. */
  ontology?: OntologyOption;
}

/** On the query's first line, so that an error's line is the user's. */
function prologueOf(ontology: Ontology): string {
  return [...prefixesOf(ontology)].map(([prefix, iri]) => `PREFIX ${prefix}: <${iri}> `).join("");
}

const NUMERIC = /^http:\/\/www\.w3\.org\/2001\/XMLSchema#(decimal|double|float|\w*(int|integer|long|short|byte))$/i;

function plainValue({ type, value, datatype = "" }: Binding, prefixes: Map<string, string>): QueryValue {
  if (datatype === DATATYPES.boolean) return value === "true";
  if (NUMERIC.test(datatype) && Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER) return Number(value);
  return type === "uri" ? prefixed(value, prefixes) : value;
}

function bindingOf(term: Term): Binding {
  return {
    type: term.termType === "NamedNode" ? "uri" : "other",
    value: term.value,
    datatype: term.termType === "Literal" ? term.datatype.value : undefined,
  };
}

/** The triples of a graph that a query can read, since loading is most of its time. Named ones read no trajectory. */
function triplesFor(sparql: string, isNamed: boolean, kg: AnyKg, ontology: Ontology): Promise<Iterable<string>> {
  const reach = isNamed
    ? { predicates: new Set([RDF_TYPE, ...irisIn(sparql, ontology)]), classes: new Set<string>() }
    : reachOf(sparql, prefixesOf(ontology));
  if (!reach) return rdfText(kg, "N-Quads", undefined, ontology);
  const keys = [...reach.predicates].flatMap((iri) => termName(iri, ontology) ?? []);
  const withTypes = [undefined, ...keys];
  const classes = new Set([...reach.classes].map((iri) => termName(iri, ontology)));
  const quadsAt: Parameters<typeof rdfText>[2] = (projection, position) => {
    const node = projection.index.nodes[position];
    if (isNamed && (node?.layer === "trajectory" || node?.synthetic)) return [];
    const readsType = reach.predicates.has(RDF_TYPE) || projection.typesAt(position).some((type) => classes.has(type));
    return projection.quadsAt(position, readsType ? withTypes : keys);
  };
  return rdfText(kg, "N-Quads", quadsAt, ontology);
}

function queryError(error: unknown, sparql: string, ontology: Ontology): InputError {
  if (/^(insert|delete|with|load|clear|create|drop|copy|move|add)$/.test(formOf(sparql)))
    return new InputError("this is a SPARQL update, and only queries are run");
  const [, line, column] = (/error at (\d+):(\d+)/.exec(causeOf(error)) ?? []).map(Number);
  if (!line || !column) return new InputError(`the query cannot be run: ${causeOf(error).slice(0, 300)}`);
  const prefix = undeclaredPrefixIn(sparql, ontology);
  const cause =
    prefix === undefined
      ? `near line ${line}, column ${column - (line === 1 ? prologueOf(ontology).length : 0)}`
      : `since ${quoted(`${prefix}:`)} is not declared; ${[...prefixesOf(ontology).keys()].join(", ")} always are`;
  return new InputError(`not a valid SPARQL query, ${cause}`);
}

/**
 * Lineage, costs and the roles of failures are worked out for a query that names them. Throws `InputError` for a query
 * that cannot be run. An update is one, and so is SERVICE: nothing is fetched.
 */
export async function queryKg(
  kg: AnyKg,
  query: QueryName | (string & {}),
  options: QueryOptions = {},
): Promise<QueryResult> {
  const graph = checkedGraph(kg, "queryKg");
  const schema = z.strictObject({ ontology: ontologySchema.optional(), prices: pricesSchema.optional() });
  checkOptions(schema, options, "queryKg");
  const ontology = await loadOntology(options.ontology);
  const needs = needsOfTerms(termsIn(sparqlOf(checkOptions(z.string(), query, "queryKg")), ontology));
  return queryParts([annotate(graph, { ...needs, prices: options.prices })], query, ontology);
}

/** The same on the union of some graphs, as they are. It holds one at a time. */
export async function queryParts(parts: Iterable<AnyKg>, query: string, ontology = BUILT_IN): Promise<QueryResult> {
  const [sparql, prefixes] = [sparqlOf(query), prefixesOf(ontology)];
  const { Store } = await import("oxigraph");
  const store = new Store();
  const ask = (text: string, options?: object): ReturnType<typeof store.query> => {
    try {
      return store.query(text, options);
    } catch (error) {
      assertRoom(error);
      throw queryError(error, sparql, ontology);
    }
  };
  // On the empty store this finds a mistake at once, and shows the form of the answer.
  const form = ask(prologueOf(ontology) + sparql);
  const run = (options?: object): ReturnType<typeof ask> => ask(respell(sparql, prefixes), options);
  const load = loaderFor(store);
  for (const part of parts)
    for (const block of inBlocks(await triplesFor(sparql, sparql !== query, part, ontology))) load(block);
  if (typeof form === "boolean") return { columns: ["answer"], rows: [{ answer: run() as boolean }] };
  if (/construct|describe/.test(formOf(sparql))) {
    const columns = ["subject", "predicate", "object"] as const;
    return {
      columns: [...columns],
      rows: (run() as Record<(typeof columns)[number], Term>[]).map((quad) =>
        Object.fromEntries(columns.map((key) => [key, plainValue(bindingOf(quad[key]), prefixes)])),
      ),
    };
  }
  const { head, results } = JSON.parse(run({ results_format: "json" }) as string) as {
    head: { vars: string[] };
    results: { bindings: Record<string, Binding>[] };
  };
  const rowOf = (binding: Record<string, Binding>): Record<string, QueryValue> =>
    Object.fromEntries(
      head.vars.map((name) => [
        name,
        Object.hasOwn(binding, name) ? plainValue(binding[name] as Binding, prefixes) : null,
      ]),
    );
  return { columns: head.vars, rows: results.bindings.map(rowOf) };
}
