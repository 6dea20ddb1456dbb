import type { Container } from "../container.ts";

/** Platforms whose records are no OpenTelemetry spans, and have a model of their own. */
export const PLATFORMS: readonly Container[] = [];
