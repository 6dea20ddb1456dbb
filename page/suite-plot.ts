/** A small plot of one measure: the references in one row and the candidate in another, over one axis. */
import type { KeptRange, MeasureUnit } from "../src/compare/measurement.ts";
import type { PageMeasure, PageValues, Tally } from "../src/report/html/suite-data.ts";
import { type Child, html, svg } from "./dom.ts";
import { flagged, inUnit, rangeText, sessionsIn, tallyText } from "./suite-values.ts";
import { counted, figure } from "./words.ts";

const [WIDTH, RIGHT, ROW_TITLE, AXIS] = [330, 306, 20, 36];
/** A candidate with more sessions than this gets a histogram, and any other a dot for each value. */
const MAX_DOTS = 20;
/** More distinct values than this leave no room to write how many sessions have each. */
const MAX_COUNTS = 12;
/** Where the rows begin, without and with a vertical axis. */
const [LEFT, BESIDE_AXIS] = [16, 56];
const [TICKS, BINS] = [4, 24];

type Side = "reference" | "candidate";
const SIDES: Side[] = ["reference", "candidate"];
const TITLES = { reference: "References", candidate: "Candidate" };

interface Scale {
  ticks: number[];
  x(value: number): number;
}

/** How the rows of one plot are drawn. A row's marks stand on y = 0 and reach up to `-height`. */
interface Drawing {
  scale: Scale;
  height: number;
  marks(side: Side): Child;
  /** The title of the vertical axis, where there is one. */
  vertical?: string;
}

/** The least of 1, 2, 5, 10, 20 and so on that covers `span` in so many steps. */
function stepFor(span: number, steps: number, isWhole: boolean): number {
  const rough = span / steps || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((each) => each * power >= rough) ?? 10) * power;
  return isWhole ? Math.max(1, step) : step;
}

/** Rounding must not put 0.3 below the third step of 0.1. */
const stepsIn = (value: number, step: number): number => Number((value / step).toPrecision(12));

/** An axis that holds 0 and all `values`, with `margin` to spare on both sides. */
function scaleFor(values: number[], left: number, margin = 0): Scale {
  const least = values.reduce((a, b) => Math.min(a, b), 0);
  const most = values.reduce((a, b) => Math.max(a, b), 0) || Number(least === 0);
  const step = stepFor(most - least, TICKS + 1, values.every(Number.isInteger) && most - least > 0);
  const [first, last] = [Math.floor(stepsIn(least, step)), Math.ceil(stepsIn(most, step))];
  const [from, to] = [first * step - margin, last * step + margin];
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step),
    x: (value) => left + ((value - from) / (to - from)) * (RIGHT - left),
  };
}

const text = (x: number, y: number, anchor: "start" | "middle" | "end", words: string, kind?: string): SVGElement =>
  svg("text", { x, y, "text-anchor": anchor, class: kind }, words);

/** One bar a side, for a share of sessions or for a figure that is all there is. */
function bars(lengths: Record<Side, number>, most: number): Drawing {
  const scale = scaleFor([most, ...Object.values(lengths)], LEFT);
  if (most === 1) scale.ticks = [0, 0.25, 0.5, 0.75, 1];
  const marks = (side: Side): Child =>
    svg("rect", { class: "mark", x: scale.x(0), y: -14, height: 14, width: scale.x(lengths[side]) - scale.x(0) });
  return { scale, height: 14, marks };
}

function dots(values: PageValues, extent: number[]): Drawing {
  const scale = scaleFor(extent, LEFT);
  const dot = (side: Side, x: number): SVGElement =>
    side === "reference"
      ? svg("circle", { class: "mark", cx: x, cy: -7, r: 4.5 })
      : svg("path", { class: "mark", d: `M${x} -13l6 6l-6 6l-6 -6z` });
  const band = (kind: string, least: number, most: number, y: number, height: number): SVGElement =>
    svg("rect", { class: kind, x: scale.x(least) - 2, width: scale.x(most) - scale.x(least) + 4, y, height });
  const kept = (side: Side, { min, max, allowed }: KeptRange): Child => [
    band("allowed", ...allowed, -16, 16),
    side === "reference" && band("mark", min, max, -11, 8),
  ];
  const marks = (side: Side): Child => [
    values.range && kept(side, values.range),
    values[side].map(([value, sessions]) => [
      dot(side, scale.x(value)),
      sessions > 1 && values[side].length <= MAX_COUNTS && text(scale.x(value), -16, "middle", `×${figure(sessions)}`),
    ]),
  ];
  return { scale, height: 24, marks };
}

function histograms(values: PageValues, extent: number[]): Drawing {
  const [left, height] = [BESIDE_AXIS + 2, 40];
  const all = SIDES.flatMap((side) => values[side].map(([value]) => value));
  const { ticks } = scaleFor(extent, left);
  const isWhole = all.every(Number.isInteger);
  const width = stepFor((ticks.at(-1) ?? 0) - (ticks[0] ?? 0), BINS, isWhole);
  // Each bar is centred on a multiple of its width, so that a count stands over its own tick.
  const scale = scaleFor(extent, left, width / 2);
  const binned = (tally: Tally): [centre: number, share: number][] => {
    const [bins, total] = [new Map<number, number>(), sessionsIn(tally)];
    for (const [value, sessions] of tally) {
      const centre = Math.round(stepsIn(value, width)) * width;
      bins.set(centre, (bins.get(centre) ?? 0) + sessions);
    }
    return [...bins].map(([centre, sessions]) => [centre, sessions / total]);
  };
  const bins = { reference: binned(values.reference), candidate: binned(values.candidate) };
  const top = Math.ceil(stepsIn(Math.max(...SIDES.flatMap((side) => bins[side].map(([, share]) => share))), 0.1)) / 10;
  const breadth = Math.min(28, scale.x(width) - scale.x(0) - 1.5);
  const marks = (side: Side): Child => [
    svg("path", { class: "axis", d: `M${left - 5} ${-height}h3V0h-3` }),
    text(left - 7, 4 - height, "end", inUnit(top, "share")),
    text(left - 7, 3, "end", "0"),
    bins[side].map(([centre, share]) => {
      // One session among thousands must still show.
      const length = Math.max(1.5, (share / top) * height);
      return svg("rect", {
        class: "mark",
        x: scale.x(centre) - breadth / 2,
        width: breadth,
        y: -length,
        height: length,
      });
    }),
  ];
  return { scale, height, marks, vertical: "share of sessions" };
}

function drawingOf(unit: MeasureUnit, values: PageValues, figures: PageMeasure["figures"]): Drawing {
  const { reference, candidate, range } = values;
  if (figures && candidate.length === 0) return bars({ reference: figures[0], candidate: figures[1] }, 0);
  const share = (tally: Tally): number => flagged(tally) / sessionsIn(tally) || 0;
  if (unit === "flag") return bars({ reference: share(reference), candidate: share(candidate) }, 1);
  const extent = [...reference, ...candidate].map(([value]) => value);
  if (range) return dots(values, [...extent, range.max, ...range.allowed]);
  const isWhole = extent.every(Number.isInteger);
  // A mean must not give an axis of counts ticks between the whole numbers.
  const widened = [...extent, ...(figures ?? []).map((each) => (isWhole ? Math.ceil(each) : each))];
  return sessionsIn(candidate) > MAX_DOTS ? histograms(values, widened) : dots(values, widened);
}

/** `figures` are those in the cause's message, which hold for all of its cases together. */
export function plot(
  title: string,
  { name, unit }: PageMeasure,
  values: PageValues,
  figures?: PageMeasure["figures"],
): HTMLElement {
  const { scale, height, marks, vertical } = drawingOf(unit, values, figures);
  const { range } = values;
  const left = vertical ? BESIDE_AXIS : LEFT;
  const hasSessions = !figures || values.candidate.length > 0;
  const figureOf = (side: Side): number | undefined => figures?.[SIDES.indexOf(side)];
  const textOf = (side: Side): string => {
    if (side === "reference" && range)
      return `${rangeText(range.min, range.max, unit)}. What passes is shaded: ${rangeText(...range.allowed, unit)}`;
    return hasSessions ? tallyText(values[side], unit) : inUnit(figureOf(side) ?? 0, unit);
  };
  const pitch = ROW_TITLE + height + 6;
  const row = (side: Side, at: number): SVGElement => {
    const [sessions, marked] = [sessionsIn(values[side]), figureOf(side)];
    const hasLine = marked !== undefined && unit !== "flag" && values[side].length > 1;
    const size = unit === "flag" || !hasSessions ? textOf(side) : !range && counted(sessions, "session");
    return svg(
      "g",
      { class: side, transform: `translate(0 ${pitch * (at + 1) - 6})` },
      text(left, -height - 7, "start", size ? `${TITLES[side]}: ${size}` : TITLES[side], "row"),
      svg("path", { class: "floor", d: `M${left} 0H${RIGHT}` }),
      marks(side),
      hasLine && [
        svg("path", { class: "figure", d: `M${scale.x(marked)} 3V${vertical ? -height : -14}` }),
        text(WIDTH, -height - 7, "end", `┆ reported: ${inUnit(marked, unit)}`),
      ],
    );
  };
  const bottom = 2 * pitch;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${bottom + AXIS}`, role: "img", "aria-label": `${title}: ${name}` },
    SIDES.map(row),
    vertical && svg("text", { transform: `translate(10 ${pitch + 6}) rotate(-90)`, "text-anchor": "middle" }, vertical),
    svg("path", { class: "axis", d: `M${left} ${bottom}H${RIGHT}` }),
    scale.ticks.map((tick) => [
      svg("path", { class: "axis", d: `M${scale.x(tick)} ${bottom}v4` }),
      text(scale.x(tick), bottom + 15, "middle", inUnit(tick, unit), "tick"),
    ]),
    text((left + RIGHT) / 2, bottom + 31, "middle", name, "name"),
  );
  return html(
    "figure",
    { class: "plot" },
    html("strong", {}, title),
    picture,
    html(
      "figcaption",
      {},
      SIDES.map((side) => html("div", {}, `${TITLES[side]}: ${textOf(side)}.`)),
    ),
  );
}
