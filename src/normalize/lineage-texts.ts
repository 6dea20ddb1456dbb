/** The text that is read for lineage, which the graph may be asked to leave out. */
import { type Texts, textOfDocuments } from "../behaviour/lineage/texts.ts";
import type { RunCall } from "../behaviour/run.ts";
import type { Call } from "./calls/call.ts";
import type { Facts } from "./read/facts.ts";
import type { Session } from "./session.ts";

function outputOf({ facts, spans, derived }: Call): string | undefined {
  if (facts.output || derived) return facts.output?.text;
  return textOfDocuments(spans.find(({ artifacts }) => artifacts?.documents)?.artifacts?.documents);
}

export function textsOf(calls: Map<RunCall, Call>): Texts {
  const factsOf = (call: RunCall): Facts => (calls.get(call) as Call).facts;
  return {
    input: (call) => factsOf(call).input?.text,
    output: (call) => outputOf(calls.get(call) as Call),
    error: (call) => factsOf(call).outcome.errorMessage?.text,
    prompt: (call) => ({ prompt: factsOf(call).input?.prompt, offered: factsOf(call).offered?.system }),
  };
}

function dropText(holders: ({ text?: string } | undefined)[] = []): void {
  for (const holder of holders) if (holder) holder.text = undefined;
}

function forget(facts: Facts | undefined, keepText: boolean): void {
  if (!facts) return;
  if (facts.offered) facts.offered = undefined;
  if (facts.input?.prompt) facts.input.prompt = undefined;
  if (keepText) return;
  dropText([facts.input, facts.output, facts.outcome.errorMessage]);
  for (const tool of facts.serverTools ?? []) forget(tool, keepText);
}

/** Drops all text that was kept for lineage alone. */
export function forgetTexts({ spans, calls }: Session, keepText: boolean): void {
  for (const { facts } of calls) forget(facts, keepText);
  for (const { facts, artifacts } of spans) {
    forget(facts, keepText);
    if (!artifacts || keepText) continue;
    dropText(artifacts.documents);
    dropText(artifacts.evaluations);
  }
}
