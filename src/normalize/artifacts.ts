/** The nodes of a session's retrieved documents and evaluation results, and the calls that they belong to. */
import { compareText, ensure, groupBy } from "../base/collections.ts";
import { keyOf, nodeId } from "../graph/ids.ts";
import { makeNode } from "../graph/ontology.ts";
import type { AnyNode } from "../graph/types.ts";
import { type Call, nearestCalls } from "./calls/call.ts";
import type { Evaluation } from "./read/artifacts.ts";
import type { Session } from "./session.ts";
import type { SpanEntry } from "./span-entry.ts";

export interface Artifact {
  node: AnyNode;
  edge: "retrieved" | "hasEvaluation";
  /** Without one, it belongs to the Session. */
  call: Call | undefined;
}

function documentsOf(call: Call, sessionId: string): Artifact[] {
  const documents = call.derived
    ? undefined
    : call.spans.find((span) => span.artifacts?.documents)?.artifacts?.documents;
  return (documents ?? []).map(({ id: documentId, score, text: content }, at) => {
    const id = nodeId("document", keyOf(call.key, String(at)));
    const node = makeNode("RetrievedDocument", id, { sessionId, documentId, rank: at + 1, score, content });
    return { node, edge: "retrieved", call };
  });
}

/** Finds the call that a result names, or else the nearest one at or above its span that is no evaluator's own. */
function judgedCallFinder({ spans, calls }: Session): (result: Evaluation, span: SpanEntry) => Call | undefined {
  const judged = calls.filter(({ derived, evaluates }) => !derived && !evaluates);
  const nearest = nearestCalls(spans, judged);
  const byId = new Map(spans.map((span) => [span.spanId, span]));
  const byResponse = groupBy(judged, ({ facts }) => facts.responseId);
  return ({ ofSession, responseId, spanId }, span) => {
    if (ofSession) return undefined;
    // Mock models and some providers use a response id again.
    const [answer, second] = byResponse.get(responseId ?? "") ?? [];
    return answer && !second ? answer : nearest.get(byId.get(spanId ?? "") ?? span);
  };
}

/** A span may hold one result in several forms, and an exporter may repeat a log record. The text has no say in that. */
function distinct(results: Evaluation[]): Evaluation[] {
  const known = new Map<string, Evaluation>();
  for (const result of results) {
    const key = JSON.stringify([result.name, result.score, result.label, result.ofSession]);
    if ((result.text ?? "") > (ensure(known, key, () => result).text ?? "")) known.set(key, result);
  }
  return [...known].sort(([a], [b]) => compareText(a, b)).map(([, result]) => result);
}

function evaluationsOf(session: Session): Artifact[] {
  const holders = session.spans.filter(({ artifacts }) => artifacts?.evaluations);
  if (holders.length === 0) return [];
  const judgedCall = judgedCallFinder(session);
  return holders.flatMap((span) => {
    const byCall = groupBy(span.artifacts?.evaluations ?? [], (result) => judgedCall(result, span) ?? session);
    return [...byCall]
      .sort(([a], [b]) => compareText(a.key, b.key))
      .flatMap(([judged, results]) =>
        distinct(results).map(({ name, score, label: scoreLabel, text: explanation }, at): Artifact => {
          const id = nodeId("evaluation", keyOf(span.traceId, span.spanId, judged.key, String(at)));
          const properties = { name, sessionId: session.label, score, scoreLabel, explanation };
          const call = judged === session ? undefined : (judged as Call);
          return { node: makeNode("EvaluationResult", id, properties), edge: "hasEvaluation", call };
        }),
      );
  });
}

export function artifactsOf(session: Session): Artifact[] {
  if (!session.spans.some(({ artifacts }) => artifacts)) return [];
  return [...session.calls.flatMap((call) => documentsOf(call, session.label)), ...evaluationsOf(session)];
}
