import { httpPathOf, SIGNALS, type Signal } from "./signals.ts";

/** Inherited settings that can lose spans or parts of them. Without them, an SDK cuts and compresses nothing. */
const REMOVED = [
  /^OTEL_\w*ATTRIBUTE_VALUE_LENGTH_LIMIT$/,
  /^OTEL_EXPORTER_OTLP_(TRACES_|LOGS_|METRICS_)?COMPRESSION$/,
  // An SDK that has a configuration file ignores every other variable.
  /^OTEL_(EXPERIMENTAL_)?CONFIG_FILE$/,
  // The parent from outside may be unsampled, and its span is never in the recording.
  /^TRACE(PARENT|STATE)$/i,
];

/** Each is 128 by default. The JavaScript SDK has names of its own for the last two. */
const COUNT_LIMITS = [
  "OTEL_ATTRIBUTE_COUNT_LIMIT",
  "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT",
  "OTEL_LOGRECORD_ATTRIBUTE_COUNT_LIMIT",
  "OTEL_SPAN_EVENT_COUNT_LIMIT",
  "OTEL_SPAN_LINK_COUNT_LIMIT",
  "OTEL_EVENT_ATTRIBUTE_COUNT_LIMIT",
  "OTEL_LINK_ATTRIBUTE_COUNT_LIMIT",
  "OTEL_SPAN_ATTRIBUTE_PER_EVENT_COUNT_LIMIT",
  "OTEL_SPAN_ATTRIBUTE_PER_LINK_COUNT_LIMIT",
];

const TIMEOUT_MS = "120000";

function allSetTo(names: string[], value: number): NodeJS.ProcessEnv {
  return Object.fromEntries(names.map((name) => [name, String(value)]));
}

/** The settings of one signal's exporter, or without a signal, those that all exporters fall back on. */
function exporterSettings(url: string, inherited: NodeJS.ProcessEnv, signal?: Signal): NodeJS.ProcessEnv {
  const prefix = signal ? `OTEL_EXPORTER_OTLP_${signal.toUpperCase()}` : "OTEL_EXPORTER_OTLP";
  const wanted = inherited[`${prefix}_PROTOCOL`] || inherited.OTEL_EXPORTER_OTLP_PROTOCOL;
  return {
    ...(signal && { [`OTEL_${signal.toUpperCase()}_EXPORTER`]: "otlp" }),
    [`${prefix}_ENDPOINT`]: signal ? url + httpPathOf(signal) : url,
    [`${prefix}_PROTOCOL`]: wanted === "http/json" ? wanted : "http/protobuf",
    [`${prefix}_TIMEOUT`]: TIMEOUT_MS,
    // Python's gRPC exporter would follow an inherited "false", and try TLS.
    [`${prefix}_INSECURE`]: "true",
  };
}

/** The settings of the batch processor of spans or of log records. */
function batchSettings(prefix: string, defaultDelayMs: number, inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const delay = Number(inherited[`${prefix}_SCHEDULE_DELAY`]);
  return {
    // Some SDKs allocate the whole queue at the start.
    [`${prefix}_MAX_QUEUE_SIZE`]: String(2 ** 18),
    // The JavaScript SDK flushes all its batches at once, and its exporter drops those after the 30th.
    [`${prefix}_MAX_EXPORT_BATCH_SIZE`]: "4096",
    [`${prefix}_SCHEDULE_DELAY`]: String(delay > 0 && delay < defaultDelayMs ? delay : defaultDelayMs),
    [`${prefix}_EXPORT_TIMEOUT`]: TIMEOUT_MS,
  };
}

/** Makes every standard SDK send all of every span and log record to the receiver at `url`, whatever was inherited. */
export function environmentFor(url: string, inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // Python's exporter would send even loopback requests to a proxy.
  const noProxy = [...new Set([inherited.no_proxy, inherited.NO_PROXY, "127.0.0.1"])].filter(Boolean);
  const direct = noProxy.includes("*") ? "*" : noProxy.join(",");
  return {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !REMOVED.some((each) => each.test(name)))),
    ...allSetTo(COUNT_LIMITS, 1_000_000),
    ...exporterSettings(url, inherited),
    ...Object.fromEntries(SIGNALS.flatMap((signal) => Object.entries(exporterSettings(url, inherited, signal)))),
    ...batchSettings("OTEL_BSP", 5000, inherited),
    ...batchSettings("OTEL_BLRP", 1000, inherited),
    OTEL_SDK_DISABLED: "false",
    OTEL_TRACES_SAMPLER: "always_on",
    NO_PROXY: direct,
    no_proxy: direct,
    // gRPC reads this one in place of the others, if it is set.
    ...(inherited.no_grpc_proxy && { no_grpc_proxy: `${inherited.no_grpc_proxy},127.0.0.1` }),
  };
}
