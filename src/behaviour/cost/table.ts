/** Finds a model in the table that @pydantic/genai-prices ships, by the names that a call records. */
import { providerIdIn, tariffIn } from "./common-prices.ts";
import type { Tariff } from "./price-package.ts";
import type { ModelNames } from "./prices.ts";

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
  return firstMatch(PROVIDER_IDS, name) ?? providerIdIn(name) ?? name;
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

export function findTariff(names: ModelNames): Tariff | undefined {
  for (const [providerId, model] of candidates(names)) {
    const tariff = tariffIn(providerId, model);
    if (tariff) return tariff;
  }
  return undefined;
}
