/** Finds what an id names among sessions that pass by one at a time, and keeps only the few that match. */
import { compareText } from "../../base/collections.ts";
import { OptionsError } from "../../base/errors.ts";
import { counted, figure, quoted, shown } from "../../base/text.ts";
import { keyOf, nodeId } from "../../graph/ids.ts";
import { spanIdsOf } from "../holders.ts";
import { type RunCall, type RunSession, textIn } from "../run.ts";

/** A session that may be asked about. */
export interface Searched {
  session: RunSession;
  /** A call's node may not have its id yet. */
  idOf(call: RunCall): string;
  /** The spans that `matches` accepts and that are no calls, each with the call that it lies in. */
  otherSpans?(matches: (spanId: string) => boolean): { spanId: string; call?: RunCall }[];
}

export interface Match<T> {
  searched: T;
  call?: RunCall;
  /** Of a span that is no call. */
  withinSpanId?: string;
}

const MAX_LISTED = 5;

/** The first few matches, and the count of all. */
class Matches<T> {
  readonly first: Match<T>[] = [];
  count = 0;

  add(match: Match<T>): void {
    if (this.count++ < MAX_LISTED) this.first.push(match);
  }
}

function described({ searched, call, withinSpanId }: Match<Searched>): string {
  const { node } = searched.session;
  const session = `session ${quoted(node.sessionId)}`;
  if (!call) return `${session} (${shown(node.id)})`;
  const span = withinSpanId ?? spanIdsOf(call)[0];
  return `${call.kind} ${quoted(call.name)} in ${session} (${span ? `span ${shown(span)}, ` : ""}${shown(searched.idOf(call))})`;
}

export class Search<T extends Searched> {
  private readonly text: string;
  /** Span and trace ids are hexadecimal, and some exports write them in capitals or with `0x`. */
  private readonly spellings: string[];
  /** The id of the Session whose id was recorded as the text. Its label may lack the application's name. */
  private readonly sessionNodeId: string;
  private readonly whole = new Matches<T>();
  private readonly partial = new Matches<T>();
  private readonly examples: string[] = [];

  constructor(text: string) {
    this.text = text;
    this.spellings = [...new Set([text, text.toLowerCase().replace(/^0x(?=.)/, "")])];
    this.sessionNodeId = nodeId("session", keyOf("session", text));
  }

  add(searched: T): void {
    const { node, calls } = searched.session;
    const begins = (id: unknown): boolean => this.spellings.some((text) => textIn(id)?.startsWith(text));
    const equals = (id: unknown): boolean => this.spellings.includes(id as string);
    const offer = (match: Omit<Match<T>, "searched">, ids: unknown[], names: unknown[] = []): boolean => {
      const found = ids.some(equals) || names.includes(this.text) ? this.whole : ids.some(begins) && this.partial;
      if (found) found.add({ searched, ...match });
      return found !== false;
    };
    // An id costs a hash, and those that are not made yet all look alike.
    const mayBeNodeId = /^[a-z]+call-/.test(this.text);
    const spans = new Set<string>();
    for (const call of calls) {
      const own = spanIdsOf(call);
      const id = mayBeNodeId ? searched.idOf(call) : call.node.id;
      // A tool that a model's provider ran shares the span of the model call, which comes first.
      const fresh = own.filter((span) => !spans.has(`${textIn(call.node.traceId)} ${span}`));
      if (offer({ call }, mayBeNodeId ? [...fresh, id] : fresh, [id]))
        for (const span of own) spans.add(`${textIn(call.node.traceId)} ${span}`);
    }
    const traces = new Set([node, ...calls.map((call) => call.node)].map(({ traceId }) => traceId));
    const markers = spanIdsOf(searched.session).filter((span) => !spans.has(`${textIn(node.traceId)} ${span}`));
    const ids = [...traces, ...markers, ...(this.text.startsWith("session-") ? [node.id] : [])];
    offer({}, ids, [node.id, node.sessionId, node.id === this.sessionNodeId && this.text]);
    for (const { spanId, call } of searched.otherSpans?.(begins) ?? []) offer({ call, withinSpanId: spanId }, [spanId]);
    this.examples.push(quoted(node.sessionId ?? ""));
    this.examples.sort(compareText).splice(3);
  }

  /** A whole id wins over those that it only begins. Throws `OptionsError` unless exactly one thing matches. */
  found(sessions: number): Match<T> {
    const { first, count } = this.whole.count > 0 ? this.whole : this.partial;
    if (count === 1) return first[0] as Match<T>;
    if (count === 0)
      throw new OptionsError(
        `no call or session has the id ${quoted(this.text)}. Give a span id or its start, a node id, a trace id or a ` +
          `session's id. The input has ${counted(sessions, "session")}${sessions > 3 ? ", such as" : ":"} ${this.examples.join(", ")}`,
      );
    const rest = count > first.length ? `; and ${figure(count - first.length)} more` : "";
    throw new OptionsError(
      `${quoted(this.text)} fits ${figure(count)} calls or sessions. Give more of the id, or a node id: ${first.map(described).join("; ")}${rest}`,
    );
  }
}
