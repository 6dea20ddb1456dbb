import { groupBy } from "../../base/collections.ts";
import { keyOf } from "../../graph/ids.ts";
import type { Facts } from "../read/facts.ts";
import { absorb } from "./absorb.ts";
import { type Call, chronologically } from "./call.ts";
import { countWhile, liesInside, MAX_CANDIDATES, SLACK } from "./intervals.ts";

/** Nothing records when it ran within the model call, so it has that call's times. */
function derive(model: Call, facts: Facts, position: number): Call {
  return {
    ...model,
    kind: "tool",
    key: keyOf(model.key, `server tool ${position}`),
    spans: [model.spans[0]],
    facts,
    derived: true,
    otherNames: [],
    mergeEvidence: [],
    above: model,
    ownerEvidence: model.owner && "request",
    after: [model],
  };
}

/** Adds a call for each tool that a provider ran within a model call, unless a span of its own records it. */
export function addServerTools(calls: Call[]): Call[] {
  const models = calls.filter((call) => call.kind === "llm" && call.facts.serverTools).sort(chronologically);
  if (models.length === 0) return calls;
  const tools = calls.filter((call) => call.kind === "tool").sort(chronologically);
  const byId = groupBy(tools, ({ facts }) => facts.toolCallId);
  const byName = groupBy(tools, ({ facts }) => facts.name);
  const taken = new Set<Call>();
  const absorbInto = (tool: Call, evidence: string, candidates: Call[] = [], fits: (own: Call) => boolean): boolean => {
    const first = countWhile(candidates, ({ start }) => start <= tool.start - SLACK);
    const own = candidates
      .slice(first, first + MAX_CANDIDATES)
      .find((each) => !taken.has(each) && (!each.owner || each.owner === tool.owner) && fits(each));
    if (!own) return false;
    taken.add(own);
    own.after = tool.after;
    if (!own.owner) [own.owner, own.ownerEvidence] = [tool.owner, tool.ownerEvidence];
    absorb(own, tool, evidence);
    return true;
  };
  const hasOwnSpan = (tool: Call): boolean => {
    const { toolCallId: id, name } = tool.facts;
    // Mock models and some providers use an id again, so the name or the clock must bear it out.
    const fitsId = (own: Call): boolean => own.facts.name === name || liesInside(own, tool);
    const fitsName = (own: Call): boolean => liesInside(own, tool) && !(id && own.facts.toolCallId);
    return (
      absorbInto(tool, "call_id", byId.get(id ?? ""), fitsId) ||
      absorbInto(tool, "nesting", byName.get(name ?? ""), fitsName)
    );
  };
  const derived = models.flatMap(
    (model) => model.facts.serverTools?.map((facts, at) => derive(model, facts, at)) ?? [],
  );
  return [...calls, ...derived.filter((tool) => !hasOwnSpan(tool))];
}
