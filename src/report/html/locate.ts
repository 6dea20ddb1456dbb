/** Finds the session or call on the page that a finding or a change is about. */
import { append, maxBy } from "../../base/collections.ts";
import { shown } from "../../base/text.ts";
import { LINK_TARGETS, type Link } from "../../behaviour/topology.ts";
import type { CheckName } from "../../compare/result.ts";
import type { Kind, PageCall, PageSession, PageTarget } from "./data.ts";
import { OWNER_WORDS } from "./links.ts";

/** As findings, causes and divergences state it. */
export interface Whereabouts {
  node_id?: string;
  /** A session's name, which two applications may share. */
  session?: string;
  span_id?: string;
  /** Of a change. Where no span is given, these two choose a call. */
  check?: CheckName;
  /** As a cause names it: `search` for a tool, `agent planner`, or a measure. */
  subject?: string;
}

/** Gives the call, or else the session. `undefined` where neither is on the page. */
export type Locator = (where: Whereabouts) => PageTarget | undefined;

export interface Place {
  session: PageSession;
  call?: PageCall;
}

const tokensOf = ({ kind, tokens = 0 }: PageCall): number => (kind === "model" ? tokens : -1);

/** For a change in a measure, the call with the highest value shows it best. */
const MEASURES: Partial<Record<CheckName, (call: PageCall) => number>> = {
  token_usage: tokensOf,
  cost: tokensOf,
  latency: ({ kind, duration }) => (kind === "agent" ? -1 : duration),
  call_depth: ({ depth }) => depth,
  failures: ({ status }) => Number(status !== undefined),
  retries: ({ kind, status }) => Number(kind === "model") + Number(status === "failed"),
};

export const subjectFor = (kind: Kind, name: string): string => (kind === "tool" ? name : `${kind} ${name}`);

export const targetAt = (place: Place | undefined): PageTarget | undefined =>
  place && { session: place.session.id, call: place.call?.id };

export const ownerOf = ({ links }: PageCall): string | undefined =>
  links.find(({ words }) => Object.values(OWNER_WORDS).includes(words))?.name;

/** The sessions and calls of a page, by id and by name. A method that takes `session` prefers the sessions of that name. */
export class PageIndex {
  private readonly sessions: PageSession[];
  private readonly byId = new Map<string | undefined, Place>();
  private readonly bySpan = new Map<string | undefined, Place[]>();
  private readonly bySubject = new Map<string | undefined, Required<Place>[]>();
  private readonly byName = new Map<string | undefined, PageSession[]>();

  constructor(sessions: PageSession[]) {
    this.sessions = sessions;
    for (const session of sessions) {
      this.byId.set(session.id, { session });
      append(this.byName, session.name, session);
      for (const call of session.calls) {
        const place = { session, call };
        this.byId.set(call.id, place);
        append(this.bySubject, subjectFor(call.kind, call.name), place);
        for (const span of call.spanIds) append(this.bySpan, span, place);
      }
    }
  }

  /** A tool that the provider ran shares the span of its model call, so `subject` chooses between the two. */
  withSpan({ span_id, session, subject }: Whereabouts): Place | undefined {
    const places = (this.bySpan.get(span_id) ?? []).filter(
      (place) => (session ?? place.session.name) === place.session.name,
    );
    return places.find(({ call }) => call && subjectFor(call.kind, call.name) === subject) ?? places[0];
  }

  /** The calls of a tool, agent or model: only those in `session`, if it is given. */
  callsOf(subject: string | undefined, session?: string): Required<Place>[] {
    const all = this.bySubject.get(subject) ?? [];
    return session === undefined ? all : all.filter((place) => place.session.name === session);
  }

  /** The first call that a link of the topology stands for. */
  withLink({ kind, from, to }: Link): Place | undefined {
    const [calls, sender] = [this.callsOf(subjectFor(LINK_TARGETS[kind], shown(to))), shown(from)];
    const isLinked = ({ call }: Required<Place>): boolean =>
      kind === "hands_off"
        ? call.links.some(({ handoff, name }) => handoff && name === sender)
        : ownerOf(call) === sender;
    return calls.find(isLinked) ?? calls[0];
  }

  /** The subject's first call, or its first failed call where the change is in failures. */
  withSubject({ subject, session, check }: Whereabouts): Place | undefined {
    const calls = this.callsOf(subject?.replace(/^order in (?=agent )/, ""), session);
    return (check === "failures" ? calls.find(({ call }) => call.status) : undefined) ?? calls[0];
  }

  private withMeasure({ check, session }: Whereabouts): Place | undefined {
    const measure = (check && MEASURES[check]) ?? (() => 0);
    const sessions = session === undefined ? this.sessions : (this.byName.get(session) ?? []);
    const places = sessions.flatMap((each) => each.calls.map((call) => ({ session: each, call })));
    return maxBy(places, ({ call }) => measure(call));
  }

  find(where: Whereabouts): Place | undefined {
    const { node_id, session, check } = where;
    const [named] = this.byName.get(session) ?? [];
    const isMeasured = check !== undefined && (session !== undefined || check in MEASURES);
    return (
      this.byId.get(node_id) ??
      this.withSpan(where) ??
      this.withSubject(where) ??
      (isMeasured ? this.withMeasure(where) : undefined) ??
      (named && { session: named })
    );
  }

  readonly locate: Locator = (where) => targetAt(this.find(where));
}
