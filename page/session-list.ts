import type { PageSession } from "../src/report/html/data.ts";
import { addressOf } from "./address.ts";
import { fill, html, withArrowKeys } from "./dom.ts";
import { counted, figure, lasting } from "./words.ts";

const ORDERS: Record<string, (session: PageSession) => number> = {
  "by start": () => 0,
  "by failures": ({ failures, failed }) => failures + Number(failed) / 2,
  "by tokens": ({ tokens = 0 }) => tokens,
  "by duration": ({ seconds = 0 }) => seconds,
};

export function sessionFacts({ callCount, tokens, seconds, failures, failed }: PageSession): (HTMLElement | string)[] {
  const facts = [
    counted(callCount, "call"),
    tokens === undefined ? "no usage" : counted(tokens, "token"),
    seconds === undefined ? [] : lasting(seconds * 1000),
  ];
  const trouble = failures > 0 ? `${figure(failures)} failed` : failed ? "failed" : "";
  return [facts.flat().join(" · "), ...(trouble ? [" · ", html("span", { class: "failed" }, trouble)] : [])];
}

export interface SessionList {
  element: HTMLElement;
  mark(session: number): void;
}

export function sessionList(sessions: PageSession[]): SessionList {
  const rows = sessions.map((session) => {
    const link = html(
      "a",
      { href: addressOf({ session: session.id }) },
      html("strong", {}, session.name),
      html("small", {}, sessionFacts(session)),
    );
    const words = [
      session.name,
      session.keywords,
      session.failures > 0 || session.failed ? "failed" : "",
      ...session.calls.flatMap(({ spanIds }) => spanIds),
    ];
    return { session, link, item: html("li", {}, link), text: words.join(" ").toLowerCase() };
  });
  const search = html("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the sessions by name, agent, tool or span",
  });
  const order = html(
    "select",
    { "aria-label": "Order of the sessions" },
    Object.keys(ORDERS).map((name) => html("option", {}, name)),
  );
  const [count, holder] = [html("p", { class: "quiet", role: "status" }), html("div", { class: "scroller" })];
  const show = (): void => {
    const [words, weight] = [search.value.toLowerCase().split(/\s+/), ORDERS[order.value] ?? (() => 0)];
    const found = rows
      .filter(({ text }) => words.every((word) => text.includes(word)))
      .sort((a, b) => weight(b.session) - weight(a.session));
    fill(
      count,
      found.length === rows.length
        ? counted(rows.length, "session")
        : `${figure(found.length)} of ${counted(rows.length, "session")}`,
    );
    fill(
      holder,
      withArrowKeys(
        html(
          "ul",
          {},
          found.map(({ item }) => item),
        ),
      ),
    );
  };
  search.addEventListener("input", show);
  order.addEventListener("change", show);
  show();
  return {
    element: html(
      "nav",
      { "aria-label": "Sessions" },
      html("div", { class: "controls" }, search, order),
      count,
      holder,
    ),
    mark(session) {
      for (const [at, { link }] of rows.entries()) link.ariaCurrent = at === session ? "true" : null;
    },
  };
}
