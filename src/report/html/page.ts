/** One self-contained page. All that comes from a trace is JSON, which the script shows as text. */
import { hash } from "node:crypto";
import { groupBy, sum } from "../../base/collections.ts";
import { escapeMarkup, figure, printable } from "../../base/text.ts";
import { type CostTotal, dollarsText, isComplete, leftOutText } from "../../behaviour/cost/index.ts";
import type { Verification } from "../../pipeline/verify-input.ts";
import { namesIn } from "../check-details.ts";
import { isShown } from "../sheet.ts";
import { findingsIn, verifySheet } from "../verify-sheet.ts";
import { PAGE_SCRIPT, PAGE_STYLE } from "./assets.generated.ts";
import { changedPlaces, MAX_ITEMS, pageDiff } from "./changes.ts";
import type { PageData, PageSession, PageTarget, PageVerdict } from "./data.ts";
import { type Locator, PageIndex } from "./locate.ts";
import { limitOtherSpans } from "./recorded-ids.ts";
import type { SessionPool } from "./session-pool.ts";
import { type DiffParts, pageSuite, suitePlaces } from "./suite.ts";
import { layOut } from "./topology.ts";

export interface PageParts {
  title: string;
  hasContent: boolean;
  verification: Verification;
  pool: SessionPool;
  diff?: DiffParts;
}

function verificationOf(verification: Verification, locate: Locator): PageVerdict {
  const { status, verdict, entries } = verifySheet(verification);
  const kinds = [...groupBy(findingsIn(verification.report), ({ severity, code }) => `${severity} ${code}`).values()];
  return {
    status,
    verdict,
    entries: entries.filter(isShown).map(({ name, status, messages, remedy }, kind) => {
      const items = messages.map((text, at) => ({
        text,
        target: locate({ node_id: kinds[kind]?.[at]?.node_id, span_id: kinds[kind]?.[at]?.span_id }),
      }));
      const linkedFirst = items.sort((a, b) => Number(Boolean(b.target)) - Number(Boolean(a.target)));
      return { name, status, remedy, count: items.length, items: linkedFirst.slice(0, MAX_ITEMS) };
    }),
  };
}

function costFigure(cost: CostTotal): string {
  return cost.dollars === null ? "unknown" : `${isComplete(cost) ? "" : "≥ "}${dollarsText(cost.dollars)}`;
}

function costOmissions(cost: CostTotal | undefined): string[] {
  return cost && cost.leftOut.length > 0 ? [`The cost leaves out ${leftOutText(cost)}.`] : [];
}

function firstFailure(sessions: PageSession[]): PageTarget | undefined {
  const session = sessions.find(({ failures }) => failures > 0);
  return session && { session: session.id, call: session.calls.find(({ status }) => status === "failed")?.id };
}

function totalsOf({ summary, coverage }: Verification, sessions: PageSession[]): PageData["totals"] {
  const calls = (kind: "agent" | "model" | "tool"): [string, string] => [
    `${kind} calls`,
    figure(sum(summary.tallies(kind).map((tally) => tally.calls))),
  ];
  const cost = summary.cost();
  const tokens = (count: number): string => (summary.tokens.measuredCalls > 0 ? figure(count) : "not recorded");
  return [
    ["sessions", figure(summary.sessions)],
    ...(["agent", "model", "tool"] as const).map(calls),
    ["failed calls", figure(summary.failedCalls), firstFailure(sessions)],
    ["input tokens", tokens(summary.tokens.input)],
    ["output tokens", tokens(summary.tokens.output)],
    ...(cost ? [["cost", costFigure(cost)] as [string, string]] : []),
    ...(coverage ? [["spans", figure(coverage.spans)] as [string, string]] : []),
  ];
}

function dataOf({ title, hasContent, verification, pool, diff }: PageParts): PageData {
  const checks = diff?.result.checks ?? [];
  const changed = diff ? [...changedPlaces(diff.result), ...suitePlaces(diff)] : [];
  const spans = new Set([...changed, ...findingsIn(verification.report)].map(({ span_id }) => span_id));
  const { sessions, omissions } = pool.take(new Set(changed.map(({ session }) => session)), spans);
  omissions.push(...limitOtherSpans(sessions));
  const index = new PageIndex(sessions);
  const { locate } = index;
  const extra = new Set(
    checks.flatMap((check) => namesIn(check, "extra").map((each) => `${check.name.replace("_coverage", "")} ${each}`)),
  );
  const drawing = layOut(verification.summary, diff?.result.topology ?? [], extra, locate);
  return {
    title: printable(title),
    hasContent,
    holdsText: pool.holdsText,
    isPartial:
      sessions.length < verification.summary.sessions || sessions.some((each) => each.calls.length < each.callCount),
    totals: totalsOf(verification, sessions),
    omissions: [...costOmissions(verification.summary.cost()), ...omissions, ...drawing.omissions],
    verification: verificationOf(verification, locate),
    diff: diff && pageDiff(diff, index),
    suite: diff && pageSuite(diff, locate),
    topology: drawing.topology,
    sessions,
  };
}

export function pageHtml(parts: PageParts): string {
  const allowed = (text: string): string => `'sha256-${hash("sha256", text, "base64")}'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; script-src ${allowed(PAGE_SCRIPT)}; style-src ${allowed(PAGE_STYLE)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeMarkup(parts.title)} · otel-kg</title>
<link rel="icon" href="data:,">
<style>${PAGE_STYLE}</style>
</head>
<body>
<noscript>${escapeMarkup(verifySheet(parts.verification).verdict)}. The rest of this page needs JavaScript.</noscript>
<script type="application/json" id="data">${JSON.stringify(dataOf(parts)).replaceAll("<", "\\u003c")}</script>
<script>${PAGE_SCRIPT}</script>
</body>
</html>
`;
}
