import { quoted } from "../base/text.ts";
import { ANY_LITERAL, fitsDatatype } from "../graph/datatypes.ts";
import type { GraphIndex } from "../graph/graph-index.ts";
import { isA, type Ontology } from "../graph/ontology.ts";
import type { AnyNode } from "../graph/types.ts";
import { isUserTerm, ONTOLOGY_ADVICE } from "../graph/user-terms.ts";
import type { FindingWriter } from "./findings.ts";
import type { Finding } from "./report.ts";

function* problemsOf(node: AnyNode, key: string, ontology: Ontology): Iterable<[code: string, says: string]> {
  const values = [node[key]].flat().filter((value) => value !== undefined && value !== null);
  if (values.length === 0) return;
  const property = ontology.properties.get(key);
  if (!property) {
    yield ["unknown_property", `has the unknown property ${quoted(key)}; ${ONTOLOGY_ADVICE}`];
    return;
  }
  const { domain, datatype, list } = property;
  if (ontology.classes.has(node.node_type) && !domain.some((type) => isA(node.node_type, type, ontology)))
    yield ["property_domain", `has a ${key}, which only a node of type ${domain.join(" or ")} may have`];
  if (!list && new Set(values).size > 1) yield ["too_many_values", `has more than 1 value for ${key}`];
  if (!values.every((value) => fitsDatatype(value, datatype))) {
    const wanted = datatype === ANY_LITERAL ? "a text, number or boolean" : `of type ${datatype}`;
    yield ["wrong_datatype", `has a ${key} that is not ${wanted}`];
  }
}

/** A user's property must be as their ontology defines it. The shapes see to the built-in ones. */
export function userProperties({ nodes, types }: GraphIndex, writer: FindingWriter, ontology: Ontology): Finding[] {
  const found: Finding[] = [];
  // Nodes of one type mostly have the same keys in the same order, and comparing two keys is faster than reading one.
  const plainKeys = new Map<string, string[]>();
  for (let position = 0; position < nodes.length; position++) {
    const node = nodes[position] as AnyNode;
    let plain = plainKeys.get(types[position] as string);
    if (!plain) {
      plain = [];
      plainKeys.set(types[position] as string, plain);
    }
    let at = 0;
    for (const key in node) {
      if (key === plain[at]) at++;
      else if (!isUserTerm(key)) plain[at++] = key;
      else {
        for (const [code, says] of problemsOf(node, key, ontology))
          found.push(writer.finding(code, position, `${writer.describe(position)} ${says}`, { property: key }));
      }
    }
  }
  return found;
}
