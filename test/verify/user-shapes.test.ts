import { describe, expect, test } from "vitest";
import { normalize, ShapesError } from "../../src/index.ts";
import { loadShapes } from "../../src/verify/shacl/load-shapes.ts";
import { compilePattern } from "../../src/verify/shacl/strings.ts";
import { SHAPE_PREFIXES } from "../support/arbitraries.ts";
import { findings } from "../support/graph.ts";
import { agent, tool } from "../support/spans.ts";

const onTools = (property) => `ex:A sh:targetClass mas:ToolCall ; sh:property [ ${property} ] .`;
const onName = (constraint) => onTools(`sh:path mas:name ; ${constraint}`);
const load = (turtle) => loadShapes([SHAPE_PREFIXES + turtle]);

test.each([
  [onTools("sh:path mas:sucess ; sh:in (true)"), "mas:success"],
  [onTools("sh:path mas:traceId ; sh:maxCount 0"), "okg:traceId"],
  [onTools("sh:path ex:duration ; sh:maxCount 0"), "mas:duration"],
  [onTools('sh:path "duration" ; sh:maxCount 0'), "mas:duration"],
  [onTools("sh:path (mas:executes (mas:naem mas:id)) ; sh:maxCount 0"), "mas:name"],
  [onTools("sh:path [ sh:inversePath mas:hasToolCal ] ; sh:maxCount 0"), "mas:hasToolCall"],
  [onTools("sh:path [ sh:alternativePath (mas:id ex:name) ] ; sh:maxCount 0"), "mas:name"],
  [onTools("sh:path [ sh:oneOrMorePath mas:delegatesTo ] ; sh:maxCount 0"), "okg:delegatesTo"],
  [onTools("sh:pth mas:name ; sh:maxCount 0"), "sh:path"],
  [onName("sh:disjoint ex:sessionId"), "mas:sessionId"],
  [onName("sh:not [ sh:class okg:Tool ]"), "mas:Tool"],
  [onName("sh:not [ sh:datatype xsd:strng ]"), "xsd:string"],
  [onName('sh:not [ sh:hasValue "a"^^xsd:strng ]'), "xsd:string"],
  [onName("sh:not [ sh:in (mas:Agent ex:LLMCall) ]"), "mas:LLMCall"],
  [onName("sh:not [ sh:nodeKind sh:Litteral ]"), "sh:Literal"],
  [onName("sh:severity sh:Warnign"), "sh:Warning"],
  [onName("ex:maxCount 0"), "sh:maxCount"],
  [onName("<https://www.w3.org/ns/shacl#maxcount> 0"), "sh:maxCount"],
  [onName('mas:code "mine"'), "okg:code"],
  [`${onName("sh:or (ex:Shrot)")} ex:Short sh:maxLength 1 .`, "<https://example.org/Short>"],
  [`${onName("a sh:PropertyShap")}`, "sh:PropertyShape"],
  [`${onName("sh:minCount 1")} ex:B sh:targetSubjectsOf mas:requestedBy ; sh:class mas:Tool .`, "okg:requestedBy"],
  [`${onName("sh:minCount 1")} ex:Agent a rdfs:Class ; sh:class mas:Tool .`, "mas:Agent"],
  [`${onName("sh:minCount 1")} okg:AgentShap sh:class mas:Tool .`, "okg:AgentShape"],
])("an unknown term is refused with the nearest: %s", async (turtle, nearest) => {
  const error = await load(turtle).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ShapesError);
  expect(error.message.split("; the nearest is ")[1]).toBe(nearest);
});

test.each([
  ['sh:closed "true"', /true or false/],
  ['sh:maxLength "few"', /whole number/],
  ["sh:qualifiedMaxCount 0", /needs an sh:qualifiedValueShape/],
  ['sh:pattern "a" ; sh:flags "g"', /the flags are/],
  [String.raw`sh:pattern "\\cA"`, /not supported/],
  [String.raw`sh:pattern "\\p{Lu}" ; sh:flags "i"`, /not supported with the flag i/],
  ['sh:pattern "[a"', /not closed/],
])("a parameter that would not do what it says is refused: %s", (constraint, message) =>
  expect(load(onName(constraint))).rejects.toThrow(message),
);

test("other vocabularies may annotate, and shapes may have any name", async () => {
  const turtle = `mas:Mine a sh:NodeShape ; rdfs:label "mine"@en ; ex:description "d" ; ex:owner ex:team ;
      sh:targetClass mas:Tool ; sh:node okg:Helper ; sh:severity ex:Fatal .
    okg:Helper sh:in (<urn:otel-kg:node:x> mas:Tool 1 "a") . ex:Fatal a sh:Severity .
    okg:RecordsUsageShape sh:deactivated true .`;
  await expect(load(turtle)).resolves.toBeDefined();
});

test.each([
  ["^\\p{Lu}", "", "Éa", "éA"],
  ["^.$", "", "😀", "\n"],
  ["^.$", "", "\u2028", "\r"],
  ["^.$", "s", "\n", "ab"],
  ["^\\d$", "", "٣", "a"],
  ["^\\w+$", "", "größe", "a_b"],
  ["^[\\w-_]+$", "", "a_b-c", "a.b"],
  ["\\s", "", "\t", "\u00a0"],
  ["^[\\S]$", "", "\u00a0", " "],
  ["^[a-z-[aeiou]]+$", "", "xyz", "xaz"],
  ["^a-[bc]\\-$", "", "a-b-", "ab-"],
  ["^b$", "m", "a\nb\nc", "a\rb"],
  ["a b[ ]", "x", "ab ", "a b "],
  ["a.(", "qi", "A.(", "ab("],
])("the pattern %s with flags %j matches %j and not %j", (pattern, flags, match, other) => {
  expect([match, other].map((text) => compilePattern(pattern, flags).test(text))).toEqual([true, false]);
});

describe.each(["screen", "standard"])("by the %s route", (engine) => {
  const graph = normalize([
    agent("a", "a", [0, 9]),
    tool("😀😀", "faces", [1, 2], { parent: "a" }),
    tool("wipe", "word", [3, 4], { parent: "a" }),
  ]);

  test.each([
    ['sh:and ([ sh:not [ sh:hasValue "wipe" ] ])', ["word"]],
    ["sh:and ([ sh:minLength 3 ] [ sh:datatype xsd:string ])", ["faces"]],
    ["sh:minLength 3", ["faces"]],
    ["sh:maxLength 2", ["word"]],
    ['sh:pattern "^.{4}$"', ["faces"]],
    [String.raw`sh:not [ sh:pattern "\\p{So}" ]`, ["faces"]],
    ['sh:pattern "W I P E" ; sh:flags "ix"', ["faces"]],
  ])("%s fails on %j", async (constraint, spans) => {
    const found = await findings(graph, { engine, shapes: SHAPE_PREFIXES + onName(constraint) });
    expect(found.map((finding) => finding.span_id)).toEqual(spans);
  });

  test("sh:and takes each value as the focus of its shapes", async () => {
    const shapes = `${SHAPE_PREFIXES} ex:A sh:targetClass mas:AgentCall ;
      sh:property [ sh:path mas:hasToolCall ; sh:and ([ sh:path mas:name ; sh:maxLength 2 ]) ] .`;
    expect(await findings(graph, { engine, shapes })).toMatchObject([{ span_id: "a", property: "hasToolCall" }]);
  });
});
