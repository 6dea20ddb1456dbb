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
import { type Match, Search, type Searched } from "./search.ts";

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

const NAMED_SESSIONS = 3;

/** Counts sessions, and holds only the earliest few. */
class Earliest {
  count = 0;
  private readonly most: number;
  private readonly held: Explainable[] = [];

  constructor(most: number) {
    this.most = most;
  }

  add(each: Explainable): void {
    this.count++;
    if (this.held.push(each) > 2 * this.most) this.first();
  }

  first(): Explainable[] {
    const startOf = ({ session }: Explainable): number => numberIn(session.node.startTime) ?? 0;
    const idOf = ({ session }: Explainable): string | undefined => textIn(session.node.id);
    this.held.sort((a, b) => startOf(a) - startOf(b) || compareText(idOf(a), idOf(b))).splice(this.most);
    return this.held;
  }
}

export function explainSessions(all: Iterable<Explainable>, options: WhyOptions): WhyResult {
  const { span, limit = DEFAULT_LIMIT, content } = options;
  const search = span === undefined ? undefined : new Search<Explainable>(span);
  const [failed, troubled] = [new Earliest(search ? 0 : limit), new Earliest(NAMED_SESSIONS)];
  let sessions = 0;
  for (const each of all) {
    sessions++;
    search?.add(each);
    if (hasFailed(each.session)) failed.add(each);
    else if (each.session.calls.some(hasFailed)) troubled.add(each);
  }
  const matches: Match<Explainable>[] = search
    ? [search.found(sessions)]
    : failed.first().map((searched) => ({ searched }));
  return {
    explanations: matches.map(({ searched, call, withinSpanId }) => ({
      ...explain(...searched.open(call), content === "full"),
      within_span_id: withinSpanId,
    })),
    sessions,
    failed_sessions: failed.count,
    sessions_with_failed_calls: {
      count: troubled.count,
      first: troubled.first().flatMap(({ session }) => textIn(session.node.sessionId) ?? []),
    },
  };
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
