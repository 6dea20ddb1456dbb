/** Two turns with OpenAI's client under the official instrumentation, which sends messages as log records, and metrics. */
import { DiagConsoleLogger, DiagLogLevel, diag } from "@opentelemetry/api";
import { OTLPLogExporter as GrpcLogExporter } from "@opentelemetry/exporter-logs-otlp-grpc";
import { OTLPLogExporter as HttpLogExporter } from "@opentelemetry/exporter-logs-otlp-http";
import { OTLPMetricExporter } from "@opentelemetry/exporter-metrics-otlp-http";
import { OTLPTraceExporter as GrpcTraceExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
import { OTLPTraceExporter as HttpTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { registerInstrumentations } from "@opentelemetry/instrumentation";
import { OpenAIInstrumentation } from "@opentelemetry/instrumentation-openai";
import { BatchLogRecordProcessor, LoggerProvider } from "@opentelemetry/sdk-logs";
import { MeterProvider, PeriodicExportingMetricReader } from "@opentelemetry/sdk-metrics";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import * as openai from "openai";

// Without a logger, the SDK says nothing of a failed export.
diag.setLogger(new DiagConsoleLogger(), DiagLogLevel.ERROR);

const { TRANSPORT, COMPRESSION: compression, MOCK_URL } = process.env;
const [TraceExporter, LogExporter] =
  TRANSPORT === "grpc" ? [GrpcTraceExporter, GrpcLogExporter] : [HttpTraceExporter, HttpLogExporter];
const providers = {
  tracerProvider: new NodeTracerProvider({
    spanProcessors: [new BatchSpanProcessor(new TraceExporter({ compression }))],
  }),
  loggerProvider: new LoggerProvider({
    processors: [new BatchLogRecordProcessor({ exporter: new LogExporter({ compression }) })],
  }),
  meterProvider: new MeterProvider({
    readers: [new PeriodicExportingMetricReader({ exporter: new OTLPMetricExporter() })],
  }),
};
providers.tracerProvider.register();
const instrumentation = new OpenAIInstrumentation({ captureMessageContent: true });
registerInstrumentations({ instrumentations: [instrumentation], ...providers });
// Its hook sees neither an ES module nor version 7 of the client.
instrumentation.getModuleDefinitions()[0].patch(openai);

const client = new openai.OpenAI({ apiKey: "none", baseURL: MOCK_URL });
const attributes = { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "desk" };
await providers.tracerProvider.getTracer("desk").startActiveSpan("invoke_agent desk", { attributes }, async (span) => {
  providers.loggerProvider.getLogger("desk").emit({ body: "an ordinary log line" });
  for (const content of ["Where is order 17?", "Where is order 42?"])
    await client.chat.completions.create({ model: "gpt-4o", messages: [{ role: "user", content }] });
  span.end();
});
for (const provider of Object.values(providers)) await provider.shutdown();
