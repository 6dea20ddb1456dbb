import { afterEach, expect, test, vi } from "vitest";
import { RATES_BY_PROVIDER } from "../../src/behaviour/cost/common-prices.generated.ts";
import { providerIdIn, tariffIn } from "../../src/behaviour/cost/common-prices.ts";
import { installedVersion, lookUpProviderId, lookUpTariff } from "../../src/behaviour/cost/price-package.ts";

const GENERATED = "../../src/behaviour/cost/common-prices.generated.ts";
afterEach(() => vi.doUnmock(GENERATED));

test("every noted name gives what the package gives", () => {
  expect(Object.keys(RATES_BY_PROVIDER)).toContain("anthropic");
  for (const [provider, groups] of Object.entries(RATES_BY_PROVIDER)) {
    expect(providerIdIn(provider)).toBe(lookUpProviderId(provider));
    const models = JSON.parse(groups).flatMap(([, names]) => names);
    expect(models.map((model) => tariffIn(provider, model))).toEqual(
      models.map((model) => lookUpTariff(provider, model)),
    );
  }
});

test("noted prices count only for the version of the package that gave them", async () => {
  const priceWith = async (version) => {
    vi.resetModules();
    vi.doMock(GENERATED, () => ({ PRICED_BY: version, RATES_BY_PROVIDER: { openai: '[[{"input":99},["gpt-4o"]]]' } }));
    return (await import("../../src/behaviour/cost/common-prices.ts")).tariffIn("openai", "gpt-4o").standard.input;
  };
  expect(await priceWith(installedVersion())).toBe(99);
  expect(await priceWith("0.0.1")).toBe(2.5);
});
