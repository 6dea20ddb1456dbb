import { Graph, layout } from "@dagrejs/dagre";
import { counted, figure, shown } from "../../base/text.ts";
import type { Summary } from "../../behaviour/summary.ts";
import { inferredText, LINK_TARGETS, LINK_VERBS, type Link, linkKey } from "../../behaviour/topology.ts";
import type { LinkChange } from "../../compare/result.ts";
import { LINK_WORDS } from "../mermaid.ts";
import type { Change, Kind, PageTopology } from "./data.ts";

/** More cannot be read, and take the layout long. */
const [MAX_NODES, MAX_EDGES] = [120, 250];
const MAX_LABEL = 32;

/** In pixels, at the page's size of type. Wide scripts take two columns. */
function widthOf(text: string): number {
  return 7.9 * [...text].reduce((columns, char) => columns + (char >= "\u2e80" ? 2 : 1), 0);
}

type Point = { x: number; y: number };
type Box = Point & { width: number };

/** A link leaves and enters at the sides of its boxes, where it cannot pass behind a neighbour, and is level along its label. */
function route(from: Box, between: Point[], to: Box, label: Box): [number, number][] {
  const side = (box: Box, towards: Point = box): Point => ({
    x: box.x + (towards.x < box.x ? -box.width : box.width) / 2,
    y: box.y + Math.max(-9, Math.min(9, (towards.y - box.y) / 6)),
  });
  const way = Math.sign(to.x - from.x);
  const middle = between.flatMap((point) =>
    point.x === label.x && point.y === label.y
      ? [-way, way].map((sign) => ({ x: point.x + (sign * label.width) / 2, y: point.y }))
      : point,
  );
  return [side(from, between[0]), ...middle, side(to, between.at(-1))].map(({ x, y }) => [
    Math.round(x),
    Math.round(y),
  ]);
}

/** Agents, models and tools with the counts of their links. `extra` are the names that a reference lacks, as `kind name`. */
export function layOut(
  summary: Summary,
  changes: LinkChange[],
  extra: Set<string>,
): { topology: PageTopology; omissions: string[] } {
  const changeOf = new Map(changes.map((link) => [linkKey(link), link.change]));
  const links = [
    ...summary.links().map((link) => ({ ...link, change: changeOf.get(linkKey(link)) })),
    ...changes.filter(({ change }) => change === "removed").map((link) => ({ ...link, count: 0, inferred: 0 })),
  ];
  const callees = new Map(
    summary
      .tallies()
      .filter(({ kind }) => kind !== "processing")
      .map((tally) => [`${tally.kind} ${tally.name}`, tally]),
  );
  const endsOf = ({ kind, from, to }: Link): [string, string] => [`agent ${from}`, `${LINK_TARGETS[kind]} ${to}`];
  const byWeight = links.sort((a, b) => Number(Boolean(b.change)) - Number(Boolean(a.change)) || b.count - a.count);
  const keys = [...new Set([...byWeight.flatMap(endsOf), ...callees.keys()])];
  const graph = new Graph({ multigraph: true }).setGraph({
    rankdir: "LR",
    nodesep: 16,
    ranksep: 76,
    edgesep: 8,
    marginx: 10,
    marginy: 10,
  });
  const ids = new Map(keys.slice(0, MAX_NODES).map((key, at) => [key, `n${at}`]));
  const nodes = [...ids].map(([key, id]) => {
    const [kind, name, tally] = [
      key.slice(0, key.indexOf(" ")) as Kind,
      shown(key.slice(key.indexOf(" ") + 1)),
      callees.get(key),
    ];
    const label = [...name].length > MAX_LABEL ? `${[...name].slice(0, MAX_LABEL - 1).join("")}…` : name;
    const change: Change | undefined = tally ? (extra.has(key) ? "added" : undefined) : "removed";
    const note = tally
      ? `${change ? "new " : ""}${kind} ×${figure(tally.calls)}${tally.failed ? `, ${figure(tally.failed)} failed` : ""}`
      : `${kind}, dropped`;
    const node = {
      kind,
      name,
      label,
      note,
      failed: Boolean(tally?.failed),
      change,
      width: Math.max(widthOf(label), 0.86 * widthOf(note)) + 26,
      height: 44,
      x: 0,
      y: 0,
    };
    graph.setNode(id, node);
    return node;
  });
  const drawn = byWeight.filter((link) => endsOf(link).every((key) => ids.has(key))).slice(0, MAX_EDGES);
  const labels = drawn.map((link, at) => {
    const label =
      link.change === "removed"
        ? "dropped"
        : [
            link.change && "new:",
            LINK_WORDS[link.kind],
            `×${figure(link.count)}`,
            link.inferred && `(${inferredText(link)})`,
          ]
            .filter(Boolean)
            .join(" ");
    const placed = {
      label,
      width: 0.86 * widthOf(label) + 4,
      height: 16,
      labelpos: "c" as const,
      x: 0,
      y: 0,
      points: [] as { x: number; y: number }[],
    };
    const [from = "", to = ""] = endsOf(link).map((key) => ids.get(key));
    graph.setEdge(from, to, placed, `e${at}`);
    return { link, placed, from, to };
  });
  if (nodes.length > 0) layout(graph);
  const edges = labels.map(({ link, placed: { label, x, y, width, points }, from, to }) => ({
    title: `${shown(link.from)} ${LINK_VERBS[link.kind]} ${shown(link.to)}${link.inferred ? ` (${inferredText(link)})` : ""}`,
    label,
    handoff: link.kind === "hands_off",
    change: link.change,
    x,
    y,
    width,
    points: route(graph.node(from) as Box, points.slice(1, -1), graph.node(to) as Box, { x, y, width }),
  }));
  const { width = 0, height = 0 } = graph.graph();
  const isWhole = keys.length === nodes.length && links.length === edges.length;
  const omissions = isWhole
    ? []
    : [
        `The topology shows the ${counted(edges.length, "busiest link")} of ${figure(links.length)}, and ${nodes.length} of ${figure(keys.length)} agents, models and tools.`,
      ];
  return { topology: { width, height, nodes, edges }, omissions };
}
