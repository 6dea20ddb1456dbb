/**
 * Most runs name their provider and model just as the price table does. The package's answers for those names are
 * noted at build time, so that it need not be loaded. They count only while that version of it is installed.
 */
import { ensure } from "../../base/collections.ts";
import { PRICED_BY, RATES_BY_PROVIDER } from "./common-prices.generated.ts";
import { installedVersion, lookUpProviderId, lookUpTariff, type Rates, type Tariff } from "./price-package.ts";

let isCurrent: boolean | undefined;
const parsed = new Map<string, Map<string, Rates>>();

function notedRates(providerId: string | undefined): Map<string, Rates> | undefined {
  isCurrent ??= installedVersion() === PRICED_BY;
  if (!isCurrent || providerId === undefined || !Object.hasOwn(RATES_BY_PROVIDER, providerId)) return undefined;
  return ensure(parsed, providerId, () => {
    const groups: [Rates, string[]][] = JSON.parse(RATES_BY_PROVIDER[providerId] as string);
    return new Map(groups.flatMap(([rates, models]) => models.map((model) => [model, rates] as const)));
  });
}

export function providerIdIn(name: string): string | undefined {
  return notedRates(name) ? name : lookUpProviderId(name);
}

export function tariffIn(providerId: string | undefined, model: string): Tariff | undefined {
  const standard = notedRates(providerId)?.get(model);
  return standard ? { standard } : lookUpTariff(providerId, model);
}
