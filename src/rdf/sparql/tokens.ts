/** The tokens of a query (SPARQL 1.1, 19.8), with each prefixed name written out as an IRI. */

export interface Token {
  /** A variable starts with `?`, an IRI with `<`, and a keyword is in upper case. */
  text: string;
  /** Within the query, from 1. */
  line: number;
}

/** What keeps a query from being run. */
export class QueryProblem extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

export const TEXT = /"""(?:\\.|[^\\])*?"""|'{3}(?:\\.|[^\\])*?'{3}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/;
const IRI = /<[^<>"{}|^`\s]*>/;
const VARIABLE = /[?$][\p{L}\p{M}\p{N}_·‿⁀]+/u;
const NAME = /(?:_|\p{L}[\p{L}\p{N}_.-]*)?:(?:(?:[\p{L}\p{N}_.:%-]|\\.)*(?:[\p{L}\p{N}_:%-]|\\.))?/u;
const NUMBER = /[+-]?(?:(?:\d+\.?\d*|\.\d+)[eE][+-]?\d+|\d*\.\d+|\d+)/;
const OTHER = /@[a-zA-Z][a-zA-Z\d-]*|[a-zA-Z]\w*|[<>!]=|&&|\|\||\^\^|#[^\r\n]*|\s+|./;
const TOKENS = new RegExp([TEXT, IRI, VARIABLE, NAME, NUMBER, OTHER].map(({ source }) => source).join("|"), "gu");

export const isVariable = (text: string): boolean => text.length > 1 && text.startsWith("?");
export const isText = (text: string): boolean => /^["']/.test(text);
export const iriOf = (text: string): string | undefined => /^<(.*)>$/.exec(text)?.[1];

function spelling(text: string, line: number, prefixes: ReadonlyMap<string, string>): string {
  if (/^[?$]./.test(text)) return `?${text.slice(1)}`;
  if (/^(a|true|false)$/.test(text)) return text;
  if (/^[a-z]\w*$/i.test(text)) return text.toUpperCase();
  const [, prefix, local = ""] = /^([^"'<:]*):(.*)/.exec(text) ?? [];
  if (prefix === undefined || prefix === "_") return text;
  const namespace = prefixes.get(prefix);
  if (namespace === undefined)
    throw new QueryProblem(
      `the prefix "${prefix}:" is not declared; the file's @prefix lines do not apply inside a query, so add PREFIX or sh:prefixes`,
      line,
    );
  return `<${namespace}${local.replace(/\\(.)/g, "$1")}>`;
}

/** The query's own PREFIX lines are applied, over `declared`, and left out. */
export function tokenize(query: string, declared: ReadonlyMap<string, string>): Token[] {
  const tokens: Token[] = [];
  let line = 1;
  for (const [text] of query.matchAll(TOKENS)) {
    if (!/^[\s#]/.test(text)) tokens.push({ text, line });
    line += text.split("\n").length - 1;
  }
  const prefixes = new Map(declared);
  const bases: Token[] = [];
  while (/^(PREFIX|BASE)$/i.test(tokens[0]?.text ?? "")) {
    if (tokens[0]?.text.toUpperCase() === "BASE") bases.push(...tokens.splice(0, 2));
    else {
      const [, name, iri] = tokens.splice(0, 3);
      if (name && iri) prefixes.set(name.text.slice(0, -1), iri.text.slice(1, -1));
    }
  }
  return [...bases, ...tokens].map((token) => ({ ...token, text: spelling(token.text, token.line, prefixes) }));
}
