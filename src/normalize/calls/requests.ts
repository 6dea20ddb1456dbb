import { append, ensure } from "../../base/collections.ts";
import { CLOCK_STEP } from "../../behaviour/clock.ts";
import type { ToolRequest } from "../read/payload.ts";
import { type Call, chronologically, preferring, traceOf } from "./call.ts";
import { countWhile, MAX_CANDIDATES } from "./intervals.ts";
import { own } from "./owners.ts";

interface Request extends ToolRequest {
  model: Call;
}

/** Where tools run: in a call, or at the top of a trace. */
type Scope = Call | string;

/** A graph node's tools run in another node beside it, so they are in the scope around the node. */
function scopesOfModel(model: Call): Scope[] {
  const { owner } = model;
  return owner?.facts.tentative ? [owner, owner.above ?? traceOf(model)] : [owner ?? traceOf(model)];
}

function scopesOfTool(tool: Call): Scope[] {
  return [tool.above ?? traceOf(tool), tool.owner ?? traceOf(tool)];
}

/** The requests of the last responses that can have preceded `tool`, the latest response first. */
function recent(requests: Request[] | undefined, tool: Call): Request[] {
  const started = countWhile(requests ?? [], ({ model }) => model.start <= tool.start);
  return requests?.slice(Math.max(0, started - MAX_CANDIDATES), started).reverse() ?? [];
}

class RequestIndex {
  private readonly byId = new Map<string, Request[]>();
  private readonly byName = new Map<Scope, Map<string, Request[]>>();

  constructor(models: Call[]) {
    for (const model of models.sort(chronologically)) {
      for (const { id, name } of model.facts.requests ?? []) {
        const request: Request = { id, name, model };
        if (id !== undefined) append(this.byId, id, request);
        if (name === undefined) continue;
        for (const scope of scopesOfModel(model)) {
          const names = ensure(this.byName, scope, () => new Map<string, Request[]>());
          // One entry stands for all of a response's requests for a tool, however many run in parallel.
          if (names.get(name)?.at(-1)?.model !== model) append(names, name, request);
        }
      }
    }
  }

  /** Mock models and some providers use an id again, so the tool's name and agent and the clock must bear it out. */
  withId(tool: Call): Request | undefined {
    const requests = tool.facts.toolCallId === undefined ? undefined : this.byId.get(tool.facts.toolCallId);
    const isNamed = ({ name }: Request): boolean => tool.spans.some(({ facts }) => facts?.name === name);
    const isOwn = ({ model }: Request): boolean => model.owner === tool.owner;
    const earlier = preferring(recent(requests, tool), [isNamed, isOwn]);
    // A skewed clock can put a tool before its request.
    return earlier ?? (requests?.length === 1 ? requests.find(isNamed) : undefined);
  }

  /** The latest finished response that asked for a tool of one of its names, unless both have ids, which then differ. */
  withName(tool: Call): Request | undefined {
    const fits = ({ model, id }: Request): boolean =>
      model.end < tool.start + CLOCK_STEP && (id === undefined || tool.facts.toolCallId === undefined);
    for (const scope of scopesOfTool(tool)) {
      for (const { facts } of tool.spans) {
        const request = recent(this.byName.get(scope)?.get(facts?.name ?? ""), tool).find(fits);
        if (request) return request;
      }
    }
    return undefined;
  }
}

/** Links each tool call to the model response that asked for it: by call id, else by name, else by nesting. */
export function linkRequests(calls: Call[]): void {
  if (!calls.some(({ facts, above }) => facts.requests || above?.kind === "llm")) return;
  const index = new RequestIndex(calls.filter((call) => call.kind === "llm" && call.facts.requests));
  for (const tool of calls) {
    if (tool.kind !== "tool") continue;
    const parentModel = tool.above?.kind === "llm" ? tool.above : undefined;
    const request = index.withId(tool) ?? (parentModel ? undefined : index.withName(tool));
    const model = request?.model ?? parentModel;
    if (!model) continue;
    tool.after = [model];
    if (request?.name !== undefined && tool.spans.length > 1) tool.facts = { ...tool.facts, name: request.name };
    const besideNode =
      model.owner?.facts.tentative && model.owner.above === tool.above && tool.ownerEvidence === "ancestor";
    if (!tool.owner || besideNode) own(tool, model.owner, "request");
  }
}
