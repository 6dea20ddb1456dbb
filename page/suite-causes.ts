/** A card for each cause, with its plots: for the whole suite, or for one case. */
import type { PageCause, PageSuite } from "../src/report/html/suite-data.ts";
import { linkTo } from "./address.ts";
import { type Child, fill, html } from "./dom.ts";
import { inBatches } from "./suite-batches.ts";
import type { Choices } from "./suite-matrix.ts";
import { plot } from "./suite-plot.ts";
import { statusView } from "./suite-status.ts";
import { joinedValues } from "./suite-values.ts";
import { counted, figure } from "./words.ts";

const CARDS_AT_ONCE = 12;

const ACROSS_CASES = "The gate found this by adding up all cases. Any one of them may have moved by chance.";

function plotsOf({ measure }: PageCause, { cases }: PageSuite, chosen: number | undefined): Child {
  if (!measure) return undefined;
  const titleOf = (at: number | undefined): string => {
    const name = cases[at ?? -1]?.name;
    return name === undefined ? "All sessions" : `Case ${name}`;
  };
  const measured = new Set(measure.cases.map((each) => each.case));
  const own = measure.cases.filter((each) => chosen !== undefined && each.case === chosen);
  const together =
    measured.size === cases.length
      ? `All ${figure(cases.length)} cases`
      : `${figure(measured.size)} of ${counted(cases.length, "case")} together`;
  return [
    measured.size > 1 && own.length > 0 && plot(titleOf(chosen), measure, joinedValues(own)),
    plot(
      measured.size > 1 ? together : titleOf([...measured][0]),
      measure,
      joinedValues(measure.cases),
      measure.figures,
    ),
  ];
}

function card(suite: PageSuite, at: number, chosen: number | undefined): HTMLElement {
  const cause = suite.causes[at] as PageCause;
  const { status, subject, message, cells, acrossCases } = cause;
  const own = cells.find((cell) => cell.case === chosen) ?? suite.cases[chosen ?? -1];
  const { target } = own ?? cause;
  const where = cells.length === 1 ? `case ${suite.cases[cells[0]?.case ?? 0]?.name}` : counted(cells.length, "case");
  return html(
    "li",
    { class: "cause", "data-cause": at, tabindex: -1 },
    html("h4", {}, `${at + 1}. ${subject}`),
    html("p", {}, message),
    html(
      "p",
      {},
      statusView(status),
      cells.length > 0 && ` in ${where}`,
      target && [" · ", linkTo(target, target.call ? "Open the call" : "Open the session")],
    ),
    acrossCases && cells.length > 1 && html("small", {}, ACROSS_CASES),
    html("div", { class: "plots" }, plotsOf(cause, suite, chosen)),
  );
}

export function causeCards(suite: PageSuite): Choices & { element: Child } {
  const { cases, causes } = suite;
  const [list, more, about] = [html("ul", { class: "causes" }), html("div"), html("span", { class: "quiet" })];
  const select = html(
    "select",
    { id: "suite-case" },
    html("option", { value: "" }, "the whole suite"),
    cases.map(({ name }, at) => html("option", { value: at }, `case ${name}`)),
  );
  const show = (atLeast = 0): void => {
    const chosen = select.value === "" ? undefined : Number(select.value);
    const own = cases[chosen ?? -1];
    // A cause of the whole run, such as latency, lists no case and has values for each.
    const concerns = ({ cells, measure }: PageCause): boolean =>
      !own || (cells.length > 0 ? cells : (measure?.cases ?? [])).some((each) => each.case === chosen);
    const shown = [...causes.keys()].filter((at) => concerns(causes[at] as PageCause));
    const batch = Math.max(CARDS_AT_ONCE, atLeast);
    list.classList.toggle("of-case", own !== undefined);
    fill(
      more,
      inBatches(list, shown, (at) => card(suite, at, chosen), batch, "cause"),
    );
    fill(
      about,
      own && [
        `${counted(own.references, "reference session")}, `,
        linkTo(own.target, counted(own.sessions, "candidate session")),
        shown.length === 0 && ". No cause concerns this case.",
      ],
    );
  };
  select.addEventListener("change", () => show());
  show();
  const title = html("h3", {}, "Causes");
  return {
    element: causes.length > 0 && [
      title,
      cases.length > 1 && html("p", { class: "tools" }, html("label", {}, "Show ", select), about),
      list,
      more,
    ],
    showCase(at) {
      select.value = String(at);
      show();
      title.scrollIntoView();
      select.focus({ preventScroll: true });
    },
    showCause(at) {
      select.value = "";
      show(at + 1);
      const element = list.querySelector<HTMLElement>(`[data-cause="${at}"]`);
      element?.scrollIntoView();
      element?.focus({ preventScroll: true });
    },
  };
}
