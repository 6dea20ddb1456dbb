/** Tools that a provider runs while it answers. Only the response records them, each provider in its own way. */
import { dig, isObject, type JsonObject } from "../../base/json.ts";
import { asText } from "./values.ts";

export interface ServerTool {
  name: string;
  id?: string;
  input?: unknown;
  output?: unknown;
  failed: boolean;
}

/** The Responses API has one item for a call and its result. */
const WHOLE_CALL = /^(web_search|file_search|code_interpreter|image_generation|mcp)_call$/;
const CALL_TYPES = new Set<unknown>(["server_tool_call", "server_tool_use", "mcp_tool_use"]);
const RESULT_TYPE = /^server_tool_call_response$|_tool_result$|^tool_call_response$/;

/** Whether JSON text may hold such a call. */
export function mentionsServerTool(json: string): boolean {
  return /"(?:(?:server|mcp)_tool_use|(?:web_search|file_search|code_interpreter|image_generation|mcp)_call)"|"executable_?[cC]ode": ?\{/.test(
    json,
  );
}

function callIn(part: JsonObject): ServerTool | undefined {
  const code = part.executable_code ?? part.executableCode;
  if (code) return { name: "code_execution", input: code, failed: false };
  const builtIn = WHOLE_CALL.exec(asText(part.type) ?? "")?.[1];
  if (builtIn === undefined && !CALL_TYPES.has(part.type)) return undefined;
  return {
    name: asText(part.name ?? dig(part.server_tool_call, "type")) ?? builtIn ?? "unnamed-tool",
    id: asText(part.id),
    input: part.server_tool_call ?? part.input ?? part.arguments ?? part.action ?? part.code ?? part.queries,
    output: part.output ?? part.outputs ?? part.results,
    failed: part.status === "failed" || Boolean(part.error),
  };
}

function addResult(part: JsonObject, byId: Map<string | undefined, ServerTool>): void {
  const ran = part.code_execution_result ?? part.codeExecutionResult;
  if (!ran && !RESULT_TYPE.test(asText(part.type) ?? "")) return;
  const tool = byId.get(asText(part.tool_use_id ?? part.id));
  if (!tool) return;
  tool.output = ran ?? part.server_tool_call_response ?? part.content ?? part.response;
  const verdict = asText(dig(tool.output, ran ? "outcome" : "type")) ?? "";
  tool.failed ||= part.is_error === true || /_error$|FAILED|DEADLINE_EXCEEDED/.test(verdict);
}

/** A result without an id is that of the last call without one. */
export function serverToolsIn(parts: unknown[]): ServerTool[] {
  const tools: ServerTool[] = [];
  const byId = new Map<string | undefined, ServerTool>();
  for (const part of parts) {
    if (!isObject(part) || part.type === "text") continue;
    const tool = callIn(part);
    if (tool) {
      tools.push(tool);
      byId.set(tool.id, tool);
    } else if (tools.length > 0) addResult(part, byId);
  }
  return tools;
}
