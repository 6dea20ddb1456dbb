import type { PageSession, PageTarget } from "../src/report/html/data.ts";
import { addressOf } from "./address.ts";
import { type Child, fill, html, withArrowKeys, wrappable } from "./dom.ts";
import { callWith, failedCalls, plainId } from "./lookup.ts";
import { counted, figure, lasting } from "./words.ts";

const ORDERS: Record<string, (session: PageSession) => number> = {
  "by start": () => 0,
  "by failures": ({ failures, failed }) => failures + Number(failed) / 2,
  "by tokens": ({ tokens = 0 }) => tokens,
  "by duration": ({ seconds = 0 }) => seconds,
};

/** `link` makes the count of failed calls lead to the first of them. */
export function sessionFacts(session: PageSession, link: (target: PageTarget, text: string) => Child): Child {
  const { callCount, tokens, seconds, failures, failed } = session;
  const facts = [
    counted(callCount, "call"),
    tokens === undefined ? "no usage" : counted(tokens, "token"),
    seconds === undefined ? [] : lasting(seconds * 1000),
  ];
  const [first] = failedCalls([session]);
  const trouble = first
    ? link(first, `${figure(failures)} failed`)
    : failed && html("span", { class: "failed" }, "failed");
  return [facts.flat().join(" · "), trouble && [" · ", trouble]];
}

export interface SessionList {
  element: HTMLElement;
  /** Marks the session that is shown, and scrolls the list to it. */
  mark(session: PageSession): void;
}

/** A link cannot hold another. The keyboard reaches the same call by the count above the timeline. */
function linkInsideLink(target: PageTarget, text: string): HTMLElement {
  const element = html("span", { class: "failed inner-link", title: "Open the first failed call" }, text);
  element.addEventListener("click", (event) => {
    event.preventDefault();
    location.hash = addressOf(target);
  });
  return element;
}

function searchedText(session: PageSession): string {
  const { name, recordedId, keywords, failures, failed, traceIds = [], calls } = session;
  const spans = [session, ...calls].flatMap(({ otherSpanIds = [] }) => otherSpanIds);
  const words = [name, recordedId ?? "", keywords, failures > 0 || failed ? "failed" : ""];
  return [words, traceIds, calls.flatMap(({ spanIds }) => spanIds), spans, ""].flat().join(" ").toLowerCase();
}

export function sessionList(sessions: PageSession[]): SessionList {
  const counts = new Map<string, number>();
  for (const { name } of sessions) counts.set(name, (counts.get(name) ?? 0) + 1);
  const rows = sessions.map((session) => {
    // Two applications may use one session id.
    const name = counts.get(session.name) === 1 ? session.name : (session.recordedId ?? session.name);
    const facts = html("small", {}, sessionFacts(session, linkInsideLink));
    const link = html("a", {}, html("strong", {}, wrappable(name)), facts);
    return { session, link, item: html("li", {}, link), text: searchedText(session) };
  });
  const search = html("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the sessions by name, agent, tool, trace id or span id",
  });
  const order = html(
    "select",
    { "aria-label": "Order of the sessions" },
    Object.keys(ORDERS).map((name) => html("option", {}, name)),
  );
  const [count, holder] = [html("p", { class: "quiet", role: "status" }), html("div", { class: "scroller" })];
  const show = (): void => {
    const [words, weight] = [search.value.split(/\s+/).filter(Boolean), ORDERS[order.value] ?? (() => 0)];
    // A whole span id must not also find the trace ids that hold its digits.
    const isWholeId = (word: string): boolean =>
      /^[\da-f]{16}$/.test(word) && rows.some(({ text }) => text.includes(` ${word} `));
    const plainWords = words.map(plainId).map((word) => (isWholeId(word) ? ` ${word} ` : word));
    const found = rows
      .filter(({ text }) => plainWords.every((word) => text.includes(word)))
      .sort((a, b) => weight(b.session) - weight(a.session));
    // A session that was found by a span id opens at that span's call.
    for (const { session, link } of found) {
      const call = words.map((word) => callWith(session, word)).find(Boolean);
      link.href = addressOf({ session: session.id, call: call?.id });
    }
    const all = counted(rows.length, "session");
    fill(count, found.length === rows.length ? all : `${figure(found.length)} of ${all}`);
    const items = found.map(({ item }) => item);
    fill(holder, withArrowKeys(html("ul", {}, items))).scrollTop = 0;
  };
  search.addEventListener("input", show);
  search.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") holder.querySelector("a")?.click();
  });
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
    mark(shown) {
      for (const { session, link } of rows) link.ariaCurrent = session === shown ? "true" : null;
      const row = holder.querySelector("[aria-current]")?.getBoundingClientRect();
      const frame = holder.getBoundingClientRect();
      if (row && (row.bottom <= frame.top || row.top >= frame.bottom))
        holder.scrollTop += row.top - frame.top - (frame.height - row.height) / 2;
    },
  };
}
