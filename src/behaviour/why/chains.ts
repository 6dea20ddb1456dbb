/** Failures as chains: from the calls that failed first, through those that passed the failure up, to where it stopped. */
import { groupBy } from "../../base/collections.ts";
import { causesOfSession, hasFailed, retryOf } from "../failures.ts";
import type { Holders } from "../holders.ts";
import type { RunCall, RunSession } from "../run.ts";
import { type WhyFailure, whyCall } from "./result.ts";

/** `starts`, and all that `next` leads to from them. */
function reach(starts: RunCall[], next: (call: RunCall) => RunCall[] | undefined): Set<RunCall> {
  const found = new Set(starts);
  for (const call of found) for (const each of next(call) ?? []) found.add(each);
  return found;
}

/** The failures of a session that `markFailures` has seen. */
export class FailureChains {
  private readonly session: RunSession;
  private readonly holders: Holders;
  private readonly inside: Map<RunCall | RunSession, RunCall[]>;
  private readonly effects = new Map<RunCall, RunCall>();
  /** The calls on the way of a failure that made the session fail. */
  private readonly fatal: Set<RunCall>;

  constructor(session: RunSession, holders: Holders) {
    this.session = session;
    this.holders = holders;
    this.inside = groupBy(session.calls, (call) => holders.get(call) ?? session);
    for (const call of session.calls) for (const cause of call.causedBy ?? []) this.effects.set(cause, call);
    this.fatal = reach(causesOfSession(session, this.inside.get(session) ?? []), (call) => call.causedBy);
  }

  /**
   * The calls that failed first, in one group for each call that they failed. Those that failed `call`, or else the session,
   * come first, and then the other failures inside it.
   */
  origins(call?: RunCall): RunCall[][] {
    const leading = call ? reach([call], ({ causedBy }) => causedBy) : this.fatal;
    const within = call && reach([call], (each) => this.inside.get(each));
    const origins = this.session.calls.filter(
      (each) => hasFailed(each) && !each.causedBy && (!within || within.has(each) || leading.has(each)),
    );
    const ordered = origins.sort((a, b) => Number(leading.has(b)) - Number(leading.has(a)));
    const effectOf = (origin: RunCall): object =>
      this.effects.get(origin) ?? (this.fatal.has(origin) ? this.session : origin);
    return [...groupBy(ordered, effectOf).values()];
  }

  chainFrom(origins: RunCall[], withContent: boolean): WhyFailure {
    const first = origins[0] as RunCall;
    const way = [...reach([first], (call) => [this.effects.get(call) ?? call])];
    const last = way.at(-1) as RunCall;
    const holder = this.holders.get(last);
    const isRecovered = last.node.failureRole === "recovered";
    const retry = isRecovered ? retryOf(last, this.inside.get(holder ?? this.session) ?? []) : undefined;
    const unrecovered = this.fatal.has(last) ? "failed_session" : "unresolved";
    return {
      origins: origins.map((call) => whyCall(call, withContent)),
      passed_up: way.slice(1).map((call) => whyCall(call, withContent)),
      outcome: retry ? "retried" : isRecovered ? "went_on" : unrecovered,
      retry: retry && whyCall(retry),
      stopped_in: holder && whyCall(holder),
    };
  }
}
