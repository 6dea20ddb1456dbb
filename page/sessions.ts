/** The list, the timeline and the panel, which together show what the address names. */
import type { PageData } from "../src/report/html/data.ts";
import { targetOf } from "./address.ts";
import { fill, html, section } from "./dom.ts";
import { type Place, placeOf } from "./lookup.ts";
import { panel } from "./panel.ts";
import { sessionList } from "./session-list.ts";
import { revealRow, rowOf, timeline } from "./timeline.ts";

export interface SessionsView {
  section: HTMLElement;
  /** They lie over the page. */
  overlays: HTMLElement[];
  /** Shows what the address names. `link` is the link that led there, if one did. */
  follow(link?: Element): void;
}

/** In pixels: a timeline of which less than this is in the window counts as out of sight. */
const MIN_VISIBLE = 160;

export function sessionsView(data: PageData, page: HTMLElement): SessionsView {
  const [list, details] = [sessionList(data.sessions), panel(data, page)];
  const calls = html("div", { id: "timeline" });
  const notice = html("div", { id: "missing", class: "notice", role: "alert", hidden: true });
  const hasList = data.sessions.length > 1;
  const hint = html("p", { class: "hint quiet" }, "Choose a call to see its details here.");
  const element = section(
    "sessions",
    "Sessions",
    html("div", { class: hasList ? "split with-list" : "split" }, hasList && list.element, calls, hint),
  );
  const diverging = data.diff?.divergences[0]?.target?.session;
  const first = data.sessions.find(({ id }) => id === diverging) ?? data.sessions[0];
  let shown: Place | undefined;

  const sayMissing = (what: string | undefined): void => {
    const dismiss = html("button", { type: "button" }, "Dismiss");
    dismiss.addEventListener("click", () => sayMissing(undefined));
    const why = data.isPartial
      ? "The page was made from other spans, or left it out to stay within its limits."
      : "The page may have been made from other spans.";
    notice.hidden = !what;
    fill(notice, what && [html("span", {}, html("strong", {}, `${what} is not on this page.`), ` ${why}`), dismiss]);
  };

  const show = (place: Place): void => {
    const { session, call } = place;
    if (shown?.session === session) rowOf(session, shown.call)?.removeAttribute("aria-current");
    else fill(calls, timeline(session));
    shown = place;
    list.mark(session);
    rowOf(session, call)?.setAttribute("aria-current", "true");
    if (call) details.open(session, call);
    else details.close();
  };

  const revealSession = (): void => {
    const { top } = calls.getBoundingClientRect();
    if (top < 0 || top > innerHeight - MIN_VISIBLE) element.scrollIntoView();
  };

  const follow = (link?: Element): void => {
    const isSection = document.getElementById(location.hash.slice(1))?.localName === "section";
    const target = isSection ? undefined : targetOf(location.hash);
    const found = target && placeOf(data.sessions, target);
    const lacksCall = target?.call !== undefined && !found?.call;
    sayMissing(
      target && !found ? "The session or call in the address" : lacksCall ? "The call in the address" : undefined,
    );
    // The browser would put back a position that it kept, which is wrong for a page that was made again.
    history.scrollRestoration = found ? "manual" : "auto";
    const [before, place] = [shown, found ?? (first && { session: shown?.session ?? first })];
    if (!place) return;
    show(place);
    const closedRow = before?.session === place.session && !place.call ? rowOf(place.session, before.call) : null;
    closedRow?.focus({ preventScroll: true });
    // A row that was clicked stays under the pointer, and closing a call moves nothing either.
    if (!found || link?.matches(".call") || (closedRow && (!link || link.matches(".close")))) return;
    if (place.call) revealRow(rowOf(place.session, place.call));
    else revealSession();
  };

  return { section: element, overlays: [details.element, notice], follow };
}
