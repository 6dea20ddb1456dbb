import type { AnyNode, NodeProperties, NodeType } from "./types.ts";
import { CLASS_TABLE, EDGE_TABLE, PROPERTY_TABLE } from "./vocabulary.generated.ts";

export interface ClassInfo {
  iri: string;
  parents: string[];
  /** The class, then all that are above it. Element is above every other. */
  lineage: string[];
  abstract: boolean;
  layer?: string;
  level?: string;
  addedLater: boolean;
}

export interface PropertyInfo {
  iri: string;
  domain: string[];
  /** The local name of an XSD datatype, or `Literal` for any. */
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
  /** The edge type, then all that it entails. */
  lineage: string[];
  inverseOf?: string;
  containment: boolean;
  addedLater: boolean;
}

/** Terms by the name that they have in a graph document: `ToolCall` for a built-in one, `acme:Ticket` for a user's. */
export interface Terms {
  classes: ReadonlyMap<string, ClassInfo>;
  properties: ReadonlyMap<string, PropertyInfo>;
  edges: ReadonlyMap<string, EdgeInfo>;
}

/** The built-in terms, and perhaps a user's. It is plain data, and can be posted to a thread. */
export interface Ontology extends Terms {
  /** The name of each term, by its IRI. */
  names: ReadonlyMap<string, string>;
  /** The name of a user's term by its other spellings: its IRI, and its local name where no other term has that. */
  aliases: ReadonlyMap<string, string>;
  /** The namespace of each prefix in the names of a user's terms. */
  prefixes: ReadonlyMap<string, string>;
  /** The Turtle of the user's files, from which `loadOntology` makes the same ontology again. */
  texts: readonly string[];
}

export const CLASSES: ReadonlyMap<string, ClassInfo> = new Map(Object.entries(CLASS_TABLE));
export const PROPERTIES: ReadonlyMap<string, PropertyInfo> = new Map(Object.entries(PROPERTY_TABLE));
export const EDGES: ReadonlyMap<string, EdgeInfo> = new Map(Object.entries(EDGE_TABLE));

export function namesByIri({ classes, properties, edges }: Terms): Map<string, string> {
  return new Map([...classes, ...properties, ...edges].map(([name, { iri }]) => [iri, name]));
}

const TERMS: Terms = { classes: CLASSES, properties: PROPERTIES, edges: EDGES };

export const BUILT_IN: Ontology = {
  ...TERMS,
  names: namesByIri(TERMS),
  aliases: new Map(),
  prefixes: new Map(),
  texts: [],
};

/** The edge types that lead from a whole to a part. */
export function containmentEdges({ edges }: Ontology): string[] {
  return [...edges].flatMap(([type, { lineage }]) =>
    lineage.some((each) => edges.get(each)?.containment) ? type : [],
  );
}

export const CONTAINMENT_EDGES: readonly string[] = containmentEdges(BUILT_IN);

export function isA(type: string, ancestor: string, { classes }: Ontology = BUILT_IN): boolean {
  return classes.get(type)?.lineage.includes(ancestor) ?? type === ancestor;
}

/** The edge types that entail `type`, itself included. */
export function subtypesOf(type: string, { edges }: Ontology = BUILT_IN): string[] {
  return [type, ...[...edges.keys()].filter((other) => other !== type && edges.get(other)?.lineage.includes(type))];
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
export function withoutRecordedText(node: AnyNode, { properties, aliases }: Ontology = BUILT_IN): AnyNode {
  const safe = ([key]: [string, unknown]): boolean =>
    key === "node_type" || properties.get(aliases.get(key) ?? key)?.recordedText === false;
  return Object.fromEntries(Object.entries(node).filter(safe)) as AnyNode;
}
