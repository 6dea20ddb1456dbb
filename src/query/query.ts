import type { Term } from "oxigraph";
import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { causeOf, InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { inBlocks } from "../base/write-file.ts";
import { checkedGraph } from "../graph/document.ts";
import type { AnyKg } from "../graph/types.ts";
import { rdfText } from "../rdf/serialize.ts";
import { assertRoom, loaderFor } from "../rdf/store.ts";
import { DATATYPES, PREFIXES, RDF_TYPE, termName } from "../rdf/terms.ts";
import { NAMED_QUERIES, type QueryName } from "./named.ts";
import { reachOf } from "./reach.ts";
import { formOf, prefixed, undeclaredPrefixIn } from "./words.ts";

export type QueryValue = string | number | boolean | null;

/** ASK gives the one column `answer`, and CONSTRUCT and DESCRIBE give `subject`, `predicate` and `object`. */
export interface QueryResult {
  columns: string[];
  /** A variable without a value is `null`. */
  rows: Record<string, QueryValue>[];
}

/** On the query's first line, so that an error's line is the user's. */
const PROLOGUE = Object.entries(PREFIXES)
  .map(([prefix, iri]) => `PREFIX ${prefix}: <${iri}> `)
  .join("");

const NUMERIC = new Set<string | undefined>([DATATYPES.integer, DATATYPES.decimal, DATATYPES.double]);

/** A term of the SPARQL JSON results format. */
interface Binding {
  type: string;
  value: string;
  datatype?: string;
}

function plainValue({ type, value, datatype }: Binding): QueryValue {
  if (datatype === DATATYPES.boolean) return value === "true";
  if (NUMERIC.has(datatype) && Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER) return Number(value);
  return type === "uri" ? prefixed(value) : value;
}

function termValue(term: Term): QueryValue {
  return plainValue({
    type: term.termType === "NamedNode" ? "uri" : "other",
    value: term.value,
    datatype: term.termType === "Literal" ? term.datatype.value : undefined,
  });
}

/** The triples of a graph that a query can read, since loading is most of its time. Named ones read no trajectory. */
function triplesFor(sparql: string, isNamed: boolean, kg: AnyKg): Promise<Iterable<string>> {
  const reach = reachOf(sparql);
  if (!reach) return rdfText(kg, "N-Quads");
  const keys = [...reach.predicates].flatMap((iri) => termName(iri) ?? []);
  const withTypes = [undefined, ...keys];
  const classes = new Set([...reach.classes].map((iri) => termName(iri)));
  return rdfText(kg, "N-Quads", (projection, position) => {
    const node = projection.index.nodes[position];
    if (isNamed && (node?.layer === "trajectory" || node?.synthetic)) return [];
    const readsType = reach.predicates.has(RDF_TYPE) || projection.typesAt(position).some((type) => classes.has(type));
    return projection.quadsAt(position, readsType ? withTypes : keys);
  });
}

function queryError(error: unknown, sparql: string): InputError {
  if (/^(insert|delete|with|load|clear|create|drop|copy|move|add)$/.test(formOf(sparql)))
    return new InputError("this is a SPARQL update, and only queries are run");
  const [, line, column] = (/error at (\d+):(\d+)/.exec(causeOf(error)) ?? []).map(Number);
  if (!line || !column) return new InputError(`the query cannot be run: ${causeOf(error).slice(0, 300)}`);
  const prefix = undeclaredPrefixIn(sparql);
  const cause =
    prefix === undefined
      ? `near line ${line}, column ${column - (line === 1 ? PROLOGUE.length : 0)}`
      : `since ${quoted(`${prefix}:`)} is not declared; ${Object.keys(PREFIXES).join(", ")} always are`;
  return new InputError(`not a valid SPARQL query, ${cause}`);
}

/** Throws `InputError` for a query that cannot be run. An update is one, and so is SERVICE: nothing is fetched. */
export async function queryKg(kg: AnyKg, query: QueryName | (string & {})): Promise<QueryResult> {
  return queryParts([checkedGraph(kg, "queryKg")], checkOptions(z.string(), query, "queryKg"));
}

/** The same on the union of some graphs, of which it holds one at a time. */
export async function queryParts(parts: Iterable<AnyKg> | AsyncIterable<AnyKg>, query: string): Promise<QueryResult> {
  const named = Object.hasOwn(NAMED_QUERIES, query) ? NAMED_QUERIES[query as QueryName].sparql : undefined;
  const { Store } = await import("oxigraph");
  const store = new Store();
  const run = (options?: object): ReturnType<typeof store.query> => {
    try {
      return store.query(PROLOGUE + (named ?? query), options);
    } catch (error) {
      assertRoom(error);
      throw queryError(error, named ?? query);
    }
  };
  // On the empty store this finds a mistake at once, and shows the form of the answer.
  const form = run();
  const load = loaderFor(store);
  for await (const part of parts)
    for (const block of inBlocks(await triplesFor(named ?? query, named !== undefined, part))) load(block);
  if (typeof form === "boolean") return { columns: ["answer"], rows: [{ answer: run() as boolean }] };
  if (/construct|describe/.test(formOf(named ?? query))) {
    const columns = ["subject", "predicate", "object"] as const;
    return {
      columns: [...columns],
      rows: (run() as Record<(typeof columns)[number], Term>[]).map((quad) =>
        Object.fromEntries(columns.map((key) => [key, termValue(quad[key])])),
      ),
    };
  }
  const { head, results } = JSON.parse(run({ results_format: "json" }) as string) as {
    head: { vars: string[] };
    results: { bindings: Record<string, Binding>[] };
  };
  const rowOf = (binding: Record<string, Binding>): Record<string, QueryValue> =>
    Object.fromEntries(
      head.vars.map((name) => [name, Object.hasOwn(binding, name) ? plainValue(binding[name] as Binding) : null]),
    );
  return { columns: head.vars, rows: results.bindings.map(rowOf) };
}
