/** What `why` answers, as `--format json` prints it. */
import type { FailureRole } from "../failures.ts";
import { spanIdsOf } from "../holders.ts";
import { type CallKind, type RunCall, textIn } from "../run.ts";

/** "unknown" where no outcome is recorded, as for a span that had not ended. */
export type WhyStatus = "ok" | "failed" | "interrupted" | "unknown";

export interface WhyCall {
  node_id: string;
  kind: CallKind;
  name: string;
  span_id?: string;
  status: WhyStatus;
  error_type?: string;
  /** Only with `content: "full"`. */
  error_message?: string;
  failure_role?: FailureRole;
}

/** One step back from a call. Each is about the call of the step before it, or the explained call, as `of` says. */
export interface WhyStep {
  relation: "requested_by" | "made_by" | "ran_in" | "delegated_by" | "took_over_from";
  /** The node id of the call that it is about. */
  of: string;
  call: WhyCall;
  /** No span states it. It was concluded from times or names. */
  inferred: boolean;
}

export interface WhyArgument {
  /** Such as `flights.0.number`. A dot stands for all arguments. */
  path: string;
  source: "result" | "user" | "nowhere" | "unknown";
  /** Of "result": the call whose result held it. */
  from?: WhyCall;
  /** Of "unknown": why its source cannot be told. */
  reason?: string;
  /** Only with `content: "full"`. */
  value?: string;
}

export interface WhyArguments {
  call: WhyCall;
  arguments: WhyArgument[];
}

export interface WhyFailure {
  /** The calls that failed first. There are several where retries or parallel calls failed the same call. */
  origins: WhyCall[];
  /** The calls that passed it up, innermost first. */
  passed_up: WhyCall[];
  /** What became of it: a retry succeeded, the work went on, it made the session fail, or none of these shows. */
  outcome: "retried" | "went_on" | "failed_session" | "unresolved";
  retry?: WhyCall;
  /** The call in which it stopped. Absent at the top level. */
  stopped_in?: WhyCall;
}

export interface Explanation {
  /** Whether a call or a session was asked about. */
  about: "call" | "session";
  session: { node_id: string; session_id?: string; status: WhyStatus };
  /** Set where the span that was asked about is no call, so that what lies around it is explained. */
  within_span_id?: string;
  /** The call that `asked_by` and `lineage` start from. Of a session, it is the first origin of `failures`. */
  call?: WhyCall;
  /** Those that made the session fail come first. */
  failures: WhyFailure[];
  asked_by: WhyStep[];
  /** The arguments of `call`, then those of the calls that they came from, and so on backwards. */
  lineage: WhyArguments[];
  /** Of a session: the calls with an argument that came from nowhere, and those arguments. */
  unsourced: WhyArguments[];
  /** How many entries each list lacks because of its limit. */
  left_out: { failures: number; lineage: number; unsourced: number };
}

export interface WhyResult {
  explanations: Explanation[];
  /** Of the whole input, however many are explained. */
  sessions: number;
  failed_sessions: number;
  /** How many sessions have a failed call and did not fail, and the labels of the first three. */
  sessions_with_failed_calls: { count: number; first: string[] };
}

export function statusOf({ node }: Pick<RunCall, "node">): WhyStatus {
  if (node.success === undefined) return node.interrupted ? "interrupted" : "unknown";
  return node.success === false ? "failed" : "ok";
}

export function whyCall(call: RunCall, withContent = false): WhyCall {
  const { node, kind, name } = call;
  return {
    node_id: textIn(node.id) ?? "",
    kind,
    name,
    span_id: spanIdsOf(call)[0],
    status: statusOf(call),
    error_type: textIn(node.errorType),
    error_message: withContent ? textIn(node.errorMessage) : undefined,
    failure_role: textIn(node.failureRole) as FailureRole | undefined,
  };
}
