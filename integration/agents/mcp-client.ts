/** An agent that calls `search` on two MCP servers, each a process of its own, traced as the conventions say. */
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { context, propagation, SpanKind, trace } from "@opentelemetry/api";
import { startTelemetry } from "./telemetry.ts";

const provider = startTelemetry("desk");
const tracer = trace.getTracer("mcp");

async function connect(name) {
  const client = new Client({ name: "desk", version: "1.0.0" });
  const args = ["--import", "tsx", fileURLToPath(new URL("mcp-server.ts", import.meta.url)), name];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: { ...process.env } }));
  return client;
}

function traced(name, kind, attributes, work) {
  return tracer.startActiveSpan(name, { kind, attributes }, (span) => work(span).finally(() => span.end()));
}

function search(client, query) {
  const attributes = {
    "mcp.method.name": "tools/call",
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "search",
    "gen_ai.tool.call.arguments": JSON.stringify({ query }),
    "network.transport": "pipe",
  };
  return traced("tools/call search", SpanKind.CLIENT, attributes, async (span) => {
    const _meta = {};
    propagation.inject(context.active(), _meta);
    const result = await client.callTool({ name: "search", arguments: { query }, _meta });
    span.setAttribute("gen_ai.tool.call.result", JSON.stringify(result));
  });
}

const clients = await Promise.all(["docs", "tickets"].map(connect));
const agent = { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "desk" };
await traced("invoke_agent desk", SpanKind.INTERNAL, agent, async () => {
  await traced("tools/list", SpanKind.CLIENT, { "mcp.method.name": "tools/list" }, () => clients[0].listTools());
  await Promise.all(clients.map((client) => search(client, "refund")));
  await search(clients[1], "");
});
await Promise.all(clients.map((client) => client.close()));
await provider.shutdown();
