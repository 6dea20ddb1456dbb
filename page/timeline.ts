import type { PageCall, PageSession } from "../src/report/html/data.ts";
import { addressOf } from "./address.ts";
import { artifactView } from "./call-panel.ts";
import { html, withArrowKeys, wrappable } from "./dom.ts";
import { sessionFacts } from "./session-list.ts";
import { figure, lasting, utc } from "./words.ts";

/** Deeper calls are not indented further. */
const MAX_INDENT = 8;
/** The browser lays out a block of rows only when it comes into view. */
const BLOCK = 100;
/** In pixels. A row this close to the edge of the window is easily missed. */
const EDGE = 80;

function callRow(session: PageSession, at: number, extent: number): HTMLElement {
  const call = session.calls[at] as PageCall;
  const { kind, name, depth, start, duration, status, tokens, group, parallel, links } = call;
  const opensGroup = group !== undefined && session.calls[at - 1]?.group !== group;
  const bar = html("span", { class: `bar ${status ?? ""}` });
  bar.style.left = `min(${(100 * Math.max(0, start)) / extent}%, 100% - 3px)`;
  bar.style.width = `${(100 * duration) / extent}%`;
  const tags = [
    status && html("span", { class: `tag ${status === "failed" ? "failed" : "warning"}` }, status),
    links
      .filter(({ handoff }) => handoff)
      .slice(0, 2)
      .map((link) =>
        html(
          "span",
          { class: "tag handoff", title: `${link.words} ${link.name}` },
          `↳ from ${link.name}${link.note ? ` (${link.note})` : ""}`,
        ),
      ),
    parallel !== undefined && html("span", { class: "tag parallel" }, `∥ ${figure(parallel)} parallel`),
  ];
  const label = html(
    "span",
    { class: "label" },
    html("span", { class: "kind" }, kind === "processing" ? "proc" : kind),
    html("span", {}, html("span", { class: "name" }, wrappable(name)), tags),
  );
  label.style.setProperty("--depth", String(Math.min(depth, MAX_INDENT)));
  const figures = [
    tokens === undefined ? [] : `${figure(tokens)} tok`,
    session.start === undefined ? [] : lasting(duration),
  ]
    .flat()
    .join(" · ");
  const classes = ["call", kind, group === undefined ? [] : "grouped", opensGroup ? "opens" : []].flat().join(" ");
  return html(
    "a",
    { class: classes, id: `row-${at}`, href: addressOf({ session: session.id, call: call.id }) },
    label,
    html("span", { class: "track" }, bar),
    html("span", { class: "figures" }, figures),
  );
}

/** In the timeline of `session`, which must be the one that is shown. */
export function rowOf({ calls }: PageSession, call: PageCall | undefined): HTMLElement | null {
  return call ? document.getElementById(`row-${calls.indexOf(call)}`) : null;
}

/** Scrolls to a row unless it is well in view. */
export function revealRow(row: HTMLElement | null): void {
  if (!row) return;
  // The blocks around it have only a guessed height until they are laid out, which would push the row away again.
  const block = row.parentElement;
  for (const each of [block?.previousElementSibling, block, block?.nextElementSibling]) each?.classList.remove("block");
  const { top, bottom } = row.getBoundingClientRect();
  if (top < EDGE || bottom > innerHeight - EDGE) row.scrollIntoView({ block: "center" });
}

export function timeline(session: PageSession): HTMLElement[] {
  const { name, recordedId, start, calls, callCount } = session;
  const extent = calls.reduce((end, call) => Math.max(end, call.start + call.duration), 0) || 1;
  const rows = calls.map((_, at) => callRow(session, at, extent));
  const blocks = Array.from({ length: Math.ceil(rows.length / BLOCK) }, (_, at) =>
    html("div", { class: at > 0 && "block" }, rows.slice(at * BLOCK, (at + 1) * BLOCK)),
  );
  const ticks =
    start === undefined ? ["first", "last"] : [0, 0.5, 1].map((share) => (share ? lasting(extent * share) : "0"));
  return [
    html("h3", {}, name),
    ...(recordedId ? [html("small", {}, `recorded as ${recordedId}`)] : []),
    html(
      "p",
      { class: "quiet" },
      sessionFacts(session, (target, text) => html("a", { href: addressOf(target), class: "failed" }, text)),
      ` · ${start === undefined ? "from a step trace: the times are made up, and show only the order" : utc(start)}`,
      session.cost && ` · cost ${session.cost}`,
      (session.kept ?? []).map(([key, value]) => ` · ${key}: ${value}`),
    ),
    ...(session.artifacts ?? []).map((each) =>
      html("div", { class: "quiet" }, artifactView({ ...each, words: `${each.label}: ${each.words}` })),
    ),
    ...(calls.length < callCount
      ? [html("p", { class: "notice" }, `${figure(calls.length)} of its ${figure(callCount)} calls are shown.`)]
      : []),
    html(
      "div",
      { class: "call axis", "aria-hidden": true },
      html("span"),
      html(
        "span",
        { class: "ticks" },
        ticks.map((tick) => html("span", {}, tick)),
      ),
      html("span"),
    ),
    withArrowKeys(html("div", { class: "calls" }, blocks)),
  ];
}
