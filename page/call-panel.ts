import type { PageContent } from "../src/report/html/content-data.ts";
import type { PageArtifact, PageCall, PageLink, PageSession } from "../src/report/html/data.ts";
import { linkTo } from "./address.ts";
import { type Child, html } from "./dom.ts";
import { lasting } from "./words.ts";

const WITHHELD = "Recorded text is not in this page. To see it, make the report with --content full.";

function contentView(title: string, content: PageContent | undefined, hasContent: boolean): Child {
  const heading = html("h4", {}, title);
  if (content === undefined)
    return [heading, html("p", { class: "quiet" }, hasContent ? "The input does not record it." : WITHHELD)];
  if (typeof content === "string") return [heading, html("pre", {}, content)];
  const messages = content.map(({ role, parts }) =>
    html(
      "li",
      { class: `message ${["user", "assistant"].includes(role) ? role : ""}` },
      html("strong", {}, role),
      parts.map(({ label, text }) =>
        label ? [html("small", {}, label), text && html("pre", {}, text)] : html("p", {}, text),
      ),
    ),
  );
  return [heading, html("ol", { class: "conversation" }, messages)];
}

export function artifactView({ words, text }: PageArtifact): Child {
  return text === undefined ? words : html("details", {}, html("summary", {}, words), html("pre", {}, text));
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
    call.status === "failed" && contentView("Error", call.error, hasContent),
    contentView("Input", call.input, hasContent),
    contentView("Output", call.output, hasContent),
  ];
}
