/** The text that is read for lineage, which the graph may be asked to leave out. */
import type { Texts } from "../behaviour/lineage/texts.ts";
import type { RunCall } from "../behaviour/run.ts";
import type { Facts } from "./read/facts.ts";
import type { Session } from "./session.ts";

export function textsOf(facts: Map<RunCall, Facts>): Texts {
  return {
    input: (call) => facts.get(call)?.input?.text,
    output: (call) => facts.get(call)?.output?.text,
    error: (call) => facts.get(call)?.outcome.errorMessage?.text,
    prompt: (call) => ({ prompt: facts.get(call)?.input?.prompt, offered: facts.get(call)?.offered?.system }),
  };
}

function forget(facts: Facts | undefined, keepText: boolean): void {
  if (!facts) return;
  if (facts.offered) facts.offered = undefined;
  if (facts.input?.prompt) facts.input.prompt = undefined;
  if (keepText) return;
  for (const text of [facts.input, facts.output, facts.outcome.errorMessage]) if (text) text.text = undefined;
  for (const tool of facts.serverTools ?? []) forget(tool, keepText);
}

/** Drops all text that was kept for lineage alone. */
export function forgetTexts({ spans, calls }: Session, keepText: boolean): void {
  for (const { facts } of [...spans, ...calls]) forget(facts, keepText);
}
