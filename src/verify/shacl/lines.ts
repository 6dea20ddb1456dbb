/** Where things stand in a Turtle text. The parser keeps no lines, so they are looked up among its tokens. */
import type { Term } from "@rdfjs/types";
import { Lexer } from "n3";

/** The line on which an IRI or a literal first stands, or with `within` that line of a literal's own text. */
export function lineOf(turtle: string, term: Term, within = 1): number | undefined {
  const prefixes = new Map<string | undefined, string | undefined>();
  const tokens = new Lexer().tokenize(turtle);
  const token = tokens.find(({ type, prefix, value }, at) => {
    if (type === "prefix") prefixes.set(value, tokens[at + 1]?.value);
    if (term.termType === "Literal") return type === "literal" && value === term.value;
    return (type === "prefixed" ? `${prefixes.get(prefix)}${value}` : type === "IRI" && value) === term.value;
  });
  // A line break that is written as \n takes no line of the file.
  return token && Math.min(token.line + within - 1, (token as { endLine?: number }).endLine ?? token.line);
}
