import type { PropertiesByType } from "./node-types.generated.ts";
import type { EdgeType, NodeProperties, NodeType } from "./vocabulary.generated.ts";

export type { EdgeType, NodeProperties, NodeType };

/** A term of a user's ontology, such as `acme:Ticket`. */
export type UserTerm = `${string}:${string}`;

/** A node of one class, with the properties that the ontology gives it. A value that was not recorded is absent. */
export type KgNodeOf<Type extends NodeType> = Type extends NodeType
  ? { id: string; node_type: Type; [property: UserTerm]: unknown } & Pick<NodeProperties, PropertiesByType[Type]>
  : never;

/** A node of a class in a user's ontology. */
export type UserNode = { id: string; node_type: UserTerm; [property: UserTerm]: unknown } & Pick<
  NodeProperties,
  "name" | "layer" | "hierarchyLevel" | "sessionId"
>;

/** Testing `node_type` narrows it to the properties of that class. */
export type KgNode = KgNodeOf<NodeType> | UserNode;

/** Testing `edge_type` narrows it. */
export type KgEdge = { from_id: string; to_id: string } & (
  | {
      edge_type: "handsOffTo";
      /** No span states the handoff; one call followed the other. */
      inferred?: boolean;
    }
  | {
      edge_type: "derivedFrom";
      /** Where in the arguments the values stand, such as `flights.0.flight_number`. */
      paths?: string[];
    }
  | { edge_type: Exclude<EdgeType, "handsOffTo" | "derivedFrom"> | UserTerm }
);

export interface Kg {
  nodes: KgNode[];
  edges: KgEdge[];
}

/** A graph as a file holds it. Version 0 stands for a document of the Python library `norm`, which has none. */
export interface KgDocument extends Kg {
  formatVersion: number;
}

/** A node that may be faulty. */
export interface AnyNode extends NodeProperties {
  id: string;
  node_type: NodeType | (string & {});
  [property: string]: unknown;
}

/** An edge that may be faulty. */
export interface AnyEdge {
  edge_type: EdgeType | (string & {});
  from_id: string;
  to_id: string;
  inferred?: boolean;
  [property: string]: unknown;
}

/** What functions take: a `Kg`, or a graph from elsewhere that may be faulty. */
export interface AnyKg {
  nodes: AnyNode[];
  edges: AnyEdge[];
}
