/** Puts each version where it belongs: a service's on the Session, an agent's on its call, a prompt's on the call that used it. */
import type { NodeProperties } from "../graph/types.ts";
import type { Call } from "./calls/call.ts";
import type { Facts } from "./read/facts.ts";
import type { SpanEntry } from "./span-entry.ts";

/** Some instrumentations write an agent's version on its model and tool calls only. */
function liftAgentVersion(call: Call): void {
  const { owner, facts } = call;
  if (call.kind === "agent" || !owner || facts.agentVersion === undefined) return;
  owner.facts = { ...owner.facts, agentVersion: owner.facts.agentVersion ?? facts.agentVersion };
  if (owner.facts.agentVersion === facts.agentVersion) call.facts = { ...facts, agentVersion: undefined };
}

/** The prompt of a session, if all that name one agree. */
function onlyPrompt(records: Facts[]): NodeProperties {
  const [first, ...others] = records.filter(({ promptName, promptVersion }) => promptName ?? promptVersion);
  const { promptName, promptVersion } = first ?? {};
  const agree = others.every((other) => other.promptName === promptName && other.promptVersion === promptVersion);
  return agree ? { promptName, promptVersion } : {};
}

/** Gives the Session's versions, which are the first that its own spans or its calls record. `calls` are by start. */
export function settleVersions(calls: Call[], frame: SpanEntry[]): NodeProperties {
  for (const call of calls) liftAgentVersion(call);
  const own = calls.filter(({ evaluates }) => !evaluates);
  const framing = frame.map(({ facts }) => facts as Facts);
  const records = framing.concat(own.map(({ facts }) => facts));
  const serviceVersion = records.find((facts) => facts.serviceVersion)?.serviceVersion;
  for (const call of calls) {
    if (call.facts.serviceVersion !== serviceVersion) call.otherServiceVersion = call.facts.serviceVersion;
  }
  const agentVersion =
    framing.find((facts) => facts.agentVersion)?.agentVersion ??
    own.find(({ owner, facts }) => !owner && facts.agentVersion)?.facts.agentVersion;
  return { serviceVersion, agentVersion, ...onlyPrompt(records) };
}
