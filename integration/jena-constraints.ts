/** Shapes for the comparison with Apache Jena, each without its subject. Of a pair, Jena gets the second. */
import { sparql } from "../test/support/sparql-shapes.ts";

const on = (type, query) => `sh:targetClass mas:${type} ; ${sparql(query)}`;
/**
 * Jena 4.5 leaves `$PATH` a free variable unless the path is one predicate, so there it gets `written`. It runs a
 * property shape's query once for each value of the path, not for each focus node, so each case here returns those values.
 */
const along = (type, path, query, written = "$PATH") =>
  [query, query.split("$PATH").join(written)].map(
    (text) => `sh:targetClass mas:${type} ; sh:property [ sh:path ${path} ; ${sparql(text)} ]`,
  );
const VALUES = "SELECT $this ?value { $this $PATH ?value }";

export const CONSTRAINTS = [
  on("State", "SELECT $this { FILTER NOT EXISTS { $this mas:content ?text } }"),
  on("Agent", "SELECT $this { FILTER NOT EXISTS { $this mas:belongsToMAS/a mas:MAS } }"),
  on("Agent", "SELECT $this { FILTER NOT EXISTS { ?call mas:executesAgent $this ; mas:hasToolCall [] } }"),
  on("LLMCall", "SELECT $this ?value { $this mas:promptTokenCount ?value FILTER (?value > 15) }"),
  on("LLMCall", "SELECT $this { OPTIONAL { $this mas:temperature ?t } FILTER (!BOUND(?t)) }"),
  on(
    "LLMCall",
    `SELECT $this ?value { $this mas:totalTokenCount ?all ; mas:promptTokenCount ?in ; mas:completionTokenCount ?out
       BIND (?all - ?in - ?out - 1 AS ?value) }`,
  ),
  on("LLMCall", "SELECT $this (?n / 2 * 4 AS ?value) { $this mas:promptTokenCount ?n }"),
  on("ToolCall", "SELECT $this ?value { $this okg:requestedBy/mas:executes/mas:name ?value }"),
  on(
    "ToolCall",
    `SELECT $this ?value { ?agent mas:hasToolCall $this, ?value . $this mas:startTime ?a . ?value mas:startTime ?b
       FILTER (?b > ?a && ?value != $this) }`,
  ),
  on("ToolCall", "SELECT $this ?value { $this mas:name ?name . ?value mas:name ?name FILTER (?value != $this) }"),
  on(
    "ToolCall",
    "SELECT $this ?value { $this mas:hasInitialState [ mas:content ?value ] FILTER REGEX(?value, '\\\\\\\\d') }",
  ),
  on(
    "AgentCall",
    `SELECT $this ?value ?path { { $this mas:hasToolCall ?value BIND (mas:hasToolCall AS ?path) }
       UNION { ?value okg:handsOffTo $this } }`,
  ),
  on(
    "AgentCall",
    "SELECT $this (COUNT(?m) AS ?value) { $this mas:hasLLMCall ?m } GROUP BY $this HAVING (COUNT(?m) > 1)",
  ),
  on(
    "AgentCall",
    `SELECT $this ?value { { SELECT $this (SUM(?n) AS ?value) { $this mas:hasLLMCall/mas:promptTokenCount ?n } GROUP BY $this }
       FILTER (?value > 20) }`,
  ),
  on(
    "AgentCall",
    `SELECT $this ?value { { SELECT $this (COUNT(?t) AS ?value) { $this mas:name ?n OPTIONAL { $this mas:hasToolCall ?t } }
       GROUP BY $this } }`,
  ),
  on("AgentCall", "SELECT $this ?value { $this mas:hasLLMCall ?value } ORDER BY DESC(STR(?value)) LIMIT 1"),
  on(
    "AgentCall",
    `SELECT $this ?value { $this mas:hasLLMCall ?value FILTER NOT EXISTS { $this mas:hasToolCall ?t
       FILTER NOT EXISTS { ?t okg:requestedBy ?value } } }`,
  ),
  on(
    "AgentCall",
    `SELECT $this ?value { $this mas:hasLLMCall ?m OPTIONAL { ?t okg:requestedBy ?m OPTIONAL { ?t mas:name ?n } }
       ?m mas:name ?model BIND (CONCAT(STR(?model), '/', COALESCE(?n, '-')) AS ?value) }`,
  ),
  on("AgentCall", "SELECT $this ?value { $this (okg:delegatesTo|okg:handsOffTo)+ ?value }"),
  on("AgentCall", "SELECT $this ?value { $this okg:delegatesTo*/mas:hasToolCall? ?value }"),
  on("AgentCall", "SELECT $this ?value { $this mas:belongsToMASCall/^mas:hasMASCall ?value }"),
  on("AgentCall", "SELECT $this (EXISTS { $this mas:hasToolCall [] } AS ?value) { }"),
  on("Capability", "SELECT $this ?value { $this a/rdfs:subClassOf* ?value }"),
  on("ExecutionElement", "SELECT $this { $this a mas:ExecutionElement }"),
  on("ExecutionElement", "SELECT $this { $this mas:startTime ?a ; mas:endTime ?b FILTER (?b - ?a > 0.05) }"),
  on("Session", "SELECT $this ?value { $this mas:hasInitialState/(mas:inputTo/mas:leadsTo)+ ?value }"),
  on(
    "Session",
    "SELECT $this (COUNT(DISTINCT ?c) AS ?value) { $this mas:sessionId ?s . ?c mas:sessionId ?s ; okg:callKind ?k } GROUP BY $this",
  ),
  on("Tool", "SELECT $this ?value ?path { ?value ?path $this }"),
  on("MAS", "SELECT $this ?value { $this !(a|mas:id) ?value }"),
  on("Element", "SELECT $this { { BIND ($this AS ?x) } FILTER (STRENDS(STR(?x), 'a')) }"),
  along("AgentCall", "mas:hasLLMCall", VALUES),
  along("AgentCall", "(mas:hasToolCall mas:executes mas:name)", VALUES, "mas:hasToolCall/mas:executes/mas:name"),
  along("LLM", "[ sh:inversePath mas:usesCapability ]", VALUES, "^mas:usesCapability"),
  along(
    "MASCall",
    "[ sh:oneOrMorePath [ sh:alternativePath (mas:hasAgentCall mas:hasToolCall) ] ]",
    VALUES,
    "(mas:hasAgentCall|mas:hasToolCall)+",
  ),
  along("AgentCall", "[ sh:zeroOrOnePath okg:handsOffTo ]", VALUES, "okg:handsOffTo?"),
  along(
    "AgentCall",
    "mas:hasLLMCall",
    "SELECT $this ?value { $this $PATH ?value FILTER NOT EXISTS { [] okg:requestedBy ?value } }",
  ),
  `sh:targetSubjectsOf okg:requestedBy ; sh:severity sh:Warning ; ${sparql("SELECT $this { $this mas:success true }")}`,
  `sh:targetObjectsOf mas:executes ; ${sparql("SELECT $this ?value { $this mas:name ?value }")}`,
  `sh:targetObjectsOf mas:name ; ${sparql("SELECT $this { FILTER (STRLEN($this) < 7) }")}`,
  `sh:targetNode mas:ToolCall ; ${sparql("SELECT $this ?value { ?value a $this }")}`,
  `sh:targetClass mas:Tool ; sh:deactivated true ; ${sparql("SELECT $this { }")}`,
  `sh:targetClass mas:AgentCall ;
     sh:property [ sh:path mas:hasToolCall ; sh:property [ sh:path mas:name ; ${sparql(VALUES)} ] ]`,
];
