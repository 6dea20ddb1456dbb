/** The gate's result: the verdict, cases against causes, and a plot of each measure that moved. */
import type { PageCase, PageStatus, PageSuite } from "../src/report/html/suite-data.ts";
import { linkTo } from "./address.ts";
import { type Child, html, section } from "./dom.ts";
import { causeCards } from "./suite-causes.ts";
import { matrix } from "./suite-matrix.ts";
import { STATUSES, sign } from "./suite-status.ts";
import { counted } from "./words.ts";

/** The number of cases with each status. It is also the key to the matrix's signs. */
function legend({ cases, causes }: PageSuite): Child {
  const items = (Object.keys(STATUSES) as PageStatus[]).map((status) => {
    const { word, meaning } = STATUSES[status];
    const count = cases.filter((each) => each.status === status).length;
    const isUsed = count > 0 || causes.some((cause) => cause.status === status && cause.cells.length > 0);
    const size = count > 0 ? `${counted(count, "case")} ` : "";
    return (
      isUsed &&
      html("li", {}, sign(status), ` ${size}${word}`, meaning && html("span", { class: "quiet" }, ` (${meaning})`))
    );
  });
  return cases.length > 0 && html("ul", { class: "legend" }, items);
}

function folded(summary: string, kind: string, items: Child[]): Child {
  const list = items.map((item) => html("li", {}, item));
  return items.length > 0 && html("details", { class: kind }, html("summary", {}, summary), html("ul", {}, list));
}

function unchanged(cases: PageCase[]): Child {
  const links = cases.filter(({ status }) => status === "passed").map(({ name, target }) => linkTo(target, name));
  return folded(counted(links.length, "unchanged case"), "unchanged", links);
}

export function suite(data: PageSuite | undefined): Child {
  if (!data) return undefined;
  const cards = causeCards(data);
  return section(
    "suite",
    "The gate's result",
    html("p", { class: `verdict ${data.status}` }, data.verdict),
    legend(data),
    matrix(data, cards),
    unchanged(data.cases),
    cards.element,
    folded(counted(data.notes.length, "note"), "notes", data.notes),
  );
}
