import { nodeId } from "../graph/ids.ts";
import { makeNode } from "../graph/ontology.ts";
import type { EdgeType, Kg, NodeProperties, NodeType } from "../graph/types.ts";
import { nameOf, propertiesOf, timesOf } from "./call-properties.ts";
import type { Call } from "./calls/call.ts";
import { findHandoffs } from "./calls/handoffs.ts";
import type { Catalog } from "./catalog.ts";
import { endsInFailure } from "./ending.ts";
import { extentOf, type Session } from "./session.ts";
import { defectsOf } from "./session-defects.ts";
import { type Bridge, Trajectory } from "./trajectory/chain.ts";
import type { Step } from "./trajectory/states.ts";

/** The ontology's names for each kind of call follow from the class of what it calls. */
const TERMS = {
  agent: { callee: "Agent", call: "AgentCall", executes: "executesAgent", has: "delegatesTo", uses: undefined },
  llm: { callee: "LLM", call: "LLMCall", executes: "executesLLM", has: "hasLLMCall", uses: "usesLLM" },
  tool: { callee: "Tool", call: "ToolCall", executes: "executesTool", has: "hasToolCall", uses: "usesTool" },
  processing: {
    callee: "Processing",
    call: "ProcessingCall",
    executes: "executesProcessing",
    has: "hasProcessingCall",
    uses: undefined,
  },
} as const;

const BRIDGE = "bridge";

const termsOf = (call: Call): (typeof TERMS)[keyof typeof TERMS] => TERMS[call.kind as keyof typeof TERMS];

/** Writes one session as nodes and edges. Its structural nodes go to the catalog. */
class SessionWriter {
  private readonly session: Session;
  private readonly catalog: Catalog;
  private readonly graph: Kg;
  private readonly transitions: Kg["nodes"] = [];
  private readonly ids = new Map<Call | undefined, string>();
  private readonly callees = new Map<Call | undefined, string | undefined>();
  private readonly declared: Set<string>;
  private readonly mas: string | undefined;
  private readonly masCall: string;

  constructor(session: Session, catalog: Catalog, graph: Kg) {
    this.session = session;
    this.catalog = catalog;
    this.graph = graph;
    this.masCall = nodeId("mascall", session.key);
    const graphs = session.markers.flatMap(({ facts }) => (facts?.kind === "graph" ? [facts] : []));
    this.declared = new Set(graphs.flatMap((facts) => facts.declaredAgents ?? []));
    const { application: name } = session;
    const declaration = graphs.length > 0 ? { declared: true, description: graphs[0]?.description } : {};
    this.mas = name === undefined ? undefined : catalog.mention("MAS", { name, ...declaration });
  }

  write(): void {
    const { key, calls, label: sessionId, application } = this.session;
    const trajectory = calls.length > 0 ? new Trajectory(calls) : undefined;
    const success = trajectory?.last.facts.outcome.success;
    const id = nodeId("session", key);
    this.add("Session", id, this.sessionProperties(success));
    this.link("executesSession", id, this.mas);
    if (!trajectory) return;

    this.add("MASCall", this.masCall, {
      name: application,
      sessionId,
      application,
      ...timesOf(extentOf(calls)),
      success,
    });
    this.link("hasMASCall", id, this.masCall);
    this.link("executesMAS", this.masCall, this.mas);
    this.addStep(id, `${key}-session`, trajectory.whole);
    this.addStep(this.masCall, `${key}-mas`, trajectory.whole);
    for (const call of calls) {
      this.ids.set(call, nodeId(termsOf(call).call.toLowerCase(), call.key));
      this.callees.set(call, this.mentionCallee(call));
    }
    for (const [call, step] of trajectory.steps) this.addCall(call, step);
    for (const { from, to, inferred } of findHandoffs(calls)) {
      const edge = {
        edge_type: "handsOffTo",
        from_id: this.ids.get(from) as string,
        to_id: this.ids.get(to) as string,
      };
      this.graph.edges.push(inferred ? { ...edge, inferred } : edge);
    }
    this.addBridges(trajectory.bridges);
    for (const state of trajectory.states) {
      if (state.root === state) this.add("State", state.id, { sessionId, content: state.text?.text });
    }
    for (const transition of this.transitions) this.graph.nodes.push(transition);
  }

  private sessionProperties(lastCallSucceeded: boolean | undefined): NodeProperties {
    const { label, application, markers } = this.session;
    const own = markers.filter(({ facts }) => facts?.kind === "session");
    const [first] = own.length > 0 || this.session.calls.length > 0 ? own : markers;
    return {
      name: label,
      sessionId: label,
      application,
      ...this.session.labels,
      ...timesOf(this.session),
      traceId: first?.traceId,
      spanId: first?.spanId,
      spanIds: own.length > 1 ? own.map((span) => span.spanId) : undefined,
      success: this.session.labels.success ?? (endsInFailure(this.session) ? false : lastCallSucceeded),
      handoffTools: this.session.handoffTools.length > 0 ? this.session.handoffTools : undefined,
      ...defectsOf(this.session),
    };
  }

  private mentionCallee(call: Call): string | undefined {
    const { application } = this.session;
    const { description, provider } = call.facts;
    const name = nameOf(call);
    if (name === undefined) return undefined;
    if (call.kind === "llm") return this.catalog.mention("LLM", { name, provider });
    if (call.kind === "processing") return this.catalog.mention("Processing", { name });
    if (call.kind === "tool") return this.catalog.mention("Tool", { name, application, description });
    const agent = this.catalog.mention("Agent", {
      name,
      application,
      description,
      declared: this.declared.has(name) || undefined,
    });
    this.catalog.link("belongsToMAS", agent, this.mas);
    return agent;
  }

  private addCall(call: Call, step: Step): void {
    const terms = termsOf(call);
    const id = this.ids.get(call) as string;
    const owner = this.ids.get(call.owner);
    const properties = propertiesOf(call, this.session.label);
    if (!call.facts.input && step.initial.root.text) properties.inputInferred = true;
    if (!call.facts.output && step.final.root.text) properties.outputInferred = true;
    this.add(terms.call, id, properties);
    this.link(terms.executes, id, this.callees.get(call));
    if (call.kind === "agent") this.link("hasAgentCall", this.masCall, id);
    else if (!owner) this.link("hasDirectCall", this.masCall, id);
    this.link(terms.has, call.kind === "processing" ? (owner ?? this.masCall) : owner, id);
    if (terms.uses) this.catalog.link(terms.uses, this.callees.get(call.owner), this.callees.get(call));
    if (call.kind === "tool") this.link("requestedBy", id, this.ids.get(call.after[0]));
    this.addStep(id, call.key, step);
  }

  private addBridges(bridges: Bridge[]): void {
    if (bridges.length === 0) return;
    const processing = this.catalog.mention("Processing", { name: BRIDGE, synthetic: true });
    for (const bridge of bridges) {
      const id = nodeId(BRIDGE, bridge.key);
      const { startTime, endTime, duration } = timesOf(bridge);
      this.add("ProcessingCall", id, {
        name: BRIDGE,
        sessionId: this.session.label,
        startTime,
        endTime,
        duration,
        synthetic: true,
      });
      this.link("executesProcessing", id, processing);
      this.link("hasProcessingCall", this.ids.get(bridge.owner) ?? this.masCall, id);
      this.addStep(id, bridge.key, bridge);
    }
  }

  private addStep(execution: string, key: string, step: Step): void {
    const [initial, final] = [step.initial.root.id, step.final.root.id];
    const transition = nodeId("transition", key);
    this.transitions.push(makeNode("Transition", transition, { sessionId: this.session.label }));
    this.link("hasInitialState", execution, initial);
    this.link("hasFinalState", execution, final);
    this.link("hasState", execution, initial);
    if (final !== initial) this.link("hasState", execution, final);
    this.link("correspondsToTransition", execution, transition);
    this.link("representsExecution", transition, execution);
    this.link("inputTo", initial, transition);
    this.link("leadsTo", transition, final);
  }

  private add(type: NodeType, id: string, properties: NodeProperties): void {
    this.graph.nodes.push(makeNode(type, id, properties));
  }

  private link(edge_type: EdgeType, from_id: string | undefined, to_id: string | undefined): void {
    if (from_id !== undefined && to_id !== undefined) this.graph.edges.push({ edge_type, from_id, to_id });
  }
}

/** Appends a session to `graph`. */
export function writeSession(session: Session, catalog: Catalog, graph: Kg): void {
  new SessionWriter(session, catalog, graph).write();
}
