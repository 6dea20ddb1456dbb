/** The cases that have causes, a row each, against those causes. */
import type { PageTarget } from "../src/report/html/data.ts";
import type { PageCase, PageCause, PageSuite } from "../src/report/html/suite-data.ts";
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

/** Turns the titles of the columns on end if the window is too narrow for them to lie level. */
function fitTitles(table: HTMLTableElement): void {
  const columns = (table.rows[0]?.cells.length ?? 1) - 1;
  const needed = NAMES + columns * COLUMN;
  table.classList.toggle("dense", needed > PAGE || matchMedia(`(width < ${needed}rem)`).matches);
  table.style.setProperty("--columns", String(columns));
}

function cellOf({ status, subject, message }: PageCause, name: string, target: PageTarget | undefined): HTMLElement {
  const words = `${name}, ${STATUSES[status].word}: ${subject}: ${message}`;
  const mark = target
    ? html("a", { href: addressOf(target), tabindex: -1, title: words, "aria-label": words }, sign(status))
    : html("span", { role: "img", title: words, "aria-label": words }, sign(status));
  return html("td", {}, mark);
}

/** A case with its position in the suite, and where it shows each of its causes. */
interface Row extends PageCase {
  at: number;
  own: Map<PageCause, PageTarget | undefined>;
}

/** The causes that get a column, with their positions in the suite. */
interface Columns {
  causes: [at: number, cause: PageCause][];
  hasOthers: boolean;
}

function columnsOf(causes: PageCause[], rows: Row[]): Columns {
  const used = new Set(rows.flatMap(({ own }) => [...own.keys()]));
  const all = [...causes.entries()].filter(([, cause]) => used.has(cause));
  return { causes: all.slice(0, MAX_COLUMNS), hasOthers: all.length > MAX_COLUMNS };
}

function titleRow({ causes, hasOthers }: Columns, { showCause }: Choices): HTMLElement {
  const title = (...children: Child[]): HTMLElement => html("th", { scope: "col" }, children);
  const titles = causes.map(([at, { subject, message, cells }]) =>
    button(
      { title: `${subject}: ${message}` },
      () => showCause(at),
      html("span", { class: "subject" }, `${at + 1}. ${subject}`),
      html("small", {}, message),
      html("small", {}, counted(cells.length, "case")),
    ),
  );
  const others = hasOthers && title(html("span", { class: "subject" }, "other causes"));
  return html(
    "tr",
    {},
    title("case"),
    titles.map((each) => title(each)),
    others,
  );
}

function caseRow({ name, status, at, own }: Row, { causes, hasOthers }: Columns, { showCase }: Choices): HTMLElement {
  const others = own.size - causes.filter(([, cause]) => own.has(cause)).length;
  const choose = (label: string, ...children: Child[]): HTMLElement =>
    button({ "aria-label": label }, () => showCase(at), children);
  const title = choose(`${name}, ${STATUSES[status].word}: show its plots`, sign(status), html("span", {}, name));
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, title),
    causes.map(([, cause]) => (own.has(cause) ? cellOf(cause, name, own.get(cause)) : html("td"))),
    hasOthers && html("td", {}, others > 0 && choose(`${name}: ${counted(others, "other cause")}`, `+${others}`)),
  );
}

function matches({ name, own }: Row, words: string[]): boolean {
  const about = [name, ...Array.from(own.keys(), ({ subject, status }) => `${subject} ${status}`)];
  return words.every((word) => about.some((each) => each.toLowerCase().includes(word)));
}

export function matrix({ cases, causes }: PageSuite, choices: Choices): Child {
  const all = cases.map((each, at): Row => ({ ...each, at, own: new Map() }));
  for (const cause of causes) for (const cell of cause.cells) all[cell.case]?.own.set(cause, cell.target);
  const rows = all.filter(({ own }) => own.size > 0);
  if (rows.length === 0) return undefined;
  const [head, body, more] = [html("thead"), html("tbody"), html("div")];
  const table = withGridKeys(html("table", { "aria-label": "Cases against causes" }, head, body));
  const frame = html("div", { class: "matrix" }, table);
  const count = html("span", { role: "status", class: "quiet" });
  const prompt = "Find a case or cause";
  const search = html("input", { type: "search", placeholder: prompt, "aria-label": prompt });
  // A search also drops the columns that its cases leave empty, so that their marks come into view.
  const list = (): void => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter((row) => matches(row, words));
    const columns = columnsOf(causes, found);
    fill(head, titleRow(columns, choices));
    fill(
      more,
      inBatches(body, found, (row) => caseRow(row, columns, choices), ROWS_AT_ONCE, "case"),
    );
    count.textContent = `${figure(found.length)} of ${counted(rows.length, "case")} with a cause`;
    table.querySelector("button")?.setAttribute("tabindex", "0");
    fitTitles(table);
    frame.scrollTo(0, 0);
  };
  search.addEventListener("input", list);
  addEventListener("resize", () => fitTitles(table));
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
