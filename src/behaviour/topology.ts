import { ensure, sortedValues, TupleMap } from "../base/collections.ts";
import { figure } from "../base/text.ts";
import { CLOCK_STEP, roundedStarts } from "./clock.ts";
import type { CallKind, RunCall, RunSession } from "./run.ts";
import { intervalOf } from "./stages.ts";

export const LINK_KINDS = ["delegates", "hands_off", "calls_tool", "calls_model"] as const;

export const LINK_VERBS = {
  delegates: "delegates to",
  hands_off: "hands off to",
  calls_tool: "calls tool",
  calls_model: "calls model",
};

export const LINK_TARGETS = {
  delegates: "agent",
  hands_off: "agent",
  calls_tool: "tool",
  calls_model: "model",
} as const;

/** A relation between two names. */
export interface Link {
  kind: (typeof LINK_KINDS)[number];
  from: string;
  to: string;
}

const KINDS = { agent: "delegates", tool: "calls_tool", model: "calls_model", processing: undefined } as const;

export function linkKey({ kind, from, to }: Link): string {
  return JSON.stringify([kind, from, to]);
}

/** The link from an agent to what it calls. Processing has none. */
export function ownerLink(owner: string | undefined, callKind: CallKind, to: string): Link | undefined {
  const kind = KINDS[callKind];
  return kind && owner !== undefined ? { kind, from: owner, to } : undefined;
}

export interface CountedLink extends Link {
  count: number;
  /** Of handoffs: how many of them no span states, so that they rest on the order of the agent calls. */
  inferred?: number;
}

/** "inferred" or "2 of 5 inferred". Empty where spans state every one. */
export function inferredText({ count, inferred }: Partial<CountedLink>): string {
  if (!inferred) return "";
  return count === undefined || inferred >= count ? "inferred" : `${figure(inferred)} of ${figure(count)} inferred`;
}

export function addLink(counts: Map<string, CountedLink>, link: Link | undefined, count = 1, inferred = 0): void {
  if (!link) return;
  const { kind, from, to } = link;
  const counted = ensure(counts, linkKey(link), (): CountedLink => ({ kind, from, to, count: 0 }));
  counted.count += count;
  if (inferred > 0) counted.inferred = (counted.inferred ?? 0) + inferred;
}

/** Who delegates and hands off to whom, and which agent calls what: each link once, in a fixed order. */
export function topology(calls: RunCall[]): CountedLink[] {
  const links = new Map<string, CountedLink>();
  // A key takes long to make, so each link of an owner is counted first.
  const [known, owned] = [new TupleMap<CountedLink>(), [] as CountedLink[]];
  for (const { kind, name, owner, takesOverFrom } of calls) {
    const link = ownerLink(owner?.name, kind, name);
    if (link)
      known.ensure([kind, link.from, name], () => owned[owned.push({ ...link, count: 0 }) - 1] as CountedLink).count++;
    for (const { sender, stated } of takesOverFrom)
      addLink(links, { kind: "hands_off", from: sender.name, to: name }, 1, Number(!stated));
  }
  for (const link of owned) addLink(links, link, link.count);
  return sortedValues(links);
}

/** Whether two instant agent calls, as mock models make them, start too close for a coarse clock to order them. */
export function hasUnorderedAgents({ calls }: RunSession): boolean {
  const agents = calls.filter(({ kind, owner }) => kind === "agent" && !owner);
  const times = agents.map(intervalOf);
  const isRounded = roundedStarts(times);
  return times.some((call, at) => {
    const next = times[at + 1];
    if (!next || agents[at]?.name === agents[at + 1]?.name || call.end - call.start >= 2 * CLOCK_STEP) return false;
    return isRounded(call) && isRounded(next) && next.start - call.start <= CLOCK_STEP;
  });
}
