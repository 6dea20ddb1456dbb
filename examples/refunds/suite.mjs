// A small refund agent and its test suite. The model is a synthetic script, so this needs no API key.
// It needs: npm install @opentelemetry/api @opentelemetry/sdk-trace-base @opentelemetry/exporter-trace-otlp-http
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { traceAgent } from "otel-kg/live";

// The exporter takes its address from the environment, which otel-kg sets.
const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });

// SKIP_CHECK=1 stands for a careless change of the prompt, after which the agent refunds without a look at the order.
const beforeRefund = process.env.SKIP_CHECK ? [] : ["check_order"];

const CASES = {
  refund: { question: "Please refund order A-1001.", order: "A-1001", tools: [...beforeRefund, "issue_refund"] },
  status: { question: "Where is order A-1002?", order: "A-1002", tools: ["check_order"] },
};

async function converse(agent, { question, order, tools }) {
  const ask = (reply) =>
    agent.model(
      { model: "gpt-4o-mini", provider: "openai", input: question },
      async () => reply,
      (response) => ({ inputTokens: 400, outputTokens: 20, ...response }),
    );
  for (const name of tools) {
    const call = { id: `call-${name}`, name, arguments: { order_id: order } };
    await ask({ toolCalls: [call], finishReason: "tool_calls" });
    await agent.tool({ name, callId: call.id, arguments: call.arguments }, async () => ({ ok: true }));
  }
  await ask({ text: "All done.", finishReason: "stop" });
}

// When otel-kg runs some cases again, it names them here.
const wanted = JSON.parse(process.env.OTEL_KG_CASES ?? "null") ?? Object.keys(CASES);

for (const name of wanted) {
  const attributes = { "test.case": name, "application.id": "shop" };
  const options = { name: "support", attributes, recordContent: true, tracer: provider.getTracer("shop") };
  await traceAgent(options, (agent) => converse(agent, CASES[name]));
}
await provider.shutdown();
