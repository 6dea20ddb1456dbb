/** Notes what @pydantic/genai-prices answers for the names that its table spells out, where the rates never vary. */
import { writeFileSync } from "node:fs";
import { type MatchLogic, type Provider, waitForUpdate } from "@pydantic/genai-prices";
import { append } from "../src/base/collections.ts";
import { installedVersion, lookUpProviderId, lookUpTariff } from "../src/behaviour/cost/price-package.ts";

/** It lists the models of all the others again, which would make the file much larger. */
const LEFT_OUT = "openrouter";

const namesIn = (match: MatchLogic): string[] =>
  "equals" in match ? [match.equals] : "or" in match ? match.or.flatMap(namesIn) : [];

/** As JSON: each set of rates, with the models that have it. */
function ratesOf(provider: Provider): string {
  const names = provider.models.flatMap(({ id, match }) => [id, ...namesIn(match)]);
  const byRates = new Map<string, string[]>();
  for (const name of new Set(names.map((each) => each.toLowerCase()))) {
    const tariff = lookUpTariff(provider.id, name);
    if (tariff && !tariff.at) append(byRates, JSON.stringify(tariff.standard), name);
  }
  return JSON.stringify(Array.from(byRates, ([rates, models]) => [JSON.parse(rates), models]));
}

// With no update under way, this gives the table that the package ships.
const providers = ((await waitForUpdate()) ?? []).filter(({ id }) => id !== LEFT_OUT && lookUpProviderId(id) === id);
const rates = Object.fromEntries(providers.map((provider) => [provider.id, ratesOf(provider)]));

writeFileSync(
  "src/behaviour/cost/common-prices.generated.ts",
  `// Generated from @pydantic/genai-prices by scripts/prices.ts.
export const PRICED_BY: string = ${JSON.stringify(installedVersion() ?? "")};
export const RATES_BY_PROVIDER: Record<string, string> = ${JSON.stringify(rates)};
`,
);
