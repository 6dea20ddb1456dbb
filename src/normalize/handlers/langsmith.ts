/** LangSmith's OpenTelemetry export. Its model and tool spans follow the GenAI conventions, but hold LangChain's own JSON. */
import { dig } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { asJson } from "../read/values.ts";
import { type Dialect, embedding, type FieldSource, from, type Reading, WRAPPER } from "./handler.ts";

function byKind({ attributes }: Span): Reading | undefined {
  const kind = attributes["langsmith.span.kind"];
  if (kind === "retriever") return { kind: "processing", name: "retrieval" };
  if (kind === "embedding") return embedding();
  // A prompt template has the operation `chat`.
  return kind === "chain" || kind === "prompt" || kind === "parser" ? WRAPPER : undefined;
}

function within(key: string, ...path: (string | number)[]): FieldSource {
  return from("langsmith.span.kind", (kind, { attributes }) => kind && dig(asJson(attributes[key]), ...path));
}

const prompt = (...path: (string | number)[]): FieldSource => within("gen_ai.prompt", ...path);
const completion = (...path: (string | number)[]): FieldSource => within("gen_ai.completion", ...path);

/** LangChain records a batch of conversations, and a wrapped client one. */
const conversation = from("langsmith.span.kind", (kind, { attributes }) => {
  const messages = kind && dig(asJson(attributes["gen_ai.prompt"]), "messages");
  return Array.isArray(messages) ? messages.flat() : undefined;
});

export const langSmith: Dialect = {
  name: "langsmith",
  handlers: [{ match: { attribute: "langsmith.span.kind" }, read: byKind }],
  fields: {
    llm: {
      input: [conversation],
      output: [completion("generations", 0, 0, "message"), completion()],
      finishReason: [completion("generations", 0, 0, "generation_info", "finish_reason")],
    },
    tool: {
      name: ["langsmith.trace.name"],
      input: [prompt("input"), prompt()],
      output: [completion("output"), completion()],
    },
  },
  sessionKeys: ["langsmith.metadata.session_id", "langsmith.metadata.thread_id"],
};
