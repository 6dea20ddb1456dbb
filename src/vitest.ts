/** Importing `otel-kg/vitest` adds the matchers to Vitest's `expect`, with their types. */
import { expect } from "vitest";
import { type KgMatchers, matchers } from "./matchers.ts";

export type { ImportedBaseline, KgMatchers, References } from "./matchers.ts";

declare module "vitest" {
  // biome-ignore lint/suspicious/noExplicitAny: merged declarations must repeat Vitest's own type parameter.
  interface Matchers<T = any> extends KgMatchers {}
}

expect.extend(matchers);
