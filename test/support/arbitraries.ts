import fc from "fast-check";
import { normalize } from "../../src/index.ts";
import { agent, chat, failed, genAi, smallRun, span, tool } from "./spans.ts";

const name = fc.constantFrom("planner", "two words", 'a "quote"', "__proto__", "検索", "constructor", "<b>&\\");
const text = fc.option(fc.constantFrom("yes", "no", '{"a": 1}', "línea\n2"), { nil: undefined });
const textOrCut = fc.oneof({ arbitrary: text, weight: 4 }, { arbitrary: fc.constant('{"cut": "he'), weight: 1 });

const { agentCall } = fc.letrec((tie) => ({
  toolCall: fc.record({
    name,
    input: text,
    output: text,
    fails: fc.boolean(),
    twice: fc.boolean(),
    runs: fc.option(tie("agentCall"), { nil: undefined, freq: 2, maxDepth: 1 }),
  }),
  turn: fc.record({
    input: text,
    output: text,
    tools: fc.array(tie("toolCall"), { maxLength: 3 }),
    overlap: fc.boolean(),
  }),
  agentCall: fc.record({ name, input: text, output: text, turns: fc.array(tie("turn"), { maxLength: 2 }) }),
}));

/** Sessions of stages; the agents of a stage run in parallel. */
const script = fc.array(fc.array(fc.array(agentCall, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 3 }), {
  minLength: 1,
  maxLength: 2,
});

function play(sessions) {
  const rows = [];
  const counts = { AgentCall: 0, LLMCall: 0, ToolCall: 0, Session: sessions.length };
  let spans = 0;

  function playTool({ name, input, output, fails, twice, runs }, start, where, callId) {
    const id = `t${spans++}`;
    const end = (runs ? playAgent(runs, start + 2, { ...where, parent: id }) : start + 10) + 2;
    const attributes = { "gen_ai.tool.call.id": callId };
    counts.ToolCall++;
    if (twice) rows.push(genAi("execute_tool", name, `${id}x`, [start, end], attributes, where));
    rows.push(
      tool(name, id, [start, end], {
        ...where,
        ...(twice && { parent: `${id}x` }),
        input,
        output,
        attributes,
        ...(fails && failed()),
      }),
    );
    return end;
  }

  function playAgent({ name, input, output, turns }, start, where, attributes) {
    const id = `a${spans++}`;
    const inside = { ...where, parent: id };
    let now = start + 2;
    for (const turn of turns) {
      const model = `m${spans++}`;
      const asks = turn.tools.map((call, index) => [`${model}-${index}`, call.name]);
      rows.push(chat(model, [now, now + 20], { ...inside, input: turn.input, output: turn.output, asks }));
      counts.LLMCall++;
      const begin = now + 22;
      now = begin;
      for (const [index, call] of turn.tools.entries()) {
        now = Math.max(now, playTool(call, turn.overlap ? begin : now, inside, asks[index][0]) + 2);
      }
    }
    rows.push(agent(name, id, [start, now + 2], { ...where, input, output, attributes }));
    counts.AgentCall++;
    return now + 2;
  }

  for (const [number, stages] of sessions.entries()) {
    let now = number * 7;
    for (const [stage, agents] of stages.entries()) {
      const where = { trace: `trace-${number}-${stage}` };
      now = 5 + Math.max(...agents.map((each) => playAgent(each, now, where, { "session.id": `shop_s${number}` })));
    }
  }
  return { rows, counts };
}

/** Well-instrumented runs, with the number of each kind of call that they made. */
export const healthyRun = script.map(play);

const id = fc.constantFrom("1", "2", "3", "4", "5", "6", "7", "8");
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });

/** Spans that contradict each other in every way: cycles, missing parents, conflicts, skewed clocks, stale owners. */
export const messyRows = fc
  .array(
    fc
      .record({
        name: fc.constantFrom(
          "a.agent",
          "b.agent",
          "x.chat",
          "s.tool",
          "transfer_to_b.tool",
          "g.graph",
          "session.end",
          "GET",
        ),
        id,
        parent: maybe(id),
        trace: fc.constantFrom("t1", "t1", "t2"),
        start: fc.integer({ min: 0, max: 6 }),
        length: fc.constantFrom(0, 0.4, 1, 5, 9),
        ScopeName: fc.constantFrom("one", "other"),
        attributes: fc.record({
          "session.id": maybe(fc.constantFrom("s1", "s1", "s2")),
          "ioa_observe.agent.span_id": maybe(id),
          "ioa_observe.handoff.source.span_ids": maybe(fc.array(id, { maxLength: 2 })),
          "ioa_observe.entity.input": textOrCut,
          "ioa_observe.entity.output": textOrCut,
          "gen_ai.usage.input_tokens": maybe(fc.constantFrom(5, 10)),
          "gen_ai.completion.0.tool_calls.0.name": maybe(fc.constant("s")),
          agent_id: maybe(fc.constantFrom("a", "b")),
        }),
      })
      .map(({ name, id, start, length, attributes, ...rest }) =>
        span(name, id, [start, start + length], attributes, rest),
      ),
    { maxLength: 14, size: "max" },
  )
  .map((rows) => [...rows, agent("anchor", "anchor", [0, 1], { trace: "t3" })]);

const oddValue = fc.oneof(
  fc.constantFrom(
    null,
    "",
    "text",
    true,
    -1,
    0,
    1.5,
    1e-7,
    1e21,
    0.1 + 0.2,
    Number.NaN,
    Number.MAX_VALUE,
    "\ud800",
    "a b",
  ),
  fc.constantFrom([], ["a", "b"], ["a", "a"], [1, "1"], { nested: 1 }, { toString: 1, valueOf: 1 }, [[1]]),
  fc.double(),
);
const key = fc.constantFrom(
  ...[
    "id",
    "node_type",
    "name",
    "sessionId",
    "startTime",
    "endTime",
    "duration",
    "success",
    "promptTokenCount",
    "content",
  ],
  ...[
    "application",
    "modelUnrecorded",
    "orphanSpanIds",
    "temperature",
    "executes",
    "hasInitialState",
    "odd key",
    "toString",
  ],
);
const type = fc.constantFrom("LLMCall", "Agent", "State", "Session", "ExecutionElement", "Capability", "Odd Type");
const edgeType = fc.constantFrom(
  "executesLLM",
  "delegatesTo",
  "hasInitialState",
  "hasAgentCall",
  "hasMASCall",
  "name",
  "odd edge",
);
const pick = (list, index) => list[index % list.length];

const fault = fc.oneof(
  fc.tuple(fc.nat(), key, oddValue).map(
    ([at, key, value]) =>
      (graph) =>
        Object.assign(pick(graph.nodes, at), { [key]: value }),
  ),
  fc.tuple(fc.nat(), key).map(
    ([at, key]) =>
      (graph) =>
        delete pick(graph.nodes, at)[key],
  ),
  fc.tuple(fc.nat(), type).map(
    ([at, type]) =>
      (graph) =>
        Object.assign(pick(graph.nodes, at), { node_type: type }),
  ),
  fc.tuple(fc.nat(), fc.nat()).map(
    ([a, b]) =>
      (graph) =>
        Object.assign(pick(graph.nodes, a), { id: pick(graph.nodes, b).id }),
  ),
  fc.nat().map((at) => (graph) => graph.nodes.splice(at % graph.nodes.length, 1)),
  fc.nat().map((at) => (graph) => graph.edges.splice(at % graph.edges.length, 1)),
  fc.nat().map((at) => (graph) => graph.edges.push({ ...pick(graph.edges, at) })),
  fc.tuple(edgeType, fc.nat(), fc.nat()).map(
    ([edge_type, a, b]) =>
      (graph) =>
        graph.edges.push({ edge_type, from_id: pick(graph.nodes, a).id, to_id: pick(graph.nodes, b).id }),
  ),
);

/** A healthy graph after some arbitrary faults. */
export const damagedGraph = fc.array(fault, { minLength: 1, maxLength: 12 }).map((faults) => {
  const { nodes, edges } = normalize(smallRun());
  for (const apply of faults) apply({ nodes, edges });
  return { nodes, edges };
});

export const SHAPE_PREFIXES = `
@prefix mas: <https://ioc-project.github.io/scope-ontology/mas#> .
@prefix okg: <urn:otel-kg:term:> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix ex: <https://example.org/> .
`;

const words = (list) => fc.constantFrom(...list.split("|").map((item) => item.trim()));
const path =
  words(`mas:name | mas:duration | mas:promptTokenCount | mas:startTime | mas:success | mas:executes | rdf:type
  | okg:traceId | okg:phase | mas:hasLLMCall | [ sh:inversePath mas:hasLLMCall ] | (mas:executes mas:name)
  | (mas:name [ sh:inversePath mas:name ]) | (rdf:type rdfs:subClassOf) | (mas:hasLLMCall mas:executes rdf:type)
  | [ sh:alternativePath (mas:name mas:id) ] | [ sh:zeroOrMorePath mas:leadsTo ] | mas:belongsToMASCall`);
const valueConstraint =
  words(`sh:datatype xsd:string | sh:datatype xsd:double | sh:datatype xsd:integer | sh:class mas:Capability
  | sh:class mas:LLMCall | sh:minInclusive 10 | sh:maxInclusive 25.0 | sh:minExclusive 0.3 | sh:maxExclusive 1e2
  | sh:maxInclusive "z" | sh:minLength 7 | sh:maxLength 6 | sh:pattern "^g" | sh:pattern "^G" ; sh:flags "i"
  | sh:in ("gpt-4o" 10 true mas:LLMCall) | sh:hasValue "planner" | sh:hasValue true | sh:nodeKind sh:IRI
  | sh:node [ sh:property [ sh:path mas:name ; sh:minLength 7 ] ] | sh:not [ sh:class mas:LLM ]
  | sh:or ([ sh:class mas:Tool ] [ sh:datatype xsd:string ]) | sh:xone ([ sh:class mas:Element ] [ sh:class mas:LLM ])
  | sh:and ([ sh:nodeKind sh:IRI ]) | sh:pattern "^\\\\w+$" | sh:disjoint mas:sessionId | sh:equals mas:name | sh:deactivated true
  | sh:closed true ; sh:ignoredProperties (rdf:type mas:id mas:layer mas:name) | sh:severity sh:Warning`);
const pathConstraint =
  words(`sh:minCount 1 | sh:minCount 2 | sh:maxCount 0 | sh:maxCount 1 | sh:lessThanOrEquals mas:duration
  | sh:lessThan mas:endTime | sh:qualifiedValueShape [ sh:class mas:LLMCall ] ; sh:qualifiedMinCount 2`);
const target =
  words(`sh:targetClass mas:LLMCall | sh:targetClass mas:ExecutionElement | sh:targetClass mas:Agent, mas:Capability
  | sh:targetSubjectsOf mas:hasLLMCall | sh:targetObjectsOf mas:executes | sh:targetObjectsOf mas:name
  | sh:targetNode <urn:otel-kg:node:absent>`);
const constraints = (arbitrary) =>
  fc
    .uniqueArray(arbitrary, { minLength: 1, maxLength: 2, selector: (each) => each.split(" ")[0] })
    .map((all) => all.join(" ; "));
const propertyShape = fc
  .tuple(path, constraints(fc.oneof(valueConstraint, pathConstraint)))
  .map(([to, rest]) => `sh:path ${to} ; ${rest}`);
const body = fc.oneof(
  constraints(valueConstraint),
  propertyShape,
  fc.array(propertyShape, { minLength: 1, maxLength: 3 }).map((all) => `sh:property [ ${all.join(" ], [ ")} ]`),
  fc.tuple(propertyShape, propertyShape).map(([a, b]) => `sh:or ([ ${a} ] [ ${b} ])`),
);

/** Turtle with SHACL Core shapes, of which the screen knows some and not others. */
export const userShapes = fc
  .array(fc.tuple(target, body), { minLength: 1, maxLength: 4 })
  .map((shapes) => SHAPE_PREFIXES + shapes.map((parts, index) => `ex:Shape${index} ${parts.join(" ; ")} .`).join("\n"));
