/** A user's terms in a graph. */
import { InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import type { Ontology } from "./ontology.ts";
import type { AnyKg, AnyNode } from "./types.ts";

export const ONTOLOGY_ADVICE = "give the Turtle file that defines it with the option ontology, or --ontology";

/** Whether a name is spelt as a user's term is: `acme:Ticket`, or an IRI. */
export function isUserTerm(name: unknown): name is string {
  return typeof name === "string" && name.includes(":");
}

/** The graph with each of a user's terms under its one name. It is `kg` itself where that changes nothing. */
export function withFullNames(kg: AnyKg, { aliases }: Ontology): AnyKg {
  if (aliases.size === 0) return kg;
  const renamed = (node: AnyNode): AnyNode => {
    if (!aliases.has(node.node_type) && !Object.keys(node).some((key) => aliases.has(key))) return node;
    const values = new Map<string, unknown>();
    for (const [key, value] of Object.entries(node)) {
      const name = aliases.get(key) ?? key;
      values.set(name, values.has(name) ? [values.get(name), value].flat() : value);
    }
    return { ...Object.fromEntries(values), node_type: aliases.get(node.node_type) ?? node.node_type } as AnyNode;
  };
  const nodes = kg.nodes.map(renamed);
  if (nodes.every((node, at) => node === kg.nodes[at]) && !kg.edges.some((edge) => aliases.has(edge.edge_type)))
    return kg;
  return {
    nodes,
    edges: kg.edges.map((edge) => ({ ...edge, edge_type: aliases.get(edge.edge_type) ?? edge.edge_type })),
  };
}

/** Throws `InputError` for a user's term whose IRI is unknown, since RDF would have to give it a wrong one. */
export function assertTermsKnown(
  { nodes, edges }: AnyKg,
  { classes, properties, edges: types, aliases }: Ontology,
): void {
  const check = (name: unknown): void => {
    if (isUserTerm(name) && !classes.has(name) && !properties.has(name) && !types.has(name) && !aliases.has(name))
      throw new InputError(`the graph has the term ${quoted(name)}, whose IRI is unknown; ${ONTOLOGY_ADVICE}`);
  };
  for (const node of nodes) {
    check(node.node_type);
    for (const key in node) check(key);
  }
  for (const edge of edges) check(edge.edge_type);
}
