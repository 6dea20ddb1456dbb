/** Laminar. Its model spans have the GenAI conventions' attributes, and it has no type for an agent. */
import { type Dialect, EVALUATOR, type FieldSources, from, WRAPPER } from "./handler.ts";

const attribute = "lmnr.span.type";

const content: FieldSources = { input: ["lmnr.span.input"], output: ["lmnr.span.output"] };

export const laminar: Dialect = {
  name: "laminar",
  handlers: [
    { match: { attribute, equals: "LLM" }, kind: "llm" },
    { match: { attribute, equals: "TOOL" }, kind: "tool" },
    { match: { attribute, equals: ["EVALUATOR", "HUMAN_EVALUATOR"] }, read: () => EVALUATOR },
    { match: { attribute, equals: ["EVALUATION", "EXECUTOR"] }, read: () => WRAPPER },
  ],
  fields: {
    agent: content,
    llm: content,
    tool: { ...content, defaultName: [from(attribute, (_type, span) => span.name)] },
  },
  sessionKeys: ["lmnr.association.properties.session_id"],
};
