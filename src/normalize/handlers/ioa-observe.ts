/** The AGNTCY Observe SDK. Its model spans carry the attributes of OpenLLMetry or of the GenAI conventions. */
import { dig, isObject } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { cachedByText } from "../read/cached.ts";
import { asObject, asRoutes, asText, asTexts } from "../read/values.ts";
import { type Dialect, followsOtherConventions, from, type Handler, type Reading } from "./handler.ts";

const GRAPH = "gen_ai.ioa.graph";
const OWN_MARKS = ["ioa_observe.span.kind", "ioa_observe.entity.name", "gen_ai.request.model"];

function bySuffix(suffix: string, kind: Reading["kind"]): Handler {
  const read = (span: Span): Reading | undefined => {
    const { name, attributes } = span;
    const foreign = followsOtherConventions(span) && !OWN_MARKS.some((key) => key in attributes);
    if (foreign) return undefined;
    // A model span is named after its client class, not after its model.
    if (kind === "llm") return { kind };
    const defaultName = name.slice(0, -suffix.length) || name;
    // The graph's input and output are the Python object, which says nothing of a run.
    return kind === "graph" ? { kind, input: null, output: null } : { kind, defaultName };
  };
  return { match: { suffix }, read };
}

/** Its start and end, a node that runs tools, and what a workflow lists besides its agents. */
function isNoAgent(name: string, node: unknown): boolean {
  const type = asText(dig(node, "metadata", "type"));
  if (type !== undefined) return !/agent/i.test(type);
  const code = asText(dig(node, "data")) ?? "";
  return /(^|:)(__\w+__|tools|tool_node)$/.test(name) || /^(tools|ToolNode)\(/.test(code);
}

/** Edges go by the nodes' ids, and agents by their names. */
const graphIn = cachedByText((value) => {
  const { nodes, edges } = asObject(value) ?? {};
  const names = new Map<unknown, string>();
  const agents: string[] = [];
  for (const [key, node] of typeof nodes === "object" ? Object.entries(nodes ?? {}) : []) {
    const id = asText(isObject(node) ? node.id : node) ?? (isObject(nodes) ? key : undefined);
    const name = asText(dig(node, "name")) ?? id;
    if (name === undefined || isNoAgent(name, node)) continue;
    names.set(id, name);
    agents.push(name);
  }
  return { agents, routes: asRoutes(edges)?.map((ends) => ends.map((id) => names.get(id) ?? id)) };
});

function handoffSources(span: Span): string[] {
  const linked = span.links
    .filter((link) => link.attributes["link.type"] === "agent_handoff")
    .map((link) => link.spanId);
  return [...(asTexts(span.attributes["ioa_observe.handoff.source.span_ids"]) ?? []), ...linked];
}

function ownerNames({ attributes }: Span): unknown[] | undefined {
  const names = [attributes.agent_id, attributes["ioa_observe.workflow.name"], attributes["gen_ai.agent.name"]];
  return names.some((name) => name !== undefined) ? names : undefined;
}

const entity = {
  name: ["ioa_observe.entity.name"],
  description: ["ioa_observe.entity.description"],
  input: ["ioa_observe.entity.input"],
  output: ["ioa_observe.entity.output"],
};

export const ioaObserve: Dialect = {
  name: "ioa_observe",
  handlers: [
    { match: { name: "session.start" }, read: () => ({ kind: "session" }) },
    {
      match: { name: "session.end" },
      read: ({ attributes }) => ({ kind: "session", ends: true, endedAt: attributes["session.ended_at"] }),
    },
    bySuffix(".agent", "agent"),
    bySuffix(".chat", "llm"),
    bySuffix(".tool", "tool"),
    bySuffix(".graph", "graph"),
  ],
  housekeeping: [{ name: "agent_start_event" }, { name: "agent_end_event" }],
  fields: {
    call: {
      success: ["execution.success"],
      ownerSpanId: ["ioa_observe.agent.span_id"],
      ownerTraceId: ["ioa_observe.agent.trace_id"],
      ownerNames: [ownerNames],
    },
    agent: { ...entity, handoffSpanIds: [handoffSources] },
    tool: entity,
    graph: {
      description: entity.description,
      declaredAgents: [from(GRAPH, (graph) => graphIn(graph).agents)],
      declaredRoutes: [from(GRAPH, (graph) => graphIn(graph).routes)],
    },
    session: { success: ["execution.success"] },
  },
};
