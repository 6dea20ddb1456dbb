/** A session as the working model: its calls, linked to each other, with the properties that their nodes will have. */
import { markFailures } from "../behaviour/failures.ts";
import type { Holders } from "../behaviour/holders.ts";
import { traceLineage } from "../behaviour/lineage/index.ts";
import { byStart, type RunCall, type RunSession, UNNAMED } from "../behaviour/run.ts";
import { nodeId } from "../graph/ids.ts";
import type { AnyNode } from "../graph/types.ts";
import { propertiesOf, timesOf } from "./call-properties.ts";
import type { Call } from "./calls/call.ts";
import { findHandoffs, type Handoff } from "./calls/handoffs.ts";
import { endsInFailure } from "./ending.ts";
import { forgetTexts, textsOf } from "./lineage-texts.ts";
import type { Session } from "./session.ts";
import { defectsOf } from "./session-defects.ts";
import { lastCall } from "./trajectory/chain.ts";

/** The working model of a session, and what the graph needs besides. */
export interface DescribedSession extends RunSession {
  source: Session;
  described: Map<Call | undefined, RunCall>;
  handoffs: Handoff[];
  /** Whether the top-level call that ends last succeeded. */
  endsWell: boolean | undefined;
}

export function idOf(call: Call, { node_type }: AnyNode): string {
  return nodeId(node_type.toLowerCase(), call.key);
}

function sessionNode(session: Session, endsWell: boolean | undefined): AnyNode {
  const { key, label, application, markers, calls, labels, handoffTools } = session;
  const own = markers.filter(({ facts }) => facts?.kind === "session");
  const [first] = own.length > 0 || calls.length > 0 ? own : markers;
  return {
    id: nodeId("session", key),
    node_type: "Session",
    name: label,
    sessionId: label,
    application,
    ...labels,
    ...timesOf(session),
    traceId: first?.traceId,
    spanId: first?.spanId,
    spanIds: own.length > 1 ? own.map((span) => span.spanId) : undefined,
    success: labels.success ?? (endsInFailure(session) ? false : endsWell),
    handoffTools: handoffTools.length > 0 ? handoffTools : undefined,
    ...defectsOf(session),
  };
}

function setDepth(call: RunCall): void {
  const unknown: RunCall[] = [];
  let known: RunCall | undefined = call;
  for (; known?.depth === 0; known = known.owner) unknown.push(known);
  let depth = known?.depth ?? 0;
  for (const each of unknown.reverse()) each.depth = ++depth;
}

/** The tool call that an agent call ran in, directly or inside processing calls. */
function toolAround({ host }: Call): Call | undefined {
  let around = host;
  while (around?.kind === "processing") around = around.host;
  return around?.kind === "tool" ? around : undefined;
}

function addLineage(session: DescribedSession, keepText: boolean): void {
  const { source, described } = session;
  traceLineage(session, textsOf(new Map(source.calls.map((call) => [described.get(call) as RunCall, call]))));
  forgetTexts(source, keepText);
  if (keepText) return;
  for (const call of session.calls) call.input = call.output = call.node.errorMessage = undefined;
}

/** An id costs a hash, so a call's node has one only where it orders two calls, until the graph is written. */
export function describe(source: Session): DescribedSession {
  const described = new Map<Call | undefined, RunCall>();
  const calls = source.calls.map((call) => {
    const node = propertiesOf(call, source.label);
    const own: RunCall = {
      node,
      kind: (call.kind === "llm" ? "model" : call.kind) as RunCall["kind"],
      name: node.name ?? UNNAMED,
      input: call.facts.input?.text,
      output: call.facts.output?.text,
      owner: undefined,
      requestedBy: undefined,
      takesOverFrom: [],
      depth: 0,
    };
    described.set(call, own);
    return own;
  });
  const hosts: Holders = new Map();
  source.calls.forEach((call, at) => {
    const own = calls[at] as RunCall;
    own.owner = described.get(call.owner);
    if (call.kind === "tool") own.requestedBy = described.get(call.after[0]);
    const host = call.host && described.get(call.host);
    if (host) hosts.set(own, host);
    if (host && call.kind === "agent") own.ranIn = described.get(toolAround(call));
    if (call.start === source.calls[at - 1]?.start || call.start === source.calls[at + 1]?.start)
      own.node.id = idOf(call, own.node);
  });
  for (const call of calls) if (call.depth === 0) setDepth(call);
  const handoffs = findHandoffs(source.calls);
  for (const { from, to, inferred } of handoffs)
    described.get(to)?.takesOverFrom.push({ sender: described.get(from) as RunCall, stated: !inferred });
  const endsWell = lastCall(source.calls)?.facts.outcome.success;
  const session = {
    node: sessionNode(source, endsWell),
    calls: calls.sort(byStart),
    source,
    described,
    handoffs,
    endsWell,
  };
  markFailures(session, hosts);
  if (source.lineage) addLineage(session, source.lineage.keepText);
  return session;
}
