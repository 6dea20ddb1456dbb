/** Look-ups in @pydantic/genai-prices. Its updater is never called. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type * as GenaiPrices from "@pydantic/genai-prices";
import { ensure, maxBy } from "../../base/collections.ts";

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

const PACKAGE = "@pydantic/genai-prices";

/** Loading it takes over half as long as Node's own start. `require` keeps the callers synchronous. */
const table = (): typeof GenaiPrices => createRequire(import.meta.url)(PACKAGE);

/** Does not load the package. `undefined` where its files are laid out in another way. */
export function installedVersion(): string | undefined {
  try {
    const main = createRequire(import.meta.url).resolve(PACKAGE);
    return JSON.parse(readFileSync(join(main, "../../package.json"), "utf8")).version;
  } catch {
    return undefined;
  }
}

export function lookUpProviderId(name: string): string | undefined {
  return table().findProvider({ providerId: name })?.id;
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

export function lookUpTariff(providerId: string | undefined, model: string): Tariff | undefined {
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
