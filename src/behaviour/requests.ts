/** Finds the responses that asked for a tool which has no span. */
import { increment } from "../base/collections.ts";
import { isAnswerTool } from "./answer.ts";

/** What matters here of a call. */
export interface Asking {
  kind: string;
  /** Its name, and those that it absorbed. */
  names: string[];
  owner: unknown;
  /** Of a model call: the tools that its response names, and whether it stopped to call one. */
  requested: string[] | undefined;
  stoppedForTool: boolean;
}

export interface Unanswered<Call> {
  call: Call;
  /** Absent where the response is not recorded. */
  tool?: string;
}

/** A transfer becomes a handoff, and so has no tool call. */
export function isTransfer(tool: string): boolean {
  return /^transfer_(back_)?to_/.test(tool);
}

/** `calls` are by start. A tool through which an answer is handed in is often not run as one, so it needs no span. */
export function unansweredRequests<Call>(calls: Call[], view: (call: Call) => Asking): Unanswered<Call>[] {
  const unanswered: Unanswered<Call>[] = [];
  const namesRun: string[][] = [];
  const askedLast = new Map<unknown, Call>();
  const asking: [Call, string[]][] = [];
  for (const call of calls) {
    const { kind, names, owner, requested, stoppedForTool } = view(call);
    if (kind === "model") {
      const earlier = askedLast.get(owner);
      if (earlier && askedLast.delete(owner)) unanswered.push({ call: earlier });
      if (requested) asking.push([call, requested]);
      else if (stoppedForTool) askedLast.set(owner, call);
      continue;
    }
    // A framework may run the tool in a step beside the one that asked for it, or run an agent in its place.
    if (kind !== "processing" && askedLast.size > 0) askedLast.clear();
    namesRun.push(names);
  }
  const ran = new Map<string, number>();
  if (asking.length > 0) for (const names of namesRun) for (const name of names) increment(ran, comparable(name));
  for (const [call, requested] of asking) {
    for (const tool of requested) {
      const left = ran.get(comparable(tool)) ?? 0;
      ran.set(comparable(tool), left - 1);
      if (left <= 0 && !isTransfer(tool) && !isAnswerTool(tool)) unanswered.push({ call, tool });
    }
  }
  return [...unanswered, ...Array.from(askedLast.values(), (call) => ({ call }))];
}

/** Frameworks turn `Search the web` into `search_the_web` for the model. */
function comparable(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, "_");
}
