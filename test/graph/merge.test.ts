import fc from "fast-check";
import { expect, test } from "vitest";
import { splitSessions } from "../../src/graph/merge.ts";
import { normalize } from "../../src/index.ts";
import { smallRun } from "../support/spans.ts";

const runs = ["s1", "s2", "s3"].map((name) =>
  JSON.parse(JSON.stringify(smallRun()).replaceAll("shop_s1", `shop_${name}`)).map((row) => ({
    ...row,
    TraceId: name,
  })),
);
const graph = normalize(runs.flat());
const shuffled = (list) => fc.shuffledSubarray(list, { minLength: list.length });
const membersOf = (kg) =>
  splitSessions([kg]).blocks.map(({ session, nodes, edges }) => ({
    session: session?.id,
    nodes: nodes.map(({ id }) => id).sort(),
    edges: edges.map((edge) => JSON.stringify(edge)).sort(),
  }));
const expected = runs.flatMap((rows) => membersOf(normalize(rows)));

test("nodes belong to their sessions by their links, in any order", () => {
  expect(expected).toHaveLength(3);
  const unnamed = graph.nodes.map((node) => (node.node_type === "Session" ? node : { ...node, sessionId: undefined }));
  fc.assert(
    fc.property(shuffled(unnamed), shuffled(graph.edges), (nodes, edges) => {
      expect(membersOf({ nodes, edges })).toEqual(expected);
    }),
  );
});

test("a link between sessions moves no call, and a node without links goes by its sessionId", () => {
  const [near, , far] = graph.nodes.filter(({ node_type }) => node_type === "Session");
  const call = graph.nodes.findLast(({ node_type }) => node_type === "ToolCall");
  const nodes = [{ ...call, id: "loose" }, ...graph.nodes, { ...call, id: "stray", sessionId: "other" }];
  const edges = [{ edge_type: "derivedFrom", from_id: near.id, to_id: call.id }, ...graph.edges];
  const members = membersOf({ nodes, edges });
  const homeOf = (id) => members.find((block) => block.nodes.includes(id)).session;
  expect([call.id, "loose", "stray"].map(homeOf)).toEqual([far.id, far.id, undefined]);
});
