/** One session as the page shows it. */
import { groupBy } from "../../base/collections.ts";
import { figure, labelOf, printable, shown } from "../../base/text.ts";
import { numberIn, type RunCall, type RunSession, secondsOf, textIn, textsIn } from "../../behaviour/run.ts";
import { isAction, stagesOf } from "../../behaviour/stages.ts";
import { tokenTotals } from "../../behaviour/totals.ts";
import { cut, pageContent } from "./content.ts";
import type { PageCall, PageSession } from "./data.ts";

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

function toPageCall(call: RunCall, origin: number): Omit<PageCall, "depth"> {
  const { node, kind, name, owner, requestedBy, takesOverFrom } = call;
  const link = (words: string, other: RunCall | undefined, handoff?: true): PageCall["links"] =>
    other ? [{ words, id: labelOf(other.node.id), name: shown(other.name), handoff }] : [];
  const facts = Object.entries(FACTS).filter(([key]) => node[key] !== undefined);
  return {
    id: labelOf(node.id),
    kind,
    name: shown(name),
    start: Math.round((startOf(call) - origin) * 1e6) / 1000,
    duration: numberIn(node.duration) ?? 0,
    status: node.success === false ? "failed" : node.interrupted ? "interrupted" : undefined,
    tokens: tokenTotals([call]).total || undefined,
    links: [
      ...link(kind === "agent" ? "delegated by" : "made by", owner),
      ...link("asked for by", requestedBy),
      ...takesOverFrom.flatMap(({ sender, stated }) => link(stated ? "takes over from" : "follows", sender, true)),
    ],
    facts: [
      ...facts.map(([key, label]): [string, string] => [
        label,
        typeof node[key] === "number" ? figure(node[key]) : shown(node[key]),
      ]),
      ...keptOf(node),
    ],
    spanIds: [node.spanIds ?? node.spanId ?? []].flat().map(labelOf),
  };
}

export function pageSession(session: RunSession, withContent: boolean): PageSession {
  const { node, calls } = session;
  const children = childrenOf(calls);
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
      input: pageContent(call.input),
      output: pageContent(call.output),
      error: error && cut(error),
    };
    rows.push({ ...toPageCall(call, startOf(session)), ...place, ...content });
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
    failures: rows.filter(({ status }) => status === "failed").length,
    failed: node.success === false,
    callCount: rows.length,
    calls: rows,
  };
}
