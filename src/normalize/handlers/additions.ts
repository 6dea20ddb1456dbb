/** What a caller's handler can add to the graph, in the terms of the caller's ontology. */

/** A node of one of your classes. Nodes of one type and name in a session are one node. */
export interface NodeReading {
  type: string;
  /** The type of the edge that leads to it: from the call or session, or from the node that it is listed in. */
  edge: string;
  /** It stays in the graph whatever `content` says. */
  name?: unknown;
  properties?: Record<string, unknown>;
  nodes?: readonly NodeReading[];
}

/** They go to the nearest call at or above the span that their domain allows, or else to the session. */
export interface Additions {
  properties?: Record<string, unknown>;
  nodes?: readonly NodeReading[];
}

/** An attribute, or several of which the first that the span has counts. */
export type AttributeKeys = string | readonly string[];

/** `NodeReading` with attributes in place of values. There is no node where the span has none of them. */
export interface DataNode {
  type: string;
  edge: string;
  name?: AttributeKeys;
  properties?: Record<string, AttributeKeys>;
  nodes?: readonly DataNode[];
}
