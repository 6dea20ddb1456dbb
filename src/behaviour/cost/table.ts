/** Finds a model in the table that @pydantic/genai-prices ships. Its updater is never called. */
import { createRequire } from "node:module";
import type * as GenaiPrices from "@pydantic/genai-prices";
import { ensure, maxBy } from "../../base/collections.ts";
import type { ModelNames } from "./prices.ts";

export type Rate = number | { base: number; tiers: { start: number; price: number }[] };

/** US dollars for a million tokens, and for a thousand requests. */
export interface Rates {
  input?: Rate;
  output?: Rate;
  cacheRead?: Rate;
  cacheWrite?: Rate;
  requests?: Rate;
}

export interface Tariff {
  /** The newest rates, at the most expensive time of day. */
  standard: Rates;
  /** Only where the rates depend on the date or the time of day. Takes Unix seconds. */
  at?: (seconds: number) => Rates;
}

/** Loading it takes over half as long as Node's own start. `require` keeps the callers synchronous. */
const table = (): typeof GenaiPrices => createRequire(import.meta.url)("@pydantic/genai-prices");

/** Spellings that the table does not know, or would take for another provider's: "azure.ai.openai" is not OpenAI. */
const PROVIDER_IDS: [RegExp, string][] = [
  [/^az(ure)?([._-]|$)/, "azure"],
  [/^gcp\./, "google"],
  [/^x_ai$/, "x-ai"],
  [/^fireworks/, "fireworks"],
  [/^together/, "together"],
];

/** Clients and gateways that reach any server, so that their name does not say who bills. */
const GATEWAYS = new Set(["openai", "litellm"]);
/** Before a slash, these may be the publisher of a model's weights and not its host. */
const PUBLISHERS = new Set(["openai", "google", "mistral", "deepseek", "meta", "moonshotai", "minimax", "cohere"]);
/** Models that anyone can run, known by family, by size or by a local runner's tag. Only a named host has a price for them. */
const OPEN_WEIGHTS =
  /gpt-oss|gemma|llama|qwen|mixtral|^mistral(-nemo|-small)?$|^deepseek-(?!chat|reasoner)|\db\b|gguf|^(?!ft:).*:(?!\d+$)/;
/** Names that tell their provider, where the table's own test of names does not see it. */
const PROVIDER_BY_NAME: [RegExp, string][] = [
  [/^([a-z-]+\.)?(anthropic|amazon|meta|mistral|cohere)\.|^arn:aws:bedrock:/, "aws"],
  [/^(text-embedding-(3|ada)|ft:gpt-|chatgpt-|codex-)/, "openai"],
  [/^accounts\/fireworks\//, "fireworks"],
  [/^@cf\//, "cloudflare"],
];

const firstMatch = (rows: [RegExp, string][], text: string): string | undefined =>
  rows.find(([pattern]) => pattern.test(text))?.[1];

/** A provider that the table lacks, such as a local one, stays as it is and so has no prices. */
function providerIdOf(name: string): string {
  return firstMatch(PROVIDER_IDS, name) ?? table().findProvider({ providerId: name })?.id ?? name;
}

/** LiteLLM and LangChain write the provider before the model: "groq/llama-3.3-70b-versatile", "openai:gpt-4o". */
function splitName(name: string): [prefix: string | undefined, model: string] {
  const plain = name.replace(/^(projects\/.*\/)?(publishers\/[^/]+\/)?models\//, "");
  const [, prefix, model] = /^([a-z][a-z_-]*)\/(.+)$/.exec(plain) ?? /^([a-z_]+):([a-z]+-.+)$/.exec(plain) ?? [];
  return model === undefined || prefix === "ft" || prefix === "accounts" ? [undefined, plain] : [prefix, model];
}

/** The model that answered is billed. The request counts only where it names the same model, in full or for short. */
function namesToTry(request: string | undefined, response: string | undefined): string[] {
  if (request === undefined || response === undefined) return [request ?? response ?? []].flat();
  if (request.includes(`.${response}`) || request.includes(`/${response}`)) return [request, response];
  return response.includes(splitName(request)[1].replace(/-latest$/, "")) ? [response, request] : [response];
}

/** The pairs of provider and model to look up, the likeliest first. */
function candidates(names: ModelNames): [providerId: string | undefined, model: string][] {
  // Claude Code appends the context window to a name: "claude-opus-4-6[1m]".
  const [provider, request, response] = [names.provider, names.requestModel, names.responseModel].map((name) =>
    name
      ?.trim()
      .toLowerCase()
      .replace(/\[\d+[km]\]$/, ""),
  );
  const stated = provider === undefined ? undefined : providerIdOf(provider);
  return namesToTry(request, response).flatMap((name): [string | undefined, string][] => {
    const [ownPrefix, model] = splitName(name);
    if (stated !== undefined && !GATEWAYS.has(stated)) return [...new Set([name, model])].map((each) => [stated, each]);
    const prefix = splitName(request ?? "")[0] ?? ownPrefix;
    const host = prefix === undefined ? firstMatch(PROVIDER_BY_NAME, model) : providerIdOf(prefix);
    if ((host === undefined || PUBLISHERS.has(host)) && OPEN_WEIGHTS.test(model)) return [];
    if (host === undefined || GATEWAYS.has(host)) return ["openai", undefined].map((providerId) => [providerId, model]);
    return [...new Set([model, name])].map((each) => [host, each]);
  });
}

const FREE: Rates = { input: 0, output: 0 };
const LAST_DAY = Date.UTC(9999, 0, 1) / 1000;
const DAY = 86_400;

function ratesOf({ model, model_price: price }: GenaiPrices.PriceCalculation): Rates {
  // The table also leaves empty the prices of models that come with a subscription, or that it has no figure for.
  if (model.id.endsWith(":free")) return FREE;
  return {
    input: price.input_mtok,
    output: price.output_mtok,
    cacheRead: price.cache_read_mtok,
    cacheWrite: price.cache_write_mtok,
    requests: price.requests_kcount,
  };
}

/** The rate for a prompt of that many tokens. The whole call is billed at its tier. */
export function rateFor(rate: Rate, promptSize: number): number {
  if (typeof rate === "number") return rate;
  const reached = rate.tiers.filter(({ start }) => promptSize > start);
  return maxBy(reached, ({ start }) => start)?.price ?? rate.base;
}

function tariffOf(providerId: string | undefined, model: string): Tariff | undefined {
  // Without a timestamp the library would read the clock.
  const lookUp = (seconds: number): GenaiPrices.PriceCalculationResult =>
    table().calcPrice({}, model, { providerId, timestamp: new Date(seconds * 1000) });
  const found = lookUp(LAST_DAY);
  if (!found) return undefined;
  if (!Array.isArray(found.model.prices)) return { standard: ratesOf(found) };
  // A look-up takes many times as long as the rest of a call's pricing, so there is one for each period of equal rates.
  const limits = found.model.prices.flatMap(({ constraint }) => constraint ?? []);
  const dates = limits.flatMap((limit) => (limit.type === "start_date" ? Date.parse(limit.start_date) / 1000 : []));
  const times = limits
    .flatMap((limit) => (limit.type === "time_of_date" ? [limit.start_time, limit.end_time] : []))
    .map((time) => (Date.parse(`1970-01-02T${time}`) / 1000) % DAY);
  const passed = (points: number[], now: number): number => points.filter((point) => point <= now).length;
  const byPeriod = new Map<number, Rates>();
  const at = (start: number): Rates => {
    const seconds = Math.floor(Math.min(start, LAST_DAY + DAY));
    const period = passed(dates, seconds) * (times.length + 1) + passed(times, seconds % DAY);
    return ensure(byPeriod, period, () => ratesOf(lookUp(seconds) ?? found));
  };
  const newest = [0, ...times].map((time) => at(LAST_DAY + time));
  return { standard: maxBy(newest, ({ input = 0 }) => rateFor(input, 0)) as Rates, at };
}

export function findTariff(names: ModelNames): Tariff | undefined {
  for (const [providerId, model] of candidates(names)) {
    const tariff = tariffOf(providerId, model);
    if (tariff) return tariff;
  }
  return undefined;
}
