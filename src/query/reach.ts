/** Which triples a query can read. It follows plain triple patterns only, and takes anything else to read them all. */
import { TEXT } from "../rdf/sparql/tokens.ts";
import { PREFIXES, RDF_TYPE } from "../rdf/terms.ts";

/** By IRI. Of `rdf:type` it reads the triples with one of `classes`, and all if `predicates` has it. */
export interface Reach {
  predicates: Set<string>;
  classes: Set<string>;
}

const NAME = /<[^<>"{}\s]*>|(?:[a-z][\w.-]*)?:(?:[\w.:%-]*[\w:%-])?/;
const TERM = /[?$]\w+|-?\d+(?:\.\d+)?|\[\s*\]/;
const TOKENS = new RegExp(`#[^\\r\\n]*|${TEXT.source}|${NAME.source}|${TERM.source}|[a-z]\\w*|\\S`, "gi");
/** An escape or a relative IRI may stand for any name, and an odd IRI may be two comparisons. */
const UNCLEAR = /^(describe|\\|<(?![a-z]+:[\w:/#.%~-]*>).*>$)/i;
const [SUBJECT, PREDICATE, OBJECT, END] = [0, 1, 2, 3];

/** `undefined` for every triple. The query must be valid SPARQL. */
export function reachOf(
  sparql: string,
  declared: Iterable<[string, string]> = Object.entries(PREFIXES),
): Reach | undefined {
  const tokens = (sparql.match(TOKENS) ?? []).filter((token) => !token.startsWith("#"));
  if (/\\u/i.test(sparql) || tokens.some((token) => UNCLEAR.test(token))) return undefined;
  const prefixes = new Map(declared);
  while (/^prefix/i.test(tokens[0] ?? "")) {
    const [keyword, name = "", iri = ""] = tokens.splice(0, 3);
    if (keyword?.toLowerCase() !== "prefix") return undefined;
    prefixes.set(name.slice(0, -1), iri.slice(1, -1));
  }
  if (!/^(select|ask|construct)$/i.test(tokens[0] ?? "")) return undefined;
  const iriOf = (token: string): string | undefined => {
    if (token === "a") return RDF_TYPE;
    const [, prefix, rest] = /^([\w.-]*):(.*)/.exec(token) ?? [];
    return prefix === undefined ? /^<(.+)>$/.exec(token)?.[1] : `${prefixes.get(prefix)}${rest}`;
  };
  const reach: Reach = { predicates: new Set(), classes: new Set() };
  // A clause is a FILTER or a BIND, which ends with its first bracket.
  const open: ("pattern" | "expression" | "clause")[] = ["expression"];
  let place = SUBJECT;
  let predicate: string | undefined;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as string;
    const iri = iriOf(token);
    if (token === "{" || token === "}" || open.at(-1) !== "pattern") {
      if (token === "{" || token === "(") open.push(token === "{" ? "pattern" : "expression");
      if (token === "}" || token === ")") open.splice(open.at(-2) === "clause" ? -2 : -1);
      place = SUBJECT;
    } else if (/^(filter|bind)$/i.test(token)) open.push("clause");
    else if (/^select$/i.test(token)) open.splice(-1, 1, "expression");
    else if (/^(optional|union|minus|values|\.)$/i.test(token)) {
      if (/values/i.test(token)) at = Math.max(at, tokens.indexOf("}", at));
      place = SUBJECT;
    } else if (token === ";" || token === ",") place = token === ";" ? PREDICATE : OBJECT;
    else if (place === END || (!iri && !/^([?$]\w|["'\d]|-\d|\[\s*\]|true$|false$)/.test(token))) return undefined;
    else {
      if (place === PREDICATE) predicate = iri;
      if (place === OBJECT) {
        if (predicate === undefined) return undefined;
        if (predicate === RDF_TYPE && iri) reach.classes.add(iri);
        else reach.predicates.add(predicate);
      }
      place++;
    }
  }
  return reach;
}
