/** An MCP server on standard input and output, traced as the conventions say. Its argument is its name. */
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { context, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import * as z from "zod";
import { startTelemetry } from "./telemetry.ts";

const name = process.argv[2];
const provider = startTelemetry(name);
const server = new McpServer({ name, version: "1.0.0" });

server.registerTool("search", { inputSchema: { query: z.string() } }, async ({ query }, { _meta, requestId }) => {
  const attributes = {
    "mcp.method.name": "tools/call",
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "search",
    "jsonrpc.request.id": String(requestId),
    "network.transport": "pipe",
  };
  const caller = propagation.extract(context.active(), _meta);
  const span = trace.getTracer("mcp").startSpan("tools/call search", { kind: SpanKind.SERVER, attributes }, caller);
  const isError = query === "";
  if (isError) span.setAttribute("error.type", "tool_error").setStatus({ code: SpanStatusCode.ERROR });
  span.end();
  // The client ends this process as soon as it has its answers.
  await provider.forceFlush();
  return { content: [{ type: "text", text: isError ? "empty query" : "one hit" }], isError };
});

await server.connect(new StdioServerTransport());
