import { markFailures } from "../failures.ts";
import { holdersOf } from "../holders.ts";
import { traceLineage } from "../lineage/index.ts";
import { type RunCall, type RunSession, textIn, textsIn } from "../run.ts";
import { ancestorsOf, argumentsOf } from "./arguments.ts";
import { askersOf } from "./askers.ts";
import { FailureChains } from "./chains.ts";
import { type Explanation, statusOf, whyCall } from "./result.ts";

const LIMITS: Explanation["left_out"] = { failures: 10, lineage: 50, unsourced: 10 };

/** Walks back from a call of a session, or from the session. Its nodes must have their ids, and get its lineage and failure roles. */
export function explain(session: RunSession, asked: RunCall | undefined, withContent: boolean): Explanation {
  markFailures(session);
  traceLineage(session);
  const holders = holdersOf(session.calls);
  const chains = new FailureChains(session, holders);
  const failures = chains.origins(asked);
  const call = asked ?? failures[0]?.[0];
  const lineage = call ? ancestorsOf(call) : [];
  const unsourced = asked ? [] : session.calls.filter(({ node }) => textsIn(node.unsourcedArguments).length > 0);
  const beyond = (list: keyof typeof LIMITS, { length }: unknown[]): number => Math.max(0, length - LIMITS[list]);
  return {
    about: asked ? "call" : "session",
    session: {
      node_id: textIn(session.node.id) ?? "",
      session_id: textIn(session.node.sessionId),
      status: statusOf(session),
    },
    call: call && whyCall(call, withContent),
    failures: failures.slice(0, LIMITS.failures).map((origins) => chains.chainFrom(origins, withContent)),
    asked_by: call ? askersOf(call, holders) : [],
    lineage: lineage.slice(0, LIMITS.lineage).map((each) => argumentsOf(each, withContent)),
    unsourced: unsourced.slice(0, LIMITS.unsourced).map((each) => {
      const all = argumentsOf(each, withContent);
      return { ...all, arguments: all.arguments.filter(({ source }) => source === "nowhere") };
    }),
    left_out: {
      failures: beyond("failures", failures),
      lineage: beyond("lineage", lineage),
      unsourced: beyond("unsourced", unsourced),
    },
  };
}
