import { compareText, ensure } from "../base/collections.ts";
import { labelOf } from "../base/text.ts";
import { edgeId } from "./ids.ts";
import type { AnyEdge, AnyKg, AnyNode, EdgeType } from "./types.ts";

/** The structural nodes and edges that sessions share, merged so that the order of adding them does not show. */
export class Structure {
  private readonly nodes = new Map<string, AnyNode>();
  private readonly edges = new Map<string, AnyEdge>();

  /** Where two records of a node disagree on a property, the greater value stays: `true` over `false`. Lists are joined. */
  add(node: AnyNode): void {
    const known = ensure(this.nodes, node.id, () => ({ ...node }));
    for (const [key, value] of Object.entries(node)) {
      const held = known[key];
      if (Array.isArray(value) && Array.isArray(held))
        known[key] = [...new Set([...held, ...value])].sort((a, b) => compareText(labelOf(a), labelOf(b)));
      else if (held === undefined || labelOf(value) > labelOf(held)) known[key] = value;
    }
  }

  link(edge_type: EdgeType | string, from_id: string, to_id: string): void {
    const edge = { edge_type, from_id, to_id };
    this.edges.set(edgeId(edge), edge);
  }

  toGraph(): AnyKg {
    const sorted = <T>(map: Map<string, T>): T[] =>
      [...map].sort(([a], [b]) => compareText(a, b)).map(([, item]) => item);
    const inOrder = ({ id, node_type, layer, hierarchyLevel, name, ...rest }: AnyNode): AnyNode => {
      const entries = Object.entries({ id, node_type, layer, hierarchyLevel, name }).filter(
        ([, value]) => value !== undefined,
      );
      return Object.fromEntries([
        ...entries,
        ...sorted(new Map(Object.entries(rest).map((entry) => [entry[0], entry]))),
      ]) as AnyNode;
    };
    return { nodes: sorted(this.nodes).map(inOrder), edges: sorted(this.edges) };
  }
}

/** Parts of a graph that each have their own record of a structural node, as parts that have every node once. */
export function* withStructureLast(parts: Iterable<AnyKg>): Generator<AnyKg> {
  const structure = new Structure();
  for (const { nodes, edges } of parts) {
    for (const node of nodes) if (node.layer === "structural") structure.add(node);
    yield { nodes: nodes.filter(({ layer }) => layer !== "structural"), edges };
  }
  yield structure.toGraph();
}
