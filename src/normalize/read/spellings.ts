/** One spelling, that of the GenAI conventions, for what each instrumentation spells its own way. */
import { asText, asTexts } from "./values.ts";

function bySpelling(table: Record<string, string[]>): Map<string, string> {
  return new Map(Object.entries(table).flatMap(([name, others]) => [name, ...others].map((other) => [other, name])));
}

const PROVIDERS = bySpelling({
  "aws.bedrock": ["aws", "bedrock", "amazon-bedrock", "amazon_bedrock", "aws_bedrock", "bedrock_converse"],
  "azure.ai.openai": ["azure", "az.ai.openai", "azure_openai", "azure-openai", "azureopenai"],
  "azure.ai.inference": ["az.ai.inference"],
  "gcp.gemini": ["gemini", "google", "google_genai", "google.generative-ai"],
  "gcp.vertex_ai": ["vertex_ai", "vertexai", "google_vertexai", "google.vertex", "vertex"],
  mistral_ai: ["mistral", "mistralai"],
  x_ai: ["xai"],
});

export function spellProvider(name: string): string | undefined {
  return PROVIDERS.get(name) ?? asText(name);
}

const FINISH_REASONS = bySpelling({
  stop: ["end_turn", "stop_sequence", "complete", "completed", "eos"],
  tool_call: ["tool_calls", "tool_use", "function_call"],
  length: ["max_tokens", "max_output_tokens", "model_length"],
  content_filter: ["content_filtered", "safety", "refusal", "guardrail_intervened", "recitation"],
});

export function asFinishReason(value: unknown): string | undefined {
  const reason = asTexts(value)?.[0]
    ?.replace(/^finishreason\./i, "")
    .replace(/-|(?<=[a-z])(?=[A-Z])/g, "_")
    .toLowerCase();
  return reason === undefined || reason === "unknown" ? undefined : (FINISH_REASONS.get(reason) ?? reason);
}

/** A span's name without the operation that an instrumentation puts before or after it. */
export function subjectOf(spanName: string): string {
  return spanName.replace(
    /^(invoke_agent|invoke_workflow|execute_task|execute_tool) |\.(agent|tool|task|workflow)$/,
    "",
  );
}

const UUID = /[_ .:-]?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
/** A run of hex digits, or a provider's id such as `asst_…`. */
const GENERATED_ID = /^(?=.*\d)(?:[\da-f]{16,}|(?:asst|agent|ag|run)_[A-Za-z\d]{20,})$/;

/** What is left of a name without the id that is new in each run. */
export function withoutGeneratedId(name: string | undefined): string | undefined {
  const rest = name?.replace(UUID, "");
  return rest && !GENERATED_ID.test(rest) ? rest : undefined;
}

/** The form in which two records of one agent's name agree: `helm-agent` and `helm_agent`. */
export function looseName(name = ""): string {
  return (withoutGeneratedId(name) ?? name).toLowerCase().replace(/[\s_-]+/g, "_");
}
