export type { RowExporter } from "./connect/live/exporters.ts";
export { GraphExporter, JsonlExporter } from "./connect/live/exporters.ts";
export { toSpanRow } from "./connect/live/readable-span.ts";
export type { Work } from "./connect/live/trace-agent.ts";
export {
  type AgentOptions,
  type AgentScope,
  type ModelRequest,
  type ModelResponse,
  type RootAgentOptions,
  type ToolOptions,
  traceAgent,
} from "./connect/live/trace-agent.ts";
