/** The script of the report's page. `scripts/page.ts` builds it into the package. */
import type { PageData, PageTarget } from "../src/report/html/data.ts";
import { addressOf, targetOf } from "./address.ts";
import { callPanel } from "./call-panel.ts";
import { fill, html, section } from "./dom.ts";
import { changes, findings, header } from "./overview.ts";
import { sessionList } from "./session-list.ts";
import { suite } from "./suite.ts";
import { timeline } from "./timeline.ts";
import { topology } from "./topology.ts";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const list = sessionList(data.sessions);
const calls = html("div", { id: "timeline" });
const panel = html("aside", { id: "call", tabindex: -1, "aria-label": "The chosen call", hidden: true });
let shown: { session: number; call: number } | undefined;

const rowOf = (call: number | undefined): HTMLElement | null => document.getElementById(`row-${call}`);

function show(ids: PageTarget | undefined): void {
  const session = ids ? data.sessions.find(({ id }) => id === ids.session) : data.sessions[0];
  if (!session) return;
  const target = {
    session: data.sessions.indexOf(session),
    call: session.calls.findIndex(({ id }) => id === ids?.call),
  };
  const previous = shown?.session === target.session ? rowOf(shown.call) : undefined;
  if (shown?.session !== target.session) fill(calls, timeline(session));
  shown = target;
  list.mark(target.session);
  previous?.removeAttribute("aria-current");
  const call = session.calls[target.call];
  panel.hidden = !call;
  if (!call) {
    previous?.focus();
    return;
  }
  const close = html("a", { href: addressOf({ session: session.id }), class: "close" }, "Close (Esc)");
  fill(
    panel,
    html("div", { class: "title" }, html("h3", {}, `${call.kind} ${call.name}`), close),
    callPanel(session, call, data.hasContent),
  ).scrollTop = 0;
  rowOf(target.call)?.setAttribute("aria-current", "true");
  rowOf(target.call)?.scrollIntoView({ block: "nearest" });
  panel.focus({ preventScroll: true });
}

const diverging = data.diff?.divergences[0]?.target;
const follow = (): void => show(targetOf(location.hash) ?? (diverging && { session: diverging.session }));

const sessions = section(
  "sessions",
  "Sessions",
  html("div", { class: data.sessions.length > 1 && "split" }, data.sessions.length > 1 && list.element, calls),
);
document.body.append(
  html(
    "div",
    { class: "page" },
    header(data),
    html(
      "main",
      {},
      suite(data.suite),
      changes(data.diff),
      findings(data.verification),
      topology(data.topology),
      sessions,
    ),
  ),
  panel,
);
addEventListener("hashchange", follow);
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !panel.hidden) panel.querySelector<HTMLElement>(".close")?.click();
});
// A link to what is open already changes no address, and a session's timeline may be out of sight.
addEventListener("click", ({ target }) => {
  const link = target instanceof Element ? target.closest("a") : null;
  if (link?.hash === location.hash) follow();
  if (link?.closest("#findings, #changes, #suite")) sessions.scrollIntoView();
});
follow();
