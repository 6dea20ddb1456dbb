/** One session as the page shows it. */
import { groupBy } from "../../base/collections.ts";
import { figure, labelOf, printable, shown } from "../../base/text.ts";
import { costsByCall, costText, dollarsText, type Pricing, totalCost } from "../../behaviour/cost/index.ts";
import { markFailures } from "../../behaviour/failures.ts";
import { holdersOf } from "../../behaviour/holders.ts";
import { traceLineage } from "../../behaviour/lineage/index.ts";
import { numberIn, type RunCall, type RunSession, secondsOf, textIn, textsIn } from "../../behaviour/run.ts";
import { isAction, stagesOf } from "../../behaviour/stages.ts";
import { tokenTotals } from "../../behaviour/totals.ts";
import type { Artifacts } from "./artifacts.ts";
import { pageContent, pageText } from "./content.ts";
import type { PageCall, PageSession } from "./data.ts";
import { failureOf, linksOf, sourceFacts } from "./links.ts";

const FACTS = {
  errorType: "error type",
  responseModel: "answered by",
  servedBy: "provider",
  finishReason: "finish reason",
  temperature: "temperature",
  promptTokenCount: "input tokens",
  cacheReadTokenCount: "of these cached",
  completionTokenCount: "output tokens",
  reasoningTokenCount: "of these reasoning",
  agentRole: "role",
  phase: "phase",
  promptName: "prompt",
  promptVersion: "prompt version",
  agentVersion: "agent version",
  serviceVersion: "service version",
  server: "server",
  toolCallId: "call id",
  traceId: "trace",
};

function keptOf({ keptAttributes }: RunCall["node"]): [key: string, value: string][] {
  return textsIn(keptAttributes)
    .slice(0, 50)
    .map((pair) => [shown(pair.slice(0, pair.indexOf("="))), shown(pair.slice(pair.indexOf("=") + 1))]);
}

const startOf = ({ node }: Pick<RunCall, "node">): number => numberIn(node.startTime) ?? 0;
const endOf = ({ node }: RunCall): number => numberIn(node.endTime) ?? 0;

/** The graph gives an agent or a retrieval that runs in a tool to the tool's owner. On a timeline it belongs inside that tool call. */
function childrenOf(calls: RunCall[]): Map<RunCall | null, RunCall[]> {
  const hosts = new Map<RunCall, RunCall>();
  for (const siblings of groupBy(calls, ({ owner }) => owner).values()) {
    const tools: RunCall[] = [];
    for (const call of siblings) {
      const host =
        call.kind === "agent" || call.kind === "processing"
          ? tools.slice(-64).findLast((tool) => endOf(tool) + 0.001 > endOf(call))
          : undefined;
      if (host) hosts.set(call, host);
      if (call.kind === "tool") tools.push(call);
    }
  }
  const present = new Set(calls);
  return groupBy(calls, (call) => hosts.get(call) ?? (call.owner && present.has(call.owner) ? call.owner : null));
}

/** `dollars` is null where the cost is unknown, and undefined where the call has none of its own. */
function toPageCall(
  call: RunCall,
  origin: number,
  dollars: number | null | undefined,
): Omit<PageCall, "depth" | "links"> {
  const { node, kind, name } = call;
  const cost: PageCall["facts"] =
    dollars === undefined ? [] : [["cost", dollars === null ? "unknown" : dollarsText(dollars)]];
  const facts = Object.entries(FACTS).filter(([key]) => node[key] !== undefined);
  return {
    id: labelOf(node.id),
    kind,
    name: shown(name),
    start: Math.round((startOf(call) - origin) * 1e6) / 1000,
    duration: numberIn(node.duration) ?? 0,
    status: node.success === false ? "failed" : node.interrupted ? "interrupted" : undefined,
    tokens: tokenTotals([call]).total || undefined,
    failure: failureOf(call),
    facts: [
      ...sourceFacts(call),
      ...cost,
      ...facts.map(([key, label]): [string, string] => [
        label,
        typeof node[key] === "number" ? figure(node[key]) : shown(node[key]),
      ]),
      ...keptOf(node),
    ],
    spanIds: [node.spanIds ?? node.spanId ?? []].flat().map(labelOf),
  };
}

export interface SessionOptions {
  withContent: boolean;
  pricing: Pricing;
  artifacts: Artifacts;
}

/** A stored graph may lack the session's lineage and failure roles, and then gets them. */
export function pageSession(session: RunSession, { withContent, pricing, artifacts }: SessionOptions): PageSession {
  const { node, calls } = session;
  markFailures(session);
  traceLineage(session);
  const [links, costs, cost] = [
    linksOf(calls, holdersOf(calls)),
    costsByCall(calls, pricing),
    totalCost(calls, pricing),
  ];
  const children = childrenOf(calls);
  const promptDigests = new Set(calls.map((call) => call.node.systemPromptDigest));
  const rows: PageCall[] = [];
  const waiting: [RunCall, Pick<PageCall, "depth" | "group" | "parallel">][] = [];
  let groups = 0;
  const queue = (parent: RunCall | null, depth: number, outer: number | undefined): void => {
    const siblings = children.get(parent) ?? [];
    const places = new Map<RunCall, Pick<PageCall, "group" | "parallel">>();
    for (const stage of stagesOf(siblings.filter(isAction)).filter(({ length }) => length > 1)) {
      const place = { group: outer ?? ++groups, parallel: stage.length };
      for (const call of stage) places.set(call, place);
    }
    for (const call of siblings.toReversed()) waiting.push([call, { depth, group: outer, ...places.get(call) }]);
  };
  queue(null, 0, undefined);
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const [call, place] = next;
    const error = textIn(call.node.errorMessage);
    const content = withContent && {
      input: pageContent(call, "input", promptDigests),
      output: pageContent(call, "output", promptDigests),
      error: error && pageText(error),
    };
    rows.push({
      ...toPageCall(call, startOf(session), costs.get(call)),
      links: links.get(call) ?? [],
      artifacts: artifacts.get(call.node.id),
      ...place,
      ...content,
    });
    queue(call, place.depth + 1, place.group);
  }
  const tokens = tokenTotals(calls);
  return {
    id: labelOf(node.id),
    name: printable(textIn(node.sessionId) ?? "(no session)").slice(0, 200),
    keywords: [
      ...new Set(
        [
          node.application,
          node.caseId,
          node.taskId,
          ...textsIn(node.keptAttributes).slice(0, 50),
          ...calls.map(({ name }) => name),
        ].flatMap((word) => textIn(word) ?? []),
      ),
    ]
      .map(shown)
      .join(" "),
    kept: node.keptAttributes && keptOf(node),
    start: node.syntheticTimes ? undefined : startOf(session),
    seconds: secondsOf(session),
    tokens: tokens.measuredCalls > 0 ? tokens.total : undefined,
    cost: costs.size > 0 ? costText(cost) : undefined,
    artifacts: artifacts.get(node.id),
    failures: rows.filter(({ status }) => status === "failed").length,
    failed: node.success === false,
    callCount: rows.length,
    calls: rows,
  };
}
