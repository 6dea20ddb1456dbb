import type { Container } from "../container.ts";
import { langfuse } from "./langfuse.ts";
import { langSmith } from "./langsmith.ts";
import { mlflow } from "./mlflow.ts";

/** Platforms whose records are no OpenTelemetry spans, and have a model of their own. */
export const PLATFORMS: readonly Container[] = [langfuse, langSmith, mlflow];
