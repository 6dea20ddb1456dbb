/** One self-contained page. All that comes from a trace is JSON, which the script shows as text. */
import { hash } from "node:crypto";
import { groupBy, sum } from "../../base/collections.ts";
import { escapeMarkup, figure, printable, quoted } from "../../base/text.ts";
import { type CostTotal, dollarsText, isComplete, leftOutText } from "../../behaviour/cost/index.ts";
import { LINK_VERBS } from "../../behaviour/topology.ts";
import type { Verification } from "../../pipeline/verify-input.ts";
import { divergenceIn, namesIn } from "../check-details.ts";
import { diffSheet } from "../diff-sheet.ts";
import { isShown } from "../sheet.ts";
import { findingsIn, verifySheet } from "../verify-sheet.ts";
import { PAGE_SCRIPT, PAGE_STYLE } from "./assets.generated.ts";
import type { PageData, PageVerdict } from "./data.ts";
import { type Locator, locatorOf } from "./locate.ts";
import type { SessionPool } from "./session-pool.ts";
import { type DiffParts, pageSuite } from "./suite.ts";
import { layOut } from "./topology.ts";

export interface PageParts {
  title: string;
  hasContent: boolean;
  verification: Verification;
  pool: SessionPool;
  diff?: DiffParts;
}

const MAX_ITEMS = 100;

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

function diffOf({ result, against }: DiffParts, locate: Locator): PageData["diff"] {
  const { status, verdict, entries } = diffSheet(result, "", "");
  const failed = [...new Set(entries.flatMap(({ name, status }) => (status === "failed" ? name : [])))];
  const changed = (key: "missing" | "extra", change: string): string[] =>
    [
      ...new Set([
        ...result.checks.flatMap((check) =>
          namesIn(check, key).map((name) => `${check.name.replace("_coverage", "")} ${quoted(name)}`),
        ),
        ...result.topology.flatMap((link) =>
          link.change === change
            ? `${quoted(link.from)} ${LINK_VERBS[link.kind]} ${quoted(link.to)}${"inferred" in link && link.inferred ? " (inferred)" : ""}`
            : [],
        ),
      ]),
    ].slice(0, MAX_ITEMS);
  const divergences = result.checks.flatMap((check) => {
    const [divergence, { messages, case: caseId }] = [divergenceIn(check), check];
    return divergence
      ? {
          text: `${caseId === undefined ? "" : `case ${quoted(caseId)}: `}${messages[0]}`,
          target: locate(divergence),
        }
      : [];
  });
  return {
    status,
    verdict: failed.length > 0 ? `${verdict}. Failed: ${failed.join(", ")}` : verdict,
    against: printable(against),
    added: changed("extra", "added"),
    dropped: changed("missing", "removed"),
    divergences: divergences.slice(0, MAX_ITEMS),
    entries: entries
      .filter(
        ({ name, status }) =>
          status === "unknown" ||
          (status === "failed" && !/^(agent_coverage|tool_coverage|delegation_topology|trajectory)$/.test(name)),
      )
      .slice(0, MAX_ITEMS)
      .map(({ name, group, status, messages }) => ({
        name: group ? `${group}: ${name}` : name,
        status,
        count: messages.length,
        items: messages.slice(0, MAX_ITEMS).map((text) => ({ text })),
      })),
  };
}

function costFigure(cost: CostTotal): string {
  return cost.dollars === null ? "unknown" : `${isComplete(cost) ? "" : "≥ "}${dollarsText(cost.dollars)}`;
}

function costOmissions(cost: CostTotal | undefined): string[] {
  return cost && cost.leftOut.length > 0 ? [`The cost leaves out ${leftOutText(cost)}.`] : [];
}

function totalsOf({ summary, coverage }: Verification): PageData["totals"] {
  const calls = (kind: "agent" | "model" | "tool"): [string, string] => [
    `${kind} calls`,
    figure(sum(summary.tallies(kind).map((tally) => tally.calls))),
  ];
  const cost = summary.cost();
  const tokens = (count: number): string => (summary.tokens.measuredCalls > 0 ? figure(count) : "not recorded");
  return [
    ["sessions", figure(summary.sessions)],
    ...(["agent", "model", "tool"] as const).map(calls),
    ["failed calls", figure(summary.failedCalls)],
    ["input tokens", tokens(summary.tokens.input)],
    ["output tokens", tokens(summary.tokens.output)],
    ...(cost ? [["cost", costFigure(cost)] as [string, string]] : []),
    ...(coverage ? [["spans", figure(coverage.spans)] as [string, string]] : []),
  ];
}

function dataOf({ title, hasContent, verification, pool, diff }: PageParts): PageData {
  const checks = diff?.result.checks ?? [];
  const divergences = checks.flatMap((check) => divergenceIn(check) ?? []);
  const spans = new Set([...divergences, ...findingsIn(verification.report)].map(({ span_id }) => span_id));
  const { sessions, omissions } = pool.take(new Set(divergences.map(({ session }) => session)), spans);
  const extra = new Set(
    checks.flatMap((check) => namesIn(check, "extra").map((each) => `${check.name.replace("_coverage", "")} ${each}`)),
  );
  const drawing = layOut(verification.summary, diff?.result.topology ?? [], extra);
  const locate = locatorOf(sessions);
  return {
    title: printable(title),
    hasContent,
    holdsText: pool.holdsText,
    totals: totalsOf(verification),
    omissions: [...costOmissions(verification.summary.cost()), ...omissions, ...drawing.omissions],
    verification: verificationOf(verification, locate),
    diff: diff && diffOf(diff, locate),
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
