/** The one account of what a session's spans leave unknown. Rules and diffs give no verdict that it could change. */
import { counted, quoted, shown } from "../base/text.ts";
import { unansweredRequests } from "./requests.ts";
import { namesOf, numberIn, type RunCall, type RunSession, textsIn } from "./run.ts";

export const UNKNOWN_KINDS = ["unplaced", "lost", "unreadable", "request", "dropped"] as const;

export interface Unknown {
  kind: (typeof UNKNOWN_KINDS)[number];
  /** What it may hide: any call; a call of a tool, which is `tool` if that is given; or the text and outcome of a call. */
  hides: "calls" | "tool" | "details";
  tool?: string;
  reason: string;
}

const spans = (ids: string[]): string => `span ${shown(ids[0])}${ids.length > 1 ? ` and ${ids.length - 1} more` : ""}`;

/** An agent's span is exported last, so a run that ends without flushing leaves calls whose agent is missing. */
function lostParents({ node, calls }: RunSession): string[] {
  const orphans = new Set(textsIn(node.orphanSpanIds));
  const isCutOff = (call: RunCall): boolean =>
    call.kind !== "agent" && !call.owner && orphans.has(call.node.spanId as string);
  const cutOff = orphans.size > 0 ? calls.filter(isCutOff).map((call) => call.node.spanId as string) : [];
  return [...new Set([...textsIn(node.gapSpanIds), ...cutOff])].sort();
}

/** The calls from whose spans the SDK dropped attributes or events. */
export function truncatedCalls({ node, calls }: RunSession): RunCall[] {
  const ids = new Set([...textsIn(node.truncatedSpanIds), ...textsIn(node.droppedEventSpanIds)]);
  return ids.size === 0
    ? []
    : calls.filter((call) => [call.node.spanId, ...textsIn(call.node.spanIds)].some((id) => ids.has(id as string)));
}

export function unknownsOf(session: RunSession): Unknown[] {
  const { node, calls } = session;
  const [unplaced, lost, rows] = [textsIn(node.unplacedSpanIds), lostParents(session), numberIn(node.invalidRowCount)];
  const truncated = new Set(truncatedCalls(session));
  const requests = unansweredRequests(calls, (call) => {
    const { requestedTools, finishReason } = call.node;
    const mayAsk =
      finishReason === undefined &&
      (truncated.has(call) || (call.node.outputIncomplete === true && node.cutTextSpanIds !== undefined));
    const requested = requestedTools === undefined ? undefined : textsIn(requestedTools);
    return {
      kind: call.kind,
      names: namesOf(call),
      owner: call.owner,
      requested,
      stoppedForTool: finishReason === "tool_call" || mayAsk,
    };
  });
  const handedOff = textsIn(node.handoffTools);
  const unknowns: Unknown[] = [];
  const add = (kind: Unknown["kind"], hides: Unknown["hides"], reason: string, tool?: string): unknown =>
    unknowns.push({ kind, hides, reason, tool });
  if (unplaced.length > 0) add("unplaced", "calls", `${spans(unplaced)} may be a call that no handler recognises`);
  if (lost.length > 0)
    add(
      "lost",
      "calls",
      `the parent of ${spans(lost)} is missing; export whole traces, and flush before the agent exits`,
    );
  const unfinished = textsIn(node.unfinishedSpanIds);
  if (unfinished.length > 0) add("lost", "calls", `${spans(unfinished)} had not ended; export the trace again`);
  if (rows) add("unreadable", "calls", `${counted(rows, "unreadable row")} left out may hold any call`);
  for (const { call, tool } of requests) {
    if (tool === undefined)
      add(
        "request",
        "tool",
        `the response in span ${shown(call.node.spanId)} may have asked for a tool, and no call of one follows`,
      );
    else if (!handedOff.includes(tool))
      add("request", "tool", `a model asked for tool ${quoted(tool)}, and no call of it is recorded`, tool);
  }
  if (truncated.size > 0)
    add(
      "dropped",
      "details",
      `the SDK dropped attributes or events of ${spans([...truncated].map((call) => String(call.node.spanId)))}`,
    );
  return unknowns;
}
