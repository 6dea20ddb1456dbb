/**
 * Checks that compare the values or links of several nodes, as SHACL Core cannot. None looks across sessions. Each
 * leaves a value that is missing or of the wrong type to the shapes.
 */
import { figure } from "../base/text.ts";
import type { GraphIndex } from "../graph/graph-index.ts";
import { CONTAINMENT_EDGES, isA, type Ontology, subtypesOf } from "../graph/ontology.ts";
import type { AnyNode } from "../graph/types.ts";
import type { FindingWriter } from "./findings.ts";
import type { Finding } from "./report.ts";

/** How far the clocks of two healthy machines may differ, in seconds. */
const CLOCK_SKEW = 1;

const isNumber = (value: unknown): value is number => Number.isFinite(value);

/** Visits the edges of a type whose ends are both in the graph. */
function eachEdge(index: GraphIndex, type: string, visit: (source: number, target: number) => void): void {
  const { from, to, nodes } = index;
  for (const edge of index.edgesByType.get(type) ?? []) {
    const source = from[edge] as number;
    const target = to[edge] as number;
    if (source < nodes.length && target < nodes.length) visit(source, target);
  }
}

/** Tells the nodes that `norm` wrote. It names a call otherwise than its callee, and does not join every trajectory. */
function writtenByNorm({ nodes }: GraphIndex): (position: number) => boolean {
  const sessions = new Set<unknown>();
  for (const node of nodes) if (node.unrecorded !== undefined) sessions.add(node.sessionId);
  return (position) => sessions.has(nodes[position]?.sessionId);
}

/** An execution's `hasState` edges and its Transition must agree with its initial and final State. */
export function stateLinks(index: GraphIndex, writer: FindingWriter): Finding[] {
  const found: Finding[] = [];
  const [states, transitions] = [index.targets("hasState"), index.targets("correspondsToTransition")];
  for (const [type, which, link, statesOf] of [
    ["hasInitialState", "initial", "inputTo", index.sources("inputTo")],
    ["hasFinalState", "final", "leadsTo", index.targets("leadsTo")],
  ] as const) {
    eachEdge(index, type, (execution, state) => {
      if (!states(execution).includes(state)) {
        const message = `${writer.describe(execution)} lacks the hasState edge to one of its States`;
        found.push(writer.finding("missing_state_link", execution, message, { property: "hasState" }));
      }
      for (const transition of transitions(execution)) {
        const ends = statesOf(transition);
        if (ends.length !== 1 || ends[0] === state) continue;
        const message = `${writer.describe(execution)} and its Transition differ in their ${which} State`;
        found.push(writer.finding("transition_mismatch", execution, message, { property: link }));
      }
    });
  }
  const executions = index.targets("representsExecution");
  eachEdge(index, "correspondsToTransition", (execution, transition) => {
    const represented = executions(transition);
    if (represented.length !== 1 || represented[0] === execution) return;
    const message = `${writer.describe(execution)} has a Transition that represents another execution`;
    found.push(writer.finding("transition_mismatch", execution, message, { property: "representsExecution" }));
  });
  return found;
}

/** Every Transition can be reached from a Session's initial State. A piece that cannot is reported where it starts. */
export function brokenTrajectories(index: GraphIndex, writer: FindingWriter, ontology: Ontology): Finding[] {
  const [transitionsFrom, statesAfter] = [index.targets("inputTo"), index.targets("leadsTo")];
  const reached = new Uint8Array(index.size);
  const walkFrom = (pending: number[]): void => {
    for (let state = pending.pop(); state !== undefined; state = pending.pop()) {
      if (reached[state]) continue;
      reached[state] = 1;
      for (const transition of transitionsFrom(state)) for (const next of statesAfter(transition)) pending.push(next);
    }
  };
  const starts: number[] = [];
  const sessionTypes = [...ontology.classes.keys()].filter((type) => isA(type, "Session", ontology));
  eachEdge(index, "hasInitialState", (execution, state) => {
    if (sessionTypes.includes(index.types[execution] as string)) starts.push(state);
  });
  walkFrom(starts);

  const unreached: [state: number, transition: number][] = [];
  eachEdge(index, "inputTo", (state, transition) => {
    if (!reached[state]) unreached.push([state, transition]);
  });
  if (unreached.length === 0) return [];
  const entered = new Set(
    unreached.flatMap(([state, transition]) => statesAfter(transition).filter((next) => next !== state)),
  );
  const heads = unreached.filter(([state]) => !entered.has(state));
  walkFrom(heads.map(([state]) => state));
  const inCircles = unreached.filter(([state]) => !reached[state]);
  const isOfNorm = writtenByNorm(index);
  return heads.concat(inCircles).flatMap(([, transition]) => {
    if (isOfNorm(transition)) return [];
    const represented = index.targets("representsExecution")(transition);
    const step = represented.length === 1 ? (represented[0] as number) : transition;
    const message = `${writer.describe(step)} cannot be reached from the initial State of its session`;
    return writer.finding("broken_trajectory", step, message, { property: "inputTo" });
  });
}

/** A call has the name of what it executes, and a Session or MASCall names its MAS as its application. */
export function wrongCallees(index: GraphIndex, writer: FindingWriter, ontology: Ontology): Finding[] {
  const found: Finding[] = [];
  let isOfNorm: ReturnType<typeof writtenByNorm> | undefined;
  const masTypes = [...ontology.classes.keys()].filter((type) => isA(type, "MAS", ontology));
  for (const type of subtypesOf("executes")) {
    eachEdge(index, type, (call, callee) => {
      const { name, node_type } = index.nodes[callee] as AnyNode;
      const expected = index.nodes[call]?.[masTypes.includes(node_type) ? "application" : "name"];
      if (expected === name || typeof expected !== "string" || typeof name !== "string") return;
      isOfNorm ??= writtenByNorm(index);
      if (isOfNorm(call)) return;
      const message = `${writer.describe(call)} executes ${writer.describe(callee)}`;
      found.push(writer.finding("wrong_callee", call, message, { property: type }));
    });
  }
  return found;
}

/** A total may hold tokens that are neither input nor output, but never fewer than those. */
export function lowTotals({ nodes }: GraphIndex, writer: FindingWriter): Finding[] {
  const found: Finding[] = [];
  nodes.forEach((node, position) => {
    const total = node.totalTokenCount;
    if (!isNumber(total) || total < 0) return;
    const { promptTokenCount: input, completionTokenCount: output } = node;
    if (total >= (isNumber(input) ? input : 0) + (isNumber(output) ? output : 0)) return;
    const message = `${writer.describe(position)} has a token total below its input and output tokens`;
    found.push(writer.finding("total_below_parts", position, message, { property: "totalTokenCount" }));
  });
  return found;
}

/** A call starts while what holds it runs. It may end later, as a stream does. Clocks can break this, so it only warns. */
export function callsOutsideParents(index: GraphIndex, writer: FindingWriter): Finding[] {
  const found: Finding[] = [];
  for (const type of CONTAINMENT_EDGES) {
    eachEdge(index, type, (parent, child) => {
      const { startTime: from, endTime: until } = index.nodes[parent] as AnyNode;
      const call = index.nodes[child] as AnyNode;
      const start = call.startTime;
      if (!isNumber(start) || !isNumber(from) || !isNumber(until) || until < from) return;
      const gap = Math.max(from - start, start - until);
      // A bridge takes its times from calls. A tool that an agent only asked for may run after it, once approved.
      if (gap <= CLOCK_SKEW || call.synthetic === true || (call.ownerEvidence === "request" && start > until)) return;
      const when = start < from ? `before ${writer.describe(parent)} starts` : `after ${writer.describe(parent)} ends`;
      const message = `${writer.describe(child)} starts ${figure(gap)} s ${when}`;
      found.push(writer.finding("outside_parent", child, message, { severity: "warning", property: "startTime" }));
    });
  }
  return found;
}
