export interface NamedQuery {
  description: string;
  sparql: string;
}

/** None reads a State, a Transition or a bridge, so those are not loaded. */
export const NAMED_QUERIES = {
  "tokens-by-agent": {
    description: "model calls and tokens of each agent, the costliest first",
    // An error, as 1 / 0 is, leaves a variable without a value.
    sparql: `SELECT ?agent (SUM(?isModel) AS ?model_calls)
  (IF(SUM(IF(BOUND(?in), 1, 0)) > 0, SUM(COALESCE(?in, 0)), 1 / 0) AS ?input_tokens)
  (IF(SUM(IF(BOUND(?out), 1, 0)) > 0, SUM(COALESCE(?out, 0)), 1 / 0) AS ?output_tokens)
WHERE {
  { ?call a mas:LLMCall . OPTIONAL { ?owner mas:hasLLMCall ?call ; mas:name ?agent } BIND (1 AS ?isModel) }
  UNION
  { ?call a mas:AgentCall ; mas:name ?agent . BIND (0 AS ?isModel) }
  OPTIONAL { ?call mas:promptTokenCount ?in FILTER (?in >= 0) }
  OPTIONAL { ?call mas:completionTokenCount ?out FILTER (?out >= 0) }
}
GROUP BY ?agent ORDER BY DESC(COALESCE(?input_tokens, 0) + COALESCE(?output_tokens, 0)) ?agent`,
  },
  "failing-tools": {
    description: "the tools that failed, how often, and with which types of error",
    sparql: `SELECT ?tool (SUM(IF(COALESCE(?success, true), 0, 1)) AS ?failed) (COUNT(?call) AS ?calls)
  (REPLACE(GROUP_CONCAT(DISTINCT COALESCE(?type, ""); SEPARATOR=" "), "^ | $| ( )", "$1") AS ?error_types)
WHERE {
  ?call a mas:ToolCall ; mas:name ?tool .
  OPTIONAL { ?call mas:success ?success }
  OPTIONAL { ?call okg:errorType ?type }
}
GROUP BY ?tool HAVING (SUM(IF(COALESCE(?success, true), 0, 1)) > 0) ORDER BY DESC(?failed) ?tool`,
  },
  "slowest-calls": {
    description: "the twenty slowest model and tool calls",
    sparql: `SELECT ?kind ?name ?milliseconds ?session ?span
WHERE {
  { ?call a mas:LLMCall BIND ("model" AS ?kind) } UNION { ?call a mas:ToolCall BIND ("tool" AS ?kind) }
  ?call mas:duration ?milliseconds ; mas:sessionId ?session ; mas:spanId ?span .
  OPTIONAL { ?call mas:name ?name }
  MINUS { ?stepTrace okg:syntheticTimes true ; mas:sessionId ?session }
}
ORDER BY DESC(?milliseconds) ?span LIMIT 20`,
  },
  "handoff-routes": {
    description: "who hands off and delegates to whom, and how often",
    sparql: `SELECT ?from ?how ?to (COUNT(*) AS ?count)
WHERE {
  { ?a okg:handsOffTo ?b BIND ("hands off" AS ?how) } UNION { ?a okg:delegatesTo ?b BIND ("delegates" AS ?how) }
  ?a mas:name ?from . ?b mas:name ?to .
}
GROUP BY ?from ?how ?to ORDER BY DESC(?count) ?from ?how ?to`,
  },
  "failure-causes": {
    description:
      "each failed call with what led to it: its agent, who that came from, and the response that asked for it",
    sparql: `SELECT ?session (MIN(?sender) AS ?came_from) ?agent ?asked_by_span ?failed ?error_type ?span
WHERE {
  ?call mas:success false ; mas:spanId ?span ; mas:sessionId ?session ; mas:startTime ?start ; a ?type .
  FILTER (?type != mas:Session)
  OPTIONAL { ?call mas:name ?failed }
  OPTIONAL { ?call okg:errorType ?error_type }
  OPTIONAL { ?call okg:requestedBy ?turn . ?turn mas:spanId ?asked_by_span }
  OPTIONAL { ?ofModel mas:hasLLMCall ?call }
  OPTIONAL { ?ofTool mas:hasToolCall ?call }
  OPTIONAL { ?ofProcessing mas:hasProcessingCall ?call }
  BIND (COALESCE(?ofModel, ?ofTool, ?ofProcessing, ?call) AS ?owner)
  OPTIONAL { ?owner a mas:AgentCall ; mas:name ?agent }
  OPTIONAL { ?before okg:handsOffTo ?owner ; mas:name ?handing }
  OPTIONAL { ?caller okg:delegatesTo ?owner ; mas:name ?delegating }
  BIND (COALESCE(?handing, ?delegating) AS ?sender)
}
GROUP BY ?call ?start ?session ?agent ?asked_by_span ?failed ?error_type ?span ORDER BY ?start ?span`,
  },
} satisfies Record<string, NamedQuery>;

export type QueryName = keyof typeof NAMED_QUERIES;
