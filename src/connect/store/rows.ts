/** A graph as the rows that Cypher's UNWIND takes. */

import { hash } from "node:crypto";
import { InputError } from "../../base/errors.ts";
import { inPieces } from "../../base/json.ts";
import { labelOf, quoted } from "../../base/text.ts";
import { splitSessions } from "../../graph/merge.ts";
import { BUILT_IN, type Ontology } from "../../graph/ontology.ts";
import type { AnyEdge, AnyKg, AnyNode } from "../../graph/types.ts";
import { unrecordedIn } from "../../graph/unrecorded.ts";
import { assertTermsKnown, isUserTerm, withFullNames } from "../../graph/user-terms.ts";

type Value = string | number | boolean;

export interface Row {
  [key: string]: Value | Value[] | Row;
}

/** A label or an edge type cannot be a parameter. It is one of the ontology's, and never a user's text. */
export interface TypedRow {
  type: string;
  row: Row;
}

export interface GraphRows {
  nodes: TypedRow[];
  edges: TypedRow[];
}

export interface SessionRows extends GraphRows {
  id: string;
  name: string;
  /** A digest of all that is stored of it. */
  version: string;
}

/** The store ends a text at a NUL, and holds only well-formed UTF-8. */
function storable(value: unknown): Value {
  if (typeof value === "boolean" || Number.isFinite(value)) return value as Value;
  return labelOf(value).replace(/\0|\p{Cs}/gu, "\ufffd");
}

function unknownType(what: string, type: unknown): InputError {
  return new InputError(
    `the graph has ${what} of the unknown type ${quoted(type)}, so it cannot be stored; see otel-kg verify`,
  );
}

/** A user's term as a plain Cypher name: `acme:Ticket` is `acme_Ticket`. */
const cypherName = (term: string): string => (isUserTerm(term) ? term.replace(/\W/g, "_") : term);

function nodeRow(node: AnyNode, withText: boolean, { classes, properties }: Ontology): TypedRow {
  if (!classes.has(node.node_type)) throw unknownType("a node", node.node_type);
  const row: Row = {};
  for (const key in node) {
    const [value, property] = [node[key], properties.get(key)];
    if (!property || value === undefined || value === null || (property.recordedText && !withText)) continue;
    row[cypherName(key)] = Array.isArray(value) ? value.map(storable) : storable(value);
  }
  return { type: cypherName(node.node_type), row };
}

function edgeRow({ edge_type: type, from_id, to_id, inferred, paths }: AnyEdge, { edges }: Ontology): TypedRow {
  if (!edges.has(type)) throw unknownType("an edge", type);
  const properties: Row = inferred === true ? { inferred } : {};
  if (Array.isArray(paths)) properties.paths = paths.map(storable);
  return { type: cypherName(type), row: { from: storable(from_id), to: storable(to_id), properties } };
}

/** Each node and edge of a session names that session and its version, by which a later load finds what is stale. */
export function toRows(
  given: AnyKg,
  withText: boolean,
  ontology = BUILT_IN,
): { sessions: SessionRows[]; structure: GraphRows } {
  assertTermsKnown(given, ontology);
  const kg = withFullNames(given, ontology);
  if (unrecordedIn(kg.nodes).includes("ids"))
    throw new InputError("a graph written by norm has no ids to store it by; normalize its spans again with otel-kg");
  const rowsOf = ({ nodes, edges }: AnyKg): GraphRows => ({
    nodes: nodes.map((node) => nodeRow(node, withText, ontology)),
    edges: edges.map((edge) => edgeRow(edge, ontology)),
  });
  const { blocks, structure } = splitSessions([kg]);
  const sessions = blocks.map((block) => {
    if (!block.session)
      throw new InputError(
        "the graph has nodes or edges outside any session, so it cannot be stored; see otel-kg verify",
      );
    const { nodes, edges } = rowsOf(block);
    const digest = createDigest([...nodes, ...edges]);
    const id = String(storable(block.session.id));
    for (const { row } of nodes) Object.assign(row, { _session: id, _version: digest });
    for (const { row } of edges) (row.properties as Row)._version = digest;
    return { id, name: labelOf(block.session.sessionId), version: digest, nodes, edges };
  });
  return { sessions, structure: rowsOf(structure) };
}

function createDigest(rows: TypedRow[]): string {
  return hash("sha256", Array.from(inPieces(rows, ","), (piece) => hash("sha256", piece)).join()).slice(0, 16);
}
