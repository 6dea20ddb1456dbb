import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import type { AnyKg } from "../../graph/types.ts";
import { checkedSessions } from "../read-sessions.ts";
import { type Prices, pricesSchema } from "./prices.ts";
import { Pricing } from "./pricing.ts";
import { type CostTotal, sumCosts, totalCost } from "./total.ts";

export interface CostOptions {
  /** Your own prices, which come before those of the built-in table. */
  prices?: Prices;
}

/** What the calls of a graph cost in US dollars, and which calls that leaves out. */
export function costOfKg(kg: AnyKg, options: CostOptions = {}): CostTotal {
  const { prices } = checkOptions(z.strictObject({ prices: pricesSchema.optional() }), options, "costOfKg");
  const pricing = new Pricing(prices);
  return sumCosts(checkedSessions(kg, "costOfKg").map(({ calls }) => totalCost(calls, pricing)));
}
