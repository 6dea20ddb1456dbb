/** Frameworks whose spans other dialects read. */
import type { Dialect } from "./handler.ts";

export const openAiAgents: Dialect = { name: "openai-agents", wrapperNames: /^(Agent workflow|OpenAI Agent)$/i };
export const llamaIndex: Dialect = { name: "llamaindex", notProvider: /^llamaindex$/ };
export const crewAi: Dialect = { name: "crewai", notProvider: /^crewai$/ };
