/** The totals, the findings and the diff. */
import type { PageData, PageEntry, PageVerdict } from "../src/report/html/data.ts";
import { linkTo } from "./address.ts";
import { type Child, html, section } from "./dom.ts";
import { figure } from "./words.ts";

const MARKS = { passed: "✓", failed: "✕", unknown: "?", warning: "!" };

/** Kinds with more items than this start folded. */
const OPEN_ITEMS = 5;

function itemList(items: PageEntry["items"], count = items.length): HTMLElement {
  return html(
    "ul",
    {},
    items.map(({ text, target }) => html("li", {}, linkTo(target, text))),
    count > items.length && html("li", { class: "quiet" }, `and ${figure(count - items.length)} more`),
  );
}

function entryView({ name, status, items, count, remedy }: PageEntry): HTMLElement {
  return html(
    "details",
    { class: "entry", open: count <= OPEN_ITEMS },
    html("summary", {}, html("span", { class: status }, `${MARKS[status]} ${name}`), ` ×${figure(count)}`),
    remedy && html("p", { class: "quiet" }, remedy),
    itemList(items, count),
  );
}

function badge(what: string, { status, verdict }: PageVerdict): HTMLElement {
  return html("span", { class: `badge ${status}` }, `${MARKS[status]} ${what} ${verdict.split(". ")[0]}`);
}

export function header({ title, totals, omissions, verification, diff, holdsText }: PageData): HTMLElement {
  return html(
    "header",
    {},
    html(
      "div",
      { class: "title" },
      html("h1", {}, title),
      badge("verify", verification),
      diff && badge("diff", diff),
      holdsText && html("span", { class: "badge warning" }, "holds recorded text"),
    ),
    html(
      "dl",
      { class: "totals" },
      totals.map(([label, value, target]) =>
        html("div", {}, html("dt", {}, label), html("dd", {}, linkTo(target, value))),
      ),
    ),
    omissions.length > 0 && html("p", { class: "notice" }, omissions.join(" ")),
  );
}

export function findings({ entries }: PageVerdict): Child {
  return entries.length > 0 && section("findings", "Findings", entries.map(entryView));
}

export function changes({ diff, suite }: PageData): Child {
  if (!diff) return undefined;
  const column = (title: string, kind: string, items: PageEntry["items"], note?: string): Child =>
    items.length > 0 &&
    html(
      "div",
      {},
      html("h3", { class: kind }, title),
      itemList(items),
      note && items.some(({ target }) => target) && html("small", {}, note),
    );
  const isEmpty = [diff.divergences, diff.added, diff.dropped, diff.entries].every(({ length }) => length === 0);
  if (suite && isEmpty) return undefined;
  const checks = [
    diff.divergences.length > 0 && html("div", { class: "divergence" }, itemList(diff.divergences)),
    html(
      "div",
      { class: "columns" },
      column("Added", "added", diff.added),
      column("Dropped", "removed", diff.dropped, "A link opens the place where the dropped call was due."),
      diff.entries.length > 0 &&
        html(
          "div",
          {},
          html("h3", {}, "Changed"),
          diff.entries.map(entryView),
          diff.unlisted > 0 && html("p", { class: "quiet" }, `and ${figure(diff.unlisted)} more`),
        ),
    ),
  ];
  // The gate's result, above, gives the verdict and sums up the cases.
  return section(
    "changes",
    `Against ${diff.against}`,
    !suite && html("p", { class: "quiet" }, diff.verdict),
    suite?.cases.length ? html("details", {}, html("summary", {}, "Every check, case by case"), checks) : checks,
  );
}
