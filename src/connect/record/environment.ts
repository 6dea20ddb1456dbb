import { TRACES_PATH } from "./receiver.ts";

/** Inherited settings that can lose spans or parts of them. Without them, an SDK cuts and compresses nothing. */
const REMOVED = [
  /^OTEL_\w*ATTRIBUTE_VALUE_LENGTH_LIMIT$/,
  /^OTEL_EXPORTER_OTLP_(TRACES_)?COMPRESSION$/,
  // An SDK that has a configuration file ignores every other variable.
  /^OTEL_(EXPERIMENTAL_)?CONFIG_FILE$/,
  // The parent from outside may be unsampled, and its span is never in the recording.
  /^TRACE(PARENT|STATE)$/i,
];

/** Each is 128 by default. The JavaScript SDK has names of its own for the last two. */
const COUNT_LIMITS = [
  "OTEL_ATTRIBUTE_COUNT_LIMIT",
  "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT",
  "OTEL_SPAN_EVENT_COUNT_LIMIT",
  "OTEL_SPAN_LINK_COUNT_LIMIT",
  "OTEL_EVENT_ATTRIBUTE_COUNT_LIMIT",
  "OTEL_LINK_ATTRIBUTE_COUNT_LIMIT",
  "OTEL_SPAN_ATTRIBUTE_PER_EVENT_COUNT_LIMIT",
  "OTEL_SPAN_ATTRIBUTE_PER_LINK_COUNT_LIMIT",
];

const TIMEOUTS = ["OTEL_BSP_EXPORT_TIMEOUT", "OTEL_EXPORTER_OTLP_TIMEOUT", "OTEL_EXPORTER_OTLP_TRACES_TIMEOUT"];

const DEFAULT_DELAY_MS = 5000;

function allSetTo(names: string[], value: number): NodeJS.ProcessEnv {
  return Object.fromEntries(names.map((name) => [name, String(value)]));
}

/** Makes every standard SDK send all of every span to the receiver at `url`, whatever was inherited. */
export function environmentFor(url: string, inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const wanted = inherited.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || inherited.OTEL_EXPORTER_OTLP_PROTOCOL;
  // Python's exporter would send even loopback requests to a proxy.
  const noProxy = [...new Set([inherited.no_proxy, inherited.NO_PROXY, "127.0.0.1"])].filter(Boolean);
  const direct = noProxy.includes("*") ? "*" : noProxy.join(",");
  const protocol = wanted === "http/json" ? wanted : "http/protobuf";
  const delay = Number(inherited.OTEL_BSP_SCHEDULE_DELAY);
  return {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !REMOVED.some((each) => each.test(name)))),
    ...allSetTo(COUNT_LIMITS, 1_000_000),
    ...allSetTo(TIMEOUTS, 120_000),
    OTEL_SDK_DISABLED: "false",
    OTEL_TRACES_EXPORTER: "otlp",
    OTEL_TRACES_SAMPLER: "always_on",
    // Some SDKs allocate the whole queue at the start.
    OTEL_BSP_MAX_QUEUE_SIZE: String(2 ** 18),
    // The JavaScript SDK flushes all its batches at once, and its exporter drops those after the 30th.
    OTEL_BSP_MAX_EXPORT_BATCH_SIZE: "4096",
    OTEL_BSP_SCHEDULE_DELAY: String(delay > 0 && delay < DEFAULT_DELAY_MS ? delay : DEFAULT_DELAY_MS),
    OTEL_EXPORTER_OTLP_ENDPOINT: url,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: url + TRACES_PATH,
    OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: protocol,
    NO_PROXY: direct,
    no_proxy: direct,
  };
}
