/**
 * The way of a link through the topology. The layout puts boxes and labels in columns, and keeps a lane free for each link
 * across each column. So a link is level for the whole width of a column, and bends only in the gaps, where no box is.
 */

export type Point = { x: number; y: number };
export type Box = Point & { width: number };

/** How far a link from a box to itself stands off its column. */
const LOOP_MARGIN = 9;
/** How far from the middle of a box's side a link may meet it. */
const MAX_OFFSET = 9;

/** By the x of their centre. */
export function columnWidths(boxes: Box[]): Map<number, number> {
  const widths = new Map<number, number>();
  for (const { x, width } of boxes) widths.set(Math.round(x), Math.max(width, widths.get(Math.round(x)) ?? 0));
  return widths;
}

/** `between` has the link's point in each column that it crosses. */
export function route(
  from: Box,
  between: Point[],
  to: Box,
  label: Point,
  columns: Map<number, number>,
): [number, number][] {
  const way = Math.sign(to.x - from.x) || 1;
  const edge = ({ x }: Point, side: number): number => x + (side * way * (columns.get(Math.round(x)) ?? 0)) / 2;
  const level = (box: Box, towards: Point = box): number =>
    box.y + Math.max(-MAX_OFFSET, Math.min(MAX_OFFSET, (towards.y - box.y) / 6));
  const isLoop = from === to;
  const [start, end] = [level(from, isLoop ? label : between[0]), level(to, isLoop ? label : between.at(-1))];
  const [right, left] = [edge(from, 1) + LOOP_MARGIN, edge(from, -1) - LOOP_MARGIN];
  const middle: [number, number][] = isLoop
    ? [
        [right, start],
        [right, label.y],
        [left, label.y],
        [left, end],
      ]
    : [
        [edge(from, 1), start],
        ...between.flatMap((point) => [-1, 1].map((side): [number, number] => [edge(point, side), point.y])),
        [edge(to, -1), end],
      ];
  const points: [number, number][] = [
    [from.x + (way * from.width) / 2, start],
    ...middle,
    [to.x - (way * to.width) / 2, end],
  ];
  // A segment of no length would give the arrow no direction.
  return points
    .map(([x, y]): [number, number] => [Math.round(x), Math.round(y)])
    .filter((point, at, all) => String(point) !== String(all[at - 1]));
}
