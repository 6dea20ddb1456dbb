/** Semantic Kernel. Its agents and tools follow the GenAI conventions, and its model spans an early draft of them. */
import type { Span } from "../../spans/span.ts";
import { asText } from "../read/values.ts";
import { type Dialect, type FieldSource, from, WRAPPER } from "./handler.ts";

/** Early versions write -1 for a count that they do not know. */
const count = (key: string): FieldSource => from(key, (value) => (asText(value) === "-1" ? undefined : value));

/** Spring AI's first versions follow the same draft. Under these keys, other dialects have numbered messages. */
function draftContent(part: "prompt" | "completion"): FieldSource {
  const [event, key] = [`gen_ai.content.${part}`, `gen_ai.${part}`];
  return (span: Span) => span.event(event)?.[key] ?? asText(span.attributes[key]);
}

export const semanticKernel: Dialect = {
  name: "semantic-kernel",
  handlers: [
    {
      match: {
        attribute: "gen_ai.operation.name",
        equals: ["chat.completions", "chat.streaming_completions", "text.completions", "text.streaming_completions"],
      },
      kind: "llm",
    },
    { match: { attribute: "sk.available_functions" }, read: () => WRAPPER },
  ],
  fields: {
    agent: { input: ["gen_ai.agent.invocation_input"], output: ["gen_ai.agent.invocation_output"] },
    llm: {
      inputTokens: [count("gen_ai.response.prompt_tokens")],
      outputTokens: [count("gen_ai.response.completion_tokens")],
      // One for each choice, as `[Stop, Stop]` or `FinishReason.STOP,FinishReason.STOP`.
      finishReason: [
        from("gen_ai.response.finish_reason", (value) => /(?!None|N\/A)\b[\w.-]{2,}/.exec(`${value}`)?.[0]),
      ],
      input: [draftContent("prompt")],
      output: [draftContent("completion")],
    },
  },
};
