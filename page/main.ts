/** The script of the report's page. `scripts/page.ts` builds it into the package. */
import type { PageData } from "../src/report/html/data.ts";
import { html } from "./dom.ts";
import { changes, findings, header } from "./overview.ts";
import { sessionsView } from "./sessions.ts";
import { suite } from "./suite.ts";
import { topology } from "./topology.ts";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const page = html("div", { class: "page" });
const sessions = sessionsView(data, page);
const parts = [suite(data.suite), changes(data), findings(data.verification), topology(data.topology)];
page.append(header(data), html("main", {}, parts, sessions.section));
document.body.append(page, ...sessions.overlays);

/** The link whose click is changing the address. */
let clicked: Element | undefined;
addEventListener("click", ({ target, ctrlKey, metaKey, shiftKey, defaultPrevented }) => {
  const link = target instanceof Element ? target.closest('a[href^="#"]') : null;
  if (!link || ctrlKey || metaKey || shiftKey || defaultPrevented) return;
  // A link to what is open already changes no address, but its target may be out of sight.
  if (link.getAttribute("href") === location.hash) sessions.follow(link);
  else clicked = link;
});
addEventListener("hashchange", () => {
  sessions.follow(clicked);
  clicked = undefined;
});
sessions.follow();
