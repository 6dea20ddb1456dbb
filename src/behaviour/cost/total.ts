/** Costs added up, with what they leave out. */
import * as z from "zod";
import { compareText, ensure } from "../../base/collections.ts";
import type { RunCall, RunSession } from "../run.ts";
import { type Charge, chargesOf, NANOS_PER_DOLLAR } from "./charges.ts";
import type { ModelNames } from "./prices.ts";
import type { Pricing } from "./pricing.ts";

export const UNPRICED_REASONS = ["no_price", "no_usage", "no_model", "failed"] as const;

/** Calls whose cost is unknown. */
export interface UnpricedCalls {
  /** `failed`: they failed or paused and record no usage, and most providers bill nothing for those. */
  reason: (typeof UNPRICED_REASONS)[number];
  /** Absent where the calls name none. */
  model?: string;
  calls: number;
}

export interface CostTotal {
  /** US dollars, of the calls whose cost is known. Null where there is no such call. */
  dollars: number | null;
  /** The calls in `dollars` whose spans record a cost. */
  recordedCalls: number;
  /** The calls in `dollars` whose cost comes from their tokens. */
  pricedCalls: number;
  leftOut: UnpricedCalls[];
}

export function costTotalSchema(): z.ZodType<CostTotal> {
  const count = z.int().nonnegative();
  return z.object({
    dollars: z.number().nonnegative().nullable(),
    recordedCalls: count,
    pricedCalls: count,
    leftOut: z.array(z.object({ reason: z.enum(UNPRICED_REASONS), model: z.string().optional(), calls: count })),
  });
}

/** Adds whole nano-dollars, so that the order of adding does not matter. */
export class CostSum {
  private nanos = 0;
  private recordedCalls = 0;
  private pricedCalls = 0;
  private readonly leftOut = new Map<string, UnpricedCalls>();

  addKnown(nanos: number, calls: number, isRecorded: boolean): void {
    this.nanos += nanos;
    if (isRecorded) this.recordedCalls += calls;
    else this.pricedCalls += calls;
  }

  addUnknown({ reason, model, calls }: UnpricedCalls): void {
    const none = (): UnpricedCalls => ({ reason, ...(model !== undefined && { model }), calls: 0 });
    ensure(this.leftOut, `${reason} ${model ?? ""}`, none).calls += calls;
  }

  add({ dollars, recordedCalls, pricedCalls, leftOut }: CostTotal): void {
    this.nanos += Math.round((dollars ?? 0) * NANOS_PER_DOLLAR);
    this.recordedCalls += recordedCalls;
    this.pricedCalls += pricedCalls;
    for (const each of leftOut) this.addUnknown(each);
  }

  total(): CostTotal {
    const { nanos, recordedCalls, pricedCalls } = this;
    const leftOut = [...this.leftOut.values()]
      .map((each) => ({ ...each }))
      .sort((a, b) => b.calls - a.calls || compareText(a.reason, b.reason) || compareText(a.model, b.model));
    const dollars = recordedCalls + pricedCalls > 0 ? nanos / NANOS_PER_DOLLAR : null;
    return { dollars, recordedCalls, pricedCalls, leftOut };
  }
}

export function unpriced(names: ModelNames, hasTokens: boolean, failed: boolean, calls: number): UnpricedCalls {
  const model = names.responseModel ?? names.requestModel;
  const reason = failed ? "failed" : !hasTokens ? "no_usage" : model === undefined ? "no_model" : "no_price";
  return { reason, model, calls };
}

/** `calls` are those of whole sessions, since an agent call's figures may stand for the calls below it. */
export function totalCost(calls: readonly RunCall[], pricing: Pricing): CostTotal {
  const sum = new CostSum();
  for (const charge of chargesOf(calls)) {
    const { model, recorded, tokens, requests, failed } = charge;
    const nanos = pricing.nanosOf(charge);
    if (nanos === undefined) sum.addUnknown(unpriced(model, tokens !== undefined, failed, requests));
    else sum.addKnown(nanos, requests, recorded !== undefined);
  }
  return sum.total();
}

export function sumCosts(totals: Iterable<CostTotal>): CostTotal {
  const sum = new CostSum();
  for (const total of totals) sum.add(total);
  return sum.total();
}

/** Whether nothing is left out but failed calls without usage. Otherwise `dollars` is only a lower bound. */
export function isComplete({ leftOut }: CostTotal): boolean {
  return leftOut.every(({ reason }) => reason === "failed");
}

/**
 * Dollars that add up to the total. A call is absent if it costs nothing by its kind or if an agent call's figure
 * stands for it, and has null if its cost is unknown.
 */
export function costsByCall(calls: readonly RunCall[], pricing: Pricing): Map<RunCall, number | null> {
  const dollarsOf = (charge: Charge): number | null => {
    const nanos = pricing.nanosOf(charge);
    return nanos === undefined ? null : nanos / NANOS_PER_DOLLAR;
  };
  return new Map(chargesOf(calls).map((charge) => [charge.call, dollarsOf(charge)]));
}

/** Sets `cost` on the nodes so that adding them up counts each dollar once. It replaces the costs of earlier prices. */
export function addCosts({ calls }: RunSession, pricing: Pricing): void {
  const costs = costsByCall(calls, pricing);
  for (const call of calls) {
    const cost = costs.get(call) ?? undefined;
    if (cost !== undefined) call.node.cost = cost;
    else if (call.node.cost !== undefined) delete call.node.cost;
    if (costs.get(call) === null) call.node.costUnknown = true;
    else if (call.node.costUnknown !== undefined) delete call.node.costUnknown;
  }
}
