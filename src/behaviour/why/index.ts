/** Explains one call or session of many, or the failed sessions, holding only those. */
import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { compareText } from "../../base/collections.ts";
import { checkedGraph } from "../../graph/document.ts";
import type { AnyKg } from "../../graph/types.ts";
import { hasFailed } from "../failures.ts";
import { readSessions } from "../read-sessions.ts";
import { numberIn, type RunCall, type RunSession, textIn } from "../run.ts";
import { explain } from "./explain.ts";
import type { WhyResult } from "./result.ts";
import { Search, type Searched } from "./search.ts";

export interface WhyOptions {
  /** A call's span id or node id, or the start of one; or a session's id, label or trace id. Without it, the failed sessions. */
  span?: string;
  /** Without `span`: how many of the failed sessions are explained, earliest first. */
  limit?: number;
  /** "full" adds error messages and the values of arguments. */
  content?: "full" | "none";
}

const DEFAULT_LIMIT = 5;

export interface Explainable extends Searched {
  /** Gives the session, and one of its calls, with their ids and all that lineage needs. Few sessions are asked for that. */
  open(call?: RunCall): [RunSession, RunCall | undefined];
}

function byStart({ session: a }: Searched, { session: b }: Searched): number {
  const gap = (numberIn(a.node.startTime) ?? 0) - (numberIn(b.node.startTime) ?? 0);
  return gap || compareText(textIn(a.node.id), textIn(b.node.id));
}

export function explainSessions(all: Iterable<Explainable>, options: WhyOptions): WhyResult {
  const { span, limit = DEFAULT_LIMIT, content } = options;
  const search = span === undefined ? undefined : new Search<Explainable>(span);
  const counts = { sessions: 0, failed_sessions: 0, failed_calls: 0 };
  const failed: Explainable[] = [];
  for (const each of all) {
    counts.sessions++;
    counts.failed_calls += each.session.calls.filter(hasFailed).length;
    search?.add(each);
    if (!hasFailed(each.session)) continue;
    counts.failed_sessions++;
    if (!search && failed.push(each) > 2 * limit) failed.sort(byStart).splice(limit);
  }
  failed.sort(byStart).splice(limit);
  if (!search) return { explanations: failed.map((each) => explain(...each.open(), content === "full")), ...counts };
  const { searched, call, withinSpanId } = search.found(counts.sessions);
  const explanation = explain(...searched.open(call), content === "full");
  return { explanations: [{ ...explanation, within_span_id: withinSpanId }], ...counts };
}

/** Explaining marks the nodes, so it works on copies. */
export function explainableIn(graph: AnyKg): Explainable[] {
  return readSessions(graph).map((session) => ({
    session,
    idOf: ({ node }) => node.id,
    open(call) {
      for (const each of [session, ...session.calls]) each.node = { ...each.node };
      return [session, call];
    },
  }));
}

/**
 * Walks back from a call or a session of a graph: who asked for it, where its arguments came from, and what failed first.
 * The graph needs its lineage or its recorded text to tell of arguments. Throws `OptionsError` if `span` fits nothing, or several things.
 */
export function explainKg(kg: AnyKg, options: WhyOptions = {}): WhyResult {
  const schema = z.strictObject({
    span: z.string().min(1).optional(),
    limit: z.int().min(1).optional(),
    content: z.enum(["full", "none"]).optional(),
  });
  return explainSessions(explainableIn(checkedGraph(kg, "explainKg")), checkOptions(schema, options, "explainKg"));
}
