/** A status is shown by a sign and a word as well as by its colour. */
import type { PageStatus } from "../src/report/html/suite-data.ts";
import { type Child, html } from "./dom.ts";

export const STATUSES: Record<PageStatus, { sign: string; word: string; meaning: string }> = {
  changed: { sign: "✕", word: "changed", meaning: "fails the gate" },
  "not judged": { sign: "–", word: "not judged", meaning: "could not be compared" },
  warning: { sign: "!", word: "warning", meaning: "changed in a warn-only case" },
  unconfirmed: { sign: "?", word: "unconfirmed", meaning: "could be chance" },
  passed: { sign: "✓", word: "unchanged", meaning: "" },
};

export function sign(status: PageStatus): HTMLElement {
  return html("span", { class: "sign", "data-status": status, "aria-hidden": true }, STATUSES[status].sign);
}

export function statusView(status: PageStatus): Child {
  return [sign(status), ` ${STATUSES[status].word}`];
}
