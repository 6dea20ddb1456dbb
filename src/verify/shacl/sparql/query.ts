/** The `sh:select` of a constraint: checked, and ready to run with `$this` pre-bound (SHACL, appendix A). */
import type { Store } from "oxigraph";
import { causeOf } from "../../../base/errors.ts";
import { spaced } from "../../../rdf/sparql/spelling.ts";
import { iriOf, isText, isVariable, QueryProblem, type Token, tokenize } from "../../../rdf/sparql/tokens.ts";
import { RDF_TYPE } from "../../../rdf/terms.ts";
import { elementsIn, parseSelect, THIS, type Triple } from "./parse.ts";
import { writeSelect } from "./plan.ts";
import { complaintOf } from "./terms.ts";

export interface Query {
  /** The query on some focus nodes, given in N-Triples. Each solution has the number of its own under `numberName`. */
  on(focusNodes: string[]): string;
  numberName: string;
  projected: string[];
  triples: Triple[][];
  /** The texts that stand in the query itself. */
  texts: string[];
  /** The variables that are only ever given a COUNT or a STRLEN. */
  counts: string[];
}

export interface QueryContext {
  /** An empty store, as the judge of syntax. */
  store: Store;
  prefixes: ReadonlyMap<string, string>;
  /** The tokens of the shape's path. */
  path?: string[];
  /** The IRIs that it may name, besides those of nodes. */
  terms: string[];
}

const FORBIDDEN = "is not allowed in a SHACL constraint";
const NO_GRAPHS = "cannot be run: there is only the graph that is verified";

const REFUSED = new Map([
  ["MINUS", `MINUS ${FORBIDDEN}; use FILTER NOT EXISTS`],
  ["VALUES", `VALUES ${FORBIDDEN}; use FILTER with IN`],
  ["SERVICE", `SERVICE ${FORBIDDEN}`],
  ["FROM", `FROM ${NO_GRAPHS}`],
  ["GRAPH", `GRAPH ${NO_GRAPHS}`],
  ["?shapesGraph", `$shapesGraph ${NO_GRAPHS}`],
  ["?currentShape", `$currentShape ${NO_GRAPHS}`],
  ["BASE", "BASE cannot be run; declare a prefix"],
]);

function assertAllowed(tokens: Token[], { terms, prefixes }: QueryContext): void {
  for (const [at, { text, line }] of tokens.entries()) {
    const iri = iriOf(text);
    const problem =
      REFUSED.get(text) ??
      (at === 0 && text !== "SELECT" ? "sh:select needs a SELECT query" : undefined) ??
      (text === THIS && tokens[at - 1]?.text === "AS" ? `AS $this ${FORBIDDEN}` : undefined) ??
      (iri === undefined ? undefined : complaintOf(iri, terms, prefixes));
    if (problem) throw new QueryProblem(problem, line);
  }
}

/** Each token on its line of the query. */
function textOf(tokens: Token[]): string {
  const breaks = (at: number): number => {
    const { text = "", line = 1 } = tokens[at - 1] ?? {};
    return (tokens[at] as Token).line - line - (text.split("\n").length - 1);
  };
  return spaced(tokens.flatMap(({ text }, at) => [...Array<string>(breaks(at)).fill("\n"), text]));
}

function assertValid(text: string, { store }: QueryContext): void {
  try {
    store.query(text);
  } catch (error) {
    const line = /error at (\d+):/.exec(causeOf(error))?.[1];
    if (!line) throw new QueryProblem(`the query cannot be run: ${causeOf(error).slice(0, 300)}`, 1);
    throw new QueryProblem("not a valid SPARQL query", Number(line));
  }
}

function countsIn(words: string[]): string[] {
  const isCount = (as: number): boolean => {
    let [at, depth] = [as - 1, 0];
    do depth += Number(words[at] === ")") - Number(words[at] === "(");
    while (at-- > 0 && depth > 0);
    return /^(COUNT|STRLEN)$/.test(words[at] ?? "") && words[at - 1] === "(";
  };
  const assigned = (counts: boolean): string[] =>
    words.filter((_, at) => words[at - 1] === "AS" && isCount(at - 1) === counts);
  return assigned(true).filter((name) => !assigned(false).includes(name));
}

/** Throws `QueryProblem`. */
export function prepareQuery(text: string, context: QueryContext): Query {
  const tokens = tokenize(text, context.prefixes);
  assertAllowed(tokens, context);
  assertValid(textOf(tokens), context);
  const words = tokens.map((token) => token.text);
  let unused = "?_";
  while (words.some((word) => isVariable(word) && word.startsWith(unused))) unused += "_";
  const select = parseSelect(tokens, unused, context.path);
  const body = writeSelect(select);
  const on = (focusNodes: string[]): string => {
    const rows = focusNodes.map((node, at) => `(${node} ${at})`).join("");
    return `SELECT * { VALUES (${THIS} ${unused}) { ${rows} } LATERAL { ${body} } }`;
  };
  assertValid(on([`<${RDF_TYPE}>`]), context);
  const triples = elementsIn({ elements: [select], filters: [] }).flatMap((element) =>
    element.kind === "triples" ? [element.triples] : [],
  );
  const matched = triples.flat().map(({ object }) => object);
  const [constants] = context.store.query(
    `SELECT ${words.map((word, at) => (isText(word) ? `(${word} AS ?v${at})` : "")).join(" ")} ?none {}`,
  ) as Map<string, { value: string }>[];
  return {
    on,
    numberName: unused.slice(1),
    projected: select.projected.map((name) => name.slice(1)),
    triples,
    texts: [...(constants?.values() ?? [])].map(({ value }) => value),
    counts: countsIn(words).flatMap((name) => (matched.includes(name) ? [] : name.slice(1))),
  };
}
