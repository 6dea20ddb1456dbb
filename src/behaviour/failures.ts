/** Which failures began something, which were passed up, and which were overcome. It reads no recorded text. */
import { groupBy } from "../base/collections.ts";
import { CLOCK_STEP } from "./clock.ts";
import { type Holders, holdersOf } from "./holders.ts";
import { neverMadeGood, retriedRequests } from "./retries.ts";
import { parallelGroups, type RunCall, type RunSession, textIn } from "./run.ts";
import { intervalOf, isAction } from "./stages.ts";

/** A failure that was passed up is `recovered` at the call where it stopped, and that call keeps its `causedBy`. */
export type FailureRole = "origin" | "propagated" | "recovered";

export const hasFailed = ({ node }: Pick<RunCall, "node">): boolean => node.success === false;
const hasSucceeded = ({ node }: RunCall): boolean => node.success === true;

/** Types that any error may have, so that sharing one shows nothing. */
const VAGUE_TYPES = new Set(["Error", "Exception", "_OTHER", "error", "exception"]);

function errorTypeOf({ node }: Pick<RunCall, "node">): string | undefined {
  const type = textIn(node.errorType)?.split(".").at(-1);
  return type === undefined || VAGUE_TYPES.has(type) ? undefined : type;
}

/** Equal for the attempts at one thing. */
export const attemptKey = ({ kind, name }: RunCall): string => `${kind} ${name}`;

/** The clocks of two services differ, so a cause may seem to end after its effect, by this share of the effect's time. */
const SKEW = 0.01;

/** The calls that one call or session holds directly, and what came after each. */
class Siblings {
  readonly calls: RunCall[];
  /** The failed calls that no retry made good. */
  readonly open: RunCall[];
  /** Calls that one response asked for were all decided on when the first began, however they were run. */
  private readonly decidedAt = new Map<RunCall, number>();
  /** The last of the calls, of those that succeeded, and of the actions and the model calls among those. */
  private readonly last: Partial<Record<"call" | "success" | "action" | "model", RunCall>> = {};

  constructor(calls: RunCall[]) {
    this.calls = calls;
    for (const group of parallelGroups(calls)) {
      for (const call of group) {
        this.decidedAt.set(call, intervalOf(group[0] as RunCall).start);
        if (call.node.evaluates === true) continue;
        this.last.call = call;
        if (!hasSucceeded(call)) continue;
        this.last.success = call;
        if (isAction(call)) this.last.action = call;
        else if (call.kind === "model") this.last.model = call;
      }
    }
    const retried = retriedRequests(calls);
    this.open = neverMadeGood(calls, {
      failedAt: (call) => (hasFailed(call) && !retried.has(call) ? attemptKey(call) : undefined),
      succeededAt: (call) => (hasSucceeded(call) ? [attemptKey(call)] : []),
      follows: (later, failed) => this.follows(later, failed),
    });
  }

  follows(later: RunCall, failed: RunCall): boolean {
    const [decided = 0, own = 0] = [later, failed].map((call) => this.decidedAt.get(call));
    return decided > own && decided + CLOCK_STEP >= intervalOf(failed).end;
  }

  isFollowedBy(what: keyof Siblings["last"], failed: RunCall): boolean {
    const later = this.last[what];
    return later !== undefined && this.follows(later, failed);
  }

  /** `ends` and the attempts before them that failed in the same way, with no other action done in between. */
  withEarlierAttempts(ends: RunCall[]): RunCall[] {
    const keys = new Map<RunCall, string>();
    let actions = 0;
    for (const group of parallelGroups(this.calls)) {
      for (const call of group)
        if (hasFailed(call)) keys.set(call, `${actions} ${errorTypeOf(call)} ${attemptKey(call)}`);
      if (group.some((call) => isAction(call) && hasSucceeded(call))) actions++;
    }
    const wanted = new Set(ends.map((call) => keys.get(call)));
    return this.open.filter((call) => wanted.has(keys.get(call)));
  }
}

/** The failures among `inside` that ended a failed call or session. */
function causesOf(holder: Pick<RunCall, "node">, inside: Siblings): RunCall[] {
  const { start, end } = intervalOf(holder);
  const inTime = (call: RunCall): boolean => intervalOf(call).end <= end + 2 * CLOCK_STEP + SKEW * (end - start);
  const open = inside.open.filter(inTime);
  const final = open.filter((call) => !inside.isFollowedBy("call", call));
  const type = errorTypeOf(holder);
  // An error of the holder's type may be thrown on after some clearing up, but not after a whole further step.
  const alike = open.filter(
    (call) =>
      type !== undefined &&
      errorTypeOf(call) === type &&
      !(inside.isFollowedBy("model", call) && inside.isFollowedBy("action", call)),
  );
  const choices = [
    alike.filter((call) => !inside.isFollowedBy("call", call)),
    alike.length > 0 ? final.filter((call) => errorTypeOf(call) === undefined) : final,
    alike.slice(-1),
  ];
  return inside.withEarlierAttempts(choices.find((calls) => calls.length > 0) ?? []).filter(inTime);
}

/** The failures among `inside` that did not end the work. */
function recoveredIn(holder: Pick<RunCall, "node">, inside: Siblings, causes: RunCall[]): RunCall[] {
  const failed = inside.calls.filter(hasFailed);
  if (holder.node.success === true) return failed;
  const [open, fatal, attempts] = [new Set(inside.open), new Set(causes), groupBy(inside.open, attemptKey)];
  // A model that only asks for the same failing call again has not got past it.
  const wentOn = (call: RunCall): boolean =>
    inside.isFollowedBy(attempts.get(attemptKey(call))?.length === 1 ? "success" : "action", call);
  return failed.filter((call) => !open.has(call) || (!fatal.has(call) && wentOn(call)));
}

/**
 * Gives each failed call its `failureRole`, and `causedBy` where it passed up a failure from inside it. A session that has
 * them is left as it is. `hosts` is as for `holdersOf`.
 */
export function markFailures(session: RunSession, hosts?: Holders): void {
  if (!session.calls.some(hasFailed)) return;
  const failed = session.calls.filter(hasFailed);
  if (failed.some(({ node }) => node.failureRole !== undefined)) return;
  const holders = holdersOf(session.calls, hosts);
  const recovered = new Set<RunCall>();
  for (const [holder, calls] of groupBy(session.calls, (call) => holders.get(call) ?? session)) {
    if (!calls.some(hasFailed)) continue;
    const inside = new Siblings(calls);
    const causes = hasFailed(holder) ? causesOf(holder, inside) : [];
    if ("kind" in holder && causes.length > 0) holder.causedBy = causes;
    for (const call of recoveredIn(holder, inside, causes)) recovered.add(call);
  }
  for (const call of failed) {
    const role: FailureRole = recovered.has(call) ? "recovered" : call.causedBy ? "propagated" : "origin";
    call.node.failureRole = role;
  }
}

/** Of a session's top-level calls: those whose failure made it fail. */
export function causesOfSession(session: RunSession, topLevel: RunCall[]): RunCall[] {
  return hasFailed(session) ? causesOf(session, new Siblings(topLevel)) : [];
}

/** Of the calls that one call holds: the first that made good the failure of another. */
export function retryOf(failed: RunCall, calls: RunCall[]): RunCall | undefined {
  const siblings = new Siblings(calls);
  if (siblings.open.includes(failed)) return undefined;
  // A request may be retried with another model.
  const isSame = (call: RunCall): boolean =>
    failed.kind === "model" ? call.kind === "model" : attemptKey(call) === attemptKey(failed);
  return calls.find((call) => hasSucceeded(call) && isSame(call) && siblings.follows(call, failed));
}
