import { crewAi, llamaIndex, openAiAgents } from "./agent-sdks.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { evaluation } from "./evaluation.ts";
import { geminiCli } from "./gemini-cli.ts";
import { genkit } from "./genkit.ts";
import { googleAdk } from "./google-adk.ts";
import type { Dialect } from "./handler.ts";
import { ioaObserve } from "./ioa-observe.ts";
import { laminar } from "./laminar.ts";
import { langChain } from "./langchain.ts";
import { langfuse } from "./langfuse.ts";
import { langGraph } from "./langgraph.ts";
import { langSmith } from "./langsmith.ts";
import { liveKit } from "./livekit.ts";
import { mcp } from "./mcp.ts";
import { mlflow } from "./mlflow.ts";
import { monocle } from "./monocle.ts";
import { openInference } from "./openinference.ts";
import { openLLMetry } from "./openllmetry.ts";
import { otelGenAi } from "./otel-genai.ts";
import { promptFlow } from "./prompt-flow.ts";
import { pydanticAi } from "./pydantic-ai.ts";
import { semanticKernel } from "./semantic-kernel.ts";
import { springAi } from "./spring-ai.ts";
import { strands } from "./strands.ts";
import { vercelAi } from "./vercel-ai.ts";

/**
 * In the order in which their rows are tried. One framework's quirks come before the conventions that it also follows,
 * and a marker attribute says more than a name's ending, so ioa_observe is last.
 */
export const DIALECTS: readonly Dialect[] = [
  evaluation,
  claudeCode,
  vercelAi,
  googleAdk,
  langGraph,
  langSmith,
  openInference,
  openLLMetry,
  springAi,
  geminiCli,
  liveKit,
  monocle,
  promptFlow,
  otelGenAi,
  pydanticAi,
  strands,
  genkit,
  langfuse,
  mlflow,
  mcp,
  codex,
  laminar,
  semanticKernel,
  langChain,
  openAiAgents,
  llamaIndex,
  crewAi,
  ioaObserve,
];

/** In the order in which their attribute names are tried: a decorator's own name for a thing, then the newest names. */
export const NAME_ORDER: readonly Dialect[] = [...new Set([ioaObserve, otelGenAi, ...DIALECTS])];

export function isWrapperName(name: string): boolean {
  return DIALECTS.some(({ wrapperNames }) => wrapperNames?.test(name));
}
