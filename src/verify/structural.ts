import { quoted } from "../base/text.ts";
import { type GraphIndex, hasId } from "../graph/graph-index.ts";
import { containmentEdges, isA, type Ontology } from "../graph/ontology.ts";
import { isUserTerm, ONTOLOGY_ADVICE } from "../graph/user-terms.ts";
import { brokenTrajectories, lowTotals, stateLinks, wrongCallees } from "./consistency.ts";
import { type FindingWriter, sortAndDedupe } from "./findings.ts";
import type { Finding, StructuralCheckName, VerifyReport } from "./report.ts";
import { userProperties } from "./user-properties.ts";

type Check = (index: GraphIndex, writer: FindingWriter, ontology: Ontology) => Iterable<Finding>;

const IF_YOURS = `; if it is your own, ${ONTOLOGY_ADVICE}`;

function* unknownNodeTypes({ types }: GraphIndex, writer: FindingWriter, { classes }: Ontology): Iterable<Finding> {
  for (let position = 0; position < types.length; position++) {
    const type = types[position] as string;
    const known = classes.get(type);
    // The shapes see to the built-in abstract classes.
    if (known?.abstract && isUserTerm(type)) {
      const message = `${writer.describe(position)} is of an abstract class`;
      yield writer.finding("abstract_class", position, message, { property: "node_type" });
    }
    if (known) continue;
    const problem = type === undefined ? "has no type" : `has the unknown type ${quoted(type)}${IF_YOURS}`;
    yield writer.finding("unknown_node_type", position, `${writer.describe(position)} ${problem}`, {
      property: "node_type",
    });
  }
}

function edgeFinding(
  { edges, from, to, nodes }: GraphIndex,
  writer: FindingWriter,
  edge: number,
  code: string,
  problem: string,
): Finding {
  const [source, target] = [from[edge] as number, to[edge] as number];
  const type = edges[edge]?.edge_type;
  const message = `the edge ${quoted(type)} from ${writer.describe(source)} to ${writer.describe(target)} ${problem}`;
  return writer.finding(code, source < nodes.length ? source : target, message, {
    property: hasId(type) ? type : undefined,
  });
}

function* unknownEdgeTypes(index: GraphIndex, writer: FindingWriter, ontology: Ontology): Iterable<Finding> {
  for (const [type, edges] of index.edgesByType) {
    for (const edge of ontology.edges.has(type) ? [] : edges)
      yield edgeFinding(index, writer, edge, "unknown_edge_type", `is of an unknown type${IF_YOURS}`);
  }
}

function domainAndRange(index: GraphIndex, writer: FindingWriter, ontology: Ontology): Finding[] {
  const names = [...ontology.classes.keys()];
  const numbers = new Map(names.map((name, number) => [name, number + 1]));
  // 0 for a missing node or an unknown type, which other checks report.
  const classAt = new Uint32Array(index.size);
  for (let at = 0; at < index.nodes.length; at++) classAt[at] = numbers.get(index.types[at] as string) ?? 0;
  const found: Finding[] = [];
  for (const [type, edges] of index.edgesByType) {
    for (const [code, ends, verb, classes] of [
      ["edge_domain", index.from, "start", ontology.edges.get(type)?.domain],
      ["edge_range", index.to, "end", ontology.edges.get(type)?.range],
    ] as const) {
      if (!classes) continue;
      const allowed = [true, ...names.map((name) => classes.some((ancestor) => isA(name, ancestor, ontology)))];
      for (let at = 0; at < edges.length; at++) {
        const edge = edges[at] as number;
        if (!allowed[classAt[ends[edge] as number] as number])
          found.push(edgeFinding(index, writer, edge, code, `must ${verb} at a node of type ${classes.join(" or ")}`));
      }
    }
  }
  return found;
}

function edgesWhere({ from, to }: GraphIndex, holds: (source: number, target: number) => boolean): number[] {
  const found: number[] = [];
  for (let edge = 0; edge < from.length; edge++) {
    if (holds(from[edge] as number, to[edge] as number)) found.push(edge);
  }
  return found;
}

function orphanedEdges(index: GraphIndex, writer: FindingWriter): Finding[] {
  const known = index.nodes.length;
  const orphans = index.size === known ? [] : edgesWhere(index, (source, target) => source >= known || target >= known);
  return orphans.map((edge) =>
    edgeFinding(index, writer, edge, "orphaned_edge", "has an end that is not in the graph"),
  );
}

function crossSessionEdges(index: GraphIndex, writer: FindingWriter): Finding[] {
  const sessions = index.nodes.map((node) => node.sessionId);
  const crossing = edgesWhere(index, (source, target) => {
    const session = sessions[source];
    return session !== sessions[target] && hasId(session) && hasId(sessions[target]);
  });
  return crossing.map((edge) => edgeFinding(index, writer, edge, "cross_session_edge", "joins two sessions"));
}

function emptyGraph({ nodes }: GraphIndex, writer: FindingWriter): Finding[] {
  return nodes.length === 0 ? [writer.finding("empty_graph", undefined, "the graph has no nodes")] : [];
}

function duplicateIds({ twins }: GraphIndex, writer: FindingWriter): Finding[] {
  return [...twins].map(([first, { length }]) =>
    writer.finding("duplicate_id", first, `${length + 1} nodes have the id of ${writer.describe(first)}`, {
      property: "id",
    }),
  );
}

/** The edges that stay when those that start at a node which no edge reaches are taken away, again and again. */
function peel(edges: number[], near: Int32Array, far: Int32Array, size: number): number[] {
  const incoming = new Int32Array(size);
  const first = new Int32Array(size).fill(-1);
  const next = new Int32Array(near.length);
  for (const edge of edges) {
    (incoming[far[edge] as number] as number)++;
    next[edge] = first[near[edge] as number] as number;
    first[near[edge] as number] = edge;
  }
  const free: number[] = [];
  for (let node = 0; node < size; node++) if (incoming[node] === 0 && first[node] !== -1) free.push(node);
  for (const node of free) {
    for (let edge = first[node] as number; edge !== -1; edge = next[edge] as number) {
      if (--(incoming[far[edge] as number] as number) === 0) free.push(far[edge] as number);
    }
  }
  return edges.filter((edge) => incoming[near[edge] as number] !== 0);
}

function cycles(index: GraphIndex, writer: FindingWriter, ontology: Ontology): Finding[] {
  const { from, to, size, edgesByType } = index;
  const containment = ([] as number[]).concat(...containmentEdges(ontology).map((type) => edgesByType.get(type) ?? []));
  const belowCycles = peel(containment, from, to, size);
  const circular = belowCycles.length > 0 ? peel(belowCycles, to, from, size) : [];
  return circular.map((edge) => edgeFinding(index, writer, edge, "containment_cycle", "makes a call a part of itself"));
}

const CHECKS: Record<StructuralCheckName, Check> = {
  check_unknown_node_types: unknownNodeTypes,
  check_unknown_edge_types: unknownEdgeTypes,
  check_edge_domain_range: domainAndRange,
  check_orphaned_edges: orphanedEdges,
  check_empty_graph: emptyGraph,
  check_duplicate_ids: duplicateIds,
  check_cycles: cycles,
  check_cross_session_edges: crossSessionEdges,
  check_state_links: stateLinks,
  check_trajectories: brokenTrajectories,
  check_callees: wrongCallees,
  check_token_totals: lowTotals,
  check_user_properties: userProperties,
};

export function runStructuralChecks(
  index: GraphIndex,
  writer: FindingWriter,
  ontology: Ontology,
): VerifyReport["structural_checks"] {
  const results = Object.entries(CHECKS).map(([name, check]) => {
    const violations = sortAndDedupe([...check(index, writer, ontology)]);
    return [name, { ok: violations.length === 0, violations }];
  });
  return Object.fromEntries(results);
}
