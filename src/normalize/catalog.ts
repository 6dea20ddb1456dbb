import { TupleMap } from "../base/collections.ts";
import { keyOf, nodeId } from "../graph/ids.ts";
import { makeNode } from "../graph/ontology.ts";
import { Structure } from "../graph/structure.ts";
import type { AnyKg, EdgeType, NodeProperties, NodeType } from "../graph/types.ts";

/** Makes the structural nodes as sessions mention them, and gives their ids. */
export class Catalog {
  readonly structure = new Structure();
  /** The id of each distinct mention. Most calls repeat one, and then cost no hash and no merge. */
  private readonly ids = new TupleMap<string>();
  private readonly links = new TupleMap<true>();

  /** A node is identified by its type, application and name, and a tool by its server too. */
  mention(type: NodeType, properties: NodeProperties): string {
    const { application, name, description, provider, declared, declaredAs, synthetic, server } = properties;
    return this.ids.ensure(
      [type, application, declared, synthetic, provider, server, declaredAs, description, name],
      () => {
        const id = nodeId(type.toLowerCase(), keyOf(application, name, synthetic ? "synthetic" : server));
        this.structure.add(makeNode(type, id, properties));
        return id;
      },
    );
  }

  /** The sessions' graph, followed by the structure that they mention. */
  complete({ nodes, edges }: AnyKg): AnyKg {
    const structure = this.structure.toGraph();
    return { nodes: nodes.concat(structure.nodes), edges: edges.concat(structure.edges) };
  }

  link(type: EdgeType, from: string | undefined, to: string | undefined): void {
    if (from === undefined || to === undefined) return;
    this.links.ensure([type, from, to], () => {
      this.structure.link(type, from, to);
      return true;
    });
  }
}
