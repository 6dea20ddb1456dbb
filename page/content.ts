/** The recorded text of a call: its error, input and output. */
import type { PageContent, PageGap, PageMessage, PagePart, PageText } from "../src/report/html/content-data.ts";
import type { Kind, PageCall } from "../src/report/html/data.ts";
import { type Child, html } from "./dom.ts";

const WITHHELD = "Recorded text is not in this page. To see it, make the report with --content full.";
const NO_ROOM = "This call's text is left out, because the page is at its limit of recorded text.";

const NOUNS: Record<Kind, [input: string, output: string]> = {
  agent: ["prompt", "answer"],
  model: ["prompt", "answer"],
  tool: ["arguments", "result"],
  processing: ["input", "output"],
};

const note = (text: string): Child => html("p", { class: "quiet" }, text);

export function textView(tag: "p" | "pre", text: PageText): Child {
  if (typeof text === "string") return html(tag, {}, text);
  const gap = html("span", { class: "gap" }, text.leftOut);
  // Ten thousand characters are many screens, so each end scrolls in a box of its own and the gap stays in view.
  const end = (piece: string): Child => html("span", { class: "piece", tabindex: 0 }, piece);
  return html(tag, {}, end(text.start), gap, end(text.end));
}

function partView({ label, text, form }: PagePart): Child {
  if (form === "media") return html("div", { class: "media" }, textView("p", text));
  return [label && html("small", {}, label), text && textView(form === "prose" ? "p" : "pre", text)];
}

function turnView(turn: PageMessage | PageGap): Child {
  if ("leftOut" in turn) return html("li", { class: "gap" }, turn.leftOut);
  const { role, parts } = turn;
  return html(
    "li",
    { class: `message ${["user", "assistant"].includes(role) ? role : ""}` },
    html("strong", {}, role),
    parts.some(({ label, text }) => label || text)
      ? parts.map(partView)
      : note("These spans hold no text for this turn."),
  );
}

function contentView(title: string, content: PageContent | undefined, missing: string): Child {
  const heading = html("h4", {}, title);
  if (content === undefined) return [heading, note(missing)];
  return [
    heading,
    Array.isArray(content) ? html("ol", { class: "conversation" }, content.map(turnView)) : textView("pre", content),
  ];
}

function whyNoOutput({ kind, name, artifacts = [] }: PageCall): string {
  if (kind === "processing" && name === "embeddings") return "Embedding vectors are not kept.";
  if (artifacts.some(({ label }) => label === "retrieved")) return "The retrieved documents are listed above.";
  return `These spans hold no ${NOUNS[kind][1]}.`;
}

export function contentViews(call: PageCall, hasContent: boolean): Child {
  if (!hasContent || call.textLeftOut)
    return contentView("Input and output", undefined, hasContent ? NO_ROOM : WITHHELD);
  return [
    call.status === "failed" && contentView("Error", call.error, "These spans hold no error message."),
    contentView("Input", call.input, `These spans hold no ${NOUNS[call.kind][0]}.`),
    contentView("Output", call.output, whyNoOutput(call)),
  ];
}
