/**
 * The statements of a load. Each takes its values as `$rows`, and changes nothing if it is run again.
 * One that answers does so in a single row, as the list `found`: a server cuts an answer at RESULTSET_SIZE rows without a word.
 */

export const INDEXES = ["id", "_session", "traceId"].map((key) => `CREATE INDEX FOR (n:Element) ON (n.${key})`);

export const STORED_SESSIONS =
  "UNWIND $rows AS row MATCH (n:Element {id: row.id}) RETURN collect({id: n.id, loaded: n._loaded}) AS found";

/** A late root span can give a trace another session id. */
export const SESSIONS_OF_TRACES =
  "UNWIND $rows AS row MATCH (n:Element {traceId: row.id}) RETURN collect(DISTINCT n._session) AS found";

export const STORED_CALLS = `UNWIND $rows AS row MATCH (n:Element {_session: row.id})
  WHERE n.traceId IS NOT NULL AND n.id <> row.id
  RETURN collect({session: row.id, name: n.sessionId, trace: n.traceId, spans: coalesce(n.spanIds, [n.spanId])}) AS found`;

export const MARK_UNLOADED = "UNWIND $rows AS row MATCH (n:Element {id: row.id}) SET n._loaded = NULL";

export const MARK_LOADED = "UNWIND $rows AS row MATCH (n:Element {id: row.id}) SET n._loaded = row.version";

export const DELETE_SESSIONS = "UNWIND $rows AS row MATCH (n:Element {_session: row.id}) DETACH DELETE n";

export const DELETE_STALE = [
  "UNWIND $rows AS row MATCH (n:Element {_session: row.id}) WHERE n._version <> row.version DETACH DELETE n",
  "UNWIND $rows AS row MATCH (n:Element {_session: row.id}) WITH n, row MATCH (n)-[e]->() WHERE e._version <> row.version DELETE e",
];

/** What sessions share stays while some call bears it out, and a declared agent while its application does. */
export const DELETE_UNUSED = [
  "MATCH (n) WHERE n:Tool OR n:LLM OR n:Processing WITH n WHERE indegree(n, 'executesTool', 'executesLLM', 'executesProcessing') = 0 DETACH DELETE n",
  "MATCH (n:MAS) WHERE indegree(n, 'executesSession') = 0 DETACH DELETE n",
  `MATCH (n:Agent) WHERE indegree(n, 'executesAgent') = 0
    AND (n.declared IS NULL OR (n.application IS NOT NULL AND outdegree(n, 'belongsToMAS') = 0)) DETACH DELETE n`,
  ...["Tool", "LLM"].map(
    (kind) =>
      `MATCH (a:Agent)-[e:uses${kind}]->(b) WHERE NOT (a)<-[:executesAgent]-()-[:has${kind}Call]->()-[:executes${kind}]->(b) DELETE e`,
  ),
];

/** The label is in the pattern, because setting one afterwards takes time that grows with the store. */
export const mergeNodes = (label: string): string =>
  `UNWIND $rows AS row MERGE (n:Element:${label} {id: row.id}) SET n = row`;

/** As in a graph document, the greater of two values stays, so that the order of loads does not show. */
export function mergeSharedNodes(label: string, keys: string[]): string {
  const greater = keys.map(
    (key) => `n.${key} = CASE WHEN n.${key} IS NULL OR row.${key} > n.${key} THEN row.${key} ELSE n.${key} END`,
  );
  return `UNWIND $rows AS row MERGE (n:Element:${label} {id: row.id}) SET ${greater.join(", ")}`;
}

export const mergeEdges = (
  type: string,
): string => `UNWIND $rows AS row MATCH (a:Element {id: row.from}) WITH a, row MATCH (b:Element {id: row.to})
  MERGE (a)-[e:${type}]->(b) SET e = row.properties WITH count(e) AS edges RETURN [edges] AS found`;
