/** The cases that have causes, a row each, against those causes. */
import type { PageTarget } from "../src/report/html/data.ts";
import type { PageCause, PageSuite } from "../src/report/html/suite-data.ts";
import { addressOf } from "./address.ts";
import { type Child, fill, html } from "./dom.ts";
import { inBatches } from "./suite-batches.ts";
import { STATUSES, sign } from "./suite-status.ts";
import { counted, figure } from "./words.ts";

/** A last column counts each case's other causes, so that the table grows with the cases alone. */
const MAX_COLUMNS = 60;
/** In rem: what the names of cases take, the least that a column needs for a level title, and the widest page. */
const [NAMES, COLUMN, PAGE] = [9, 7.5, 84];
const [ROWS_AT_ONCE, SEARCH_FROM] = [100, 15];

/** What the matrix asks the rest of the section to show, by position. */
export interface Choices {
  showCase(at: number): void;
  showCause(at: number): void;
}

function button(attributes: Record<string, string>, act: () => void, ...children: Child[]): HTMLElement {
  const element = html("button", { type: "button", tabindex: -1, ...attributes }, children);
  element.addEventListener("click", act);
  return element;
}

/** Makes the table one stop for Tab. An arrow key moves to the next link or button in its direction. */
function withGridKeys(table: HTMLTableElement): HTMLTableElement {
  const stops = "a, button";
  table.addEventListener("focusin", ({ target }) => {
    table.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    (target as HTMLElement).tabIndex = 0;
  });
  table.addEventListener("keydown", (event) => {
    const cell = (event.target as HTMLElement).closest<HTMLTableCellElement>("td, th");
    const [down, right] =
      { ArrowDown: [1, 0], ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowLeft: [0, -1] }[event.key] ?? [];
    if (!cell || down === undefined || right === undefined) return;
    event.preventDefault();
    const row = (cell.parentElement as HTMLTableRowElement).rowIndex;
    for (let steps = 1; ; steps++) {
      const next = table.rows[row + steps * down]?.cells[cell.cellIndex + steps * right];
      const stop = next?.querySelector<HTMLElement>(stops);
      if (!next || stop) return stop?.focus();
    }
  });
  return table;
}

/** Turns the titles of the columns on end while the window is too narrow for them to lie level. */
function turnTitles(table: HTMLElement, columns: number): void {
  const needed = NAMES + columns * COLUMN;
  const narrow = matchMedia(`(width < ${needed}rem)`);
  const turn = (): unknown => table.classList.toggle("dense", narrow.matches || needed > PAGE);
  narrow.addEventListener("change", turn);
  table.style.setProperty("--columns", String(columns));
  turn();
}

function cellOf({ status, subject, message }: PageCause, name: string, target: PageTarget | undefined): HTMLElement {
  const words = `${name}, ${STATUSES[status].word}: ${subject}: ${message}`;
  const mark = target
    ? html("a", { href: addressOf(target), tabindex: -1, title: words, "aria-label": words }, sign(status))
    : html("span", { role: "img", title: words, "aria-label": words }, sign(status));
  return html("td", {}, mark);
}

export function matrix({ cases, causes }: PageSuite, { showCase, showCause }: Choices): Child {
  const byCase = cases.map(() => new Map<PageCause, PageTarget | undefined>());
  for (const cause of causes) for (const cell of cause.cells) byCase[cell.case]?.set(cause, cell.target);
  const rows = cases
    .map((each, at) => ({ ...each, at, own: byCase[at] ?? new Map() }))
    .filter(({ own }) => own.size > 0);
  if (rows.length === 0) return undefined;
  const all = [...causes.entries()].filter(([, { cells }]) => cells.length > 0);
  const columns = all.slice(0, MAX_COLUMNS);
  const hasOthers = all.length > columns.length;
  const rowOf = ({ name, status, at, own }: (typeof rows)[number]): HTMLElement => {
    const others = own.size - columns.filter(([, cause]) => own.has(cause)).length;
    const label = { title: name, "aria-label": `${name}, ${STATUSES[status].word}: show its plots` };
    return html(
      "tr",
      {},
      html(
        "th",
        { scope: "row" },
        button(label, () => showCase(at), sign(status), html("span", {}, name)),
      ),
      columns.map(([, cause]) => (own.has(cause) ? cellOf(cause, name, own.get(cause)) : html("td"))),
      hasOthers &&
        html(
          "td",
          {},
          others > 0 &&
            button({ "aria-label": `${name}: ${counted(others, "other cause")}` }, () => showCase(at), `+${others}`),
        ),
    );
  };
  const heads = columns.map(([at, { subject, message, cells }]) =>
    html(
      "th",
      { scope: "col" },
      button(
        { title: `${subject}: ${message}` },
        () => showCause(at),
        html("span", { class: "subject" }, `${at + 1}. ${subject}`),
        html("small", {}, message),
        html("small", {}, counted(cells.length, "case")),
      ),
    ),
  );
  const body = html("tbody");
  const table = html(
    "table",
    { "aria-label": "Cases against causes" },
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        html("th", { scope: "col" }, "case"),
        heads,
        hasOthers && html("th", { scope: "col" }, html("span", { class: "subject" }, "other causes")),
      ),
    ),
    body,
  );
  turnTitles(table, columns.length);
  const frame = html("div", { class: "matrix" }, withGridKeys(table));
  const [count, more] = [html("span", { role: "status", class: "quiet" }), html("div")];
  const search = html("input", {
    type: "search",
    placeholder: "Find a case or cause",
    "aria-label": "Find a case or cause",
  });
  const list = (): void => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter(({ name, own }) => {
      const about = [name, ...Array.from(own.keys(), ({ subject, status }) => `${subject} ${status}`)];
      return words.every((word) => about.some((each) => each.toLowerCase().includes(word)));
    });
    fill(more, inBatches(body, found, rowOf, ROWS_AT_ONCE, "case"));
    count.textContent = `${figure(found.length)} of ${counted(rows.length, "case")} with a cause`;
    if (!table.querySelector('[tabindex="0"]')) table.querySelector("button")?.setAttribute("tabindex", "0");
    frame.scrollTop = 0;
  };
  search.addEventListener("input", list);
  list();
  return [
    html("h3", {}, "Cases against causes"),
    html(
      "p",
      { class: "quiet" },
      "A mark opens the session or call that shows the cause. A case's name shows its plots.",
    ),
    rows.length >= SEARCH_FROM && html("p", { class: "tools" }, search, count),
    frame,
    more,
  ];
}
