import type { EdgeType, NodeProperties, NodeType } from "./vocabulary.generated.ts";

export type { EdgeType, NodeProperties, NodeType };

/** A flat node. A value that was not recorded is absent. */
export interface AnyNode extends NodeProperties {
  id: string;
  /** One of the ontology's classes, unless the graph is faulty. */
  node_type: NodeType | (string & {});
  [property: string]: unknown;
}

export interface AnyEdge {
  edge_type: EdgeType | (string & {});
  from_id: string;
  to_id: string;
  /** On `handsOffTo`: no span states the handoff; one call followed the other. */
  inferred?: boolean;
  [property: string]: unknown;
}

export interface AnyKg {
  nodes: AnyNode[];
  edges: AnyEdge[];
}

/** A graph as a file holds it. Version 0 stands for a document of the Python library `norm`, which has none. */
export interface KgDocument extends AnyKg {
  formatVersion: number;
}
