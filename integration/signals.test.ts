import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import { loadOtelExport, normalize } from "../src/index.ts";
import { cliAsync, folder } from "../test/support/files.ts";

const mock = createServer(async (request, response) => {
  const { model, messages } = await json(request);
  const order = /\d+/.exec(messages[0].content)[0];
  const message = { role: "assistant", content: `Order ${order} has shipped.` };
  const usage = { prompt_tokens: Number(order), completion_tokens: 5 };
  response
    .writeHead(200, { "content-type": "application/json" })
    .end(JSON.stringify({ id: order, model, choices: [{ index: 0, message, finish_reason: "stop" }], usage }));
});
await once(mock.listen(0, "127.0.0.1"), "listening");
afterAll(() => mock.close());

const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
const agent = [process.execPath, "--import", tsx, `${import.meta.dirname}/agents/openai-logs.ts`];

test.each([
  ["http", "none"],
  ["grpc", "none"],
  ["grpc", "gzip"],
])("record joins OpenAI's messages to their spans over %s, compression %s", async (TRANSPORT, COMPRESSION) => {
  const output = `${TRANSPORT}-${COMPRESSION}.jsonl`;
  const MOCK_URL = `http://127.0.0.1:${mock.address().port}/v1`;
  expect(await cliAsync(["record", "-o", output, "--", ...agent], { TRANSPORT, COMPRESSION, MOCK_URL })).toEqual({
    status: 0,
    stdout: "",
    stderr: `otel-kg: recorded 3 spans and 4 log records in ${output}\n`,
  });
  expect(readFileSync(`${folder}/${output}`, "utf8")).not.toMatch(/ordinary log line|token\.usage/);
  const { nodes, edges } = normalize(await loadOtelExport(`${folder}/${output}`));
  const textsOf = (call) => {
    const transition = edges.find((edge) => edge.to_id === call.id && edge.from_id.startsWith("transition")).from_id;
    const states = edges.filter((edge) => edge.from_id === transition || edge.to_id === transition);
    const ids = states.flatMap((edge) => [edge.from_id, edge.to_id]);
    return nodes.filter((node) => node.node_type === "State" && ids.includes(node.id)).map((node) => node.content);
  };
  const calls = nodes.filter((node) => node.node_type === "LLMCall");
  expect(calls.map((call) => [call.promptTokenCount, ...textsOf(call)])).toEqual([
    [17, "Where is order 17?", "Order 17 has shipped."],
    [42, "Where is order 42?", "Order 42 has shipped."],
  ]);
});
