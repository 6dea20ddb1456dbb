import { FalkorDB } from "falkordb";

/** Reads graphs back from the store, to compare them. */
export async function openReader(url) {
  const database = await FalkorDB.connect({ url });
  const ask = async (graph, query) => (await database.selectGraph(graph).query(query, { TIMEOUT: 0 })).data;
  // In one row, so that the server cannot cut it.
  const all = async (graph, pattern, fields) =>
    (await ask(graph, `MATCH ${pattern} RETURN collect(${fields}) AS found`))[0].found;
  const sorted = (rows) =>
    rows
      .map((row) =>
        JSON.stringify(row, (_, value) =>
          value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value,
        ),
      )
      .sort();
  return {
    ask,
    close: () => database.close(),
    dump: async (graph) => ({
      nodes: sorted(
        (await all(graph, "(n)", "{labels: labels(n), own: properties(n)}")).map(({ labels, own }) => [
          labels.sort(),
          own,
        ]),
      ),
      edges: sorted(await all(graph, "(a)-[e]->(b)", "{a: a.id, type: type(e), b: b.id, own: properties(e)}")),
    }),
  };
}
