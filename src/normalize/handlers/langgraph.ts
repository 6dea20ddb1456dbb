/** LangGraph has no agent spans, under any instrumentation. The graph nodes that call a model are its agents. */
import type { Span } from "../../spans/span.ts";
import { asObject, asText } from "../read/values.ts";
import { type Dialect, type Handler, type Reading, WRAPPER } from "./handler.ts";

/** What the prebuilt agents call their nodes. */
const GENERIC_NODES = /^(agent|model|call_model|model_request|tools|generate_structured_response)$/;

/** A node's input and output are the whole graph's state, so its States come from its calls instead. */
export function graphNode(name: string): Reading {
  return { kind: "agent", name, tentative: true, genericName: GENERIC_NODES.test(name), holdsGraphState: true };
}

/** All spans below a node carry its name. The node's own span is the one that is also called that. */
function stepOf(name: string, node: string | undefined, isAgent = false): Reading | undefined {
  if (node === name) return graphNode(node);
  // Python's instrumentations take any step with "agent" in its name for an agent.
  return node !== undefined && !isAgent ? WRAPPER : undefined;
}

function fromOpenInference({ name, attributes }: Span): Reading | undefined {
  const kind = attributes["openinference.span.kind"];
  if (kind !== "CHAIN" && kind !== "AGENT") return undefined;
  return stepOf(name, asText(asObject(attributes.metadata)?.langgraph_node), attributes["agent.name"] !== undefined);
}

/** For instrumentations that give each key of the metadata an attribute. */
function byAttribute(attribute: string, kindKey: string): Handler {
  const read = ({ name, attributes }: Span): Reading | undefined =>
    /^(chain|span|agent)$/.test(asText(attributes[kindKey]) ?? "")
      ? stepOf(name, asText(attributes[attribute]))
      : undefined;
  return { match: { attribute }, read };
}

function fromOpenLLMetry({ attributes }: Span): Reading | undefined {
  const node = asText(attributes["traceloop.association.properties.langgraph_node"]);
  const isNode =
    attributes["traceloop.span.kind"] === "task" && node !== undefined && node === attributes["traceloop.entity.name"];
  return isNode && attributes["ioa_observe.agent.span_id"] === undefined ? graphNode(node) : undefined;
}

export const langGraph: Dialect = {
  name: "langgraph",
  handlers: [
    { match: { attribute: "metadata" }, read: fromOpenInference },
    { match: { attribute: "traceloop.association.properties.langgraph_node" }, read: fromOpenLLMetry },
    byAttribute("langsmith.metadata.langgraph_node", "langsmith.span.kind"),
    byAttribute("langfuse.observation.metadata.langgraph_node", "langfuse.observation.type"),
  ],
  notProvider: /^langgraph$/,
  wrapperNames: /^(LangGraph|Pregel|CompiledStateGraph)$/i,
  // It throws to pause for a person, and to route from a subgraph to its parent. Python prints only their arguments.
  interruptions:
    /^(?:(?:GraphInterrupt|NodeInterrupt|ParentCommand)\b|[([]Interrupt\(|Command\((?:graph|update|goto)=)/,
};
