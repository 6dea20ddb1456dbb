import type { Container } from "./container.ts";

/** What exporters write beside spans. */
export const OTHER_SIGNALS: readonly Container[] = [];
