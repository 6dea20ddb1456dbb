import { isDeepStrictEqual } from "node:util";
import { compareText, groupBy } from "../base/collections.ts";
import { counted, labelOf, printable, quoted } from "../base/text.ts";
import { edgeId } from "../graph/ids.ts";
import type { AnyEdge, AnyKg, AnyNode } from "../graph/types.ts";
import { unrecordedIn } from "../graph/unrecorded.ts";
import { type Finding, lackedByNorm } from "./finding.ts";
import { commonTerms, TermsInUse } from "./optional-terms.ts";
import type { ElementDifference as Difference } from "./result.ts";

const MAX_LISTED = 100;

/** One side of a strict comparison. Elements with one id are in pieces with the same number on both sides. */
export class Elements {
  readonly terms = new TermsInUse();
  lacksIds = false;
  pieces: Iterable<AnyKg> = [];

  static of(graph: AnyKg): Elements {
    const elements = new Elements();
    elements.note(graph);
    elements.pieces = [graph];
    return elements;
  }

  note(graph: AnyKg): void {
    this.lacksIds ||= unrecordedIn(graph.nodes).includes("ids");
    this.terms.add(graph);
  }
}

function changedKeys(a: Record<string, unknown>, b: Record<string, unknown>, ignored: string[]): string[] {
  const keys: string[] = [];
  for (const key in a) if (a[key] !== b[key] && !isDeepStrictEqual(a[key], b[key])) keys.push(key);
  for (const key in b) if (b[key] !== undefined && !(key in a)) keys.push(key);
  return keys.filter((key) => !ignored.includes(key)).sort(compareText);
}

function* differencesOf<T extends AnyNode | AnyEdge>(
  element: Difference["element"],
  [candidate, reference]: [T[], T[]],
  idOf: (item: T) => string,
  ignored: string[],
): Generator<Difference> {
  const describe = (change: Difference["change"], item: T): Difference => ({
    change,
    element,
    type: labelOf(item.node_type ?? item.edge_type),
    id: idOf(item),
  });
  const unmatched = groupBy(reference, idOf);
  for (const item of candidate) {
    const counterpart = unmatched.get(idOf(item))?.shift();
    const properties = counterpart ? changedKeys(item, counterpart, ignored) : [];
    if (!counterpart) yield describe("extra", item);
    else if (properties.length > 0) yield { ...describe("changed", item), properties };
  }
  for (const items of unmatched.values()) yield* items.map((item) => describe("missing", item));
}

/** Every node, edge and property. Text and optional terms are compared where both sides hold some, so a graph without any can serve. */
export function elementLevelDiff(now: Elements, before: Elements): Finding {
  if (now.lacksIds || before.lacksIds) return lackedByNorm("element_level_diff", "ids that compare");
  const { hasNode, hasEdge, ignoredProperties, notes } = commonTerms(now.terms, before.terms);
  const earlier = before.pieces[Symbol.iterator]();
  let [differences, total] = [[] as Difference[], 0];
  for (const piece of now.pieces) {
    const { nodes, edges }: AnyKg = earlier.next().value;
    const own = [
      ...differencesOf(
        "node",
        [piece.nodes.filter(hasNode), nodes.filter(hasNode)],
        (node) => labelOf(node.id),
        ignoredProperties,
      ),
      ...differencesOf("edge", [piece.edges.filter(hasEdge), edges.filter(hasEdge)], edgeId, []),
    ];
    total += own.length;
    differences = differences
      .concat(own)
      .sort((a, b) => compareText(b.element, a.element) || compareText(a.id, b.id))
      .slice(0, MAX_LISTED);
  }
  const changes = differences.map(({ change, element, type, id, properties }) =>
    printable(`${change} ${type} ${element} ${quoted(id)}${properties ? `: ${properties.join(", ")}` : ""}`),
  );
  if (total > MAX_LISTED) changes.push(`and ${total - MAX_LISTED} more`);
  return {
    check: "element_level_diff",
    status: total > 0 ? "changed" : "note",
    subject: "graph",
    text: `${counted(total, "difference")}${changes[0] ? `, the first: ${changes[0]}` : ""}`,
    messages: [...changes, ...notes.map(printable)],
    details: { differences, total_differences: total },
  };
}
