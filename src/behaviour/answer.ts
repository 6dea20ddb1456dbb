import { groupBy } from "../base/collections.ts";
import { isObject, parseIfJson } from "../base/json.ts";
import { lastToEnd, saidBy } from "./content.ts";
import { exchangesOf } from "./exchanges.ts";
import { retriedRequests } from "./retries.ts";
import { numberIn, type RunCall, type RunSession, textIn } from "./run.ts";

/** With neither `text` nor `absent`, the spans do not record it. */
export interface Answer {
  call?: RunCall;
  text?: string;
  /** Why it is known that there is none. */
  absent?: string;
}

/** A tool through which an agent hands in its answer. */
export function isAnswerTool(name: string): boolean {
  return /^((final|submit|give)_?)?(answer|diagnosis)$|^(submit|finish|final_(output|result))$/i.test(name);
}

/** A graph node's output is the graph's state, with the question and every result, or a command that changes it. */
function isGraphState(content: string): boolean {
  const value = parseIfJson(content);
  return (
    isObject(value) &&
    ((Array.isArray(value.messages) && value.messages.length > 0) ||
      ("update" in value && (isObject(value.update) || "goto" in value)))
  );
}

/** A supervisor's choice of who goes next. */
function isRouting(text: string): boolean {
  const value = parseIfJson(text);
  return (
    isObject(value) &&
    Object.keys(value).length <= 2 &&
    ["next", "goto", "next_agent"].some((key) => typeof value[key] === "string")
  );
}

/** Looks at a call's own output, then at that of its last call, and so on inwards. `undefined` if it only routes. */
function answerWithin(outermost: RunCall, inside: Map<RunCall | null, RunCall[]>): Answer | undefined {
  let isNode = false;
  for (let call: RunCall | undefined = outermost; call; ) {
    if (call.node.success === false) return { call, absent: "the last call failed" };
    const content: string | undefined = call.kind === "tool" ? call.input : call.output;
    if (content !== undefined && call.kind === "agent" && isGraphState(content)) isNode = true;
    else if (content !== undefined) {
      const text = saidBy("assistant", content);
      if (text !== undefined) return isRouting(text) ? undefined : { call, text };
      if (call.kind === "model") return isNode ? undefined : { call, absent: "the last response has no text" };
    }
    const calls: RunCall[] = inside.get(call) ?? [];
    const last: RunCall | undefined = lastToEnd(calls);
    const isSilent: boolean = last?.kind === "model" && !saidBy("assistant", last.output);
    call = (isSilent && calls.findLast(({ kind }) => kind === "tool")) || last;
  }
  return { call: outermost };
}

/** What a session ends by saying: its stated answer, or that of its last top-level call which does more than route. */
export function answerOf({ node, calls }: RunSession): Answer {
  const stated = textIn(node.answer);
  if (stated !== undefined || node.syntheticTimes) {
    const value = parseIfJson(stated);
    return { text: typeof value === "string" ? value : stated };
  }
  const speaking = calls.filter(
    ({ kind, name, node }) =>
      node.evaluates !== true && (kind === "agent" || kind === "model" || (kind === "tool" && isAnswerTool(name))),
  );
  const inside = groupBy(speaking, ({ owner }) => owner ?? null);
  const top = (inside.get(null) ?? []).toSorted(
    (a, b) => (numberIn(a.node.endTime) ?? 0) - (numberIn(b.node.endTime) ?? 0),
  );
  for (const call of top.reverse()) {
    const answer = answerWithin(call, inside);
    if (answer) return answer;
  }
  return {};
}

/** The answer of each exchange of a conversation, and `answerOf` last. */
export function answersOf(session: RunSession): Answer[] {
  const last = answerOf(session);
  if (session.node.syntheticTimes) return [last];
  const retried = retriedRequests(session.calls);
  const calls = session.calls.filter((call) => !retried.has(call) && call.node.evaluates !== true);
  const exchanges = exchangesOf(calls);
  const node = { ...session.node, answer: undefined };
  const all = [...groupBy(calls, (call) => exchanges.get(call)).values()];
  const answers = all.flatMap((own, at): Answer[] => {
    const ending = own.at(-1) as RunCall;
    // Within one agent call a plain response ends an exchange, and the agent's own output is that of the last.
    const goesOn = ending.kind === "model" && all[at + 1]?.[0]?.owner === ending.owner;
    if (goesOn) return [answerWithin(ending, new Map()) ?? {}];
    const top = ending.owner && !own.some(({ owner }) => !owner) ? [topOf(ending)] : [];
    return [answerOf({ node, calls: [...top, ...own] })];
  });
  return [...answers.filter(({ call }) => call && call !== last.call), last];
}

function topOf(call: RunCall): RunCall {
  let top = call;
  while (top.owner) top = top.owner;
  return top;
}
