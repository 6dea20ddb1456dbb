export interface NamedQuery {
  description: string;
  sparql: string;
}

/** The sum of a variable, or no value where no row has one. An error, as 1 / 0 is, leaves a variable without a value. */
const known = (name: string): string => `IF(SUM(IF(BOUND(?${name}), 1, 0)) > 0, SUM(COALESCE(?${name}, 0)), 1 / 0)`;

/** The agent of each agent call, and of each call that one owns. In a sub-select it is worked out once, and not for each row. */
const AGENT_OF_CALL = `OPTIONAL {
    SELECT ?call ?agent
    WHERE {
      { ?call mas:executesAgent ?callee }
      UNION { ?owner mas:executesAgent ?callee . ?owner mas:hasLLMCall|mas:hasToolCall|mas:hasProcessingCall ?call }
      ?callee mas:name ?agent
    }
  }`;

/** Whole nano-dollars add up to the same in any order. */
const COST_OF_CALL = `OPTIONAL { ?call okg:cost ?dollars BIND (ROUND(?dollars * 1e9) AS ?nanos) }
  OPTIONAL { ?call okg:costUnknown ?unknown }`;

const COST_COLUMNS = `(${known("nanos")} / 1e9 AS ?cost_usd) (SUM(IF(BOUND(?unknown), 1, 0)) AS ?unpriced_calls)`;

/** None reads a State, a Transition or a bridge, or has a variable predicate, so only the terms that it names are loaded. */
export const NAMED_QUERIES = {
  "tokens-by-agent": {
    description: "model calls and tokens of each agent, the costliest first",
    sparql: `SELECT ?agent (SUM(?isModel) AS ?model_calls)
  (${known("in")} AS ?input_tokens)
  (${known("out")} AS ?output_tokens)
WHERE {
  { ?call a mas:LLMCall BIND (1 AS ?isModel) } UNION { ?call a mas:AgentCall BIND (0 AS ?isModel) }
  ${AGENT_OF_CALL}
  OPTIONAL { ?call mas:promptTokenCount ?in FILTER (?in >= 0) }
  OPTIONAL { ?call mas:completionTokenCount ?out FILTER (?out >= 0) }
}
GROUP BY ?agent ORDER BY DESC(COALESCE(?input_tokens, 0) + COALESCE(?output_tokens, 0)) ?agent`,
  },
  "cost-by-agent": {
    description: "what each agent spent on each model in US dollars, and how many calls have no known cost",
    sparql: `SELECT ?agent ?model (COUNT(*) AS ?calls)
  ${COST_COLUMNS}
WHERE {
  { ?call okg:cost ?any } UNION { ?call okg:costUnknown true }
  ${COST_OF_CALL}
  ${AGENT_OF_CALL}
  OPTIONAL { ?call okg:requestModel ?requested }
  OPTIONAL { ?call okg:responseModel ?answering }
  BIND (COALESCE(?requested, ?answering) AS ?model)
}
GROUP BY ?agent ?model ORDER BY DESC(?cost_usd) ?agent ?model`,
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
  {
    ?a okg:handsOffTo ?b
    OPTIONAL { ?a okg:inferredHandoffTo ?b BIND ("hands off (inferred)" AS ?inferred) }
    BIND (COALESCE(?inferred, "hands off") AS ?how)
  }
  UNION { ?a okg:delegatesTo ?b BIND ("delegates" AS ?how) }
  ?a mas:name ?from . ?b mas:name ?to .
}
GROUP BY ?from ?how ?to ORDER BY DESC(?count) ?from ?how ?to`,
  },
  "failure-causes": {
    description: "each failure at its origin, with who asked for the call, and how far the failure was passed up",
    sparql: `SELECT ?session (MIN(?sender) AS ?came_from) ?agent ?asked_by_span ?failed ?error_type ?span
  (COUNT(DISTINCT ?reached) - 1 AS ?passed_up) (SUM(IF(?role = "recovered", 1, 0)) > 0 AS ?recovered)
WHERE {
  ?call okg:failureRole ?own ; mas:spanId ?span ; mas:sessionId ?session ; mas:startTime ?start .
  MINUS { ?call okg:causedBy ?cause }
  ?reached okg:causedBy* ?call ; okg:failureRole ?role .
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
  "unsourced-arguments": {
    description: "the identifiers in tool arguments that stand nowhere earlier, and those that cannot be traced",
    sparql: `SELECT ?session ?tool ?argument ?source ?failed ?span
WHERE {
  { ?call okg:unsourcedArguments ?argument BIND ("none" AS ?source) }
  UNION { ?call okg:untracedArguments ?argument BIND ("cannot be told" AS ?source) }
  ?call mas:name ?tool ; mas:sessionId ?session ; mas:spanId ?span ; mas:startTime ?start .
  OPTIONAL { ?call mas:success ?success BIND (!?success AS ?failed) }
}
ORDER BY DESC(?source) ?start ?span ?argument`,
  },
  "retrieved-documents": {
    description: "the documents that were retrieved, the most frequent first",
    sparql: `SELECT ?document (COUNT(*) AS ?retrievals) (MIN(?rank) AS ?best_rank)
  (IF(SUM(IF(BOUND(?score), 1, 0)) > 0, MAX(COALESCE(?score, -1e308)), 1 / 0) AS ?best_score)
WHERE {
  ?found a okg:RetrievedDocument ; okg:rank ?rank .
  OPTIONAL { ?found okg:documentId ?document }
  OPTIONAL { ?found okg:score ?score }
}
GROUP BY ?document ORDER BY DESC(?retrievals) ?best_rank ?document`,
  },
  "unused-tools": {
    description: "the tools that an agent was offered, and never asked for or ran",
    sparql: `SELECT ?agent ?tool (SUM(?isOffer) AS ?offered)
WHERE {
  {
    { ?call okg:offeredTools ?tool BIND (1 AS ?isOffer) }
    UNION { ?call okg:requestedTools ?tool BIND (0 AS ?isOffer) }
    UNION { ?call a mas:ToolCall ; mas:name|okg:otherNames ?tool BIND (0 AS ?isOffer) }
    ${AGENT_OF_CALL}
  }
  UNION {
    ?run okg:handoffTools ?tool ; mas:hasMASCall ?masCall .
    ?masCall mas:hasAgentCall ?sender .
    ?sender okg:handsOffTo ?receiver ; mas:name ?agent .
    BIND (0 AS ?isOffer)
  }
}
GROUP BY ?agent ?tool HAVING (MIN(?isOffer) = 1) ORDER BY ?agent ?tool`,
  },
  "unused-declarations": {
    description: "the agents and routes that an application declares, and that no session used",
    sparql: `SELECT ?application ?kind ?agent ?to
WHERE {
  {
    ?declared a mas:Agent ; mas:declared true ; mas:name ?agent ; okg:application ?application .
    MINUS { ?call mas:executesAgent ?declared }
    MINUS { ?other okg:declaredAs ?agent ; okg:application ?application }
    BIND ("agent" AS ?kind)
  }
  UNION {
    {
      SELECT ?application ?agent ?to
      WHERE {
        { ?first okg:declaresRoute ?second BIND (0 AS ?isTaken) }
        UNION {
          { ?a okg:handsOffTo ?b } UNION { ?a okg:delegatesTo ?b }
          ?a mas:executesAgent ?first . ?b mas:executesAgent ?second .
          BIND (1 AS ?isTaken)
        }
        ?first mas:name ?firstName ; okg:application ?application . ?second mas:name ?secondName .
        OPTIONAL { ?first okg:declaredAs ?firstAs }
        OPTIONAL { ?second okg:declaredAs ?secondAs }
        BIND (COALESCE(?firstAs, ?firstName) AS ?agent)
        BIND (COALESCE(?secondAs, ?secondName) AS ?to)
      }
      GROUP BY ?application ?agent ?to HAVING (MAX(?isTaken) = 0)
    }
    BIND ("route" AS ?kind)
  }
}
ORDER BY ?application ?kind ?agent ?to`,
  },
  "daily-trends": {
    description: "sessions, failures, tokens and cost for each day in UTC, by when each session or call started",
    sparql: `SELECT ?day
  (SUM(IF(?type = mas:Session, 1, 0)) AS ?sessions)
  (SUM(IF(?type = mas:Session, ?failure, 0)) AS ?failed_sessions)
  (SUM(IF(?type = mas:LLMCall, 1, 0)) AS ?model_calls)
  (SUM(IF(?type = mas:ToolCall, 1, 0)) AS ?tool_calls)
  (SUM(IF(?type = mas:ToolCall, ?failure, 0)) AS ?failed_tool_calls)
  (${known("count")} AS ?tokens)
  ${COST_COLUMNS}
WHERE {
  ?call prov:startedAtTime ?start ; a ?type .
  OPTIONAL { ?call mas:success ?success }
  OPTIONAL { ?call mas:totalTokenCount ?count }
  ${COST_OF_CALL}
  BIND (IF(COALESCE(?success, true), 0, 1) AS ?failure)
  BIND (SUBSTR(STR(?start), 1, 10) AS ?day)
}
GROUP BY ?day ORDER BY ?day`,
  },
} satisfies Record<string, NamedQuery>;

export type QueryName = keyof typeof NAMED_QUERIES;

/** The text of a query that may be given by its name. */
export function sparqlOf(query: string): string {
  return Object.hasOwn(NAMED_QUERIES, query) ? NAMED_QUERIES[query as QueryName].sparql : query;
}
