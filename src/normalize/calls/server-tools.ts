import { groupBy } from "../../base/collections.ts";
import { CLOCK_STEP } from "../../behaviour/clock.ts";
import { keyOf } from "../../graph/ids.ts";
import { absorb } from "./absorb.ts";
import { Call, chronologically } from "./call.ts";
import { countWhile, liesInside, MAX_CANDIDATES } from "./intervals.ts";
import { own } from "./owners.ts";

/** Nothing records when they ran within the model call, so they have that call's times. */
function toolsRunBy(model: Call): Call[] {
  const { start, end, durationNanos, evaluates, orphaned, owner } = model;
  return (model.facts.serverTools ?? []).map((facts, position) => {
    const tool = new Call(model.spans[0], facts, model, keyOf(model.key, `server tool ${position}`));
    own(tool, owner, "request");
    return Object.assign(tool, { start, end, durationNanos, evaluates, orphaned, derived: true, after: [model] });
  });
}

/** Adds a call for each tool that a provider ran within a model call, unless a span of its own records it. */
export function addServerTools(calls: Call[]): Call[] {
  const models = calls.filter((call) => call.kind === "llm" && call.facts.serverTools).sort(chronologically);
  if (models.length === 0) return calls;
  const tools = calls.filter((call) => call.kind === "tool").sort(chronologically);
  const byId = groupBy(tools, ({ facts }) => facts.toolCallId);
  const byName = groupBy(tools, ({ facts }) => facts.name);
  const taken = new Set<Call>();
  const absorbInto = (
    tool: Call,
    evidence: string,
    candidates: Call[] = [],
    fits: (other: Call) => boolean,
  ): boolean => {
    const first = countWhile(candidates, ({ start }) => start <= tool.start - CLOCK_STEP);
    const recorded = candidates
      .slice(first, first + MAX_CANDIDATES)
      .find((each) => !taken.has(each) && (!each.owner || each.owner === tool.owner) && fits(each));
    if (!recorded) return false;
    taken.add(recorded);
    recorded.after = tool.after;
    if (!recorded.owner) own(recorded, tool.owner, tool.ownerEvidence);
    absorb(recorded, tool, evidence);
    return true;
  };
  const hasOwnSpan = (tool: Call): boolean => {
    const { toolCallId: id, name } = tool.facts;
    // Mock models and some providers use an id again, so the name or the clock must bear it out.
    const fitsId = (other: Call): boolean => other.facts.name === name || liesInside(other, tool);
    const fitsName = (other: Call): boolean => liesInside(other, tool) && !(id && other.facts.toolCallId);
    if (absorbInto(tool, "call_id", byId.get(id ?? ""), fitsId)) return true;
    return absorbInto(tool, "nesting", byName.get(name ?? ""), fitsName);
  };
  return [...calls, ...models.flatMap(toolsRunBy).filter((tool) => !hasOwnSpan(tool))];
}
