import { clickhouse } from "./clickhouse.ts";
import type { Container } from "./container.ts";
import { jaeger } from "./jaeger.ts";
import { otlp } from "./otlp.ts";
import { PLATFORMS } from "./platforms/index.ts";
import { pythonConsole } from "./python-console.ts";
import { OTHER_SIGNALS } from "./signals.ts";
import { stepTraces } from "./steps.ts";

export const CONTAINERS: readonly Container[] = [
  clickhouse,
  otlp,
  ...OTHER_SIGNALS,
  ...PLATFORMS,
  jaeger,
  pythonConsole,
  stepTraces,
];
