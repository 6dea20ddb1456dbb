/**
 * Writes a query for `oxigraph` to run once for each focus node. Its own plan would read every triple of a predicate
 * for each of them, within EXISTS and after OPTIONAL. So each join that means the same is written as a LATERAL, which
 * looks up the triples of one solution, in an order that leads outwards from `$this`.
 */
import { EDGES, isA } from "../../../graph/ontology.ts";
import { NO_LIMIT, withExplicitOrder } from "../../../rdf/sparql/spelling.ts";
import { iriOf, isVariable } from "../../../rdf/sparql/tokens.ts";
import { termName } from "../../../rdf/terms.ts";
import { type Element, type Expression, type Group, type Select, scopeOf, THIS, type Triple } from "./parse.ts";

type Variables = ReadonlySet<string>;

/** Ranks a pattern by how many triples one solution is likely to find. */
function breadthOf({ subject, path, object }: Triple, bound: Variables): number {
  const isKnown = (term: string): boolean => !isVariable(term) || bound.has(term);
  if (isKnown(subject)) return isKnown(object) ? 0 : 1;
  if (!bound.has(object)) return isKnown(object) ? 5 : 6;
  const key = termName(iriOf(path[0] ?? "") ?? "") ?? "";
  // Every session leads to the same few agents, models and tools, and has the same few names.
  if (EDGES.get(key)?.range.every((type) => !isA(type, "StructuralElement"))) return 2;
  return /^id$|Ids?$/.test(key) ? 3 : 4;
}

function writeTriples(triples: Triple[], input: Variables): string {
  const [pending, bound, steps] = [[...triples], new Set(input), [] as string[]];
  while (pending.length > 0) {
    const breadths = pending.map((triple) => breadthOf(triple, bound));
    const [{ subject, path, object }] = pending.splice(breadths.indexOf(Math.min(...breadths)), 1) as [Triple];
    for (const term of [subject, object].filter(isVariable)) bound.add(term);
    steps.push(`LATERAL { ${subject} ${path.join(" ")} ${object} }`);
  }
  return steps.join(" ");
}

/**
 * Whether joining solutions that bind `left` to a group gives the same as running the group on each. It does if the
 * group's first triples bind whichever of these variables it could otherwise see unbound. The filters of an OPTIONAL
 * see the left side anyway.
 */
function canRunOnEach({ elements, filters }: Group, left: Variables, isOptional = false): boolean {
  const own = elements[0]?.kind === "triples" ? scopeOf({ elements: [elements[0]] }) : [];
  const seesOnlyOwn = (text: string): boolean =>
    text.split(" ").every((word) => word === THIS || !left.has(word) || own.includes(word));
  return (
    (isOptional || filters.every((filter) => seesOnlyOwn(writeExpression(filter, left)))) &&
    elements.every((element) => {
      if (element.kind === "triples") return true;
      if (element.kind === "union") return element.groups.every((group) => canRunOnEach(group, left));
      if (element.kind === "bind") return seesOnlyOwn(writeExpression(element.expression, left));
      if (element.kind === "select") return false;
      return seesOnlyOwn(writeGroup(element.group, left)) && canRunOnEach(element.group, left, true);
    })
  );
}

function writeExpression(expression: Expression, bound: Variables): string {
  return withExplicitOrder(expression.map((part) => (typeof part === "string" ? part : writeGroup(part, bound))));
}

function writeElement(element: Element, input: Variables, left: Variables): string {
  const bound = new Set([...input, ...left]);
  if (element.kind === "triples") return writeTriples(element.triples, bound);
  if (element.kind === "bind") return `BIND ${writeExpression(element.expression, bound)}`;
  if (element.kind === "select")
    return writeSelect(element) + (element.modifiers.includes("LIMIT") ? "" : ` LIMIT ${NO_LIMIT}`);
  const isOptional = element.kind === "optional";
  const groups = isOptional ? [element.group] : element.groups;
  const isLateral = groups.every((group) => canRunOnEach(group, left, isOptional));
  const union = groups.map((group) => writeGroup(group, isLateral ? bound : input)).join(" UNION ");
  const text = isOptional ? `OPTIONAL ${union}` : union;
  return isLateral ? `LATERAL { ${text} }` : text;
}

function writeGroup({ elements, filters }: Group, input: Variables): string {
  const leftOf = (at: number): Variables => new Set(scopeOf({ elements: elements.slice(0, at) }));
  const all = new Set([...input, ...leftOf(elements.length)]);
  const parts = elements.map((element, at) => writeElement(element, input, leftOf(at)));
  return ["{", ...parts, ...filters.map((filter) => `FILTER ${writeExpression(filter, all)}`), "}"].join(" ");
}

export function writeSelect({ head, group, modifiers }: Select): string {
  const all = new Set([THIS, ...scopeOf(group)]);
  return `${writeExpression(head, all)} ${writeGroup(group, new Set([THIS]))} ${writeExpression(modifiers, all)}`;
}
