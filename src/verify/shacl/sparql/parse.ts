/** The patterns of a SELECT query that `oxigraph` has found valid. Expressions stay lists of tokens. */

import { iriOf, isText, isVariable, QueryProblem, type Token } from "../../../rdf/sparql/tokens.ts";
import { RDF_TYPE } from "../../../rdf/terms.ts";

export const THIS = "?this";

/** A triple pattern. A sequence path is one for each step, and a blank node is a variable (SPARQL 1.1, 18.2.2). */
export interface Triple {
  subject: string;
  path: string[];
  object: string;
}

/** Tokens, and the group of each EXISTS. */
export type Expression = (string | Group)[];

export type Element =
  | { kind: "triples"; triples: Triple[] }
  | { kind: "bind"; expression: Expression; variable: string }
  | { kind: "optional"; group: Group }
  /** A group in braces is a union of one. */
  | { kind: "union"; groups: Group[] }
  | Select;

export interface Group {
  elements: Element[];
  filters: Expression[];
}

export interface Select {
  kind: "select";
  /** From SELECT to the pattern, with `*` written out. */
  head: Expression;
  projected: string[];
  group: Group;
  modifiers: Expression;
}

/** The parts of a path between its outermost `separator`s. */
function split(path: string[], separator: string): string[][] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const text of path) {
    depth += Number(text === "(") - Number(text === ")");
    if (text === separator && depth === 0) parts.push([]);
    else parts.at(-1)?.push(text);
  }
  return parts;
}

/** The variables that a group can bind (SPARQL 1.1, 18.2.1). */
export function scopeOf({ elements }: Pick<Group, "elements">): string[] {
  return elements.flatMap((element) => {
    if (element.kind === "triples")
      return element.triples.flatMap(({ subject, path, object }) => [subject, ...path, object].filter(isVariable));
    if (element.kind === "bind") return element.variable;
    if (element.kind === "select") return element.projected;
    return element.kind === "optional" ? scopeOf(element.group) : element.groups.flatMap(scopeOf);
  });
}

class Parser {
  private at = 0;
  private blanks = 0;
  private readonly labels = new Map<string, string>();
  private readonly tokens: Token[];
  private readonly unused: string;
  private readonly shapePath: string[] | undefined;

  constructor(tokens: Token[], unused: string, shapePath: string[] | undefined) {
    this.tokens = tokens;
    this.unused = unused;
    this.shapePath = shapePath;
  }

  private peek(): string {
    return this.tokens[this.at]?.text ?? "";
  }

  private problem(message: string, at = this.at): QueryProblem {
    return new QueryProblem(message, (this.tokens[at] ?? this.tokens.at(-1))?.line ?? 1);
  }

  private take(expected?: string): string {
    const text = this.peek();
    if (text === "?PATH")
      throw this.problem("$PATH can stand only as the predicate of a triple pattern, in a shape with an sh:path");
    if (text === "" || (expected && text !== expected)) throw this.problem(`"${text}" cannot be run here`);
    this.at++;
    return text;
  }

  private skip(text: string): boolean {
    if (this.peek() !== text) return false;
    this.at++;
    return true;
  }

  select(): Select {
    const start = this.at;
    const written: Expression = [this.take("SELECT")];
    const named: string[] = [];
    while (!/^(WHERE|\{)$/.test(this.peek())) {
      const part = this.peek() === "(" ? this.brackets() : [this.take()];
      const last = part.at(part.length > 1 ? -2 : 0) as string;
      if (isVariable(last)) named.push(last);
      written.push(...part);
    }
    this.skip("WHERE");
    const group = this.group();
    const modifiers: Expression = [];
    while (!/^\}?$/.test(this.peek())) modifiers.push(this.peek() === "{" ? this.group() : this.take());
    const isStar = named.length === 0;
    const projected = isStar ? [...new Set(scopeOf(group))].filter((name) => !name.startsWith(this.unused)) : named;
    if (!projected.includes(THIS)) throw this.problem("SHACL requires every SELECT to return $this", start);
    const head = isStar ? [...written.slice(0, -1), ...projected] : written;
    return { kind: "select", head, projected, group, modifiers };
  }

  private brackets(): Expression {
    const parts: Expression = [this.take("(")];
    while (this.peek() !== ")") {
      if (this.peek() === "(") parts.push(...this.brackets());
      else parts.push(this.peek() === "{" ? this.group() : this.take());
    }
    return [...parts, this.take()];
  }

  private group(): Group {
    const { elements, filters }: Group = { elements: [], filters: [] };
    this.take("{");
    while (!this.skip("}")) {
      if (this.skip(".")) continue;
      if (this.peek() === "SELECT") elements.push(this.select());
      else if (this.skip("OPTIONAL")) elements.push({ kind: "optional", group: this.group() });
      else if (this.skip("FILTER")) {
        const call: Expression = [];
        while (!/^[({]$/.test(this.peek())) call.push(this.take());
        filters.push(call.concat(this.peek() === "{" ? this.group() : this.brackets()));
      } else if (this.skip("BIND")) {
        const expression = this.brackets();
        elements.push({ kind: "bind", expression, variable: expression.at(-2) as string });
      } else if (this.peek() === "{") {
        const groups = [this.group()];
        while (this.skip("UNION")) groups.push(this.group());
        elements.push({ kind: "union", groups });
      } else {
        if (elements.at(-1)?.kind !== "triples") elements.push({ kind: "triples", triples: [] });
        const { triples } = elements.at(-1) as { triples: Triple[] };
        this.properties(this.term(triples), triples);
      }
    }
    return { elements, filters };
  }

  private blank(): string {
    return `${this.unused}${this.blanks++}`;
  }

  private term(triples: Triple[]): string {
    if (this.skip("[")) {
      const node = this.blank();
      this.properties(node, triples);
      this.take("]");
      return node;
    }
    const text = this.take();
    if (text.startsWith("_:")) {
      if (!this.labels.has(text)) this.labels.set(text, this.blank());
      return this.labels.get(text) as string;
    }
    if (isText(text) && this.skip("^^")) return `${text}^^${this.take()}`;
    if (isText(text)) return this.peek().startsWith("@") ? text + this.take() : text;
    if (isVariable(text) || iriOf(text) !== undefined || /^([+-]?\.?\d|true$|false$)/.test(text)) return text;
    throw this.problem(text === "(" ? "a graph holds no RDF lists" : `"${text}" cannot be run here`, this.at - 1);
  }

  private properties(subject: string, triples: Triple[]): void {
    while (/^([?<].|[a(^!]$)/.test(this.peek())) {
      const path = this.verb();
      do this.add(subject, path, this.term(triples), triples);
      while (this.skip(","));
      if (this.peek() !== ";") return;
      while (this.skip(";"));
    }
  }

  private verb(): string[] {
    if (this.shapePath && this.skip("?PATH")) return this.shapePath;
    if (isVariable(this.peek())) return [this.take()];
    const path: string[] = [];
    for (;;) {
      while (/^[!^]$/.test(this.peek())) path.push(this.take());
      path.push(...(this.peek() === "(" ? (this.brackets() as string[]) : [this.take()]));
      if (/^[*+?]$/.test(this.peek())) path.push(this.take());
      if (!/^[/|]$/.test(this.peek())) return path.map((text) => (text === "a" ? `<${RDF_TYPE}>` : text));
      path.push(this.take());
    }
  }

  private add(subject: string, path: string[], object: string, triples: Triple[]): void {
    const isChoice = split(path, "|").length > 1;
    const [first = [], ...rest] = isChoice ? [path] : split(path, "/");
    if (rest.length > 0) {
      const middle = this.blank();
      this.add(subject, first, middle, triples);
      this.add(middle, path.slice(first.length + 1), object, triples);
    } else if (!isChoice && path[0] === "^") this.add(object, path.slice(1), subject, triples);
    else if (!isChoice && path[0] === "(" && path.at(-1) === ")") this.add(subject, path.slice(1, -1), object, triples);
    else triples.push({ subject, path, object });
  }
}

/** No variable of the query starts with `unused`. `shapePath` takes the place of `$PATH`. */
export function parseSelect(tokens: Token[], unused: string, shapePath: string[] | undefined): Select {
  return new Parser(tokens, unused, shapePath).select();
}

/** The groups within some expressions. */
const groupsOf = (...expressions: Expression[]): Group[] =>
  expressions.flat().filter((part) => typeof part !== "string");

/** A group's elements, and those of every group and expression within it. */
export function elementsIn({ elements, filters }: Group): Element[] {
  const inner = elements.flatMap((element) => {
    if (element.kind === "select") return [element.group, ...groupsOf(element.head, element.modifiers)];
    if (element.kind === "bind") return groupsOf(element.expression);
    return element.kind === "optional" ? [element.group] : element.kind === "union" ? element.groups : [];
  });
  return [...elements, ...[...inner, ...groupsOf(...filters)].flatMap(elementsIn)];
}
