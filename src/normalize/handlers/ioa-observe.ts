/** The AGNTCY Observe SDK. Its model spans carry the attributes of OpenLLMetry or of the GenAI conventions. */
import { isObject } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { asObject, asTexts, membersOf } from "../read/values.ts";
import { type Dialect, followsOtherConventions, type Handler, type Reading } from "./handler.ts";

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

function declaredAgents({ attributes }: Span): unknown[] {
  const nodes = asObject(attributes["gen_ai.ioa.graph"])?.nodes;
  const names = membersOf(nodes).map((node) => (isObject(node) ? (node.name ?? node.id) : node));
  return isObject(nodes) ? [...Object.keys(nodes), ...names] : names;
}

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
    graph: { description: entity.description, declaredAgents: [declaredAgents] },
    session: { success: ["execution.success"] },
  },
};
