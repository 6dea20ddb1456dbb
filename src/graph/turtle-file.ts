import type { Quad } from "@rdfjs/types";
import { Lexer, Parser } from "n3";
import { causeOf, InputError, type Location } from "../base/errors.ts";

export interface TurtleFile {
  quads: Quad[];
  /** Each prefix with its namespace, in the order of their declarations. */
  prefixes: [prefix: string, namespace: string][];
  /** Where the statements about a term start. */
  locate(iri: string): Location;
}

/** The parser's triples have no lines, so this looks among the tokens for the term at the start of a statement. */
function lineOf(iri: string, text: string, prefixes: TurtleFile["prefixes"]): number | undefined {
  const tokens = new Lexer().tokenize(text);
  const mentions = tokens.flatMap(({ type, value = "", prefix }, at) => {
    const isTerm =
      type === "prefixed"
        ? prefixes.some(([name, namespace]) => name === prefix && namespace + value === iri)
        : type === "IRI" && value !== "" && iri.endsWith(value);
    return isTerm ? at : [];
  });
  return tokens[mentions.find((at) => tokens[at - 1]?.type === ".") ?? mentions[0] ?? -1]?.line;
}

/** Throws `InputError` for text that is no Turtle. */
export function parseTurtle(text: string, file: string): TurtleFile {
  const prefixes: TurtleFile["prefixes"] = [];
  try {
    const quads = new Parser({ format: "Turtle" }).parse(text, null, (prefix, { value }) => {
      prefixes.push([prefix, value]);
    });
    return { quads, prefixes, locate: (iri) => ({ file, line: lineOf(iri, text, prefixes) }) };
  } catch (error) {
    const line = (error as { context?: { line?: number } }).context?.line;
    throw new InputError(`not valid Turtle (${causeOf(error)})`, { file, line });
  }
}
