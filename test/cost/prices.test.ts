import { calcPrice, waitForUpdate } from "@pydantic/genai-prices";
import { afterEach, expect, test, vi } from "vitest";
import { Pricing, priceUsage, usageByModel } from "../../src/behaviour/cost/index.ts";
import { PROMPT_SIZE_STEPS } from "../../src/behaviour/cost/usage.ts";

const at = (time) => Date.parse(time) / 1000;
const call = (servedBy, requestModel, more = {}) => ({
  kind: "model",
  name: requestModel,
  depth: 1,
  node: { servedBy, requestModel, promptTokenCount: 1000, completionTokenCount: 100, ...more },
});
const cost = (...args) => new Pricing().costOf(call(...args));

afterEach(() => vi.useRealTimers());

// 1,000 tokens in and 100 out, at the providers' list prices.
test.each([
  ["openai", "gpt-4o", undefined, 0.0035],
  [undefined, "GPT-4o", undefined, 0.0035],
  ["openai", "gpt-4o", "gpt-4o-2024-05-13", 0.0065],
  ["azure.ai.openai", "my-deployment", "gpt-4o-mini-2024-07-18", 0.00021],
  ["azure.ai.openai", "phi-4", undefined, 0.000084],
  ["anthropic", "claude-sonnet-4-5[1m]", undefined, 0.0045],
  ["aws.bedrock", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5-20250929", 0.00495],
  ["aws.bedrock", "global.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5-20250929", 0.0045],
  [undefined, "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", undefined, 0.00495],
  [undefined, "us.anthropic.claude-sonnet-4-5-20250929-v1:0", undefined, 0.00495],
  ["gcp.vertex_ai", "projects/p/locations/eu/publishers/google/models/gemini-2.5-flash", undefined, 0.00055],
  ["gcp.gemini", "models/gemini-2.5-flash", undefined, 0.00055],
  ["openai", "gemini-2.5-flash", undefined, 0.00055],
  ["x_ai", "grok-3", undefined, 0.0045],
  ["mistral_ai", "mistral-small-latest", undefined, 0.00013],
  [undefined, "openai:gpt-4o", undefined, 0.0035],
  ["litellm", "groq/llama-3.3-70b-versatile", "llama-3.3-70b-versatile", 0.000669],
  ["openrouter", "openai/gpt-4o", undefined, 0.0035],
  [
    "perplexity",
    "sonar",
    undefined,
    calcPrice({ input_tokens: 1000, output_tokens: 100 }, "sonar", { providerId: "perplexity" }).total_price,
  ],
])("%s, %s, answered by %s", (provider, request, responseModel, dollars) => {
  expect(cost(provider, request, { responseModel })).toBeCloseTo(dollars, 9);
});

test.each([
  ["ollama", "gpt-4o"],
  ["ollama", "deepseek-r1"],
  ["vllm", "mistral-large-latest"],
  [undefined, "ollama/deepseek-chat", "deepseek-chat"],
  [undefined, "deepseek-r1"],
  [undefined, "mistral-7b"],
  [undefined, "google/gemma-3"],
  ["openai", "gpt-oss-120b"],
  ["openai", "deepseek-chat:q4"],
  ["openai", "gpt-4o", "house-model"],
  ["openai", "acme-1"],
  ["github-copilot", "gpt-4o"],
  ["openai", "whisper-1"],
  ["openai", "text-embedding-3-small"],
  [undefined, "constructor"],
])("the table has no price for a chat with %s, %s, answered by %s", (provider, request, responseModel) => {
  expect(cost(provider, request, { responseModel })).toBeUndefined();
});

test("cached tokens have their own prices, and else that of other input", () => {
  const cached = { cacheReadTokenCount: 600, cacheWriteTokenCount: 200 };
  expect(cost("anthropic", "claude-sonnet-4-5", cached)).toBe((200 * 3 + 600 * 0.3 + 200 * 3.75 + 100 * 15) / 1e6);
  expect(cost("openai", "gpt-4o", cached)).toBe((400 * 2.5 + 600 * 1.25 + 100 * 10) / 1e6);
  expect(cost("openai", "gpt-4", cached)).toBe(cost("openai", "gpt-4"));
});

test("a long prompt puts the whole call in a higher tier", () => {
  expect(cost("gcp.gemini", "gemini-2.5-pro", { promptTokenCount: 200_000 })).toBe(0.251);
  expect(cost("gcp.gemini", "gemini-2.5-pro", { promptTokenCount: 200_002 })).toBe(0.501505);
});

test("a call is priced at its own start, never by the clock", () => {
  vi.useFakeTimers({ now: new Date("2025-05-01T20:00:00Z") });
  expect(cost("openai", "o3", { startTime: at("2025-06-09T23:59:59Z") })).toBe(0.014);
  expect(cost("openai", "o3", { startTime: at("2025-06-10T00:00:00Z") })).toBe(0.0028);
  expect(cost("deepseek", "deepseek-chat", { startTime: at("2025-05-01T12:00:00Z") })).toBe(0.00038);
  expect(cost("deepseek", "deepseek-chat", { startTime: at("2025-05-01T20:00:00Z") })).toBe(0.00019);
  for (const startTime of [undefined, 5, Number.POSITIVE_INFINITY])
    expect(cost("openai", "o3", { startTime })).toBe(0.0028);
  expect(cost("deepseek", "deepseek-chat")).toBe(0.00038);
});

test("rates that are looked up once for a period are those of each moment in it", () => {
  const pricing = new Pricing();
  for (let start = at("2026-09-09T00:00:00Z"); start < at("2026-09-11T00:00:00Z"); start += 900) {
    const options = { providerId: "deepseek", timestamp: new Date(start * 1000) };
    expect(pricing.costOf(call("deepseek", "deepseek-v4-flash", { startTime: start }))).toBeCloseTo(
      calcPrice({ input_tokens: 1000, output_tokens: 100 }, "deepseek-v4-flash", options).total_price,
      9,
    );
  }
});

test("every model of the table costs what the library says, call by call and from totals", async () => {
  const [pricing, timestamp] = [new Pricing(), new Date("2026-03-01T12:00:00Z")];
  let compared = 0;
  for (const { id: providerId, models } of await waitForUpdate()) {
    for (const { id, prices } of models) {
      const rates = [prices].flat().flatMap((each) => Object.values(each.prices ?? each));
      for (const { start } of rates.flatMap((rate) => rate.tiers ?? [])) expect(PROMPT_SIZE_STEPS).toContain(start);
      const calls = [1000, 200_000, 300_000].map((promptTokenCount) =>
        call(providerId, id, {
          promptTokenCount,
          cacheReadTokenCount: 300,
          cacheWriteTokenCount: 100,
          startTime: timestamp / 1000,
        }),
      );
      const costs = calls.map((each) => pricing.costOf(each));
      const theirs = calls.map(({ node }) => {
        const usage = {
          input_tokens: node.promptTokenCount,
          output_tokens: 100,
          cache_read_tokens: 300,
          cache_write_tokens: 100,
        };
        return calcPrice(usage, id, { providerId, timestamp })?.total_price;
      });
      if (costs[0] === undefined || theirs[0] === undefined) continue;
      compared++;
      for (const [index, ours] of costs.entries()) expect(ours, `${providerId} ${id}`).toBeCloseTo(theirs[index], 8);
      if (!Array.isArray(prices))
        expect(priceUsage(usageByModel(calls), pricing).dollars).toBeCloseTo(costs[0] + costs[1] + costs[2], 8);
    }
  }
  expect(compared).toBeGreaterThan(1400);
});

test("a recorded cost comes first, then an exact name, then the first pattern, then the table", () => {
  const price = (input) => ({ input, output: 0 });
  const pricing = new Pricing({
    "gpt-4o*mini*": price(1),
    "gpt-4*": price(2),
    "GPT-4o": price(3),
    "azure.ai.openai/gpt-4o": price(4),
    "ollama/*": price(0),
    cached: { input: 10, output: 20, cacheRead: 1 },
  });
  const of = (...args) => pricing.costOf(call(...args));
  expect(of("openai", "gpt-4o", { recordedCost: 0.5 })).toBe(0.5);
  expect(of("openai", "gpt-4o", { recordedCost: 0 })).toBe(0.003);
  expect(of("openai", "gpt-4o", { responseModel: "gpt-4o-2024-08-06" })).toBe(0.003);
  expect(of("azure.ai.openai", "gpt-4o")).toBe(0.004);
  expect(of("openai", "gpt-4o-mini")).toBe(0.001);
  expect(of("openai", "gpt-4.1")).toBe(0.002);
  expect(of("ollama", "llama3")).toBe(0);
  expect(of("anthropic", "claude-sonnet-4-5")).toBe(0.0045);
  expect(of(undefined, "cached", { cacheReadTokenCount: 500, cacheWriteTokenCount: 100 })).toBe(0.0075);
});

test.each([{ m: { input: 1 } }, { m: { input: -1, output: 1 } }, { m: { input: 1, output: 1, cache_read: 1 } }])(
  "the prices %j are refused",
  (prices) => expect(() => new Pricing(prices)).toThrow(/^prices: m/),
);
