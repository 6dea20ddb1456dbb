import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { folder } from "./support/files.ts";

// The compiler refuses an expected error that does not come, so each of those lines is an assertion.
const PROGRAM = `
import { compareKg, type KgNode, type KgNodeOf, mergeKg, normalize, readKgJson, verifyKg } from ${JSON.stringify(resolve("dist/index.js"))};

const graph = normalize([]);
const tokens: (number | undefined)[] = graph.nodes.filter((node) => node.node_type === "LLMCall").map((node) => node.promptTokenCount);
const tools: KgNodeOf<"ToolCall">[] = mergeKg([graph, await readKgJson("kg.json")]).nodes.filter((node) => node.node_type === "ToolCall");
const paths: string[] | undefined = tools[0].unsourcedArguments;

for (const node of graph.nodes) {
  const name: string | undefined = node.name;
  if (node.node_type === "acme:Ticket") node["acme:priority"];
  // @ts-expect-error
  if (node.node_type === "LlmCall") continue;
  // @ts-expect-error
  if (node.node_type === "LLMCall") node.promptTokens;
  // @ts-expect-error
  if (node.node_type === "State") node.duration;
}
for (const edge of graph.edges) {
  if (edge.edge_type === "handsOffTo") edge.inferred satisfies boolean | undefined;
  // @ts-expect-error
  if (edge.edge_type === "handsOfTo") continue;
  // @ts-expect-error
  if (edge.edge_type === "hasToolCall") edge.inferred;
}
// @ts-expect-error
const misspelt: KgNode = { id: "a", node_type: "Tool", nmae: "search" };

await verifyKg(graph.nodes, graph.edges);
await verifyKg([{ id: "a", node_type: "FromElsewhere", anything: 1 }], []);

for (const check of compareKg(graph, graph).checks) {
  if (check.name === "tool_coverage") check.missing satisfies string[] | undefined;
}
`;

test("the public types narrow, and refuse what is misspelt", () => {
  writeFileSync(join(folder, "program.mts"), PROGRAM);
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
  const typeRoots = ["--typeRoots", resolve("node_modules/@types")];
  const { stdout, status } = spawnSync(resolve("node_modules/.bin/tsc"), [...options, ...typeRoots, "program.mts"], {
    cwd: folder,
    encoding: "utf8",
  });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
