import { isDeepStrictEqual } from "node:util";
import { compareText, groupBy } from "../base/collections.ts";
import { counted, labelOf, printable, quoted } from "../base/text.ts";
import { PROPERTIES } from "../graph/ontology.ts";
import type { Kg, KgEdge, KgNode } from "../graph/types.ts";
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

function holdsText({ nodes }: Kg): boolean {
  return nodes.some((node) => TEXT_KEYS.some((key) => node[key] !== undefined));
}

function lackedByOneSide(graphs: Kg[]): string[] {
  const lacked = (key: string): boolean => graphs.some(({ nodes }) => nodes.every((node) => node[key] === undefined));
  return [...PROPERTIES.keys()].filter((key) => PROPERTIES.get(key)?.addedLater && lacked(key));
}

function changedKeys(a: Record<string, unknown>, b: Record<string, unknown>, ignored: string[]): string[] {
  const keys: string[] = [];
  for (const key in a) if (a[key] !== b[key] && !isDeepStrictEqual(a[key], b[key])) keys.push(key);
  for (const key in b) if (b[key] !== undefined && !(key in a)) keys.push(key);
  return keys.filter((key) => !ignored.includes(key)).sort(compareText);
}

function* differencesOf<T extends KgNode | KgEdge>(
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
export function elementLevelDiff(now: Kg, before: Kg): Finding {
  if ([now, before].some(({ nodes }) => unrecordedIn(nodes).includes("ids")))
    return lackedByNorm("element_level_diff", "ids that compare");
  const oneSided = holdsText(now) !== holdsText(before);
  const edgeId = (edge: KgEdge): string => [edge.from_id, edge.edge_type, edge.to_id].map(labelOf).join(" ");
  const all = [
    ...differencesOf("node", [now.nodes, before.nodes], (node) => labelOf(node.id), [
      ...(oneSided ? TEXT_KEYS : []),
      ...lackedByOneSide([now, before]),
    ]),
    ...differencesOf("edge", [now.edges, before.edges], edgeId, []),
  ];
  const differences = all.slice(0, MAX_LISTED);
  const changes = differences.map(({ change, element, type, id, properties }) =>
    printable(`${change} ${type} ${element} ${quoted(id)}${properties ? `: ${properties.join(", ")}` : ""}`),
  );
  if (all.length > MAX_LISTED) changes.push(`and ${all.length - MAX_LISTED} more`);
  const notes = oneSided ? ["recorded text is not compared, because one side holds none"] : [];
  return {
    check: "element_level_diff",
    status: all.length > 0 ? "changed" : "note",
    subject: "graph",
    text: `${counted(all.length, "difference")}${changes[0] ? `, the first: ${changes[0]}` : ""}`,
    messages: [...changes, ...notes],
    details: { differences, total_differences: all.length },
  };
}
