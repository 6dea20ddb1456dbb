import { checkOptions } from "../../base/check.ts";
import { ensure } from "../../base/collections.ts";
import { numberIn, type RunCall } from "../run.ts";
import { type Charge, chargeOf, isSameModel, modelKey, NANOS_PER_DOLLAR, type Tokens } from "./charges.ts";
import { type Rate, rateFor, type Tariff } from "./price-package.ts";
import { type ModelNames, ownPrice, type Prices, pricesSchema } from "./prices.ts";
import { findTariff } from "./table.ts";

/** No priced model is older, so an earlier start is made up, or from a clock that was not set. */
const EARLIEST_START = Date.UTC(2020, 0, 1) / 1000;

export interface PriceContext {
  requests: number;
  /** The input tokens of one request, which decide its tier. */
  promptSize: number;
  /** Unix seconds. Without it, the table's newest prices apply, at the most expensive time of day. */
  start?: number;
}

/** The project's prices, then the table's. The table is loaded when a model first needs it. */
export class Pricing {
  private readonly prices: Prices;
  private readonly tariffs = new Map<string, Tariff | null>();
  /** Most calls use the model of the one before, and then need no key. */
  private last: { model: ModelNames; tariff: Tariff | null } | undefined;

  constructor(prices?: Prices) {
    this.prices = prices === undefined ? {} : checkOptions(pricesSchema, prices, "prices");
  }

  /** In dollars, by its own node alone. For calls that add up to a session's cost, see `costsByCall`. */
  costOf(call: RunCall): number | undefined {
    const charge = chargeOf(call);
    const nanos = charge && this.nanosOf(charge);
    return nanos === undefined ? undefined : nanos / NANOS_PER_DOLLAR;
  }

  /** In whole nano-dollars: the recorded cost, or else the tokens at the prices of the call's start. */
  nanosOf({ call, model, recorded, tokens, requests }: Charge): number | undefined {
    if (recorded !== undefined || !tokens) return recorded;
    const start = numberIn(call.node.startTime);
    return this.priceTokens(model, tokens, { requests, promptSize: tokens.input / requests, start });
  }

  /** In whole nano-dollars, which add up to the same in any order. Undefined where a price is unknown. */
  priceTokens(
    model: ModelNames,
    tokens: Tokens,
    { requests, promptSize, start = 0 }: PriceContext,
  ): number | undefined {
    const tariff = this.tariffOf(model);
    if (!tariff) return undefined;
    const rates = tariff.at && start >= EARLIEST_START ? tariff.at(start) : tariff.standard;
    if (rates.input === undefined || (rates.output === undefined && tokens.output > 0)) return undefined;
    const at = (rate: Rate = 0): number => rateFor(rate, promptSize);
    const microDollars =
      (tokens.input - tokens.cacheRead - tokens.cacheWrite) * at(rates.input) +
      tokens.cacheRead * at(rates.cacheRead ?? rates.input) +
      tokens.cacheWrite * at(rates.cacheWrite ?? rates.input) +
      tokens.output * at(rates.output) +
      requests * 1000 * at(rates.requests);
    return Math.round(microDollars * 1000);
  }

  private tariffOf(model: ModelNames): Tariff | null {
    if ((model.requestModel ?? model.responseModel) === undefined) return null;
    if (this.last && isSameModel(this.last.model, model)) return this.last.tariff;
    const tariff = ensure(this.tariffs, modelKey(model), () => {
      const standard = ownPrice(this.prices, model);
      return standard ? { standard } : (findTariff(model) ?? null);
    });
    this.last = { model, tariff };
    return tariff;
  }
}
