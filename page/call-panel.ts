import type { PageArtifact, PageCall, PageLink, PageSession } from "../src/report/html/data.ts";
import { linkTo } from "./address.ts";
import { contentViews, textView } from "./content.ts";
import { type Child, html } from "./dom.ts";
import { lasting } from "./words.ts";

export function artifactView({ words, text }: PageArtifact): Child {
  return text === undefined ? words : html("details", {}, html("summary", {}, words), textView("pre", text));
}

export function callPanel(session: PageSession, call: PageCall, hasContent: boolean): Child {
  const linkView = ({ id, name, note }: PageLink): Child => [
    linkTo(session.calls.some((other) => other.id === id) ? { session: session.id, call: id } : undefined, name),
    note && html("span", { class: "quiet" }, ` (${note})`),
  ];
  const facts: [string, Child][] = [
    ["status", html("span", { class: call.status === "failed" && "failed" }, call.status ?? "ok")],
    ...(call.failure ? [["failure", call.failure] as [string, Child]] : []),
    ...(session.start === undefined
      ? []
      : [["time", `${lasting(call.duration)}, from ${lasting(call.start)}`] as [string, Child]]),
    ...call.links.map((link): [string, Child] => [link.words, linkView(link)]),
    ...(call.artifacts ?? []).map((artifact): [string, Child] => [artifact.label, artifactView(artifact)]),
    ...call.facts,
    [call.spanIds.length > 1 ? "spans" : "span", call.spanIds.join(", ")],
  ];
  return [
    html(
      "dl",
      { class: "facts" },
      facts.map(([label, value]) => [html("dt", {}, label), html("dd", {}, value)]),
    ),
    contentViews(call, hasContent),
  ];
}
