/** Usage by model as a step trace holds it, and what it costs. */
import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { groupBy } from "../../base/collections.ts";
import { NANOS_PER_DOLLAR, wholeTokens } from "../../behaviour/cost/charges.ts";
import {
  type CostOptions,
  type CostTotal,
  isComplete,
  type ModelUsage,
  Pricing,
  pricesSchema,
  priceUsage,
  sumCosts,
  usageByModel,
} from "../../behaviour/cost/index.ts";
import type { RunCall } from "../../behaviour/run.ts";
import { type StepTrace, type TraceUsage, traceSchema, usageOf } from "../../spans/step-trace.ts";
import { mean, meanOfAll } from "../../statistics/means.ts";

function toTraceUsage(usage: ModelUsage): TraceUsage {
  const { provider, requestModel, responseModel, calls, tokens, promptsOver, recordedNanos, failed } = usage;
  const model = responseModel ?? requestModel;
  const row: TraceUsage = {
    model,
    request_model: requestModel === model ? undefined : requestModel,
    provider,
    calls,
    input_tokens: tokens?.input,
    output_tokens: tokens?.output,
    cache_read_tokens: tokens?.cacheRead || undefined,
    cache_write_tokens: tokens?.cacheWrite || undefined,
    prompts_over: promptsOver,
    recorded_cost: recordedNanos && recordedNanos / NANOS_PER_DOLLAR,
    failed,
  };
  return Object.fromEntries(Object.entries(row).filter(([, value]) => value !== undefined));
}

function fromTraceUsage(row: TraceUsage): ModelUsage {
  const { model, provider, calls = 1, input_tokens: input, output_tokens: output, recorded_cost: dollars } = row;
  return {
    provider,
    requestModel: row.request_model ?? model,
    responseModel: model,
    calls,
    tokens: wholeTokens(input, output, row.cache_read_tokens ?? 0, row.cache_write_tokens ?? 0),
    promptsOver: row.prompts_over ?? (calls === 1 && input ? input - 1 : undefined),
    recordedNanos: dollars ? Math.round(dollars * NANOS_PER_DOLLAR) : undefined,
    failed: row.failed || undefined,
  };
}

/** Undefined where no call records tokens or a cost. */
export function traceUsageOf(calls: RunCall[]): TraceUsage[] | undefined {
  const rows = usageByModel(calls);
  return rows.some(({ tokens, recordedNanos }) => tokens ?? recordedNanos) ? rows.map(toTraceUsage) : undefined;
}

export function traceCost(trace: StepTrace, pricing: Pricing): CostTotal {
  return priceUsage(usageOf(trace).map(fromTraceUsage), pricing, "recorded");
}

/** A part of a task's cost would make it look cheap, so it has all of its cost or none. */
export function taskCost(total: CostTotal): number | null {
  return isComplete(total) ? total.dollars : null;
}

export interface RunCost {
  /** US dollars for one trial of a task, over the tasks whose whole cost is known in every trial. */
  cost: number | null;
  /** Of all calls that the traces list under `model_usage`. */
  cost_total: CostTotal;
  /** The tasks that have a trace, and whose whole cost is not known. */
  cost_unknown: string[];
}

export function runCost(traces: readonly StepTrace[], pricing: Pricing): RunCost {
  const totals = traces.map((trace) => traceCost(trace, pricing));
  const tasks = [...groupBy(traces.keys(), (at) => traces[at]?.task_id)];
  const costs = tasks.map(([, trials]) => meanOfAll(trials.map((at) => taskCost(totals[at] as CostTotal))));
  return {
    cost: mean(costs.filter((cost) => cost !== null)),
    cost_total: sumCosts(totals),
    cost_unknown: tasks.filter((_, at) => costs[at] === null).map(([task]) => task),
  };
}

/** What the tasks of a run cost, from their step traces. */
export function costOfRun(traces: readonly StepTrace[], options: CostOptions = {}): RunCost {
  const schema = z.object({
    traces: z.array(traceSchema),
    options: z.strictObject({ prices: pricesSchema.optional() }),
  });
  return runCost(traces, new Pricing(checkOptions(schema, { traces, options }, "costOfRun").options.prices));
}
