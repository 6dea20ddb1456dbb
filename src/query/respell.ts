/** Spells a whole query so that `oxigraph` answers it as SPARQL defines. */
import { NO_LIMIT, spaced, withExplicitOrder } from "../rdf/sparql/spelling.ts";
import { tokenize } from "../rdf/sparql/tokens.ts";

/** Takes the words up to the bracket that closes the one before them. A group among them becomes one word. */
function expression(words: string[]): string {
  const taken = ["("];
  for (let depth = 1; depth > 0 && words.length > 0; ) {
    const word = words.pop() as string;
    depth += Number(word === "(") - Number(word === ")");
    taken.push(word === "{" ? `{ ${group(words)} }` : word);
  }
  return withExplicitOrder(taken);
}

/** Takes the words up to the closing brace. In a pattern, only brackets after FILTER and BIND hold an expression. */
function group(words: string[], isQuery = false): string {
  const taken: string[] = [];
  for (let word = words.pop(); word !== undefined && word !== "}"; word = words.pop()) {
    const follows = taken.at(-2) === "FILTER" || /^(FILTER|BIND)$/.test(taken.at(-1) ?? "");
    if (word === "{") taken.push(`{ ${group(words)} }`);
    else if (word === "(" && (follows || isQuery || taken[0] === "SELECT")) taken.push("(", expression(words).slice(1));
    else taken.push(word);
  }
  if (!isQuery && taken[0] === "SELECT" && !taken.includes("LIMIT"))
    taken.splice(taken.includes("VALUES") ? taken.indexOf("VALUES") : taken.length, 0, `LIMIT ${NO_LIMIT}`);
  return spaced(taken);
}

/** The query must be valid. */
export function respell(sparql: string, prefixes: ReadonlyMap<string, string>): string {
  const words = tokenize(sparql, prefixes).map(({ text }) => text);
  return group(words.reverse(), true);
}
