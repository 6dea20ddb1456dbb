/** Spring AI. Its model spans follow the GenAI conventions; the others have the operation `framework`. */
import type { Span } from "../../spans/span.ts";
import { type Dialect, type Reading, WRAPPER } from "./handler.ts";

const TOOL = "spring.ai.tool.definition.name";

function byKind({ attributes }: Span): Reading | undefined {
  const kind = attributes["spring.ai.kind"];
  if (kind === "vector_store" && attributes["db.operation.name"] === "query")
    return { kind: "processing", name: "retrieval" };
  return kind === "chat_client" || kind === "advisor" ? WRAPPER : undefined;
}

export const springAi: Dialect = {
  name: "spring-ai",
  handlers: [
    { match: { attribute: TOOL }, kind: "tool", fields: { name: TOOL } },
    { match: { attribute: "spring.ai.kind" }, read: byKind },
  ],
  fields: {
    tool: {
      description: ["spring.ai.tool.definition.description"],
      toolCallId: ["spring.ai.tool.call.id"],
      input: ["spring.ai.tool.call.arguments"],
      output: ["spring.ai.tool.call.result"],
    },
  },
  sessionKeys: ["spring.ai.chat.client.conversation.id"],
};
