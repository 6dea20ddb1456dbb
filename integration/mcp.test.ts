import { expect, test } from "vitest";
import { loadOtelExport, normalize } from "../src/index.ts";
import { cli, folder } from "../test/support/files.ts";
import { codes, follow, ofType, pairs } from "../test/support/graph.ts";

test("one tool name on two real MCP servers is two tools, and a client's and a server's span are one call", async () => {
  const output = `${folder}/mcp.jsonl`;
  const command = [process.execPath, "--import", "tsx", "integration/agents/mcp-client.ts"];
  expect(cli(["record", "-o", output, "--", ...command], { cwd: process.cwd() })).toMatchObject({ status: 0 });
  const graph = normalize(await loadOtelExport(output));
  const calls = ofType(graph, "ToolCall");
  expect(
    calls.map((call) => [follow(graph, call, "executesTool").server, call.success, call.spanIds.length]).sort(),
  ).toEqual([
    ["docs", true, 2],
    ["tickets", false, 2],
    ["tickets", true, 2],
  ]);
  expect(pairs(graph, "usesTool", "name")).toEqual(["desk>search", "desk>search"]);
  expect(await codes(graph)).toEqual([]);
});
