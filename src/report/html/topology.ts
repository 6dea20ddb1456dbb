import { Graph, layout } from "@dagrejs/dagre";
import { counted, figure, shown } from "../../base/text.ts";
import type { Summary } from "../../behaviour/summary.ts";
import { inferredText, LINK_TARGETS, LINK_VERBS, type Link, linkKey } from "../../behaviour/topology.ts";
import type { LinkChange } from "../../compare/result.ts";
import { LINK_WORDS } from "../mermaid.ts";
import { boxLabels, columnsOf } from "./box-label.ts";
import type { Change, Kind, PageTopology } from "./data.ts";
import { type Locator, subjectFor } from "./locate.ts";
import { type Box, columnWidths, route } from "./route.ts";

/** More cannot be read, and take the layout long. */
const [MAX_NODES, MAX_EDGES] = [120, 250];

/** In pixels, at the page's size of type. */
const [COLUMN_WIDTH, LINE_HEIGHT] = [7.9, 16];

const widthOf = (text: string): number => COLUMN_WIDTH * columnsOf(text);

/** Agents, models and tools with the counts of their links. `extra` are the names that a reference lacks, as `kind name`. */
export function layOut(
  summary: Summary,
  changes: LinkChange[],
  extra: Set<string>,
  locate: Locator,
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
    ranksep: 88,
    edgesep: 8,
    marginy: 10,
  });
  const ids = new Map(keys.slice(0, MAX_NODES).map((key, at) => [key, `n${at}`]));
  const boxes = [...ids].map(([key, id]) => ({
    key,
    id,
    kind: key.slice(0, key.indexOf(" ")) as Kind,
    name: key.slice(key.indexOf(" ") + 1),
  }));
  const names = boxLabels(boxes);
  const nodes = boxes.map(({ key, id, kind, name }, at) => {
    const [tally, lines] = [callees.get(key), names[at] ?? []];
    const change: Change | undefined = tally ? (extra.has(key) ? "added" : undefined) : "removed";
    const note = tally
      ? `${change ? "new " : ""}${kind} ×${figure(tally.calls)}${tally.failed ? `, ${figure(tally.failed)} failed` : ""}`
      : `${kind}, dropped`;
    const node = {
      kind,
      name: shown(name),
      lines,
      note,
      target: locate({ subject: subjectFor(kind, shown(name)), check: tally?.failed ? "failures" : undefined }),
      failed: Boolean(tally?.failed),
      change,
      width: Math.max(...lines.map(widthOf), 0.86 * widthOf(note)) + 26,
      height: 28 + LINE_HEIGHT * lines.length,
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
  // The layout leaves no room beside the picture for a link from a box to itself.
  graph.graph().marginx = Math.max(10, ...labels.map(({ from, to, placed }) => (from === to ? placed.width / 2 : 0)));
  if (nodes.length > 0) layout(graph);
  const columns = columnWidths([...nodes, ...labels.map(({ placed }) => placed)]);
  const edges = labels.map(({ link, placed: { label, x, y, width, points }, from, to }) => ({
    title: `${shown(link.from)} ${LINK_VERBS[link.kind]} ${shown(link.to)}${link.inferred ? ` (${inferredText(link)})` : ""}`,
    label,
    handoff: link.kind === "hands_off",
    change: link.change,
    x,
    y,
    width,
    points: route(graph.node(from) as Box, points.slice(1, -1), graph.node(to) as Box, { x, y }, columns),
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
