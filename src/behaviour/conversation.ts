/** Splits a session into exchanges, and says where the spans leave it open that the user spoke. */
import { groupBy } from "../base/collections.ts";
import { isAnswerTool } from "./answer.ts";
import { CLOCK_STEP } from "./clock.ts";
import { exchangesOf } from "./exchanges.ts";
import { retriedRequests } from "./retries.ts";
import { type RunCall, type RunSession, textsIn } from "./run.ts";
import { intervalOf } from "./stages.ts";

/** All that happens from one message of the user to the next. */
export interface Exchange {
  /** By start. */
  calls: RunCall[];
  /** It may also be the rest of the exchange before it. */
  mayContinue: boolean;
}

/** Whether a response is one to which the user could reply. */
function isAnswer({ node }: RunCall): boolean {
  const requested = textsIn(node.requestedTools);
  if (node.success === false || node.finishReason === "length") return false;
  return requested.length > 0 ? requested.every(isAnswerTool) : node.finishReason !== "tool_call";
}

/** A conversation keeps its system prompt, and its prompt grows. Otherwise the call may be the next step of a chain. */
function looksChained({ node: before }: RunCall, { node }: RunCall): boolean {
  const hasShrunk = Number(node.promptTokenCount) < Number(before.promptTokenCount);
  return hasShrunk || node.systemPromptDigest !== before.systemPromptDigest;
}

/** What is known of the calls so far, when the next exchange seems to begin. */
class History {
  private readonly agents = new Set<string | undefined>();
  private readonly traces = new Set<unknown>();
  /** An agent that runs as a tool answers its caller, and not the user. */
  private readonly insideTools = new Set<RunCall | undefined>();
  private lastModel?: RunCall;
  /** The latest end of a call, by owner. */
  private readonly ends = new Map<RunCall | undefined, number>();
  /** Some instrumentations begin a trace for each agent call. A new trace then says nothing of the user. */
  private tracesFollowAgents = false;

  add(calls: RunCall[]): void {
    if (!calls.some(({ kind, owner }) => kind === "agent" || owner)) this.agents.add(undefined);
    for (const call of calls) {
      if (call.kind === "agent") this.agents.add(call.name);
      if (call.ranIn || this.insideTools.has(call.owner)) this.insideTools.add(call);
      else if (call.kind === "model") this.lastModel = call;
      this.traces.add(call.node.traceId);
      this.ends.set(call.owner, Math.max(this.ends.get(call.owner) ?? 0, intervalOf(call).end));
    }
  }

  userSpokeBefore(calls: RunCall[]): "yes" | "maybe" | "no" {
    const first = calls[0] as RunCall;
    const overlaps = intervalOf(first).start + CLOCK_STEP < (this.ends.get(first.owner) ?? 0);
    const hasAnswered = !overlaps && (this.lastModel === undefined || isAnswer(this.lastModel));
    if (!this.traces.has(first.node.traceId)) {
      this.tracesFollowAgents ||= !this.agents.has(calls.find(({ kind }) => kind === "agent")?.name);
      return hasAnswered && !this.tracesFollowAgents ? "yes" : "maybe";
    }
    if (!hasAnswered) return "no";
    return first.kind === "model" && this.lastModel && looksChained(this.lastModel, first) ? "maybe" : "yes";
  }
}

/** Every call is in one exchange: a failed request in that of its retry, and an evaluator's in the one that it follows. */
export function splitConversation({ calls }: RunSession): Exchange[] {
  const retried = retriedRequests(calls);
  const candidates = exchangesOf(calls.filter((call) => !retried.has(call) && call.node.evaluates !== true));
  const [history, numbers, doubts] = [new History(), new Map<RunCall, number>(), [] as boolean[]];
  for (const own of groupBy(candidates.keys(), (call) => candidates.get(call)).values()) {
    const spoke = doubts.length === 0 ? "yes" : history.userSpokeBefore(own);
    if (spoke !== "no") doubts.push(spoke === "maybe");
    history.add(own);
    for (const call of own) numbers.set(call, doubts.length - 1);
  }
  const retries = new Map<unknown, number | undefined>();
  for (const call of calls.toReversed()) {
    const maker = call.owner ?? call.node.traceId;
    if (retried.has(call) && retries.has(maker)) numbers.set(call, retries.get(maker) as number);
    else if (call.kind === "model" && numbers.has(call)) retries.set(maker, numbers.get(call));
  }
  const exchanges = (doubts.length > 0 ? doubts : [false]).map((mayContinue): Exchange => ({ calls: [], mayContinue }));
  // Where traces overlap in time, a call stays with the exchange of its own trace.
  const [byTrace, opened] = [new Map<unknown, number>(), new Set<number>()];
  let latest = 0;
  for (const call of calls) {
    const [number, ofTrace] = [numbers.get(call), byTrace.get(call.node.traceId)];
    const opens = number !== undefined && !opened.has(number);
    const at = opens ? number : (ofTrace ?? number ?? latest);
    if (opens) opened.add(number);
    latest = Math.max(latest, at);
    byTrace.set(call.node.traceId, at);
    exchanges[at]?.calls.push(call);
  }
  return exchanges;
}
