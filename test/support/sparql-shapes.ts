import fc from "fast-check";
import { SHAPE_PREFIXES } from "./arbitraries.ts";

const declare = ([, prefix, iri]) => `[ sh:prefix "${prefix}" ; sh:namespace "${iri}"^^xsd:anyURI ]`;

/** The start of a shapes file whose queries any engine can read. */
export const SPARQL_PREFIXES = `${SHAPE_PREFIXES}ex:prefixes sh:declare ${[...SHAPE_PREFIXES.matchAll(/(\w+): <(.*)>/g)].map(declare).join(", ")} .\n`;

export const sparql = (query, more = "") =>
  `sh:sparql [ sh:prefixes ex:prefixes ; sh:select """${query}""" ; ${more} ]`;

const pick = (list) => fc.constantFrom(...list.split(",").map((item) => item.trim()));
const variable = pick("$this, $this, ?a, ?a, ?b, ?value");
const other = pick("?a, ?b, ?value");
const path = pick(`mas:hasToolCall, mas:hasLLMCall, ^mas:hasLLMCall, mas:executes, ^mas:executes, mas:name,
  okg:handsOffTo, okg:handsOffTo+, (mas:hasToolCall|mas:hasLLMCall), mas:executes/mas:name, ^okg:requestedBy`);
const triple = fc.tuple(variable, path, other).map((parts) => `${parts.join(" ")} .`);

/** Patterns that nest every kind of group, over so few variables that their scopes meet. */
const { pattern } = fc.letrec((tie) => {
  const group = tie("pattern").map((text) => `{ ${text} }`);
  return {
    element: fc.oneof(
      { maxDepth: 2 },
      triple,
      triple,
      variable.map((name) => `FILTER (BOUND(${name}))`),
      fc.tuple(variable, other).map(([a, b]) => `FILTER (!BOUND(${b}) || !sameTerm(${a}, ${b}))`),
      group,
      group.map((text) => `OPTIONAL ${text}`),
      fc.tuple(group, group).map((pair) => pair.join(" UNION ")),
      fc.tuple(pick("EXISTS, NOT EXISTS"), triple, triple).map(([word, a, b]) => `FILTER ${word} { ${a} ${b} }`),
      fc.tuple(variable, other).map(([from, to]) => `{ BIND (${from} AS ${to}) }`),
      fc.tuple(other, triple, group).map(([name, a, b]) => `{ SELECT DISTINCT $this ${name} { ${a} ${b} } }`),
    ),
    pattern: fc.array(tie("element"), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(" ")),
  };
});

export const nestedQuery = pattern.map((text) => `SELECT DISTINCT $this ?value { ${text} }`);
