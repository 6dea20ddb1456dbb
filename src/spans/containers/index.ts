import { clickhouse } from "./clickhouse.ts";
import type { Container } from "./container.ts";
import { jaeger } from "./jaeger.ts";
import { otlp } from "./otlp.ts";
import { plainSpans } from "./plain/index.ts";
import { PLATFORMS } from "./platforms/index.ts";
import { sdkLogs } from "./sdk-logs.ts";
import { OTHER_SIGNALS } from "./signals.ts";
import { stepTraces } from "./steps.ts";
import { zipkin } from "./zipkin.ts";

export const CONTAINERS: readonly Container[] = [
  clickhouse,
  otlp,
  sdkLogs,
  ...OTHER_SIGNALS,
  ...PLATFORMS,
  jaeger,
  zipkin,
  plainSpans,
  stepTraces,
];
