/** The frame around an open call. It lies over the page, so opening it moves nothing. On a phone it is a modal dialog. */
import type { PageCall, PageData, PageSession } from "../src/report/html/data.ts";
import { addressOf, linkTo } from "./address.ts";
import { callPanel } from "./call-panel.ts";
import { type Child, fill, html, wrappable } from "./dom.ts";
import { failedCalls } from "./lookup.ts";
import { figure } from "./words.ts";

export interface Panel {
  element: HTMLElement;
  open(session: PageSession, call: PageCall): void;
  close(): void;
}

function keepFocusIn(element: HTMLElement, event: KeyboardEvent): void {
  const stops = [...element.querySelectorAll<HTMLElement>('a[href], summary, button, [tabindex="0"]')].filter((stop) =>
    stop.checkVisibility(),
  );
  const [first, last, current] = [stops[0], stops.at(-1), document.activeElement];
  const isOutside = current === element || !element.contains(current);
  if (!isOutside && current !== (event.shiftKey ? first : last)) return;
  event.preventDefault();
  (event.shiftKey ? last : first)?.focus();
}

/** `behind` is the rest of the page. */
export function panel(data: PageData, behind: HTMLElement): Panel {
  const element = html("aside", { id: "call", tabindex: -1, "aria-labelledby": "call-title", hidden: true });
  const failed = failedCalls(data.sessions);
  const failureSteps = (call: PageCall): Child => {
    const at = failed.findIndex((each) => each.call === call.id);
    if (at === -1 || failed.length === 1) return undefined;
    return html(
      "p",
      { class: "steps quiet" },
      `Failed call ${figure(at + 1)} of ${figure(failed.length)}`,
      at > 0 && linkTo(failed[at - 1], "Previous"),
      at + 1 < failed.length && linkTo(failed[at + 1], "Next"),
    );
  };
  const fit = (): void => {
    const isModal = !element.hidden && element.offsetLeft === 0;
    behind.inert = isModal;
    element.role = isModal ? "dialog" : null;
    element.ariaModal = isModal ? "true" : null;
    if (isModal && !element.contains(document.activeElement)) element.focus({ preventScroll: true });
  };
  addEventListener("resize", fit);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !element.hidden) element.querySelector<HTMLElement>(".close")?.click();
    if (event.key === "Tab" && behind.inert) keepFocusIn(element, event);
  });
  return {
    element,
    open(session, call) {
      const head = html(
        "div",
        { class: "head" },
        html("h3", { id: "call-title" }, wrappable(`${call.kind} ${call.name}`)),
        html("a", { href: addressOf({ session: session.id }), class: "close", title: "Close (Esc)" }, "Close"),
        failureSteps(call),
      );
      element.hidden = false;
      fill(element, head, callPanel(session, call, data.hasContent)).scrollTop = 0;
      element.focus({ preventScroll: true });
      fit();
    },
    close() {
      element.hidden = true;
      fit();
    },
  };
}
