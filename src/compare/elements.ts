import { isDeepStrictEqual } from "node:util";
import { compareText, groupBy } from "../base/collections.ts";
import { counted, labelOf, printable, quoted } from "../base/text.ts";
import { edgeId } from "../graph/ids.ts";
import { PROPERTIES } from "../graph/ontology.ts";
import type { AnyEdge, AnyKg, AnyNode } from "../graph/types.ts";
import { unrecordedIn } from "../graph/unrecorded.ts";
import { type Finding, lackedByNorm } from "./finding.ts";

/** Values are never given: any of them could be recorded text. */
interface Difference {
  change: "missing" | "extra" | "changed";
  element: "node" | "edge";
  type: string;
  id: string;
  properties?: string[];
}

const MAX_LISTED = 100;

const TEXT_KEYS = [...PROPERTIES.keys()].filter((key) => PROPERTIES.get(key)?.recordedText);

/** One side of a strict comparison. Elements with one id are in pieces with the same number on both sides. */
export class Elements {
  readonly properties = new Set<string>();
  lacksIds = false;
  pieces: Iterable<AnyKg> = [];

  static of(graph: AnyKg): Elements {
    const elements = new Elements();
    elements.note(graph);
    elements.pieces = [graph];
    return elements;
  }

  note({ nodes }: AnyKg): void {
    this.lacksIds ||= unrecordedIn(nodes).includes("ids");
    for (const node of nodes) for (const key in node) if (node[key] !== undefined) this.properties.add(key);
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

/** Every node, edge and property. Text is compared where both sides hold some, so a baseline without any can serve. */
export function elementLevelDiff(now: Elements, before: Elements): Finding {
  if (now.lacksIds || before.lacksIds) return lackedByNorm("element_level_diff", "ids that compare");
  const holdsText = ({ properties }: Elements): boolean => TEXT_KEYS.some((key) => properties.has(key));
  const oneSided = holdsText(now) !== holdsText(before);
  const ignored = [...PROPERTIES].flatMap(([key, { addedLater, recordedText }]) =>
    (oneSided && recordedText) || (addedLater && !(now.properties.has(key) && before.properties.has(key))) ? key : [],
  );
  const earlier = before.pieces[Symbol.iterator]();
  let [differences, total] = [[] as Difference[], 0];
  for (const piece of now.pieces) {
    const { nodes, edges }: AnyKg = earlier.next().value;
    const own = [
      ...differencesOf("node", [piece.nodes, nodes], (node) => labelOf(node.id), ignored),
      ...differencesOf("edge", [piece.edges, edges], edgeId, []),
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
  const notes = oneSided ? ["recorded text is not compared, because one side holds none"] : [];
  return {
    check: "element_level_diff",
    status: total > 0 ? "changed" : "note",
    subject: "graph",
    text: `${counted(total, "difference")}${changes[0] ? `, the first: ${changes[0]}` : ""}`,
    messages: [...changes, ...notes],
    details: { differences, total_differences: total },
  };
}
