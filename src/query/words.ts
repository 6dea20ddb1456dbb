/** What a query's text says, read without parsing it. */
import { closest } from "fastest-levenshtein";
import { localNameOf } from "../graph/namespaces.ts";
import type { Ontology } from "../graph/ontology.ts";
import { DERIVED } from "../rdf/derived.ts";
import { PREFIXES } from "../rdf/terms.ts";

const NOT_CODE = /"""[\s\S]*?"""|'{3}[\s\S]*?'{3}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|<[^<>\s]*>|#.*/g;
const DECLARATION = /\bprefix\s+([\w.-]*):\s*<([^<>\s]*)>/gi;

/** The prefixes that every query has: the built-in ones, and those of a user's ontology. */
export function prefixesOf(ontology: Ontology): Map<string, string> {
  return new Map([...Object.entries(PREFIXES), ...ontology.prefixes]);
}

/** An IRI with its prefix, where it has one. */
export function prefixed(iri: string, prefixes: Map<string, string>): string {
  for (const [prefix, start] of prefixes) if (iri.startsWith(start)) return `${prefix}:${iri.slice(start.length)}`;
  return iri;
}

/** Its first keyword after the declarations, in lower case. */
export function formOf(sparql: string): string {
  return (
    /[a-z]+/.exec(
      sparql
        .replace(NOT_CODE, " ")
        .toLowerCase()
        .replace(/\b(prefix\s+\S*:|base\b)/g, ""),
    )?.[0] ?? ""
  );
}

/** The IRIs that it names, whole or by a prefix. */
export function irisIn(sparql: string, ontology: Ontology): string[] {
  const prefixes = prefixesOf(ontology);
  for (const [, prefix = "", iri = ""] of sparql.matchAll(DECLARATION)) prefixes.set(prefix, iri);
  const whole: string[] = [];
  const code = sparql.replace(DECLARATION, " ").replace(NOT_CODE, (text) => {
    if (text.startsWith("<")) whole.push(text.slice(1, -1));
    return " ";
  });
  const short = [...code.matchAll(/(?<![\w:-])([\w-]*):(\w[\w-]*)/g)].flatMap(([, prefix = "", name]) =>
    prefixes.has(prefix) ? `${prefixes.get(prefix)}${name}` : [],
  );
  return [...new Set([...whole, ...short])];
}

/** The ontology's terms that it names, as a graph document spells them. */
export function termsIn(sparql: string, ontology: Ontology): string[] {
  return irisIn(sparql, ontology).flatMap((iri) => ontology.names.get(iri) ?? []);
}

export function undeclaredPrefixIn(sparql: string, ontology: Ontology): string | undefined {
  const own = [...sparql.matchAll(DECLARATION)].map(([, prefix]) => prefix);
  const declared = [...prefixesOf(ontology).keys(), "_", ...own];
  return sparql
    .replace(NOT_CODE, " ")
    .match(/(?<![\w:-])[\w-]*(?=:)/g)
    ?.find((prefix) => !declared.includes(prefix));
}

/** The terms that it names in the ontology's namespaces and that the ontology lacks, each with the nearest that it has. */
export function unknownTermsIn(sparql: string, ontology: Ontology): [term: string, nearest: string][] {
  const known = [...ontology.names.keys(), ...[...DERIVED.values()].map(({ iri }) => iri)];
  const [names, prefixes] = [known.map(localNameOf), prefixesOf(ontology)];
  const namespaces = [PREFIXES.mas, PREFIXES.okg, ...ontology.prefixes.values()];
  return irisIn(sparql, ontology)
    .filter((iri) => !known.includes(iri) && namespaces.some((start) => iri.startsWith(start) && iri !== start))
    .map((iri) => [iri, known[names.indexOf(closest(localNameOf(iri), names))] as string])
    .map(([iri = "", nearest = ""]) => [prefixed(iri, prefixes), prefixed(nearest, prefixes)]);
}
