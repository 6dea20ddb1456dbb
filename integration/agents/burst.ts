/** Ends as many spans as asked without a pause, and then one with more of everything than the SDK keeps by default. */
import { startTelemetry } from "./telemetry.ts";

const provider = startTelemetry("burst");
const tracer = provider.getTracer("burst");
for (let count = 1; count < Number(process.argv[2]); count++) tracer.startSpan("small").end();

const attributes = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`key${at}`, "a long value"]));
const large = tracer.startSpan("large", { attributes });
for (let count = 0; count < 200; count++) {
  large.addEvent("event", count === 0 ? attributes : {});
  large.addLink({ context: large.spanContext(), attributes: count === 0 ? attributes : {} });
}
large.end();
await provider.shutdown();
