import type { PageTopology } from "../src/report/html/data.ts";
import { addressOf } from "./address.ts";
import { type Child, html, section, svg } from "./dom.ts";

/** A curve through the points, level at each, so that a link runs through its label. */
function curve([first, ...rest]: [number, number][]): string {
  const bends = rest.map(([x, y], at) => {
    const [fromX = x, fromY = y] = rest[at - 1] ?? first ?? [];
    return `C${(fromX + x) / 2} ${fromY} ${(fromX + x) / 2} ${y} ${x} ${y}`;
  });
  return `M${first?.join(" ")}${bends.join("")}`;
}

function labelView({ label, x, y, width, change }: PageTopology["edges"][number]): Child {
  return [
    svg("rect", { class: "plate", x: x - width / 2, y: y - 7, width, height: 14 }),
    svg("text", { x, y: y + 4, class: `note ${change ?? ""}` }, label),
  ];
}

function edgeView({ title, handoff, change, points }: PageTopology["edges"][number]): SVGElement {
  return svg(
    "path",
    { class: `edge ${handoff ? "handoff" : ""} ${change ?? ""}`, d: curve(points), "marker-end": "url(#arrow)" },
    svg("title", {}, title),
  );
}

function nodeView({
  kind,
  name,
  lines,
  note,
  target,
  failed,
  change,
  x,
  y,
  width,
  height,
}: PageTopology["nodes"][number]): SVGElement {
  const top = y - height / 2;
  // Only the boxes that need attention are stops for Tab.
  const link = target && { href: addressOf(target), tabindex: failed || change ? undefined : -1 };
  return svg(
    link ? "a" : "g",
    { class: `node ${kind} ${change ?? ""}`, ...link },
    svg("title", {}, `${name}: ${note}`),
    svg("rect", {
      x: x - width / 2,
      y: top,
      width,
      height,
      rx: kind === "agent" ? 4 : kind === "tool" ? 22 : 12,
    }),
    lines.map((line, at) => svg("text", { x, y: top + 19 + 16 * at }, line)),
    svg("text", { x, y: top + height - 9, class: `note ${failed ? "failed" : ""}` }, note),
  );
}

export function topology({ width, height, nodes, edges }: PageTopology): Child {
  const arrow = svg(
    "marker",
    {
      id: "arrow",
      viewBox: "0 0 8 8",
      refX: 8,
      refY: 4,
      markerWidth: 8,
      markerHeight: 8,
      markerUnits: "userSpaceOnUse",
      orient: "auto",
    },
    svg("path", { d: "M0 0L8 4L0 8z" }),
  );
  const picture = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      width,
      role: "group",
      "aria-label": edges.map(({ title, label }) => `${title}, ${label}`).join(". ") || "No links",
    },
    arrow,
    edges.map(edgeView),
    edges.map(labelView),
    nodes.map(nodeView),
  );
  // It shrinks only while its text stays readable, and then scrolls.
  picture.style.minWidth = `${width * 0.8}px`;
  const frame = html("div", { class: "picture", tabindex: 0, role: "group", "aria-label": "Topology" }, picture);
  // It is shown by the style alone, so that it cannot appear late and move a call that was brought into view.
  const hint = html("p", { class: "quiet sideways" }, "Scroll sideways for the rest.");
  hint.style.setProperty("--needed", `${width * 0.8}px`);
  return nodes.length > 0 && section("topology", "Topology", frame, hint);
}
