/** The conventions for the Model Context Protocol. Of its methods, only `tools/call` runs a tool. */
import type { Span } from "../../spans/span.ts";
import { withoutGeneratedId } from "../read/spellings.ts";
import { asText } from "../read/values.ts";
import { type Dialect, from, type Reading, SKIP } from "./handler.ts";

const METHOD = "mcp.method.name";

/** A span is named "{method} {target}". A call that names no tool may be of any. */
export function mcpToolCall({ name, attributes }: Span): Reading | undefined {
  const target = name.startsWith("tools/call ") ? name.slice("tools/call ".length) : undefined;
  if (target === undefined && attributes[METHOD] !== "tools/call") return undefined;
  return { kind: "tool", defaultName: target, unplaced: target === undefined };
}

/** A server that samples asks the client's model. */
function otherMethod({ attributes }: Span): Reading | undefined {
  return attributes[METHOD] === "tools/call" || attributes[METHOD] === "sampling/createMessage" ? undefined : SKIP;
}

/** The host of a URL or an address, if it is a name. Any other part may hold a secret, or change between runs. */
function hostOf(address: unknown): string | undefined {
  const text = asText(address) ?? "";
  const scheme = text.indexOf("://");
  const url = `http://${scheme < 0 ? text : text.slice(scheme + 3)}`;
  // An unescaped slash in a password would make a host of the user's name.
  if (/^[./]/.test(text) || !URL.canParse(url) || /^http:\/\/[^/?#]*[/?#].*@/s.test(url)) return undefined;
  const { hostname } = new URL(url);
  return /^(localhost|[\d.]+|\[.*)$/.test(hostname) ? undefined : withoutGeneratedId(hostname);
}

/** What stays of a server's name from run to run. Clients name a server by its URL, and FastMCP draws a name by lot. */
export function serverName(value: unknown): string | undefined {
  const name = asText(value);
  if (name === undefined || /^(unknown_service\b|FastMCP-[\da-f]{4}$)/.test(name)) return undefined;
  return name.includes("://") || /:\d+$/.test(name) ? hostOf(name) : withoutGeneratedId(name);
}

/** The conventions have no attribute for the name. The server's span has its service, and the client's an address. */
function peer(_method: unknown, { row, service, attributes }: Span): string | undefined {
  const isServer = /^(2|(SPAN_KIND_)?SERVER)$/i.test(asText(row.SpanKind) ?? "");
  return isServer ? serverName(service) : hostOf(attributes["server.address"]);
}

export const mcp: Dialect = {
  name: "mcp",
  handlers: [
    { match: { attribute: METHOD }, read: otherMethod },
    // Codex's client, which names the tool as its server does.
    {
      match: { name: "mcp.tools.call", attribute: "tool.name" },
      kind: "tool",
      fields: { toolCallId: "tool.call_id" },
    },
  ],
  fields: {
    tool: {
      server: [from("mcp.server.name", serverName), from("fastmcp.server.name", serverName), from(METHOD, peer)],
    },
  },
};
