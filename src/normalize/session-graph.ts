/** The graph as a projection of sessions. */
import { addCosts } from "../behaviour/cost/index.ts";
import { writeLinks } from "../behaviour/links.ts";
import type { RunCall } from "../behaviour/run.ts";
import { nodeId } from "../graph/ids.ts";
import { makeNode } from "../graph/ontology.ts";
import type { AnyKg, AnyNode, EdgeType, NodeProperties, NodeType } from "../graph/types.ts";
import { writeAdditions } from "./additions.ts";
import { artifactsOf } from "./artifacts.ts";
import { nameOf, timesOf } from "./call-properties.ts";
import type { Call } from "./calls/call.ts";
import { Catalog } from "./catalog.ts";
import { type Declarations, declarationsOf } from "./declarations.ts";
import { type DescribedSession, idOf } from "./describe.ts";
import { extentOf, type Session } from "./session.ts";
import { type Bridge, Trajectory } from "./trajectory/chain.ts";
import type { Step } from "./trajectory/states.ts";

/** The edges of each kind of call. */
const TERMS = {
  agent: { executes: "executesAgent", has: "delegatesTo", uses: undefined },
  llm: { executes: "executesLLM", has: "hasLLMCall", uses: "usesLLM" },
  tool: { executes: "executesTool", has: "hasToolCall", uses: "usesTool" },
  processing: {
    executes: "executesProcessing",
    has: "hasProcessingCall",
    uses: undefined,
  },
} as const;

const BRIDGE = "bridge";

const termsOf = (call: Call): (typeof TERMS)[keyof typeof TERMS] => TERMS[call.kind as keyof typeof TERMS];

/** Writes one session as nodes and edges. Its structural nodes go to the catalog. */
class SessionWriter {
  private readonly model: DescribedSession;
  private readonly session: Session;
  private readonly catalog: Catalog;
  private readonly graph: AnyKg;
  private readonly transitions: AnyKg["nodes"] = [];
  private readonly ids = new Map<Call | undefined, string>();
  private readonly callees = new Map<Call | undefined, string | undefined>();
  private readonly declarations: Declarations | undefined;
  private readonly mas: string | undefined;
  private readonly masCall: string;

  constructor(model: DescribedSession, catalog: Catalog, graph: AnyKg) {
    const session = model.source;
    this.model = model;
    this.session = session;
    this.catalog = catalog;
    this.graph = graph;
    this.masCall = nodeId("mascall", session.key);
    this.declarations = declarationsOf(session);
    const { application: name } = session;
    const declaration = this.declarations && { declared: true, description: this.declarations.description };
    this.mas = name === undefined ? undefined : catalog.mention("MAS", { name, ...declaration });
  }

  write(): void {
    const { node } = this.model;
    const first = this.graph.nodes.length;
    if (this.session.pricing) addCosts(this.model, this.session.pricing);
    this.add("Session", node.id, node);
    this.link("executesSession", node.id, this.mas);
    if (this.session.calls.length > 0) this.addCalls(node.id);
    if (this.declarations) this.mentionDeclared(this.declarations);
    for (const artifact of artifactsOf(this.session)) {
      this.graph.nodes.push(artifact.node);
      this.link(artifact.edge, this.ids.get(artifact.call) ?? node.id, artifact.node.id);
    }
    if (!this.session.spans.some(({ added }) => added)) return;
    const written = new Map(this.graph.nodes.slice(first).map((each) => [each.id, each]));
    const nodeOf = (call: Call | undefined): AnyNode => written.get(this.ids.get(call) ?? node.id) as AnyNode;
    writeAdditions(this.session, nodeOf, this.catalog, this.graph);
  }

  private addCalls(id: string): void {
    const { key, calls, label: sessionId, application } = this.session;
    const { described, handoffs, endsWell: success } = this.model;
    const trajectory = new Trajectory(calls);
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
      const { node: own } = described.get(call) as RunCall;
      own.id ||= idOf(call, own);
      this.ids.set(call, own.id);
      this.callees.set(call, this.mentionCallee(call));
    }
    for (const [call, step] of trajectory.steps) this.addCall(call, step);
    for (const { from, to, inferred } of handoffs) {
      const edge = {
        edge_type: "handsOffTo",
        from_id: this.ids.get(from) as string,
        to_id: this.ids.get(to) as string,
      };
      this.graph.edges.push(inferred ? { ...edge, inferred } : edge);
    }
    writeLinks(this.model.calls, this.graph.edges);
    this.addBridges(trajectory.bridges);
    for (const state of trajectory.states) {
      if (state.root === state) this.add("State", state.id, { sessionId, content: state.text?.text });
    }
    for (const transition of this.transitions) this.graph.nodes.push(transition);
  }

  private mentionCallee(call: Call): string | undefined {
    const { application } = this.session;
    const { description, provider, server } = call.facts;
    const name = nameOf(call);
    if (name === undefined) return undefined;
    if (call.kind === "llm") return this.catalog.mention("LLM", { name, provider });
    if (call.kind === "processing") return this.catalog.mention("Processing", { name });
    if (call.kind === "tool") return this.catalog.mention("Tool", { name, application, description, server });
    return this.mentionAgent(name, description);
  }

  private mentionAgent(name: string, description?: string): string {
    const listed = this.declarations?.agents.get(name);
    const [declared, declaredAs] = [listed !== undefined || undefined, listed === name ? undefined : listed];
    const agent = this.catalog.mention("Agent", {
      name,
      application: this.session.application,
      description,
      declared,
      declaredAs,
    });
    this.catalog.link("belongsToMAS", agent, this.mas);
    return agent;
  }

  private mentionDeclared({ agents, routes }: Declarations): void {
    const ids = new Map([...agents.keys()].map((name) => [name, this.mentionAgent(name)]));
    for (const [from, to] of routes) this.catalog.link("declaresRoute", ids.get(from), ids.get(to));
  }

  private addCall(call: Call, step: Step): void {
    const terms = termsOf(call);
    const id = this.ids.get(call) as string;
    const owner = this.ids.get(call.owner);
    const { node: properties } = this.model.described.get(call) as RunCall;
    const node = this.add(properties.node_type as NodeType, id, properties);
    if (!call.facts.input && step.initial.root.text) node.inputInferred = true;
    if (!call.facts.output && step.final.root.text) node.outputInferred = true;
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

  private add(type: NodeType, id: string, properties: NodeProperties): AnyNode {
    const node = makeNode(type, id, properties);
    this.graph.nodes.push(node);
    return node;
  }

  private link(edge_type: EdgeType, from_id: string | undefined, to_id: string | undefined): void {
    if (from_id !== undefined && to_id !== undefined) this.graph.edges.push({ edge_type, from_id, to_id });
  }
}

/** Appends a session to `graph`. */
export function writeSession(session: DescribedSession, catalog: Catalog, graph: AnyKg): void {
  new SessionWriter(session, catalog, graph).write();
}

/** Some sessions in the order given, and then the structure that they mention. */
export function graphOf(sessions: Iterable<DescribedSession>): AnyKg {
  const [catalog, graph] = [new Catalog(), { nodes: [], edges: [] }];
  for (const session of sessions) writeSession(session, catalog, graph);
  return catalog.complete(graph);
}
