/** The conventions for the Model Context Protocol. Of its methods, only `tools/call` runs a tool. */
import type { Span } from "../../spans/span.ts";
import { type Dialect, type Reading, SKIP } from "./handler.ts";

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

export const mcp: Dialect = { name: "mcp", handlers: [{ match: { attribute: METHOD }, read: otherMethod }] };
