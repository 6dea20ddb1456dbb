import type { Term } from "oxigraph";
import { z } from "zod";
import { checkOptions } from "../base/check.ts";
import { causeOf, InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { inBlocks } from "../base/write-file.ts";
import { checkedGraph } from "../graph/document.ts";
import type { Kg, KgNode } from "../graph/types.ts";
import { rdfText } from "../rdf/serialize.ts";
import { DATATYPES, PREFIXES } from "../rdf/terms.ts";
import { NAMED_QUERIES, type QueryName } from "./named.ts";
import { formOf, prefixed, termsIn, undeclaredPrefixIn } from "./words.ts";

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

/** The part of a graph that a named query can reach. Loading is most of a query's time. */
function mentionedIn(sparql: string, { nodes, edges }: Kg): Kg {
  const terms = new Set(["node_type", ...termsIn(sparql).map((term) => term.slice(4))]);
  const calls = nodes.filter(({ layer, synthetic }) => layer !== "trajectory" && !synthetic);
  return {
    nodes: calls.map(
      (node) => Object.fromEntries(Object.entries(node).filter(([key]) => key === "id" || terms.has(key))) as KgNode,
    ),
    edges: edges.filter(({ edge_type }) => terms.has(edge_type)),
  };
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
export async function queryKg(kg: Kg, query: QueryName | (string & {})): Promise<QueryResult> {
  const graph = checkedGraph(kg, "queryKg");
  const named = Object.hasOwn(NAMED_QUERIES, checkOptions(z.string(), query, "queryKg"))
    ? NAMED_QUERIES[query as QueryName].sparql
    : undefined;
  const { Store } = await import("oxigraph");
  const store = new Store();
  const run = (options?: object): ReturnType<typeof store.query> => {
    try {
      return store.query(PROLOGUE + (named ?? query), options);
    } catch (error) {
      throw queryError(error, named ?? query);
    }
  };
  // On the empty store this finds a mistake at once, and shows the form of the answer.
  const form = run();
  store.load(inBlocks(await rdfText(named ? mentionedIn(named, graph) : graph, "N-Quads")), {
    format: "application/n-quads",
    lenient: true,
    no_transaction: true,
  });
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
