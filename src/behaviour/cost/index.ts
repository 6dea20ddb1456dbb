export type { Tokens } from "./charges.ts";
export { type CostOptions, costOfKg } from "./kg-cost.ts";
export { type ModelNames, type ModelPrice, type Prices, pricesSchema } from "./prices.ts";
export { Pricing } from "./pricing.ts";
export {
  addCosts,
  CostSum,
  type CostTotal,
  costsByCall,
  costTotalSchema,
  isComplete,
  sumCosts,
  totalCost,
  type UnpricedCalls,
} from "./total.ts";
export { type ModelUsage, modelUsageSchema, priceUsage, sumUsage, usageByModel } from "./usage.ts";
export { costText, dollarsText, leftOutText } from "./wording.ts";
