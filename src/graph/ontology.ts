import type { AnyNode, NodeProperties, NodeType } from "./types.ts";
import { CLASS_TABLE, EDGE_TABLE, PROPERTY_TABLE } from "./vocabulary.generated.ts";

export interface ClassInfo {
  iri: string;
  /** The class, its parent, and so on up to Element. */
  lineage: string[];
  abstract: boolean;
  layer?: string;
  level?: string;
  addedLater: boolean;
}

export interface PropertyInfo {
  iri: string;
  domain: string[];
  /** The local name of an XSD datatype. */
  datatype: string;
  list: boolean;
  recordedText: boolean;
  /** A stored graph of the same format may lack it, though its spans record it. */
  addedLater: boolean;
}

export interface EdgeInfo {
  iri: string;
  domain: string[];
  range: string[];
  parent?: string;
  inverseOf?: string;
  containment: boolean;
  addedLater: boolean;
}

export const CLASSES: ReadonlyMap<string, ClassInfo> = new Map(Object.entries(CLASS_TABLE));
export const PROPERTIES: ReadonlyMap<string, PropertyInfo> = new Map(Object.entries(PROPERTY_TABLE));
export const EDGES: ReadonlyMap<string, EdgeInfo> = new Map(Object.entries(EDGE_TABLE));

export const CONTAINMENT_EDGES: readonly string[] = [...EDGES.keys()].filter((type) => EDGES.get(type)?.containment);

export function isA(type: string, ancestor: string): boolean {
  return CLASSES.get(type)?.lineage.includes(ancestor) ?? type === ancestor;
}

/** The edge types that entail `type`, itself included. */
export function subtypesOf(type: string): string[] {
  return [type, ...[...EDGES.keys()].filter((other) => EDGES.get(other)?.parent === type)];
}

/** A node with its class's layer and level, and those of `properties` that have a value. */
export function makeNode(type: NodeType, id: string, properties: NodeProperties): AnyNode {
  const { layer, level } = CLASSES.get(type) as ClassInfo;
  const node: AnyNode = level ? { id, node_type: type, layer, hierarchyLevel: level } : { id, node_type: type, layer };
  let added = 0;
  for (const key in properties) {
    const value = properties[key as keyof NodeProperties];
    if (value === undefined) continue;
    node[key] = value;
    added++;
  }
  // V8 makes a slow hash table of an object that gets more than 12 keys this way. A copy is fast again.
  return added > 12 ? { ...node } : node;
}

/** Keeps only what the ontology knows to be free of recorded text: another tool's properties may hold some. */
export function withoutRecordedText(node: AnyNode): AnyNode {
  const safe = ([key]: [string, unknown]): boolean =>
    key === "node_type" || PROPERTIES.get(key)?.recordedText === false;
  return Object.fromEntries(Object.entries(node).filter(safe)) as AnyNode;
}
