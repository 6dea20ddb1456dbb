/** Explains calls and sessions of an input of any size. Only the sessions that are explained are held and traced. */
import type { RunCall } from "../behaviour/run.ts";
import { type Explainable, explainableIn, explainSessions, type WhyOptions } from "../behaviour/why/index.ts";
import type { WhyResult } from "../behaviour/why/result.ts";
import type { Call } from "../normalize/calls/call.ts";
import { type DescribedSession, describe, idOf } from "../normalize/describe.ts";
import type { Session } from "../normalize/session.ts";
import { type InputOptions, type Origins, openInput } from "./input.ts";
import { callsAround } from "./other-spans.ts";

function giveIds({ described }: DescribedSession): void {
  for (const [call, { node }] of described) node.id ||= idOf(call as Call, node);
}

function explainable(source: Session): Explainable {
  const session = describe({ ...source, lineage: undefined });
  return {
    session,
    idOf(call: RunCall) {
      if (!call.node.id) giveIds(session);
      return call.node.id;
    },
    otherSpans(matches) {
      const found = source.spans.filter((span) => matches(span.spanId) && span.facts?.kind !== "session");
      const around = found.length > 0 ? callsAround(source) : undefined;
      return found
        .map((span) => ({ span, call: around?.get(span) }))
        .filter(({ span, call }) => !call?.spans.includes(span) && span.spanId !== session.node.spanId)
        .map(({ span, call }) => ({ spanId: span.spanId, call: session.described.get(call) }));
    },
    open(call) {
      const traced = describe(source);
      giveIds(traced);
      return [traced, call && traced.calls[session.calls.indexOf(call)]];
    },
  };
}

function* explainables(sources: Iterable<Session>): Generator<Explainable> {
  for (const source of sources) yield explainable(source);
}

export async function explainInput(origins: Origins, options: InputOptions, asked: WhyOptions): Promise<WhyResult> {
  const input = await openInput(origins, { ...options, content: "full", lineage: true });
  return explainSessions(input.document ? explainableIn(input.document) : explainables(input.sessions), asked);
}
