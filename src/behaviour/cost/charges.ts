/** What each call is billed for. No price enters here. */
import { groupBy } from "../../base/collections.ts";
import { numberIn, type RunCall, textIn } from "../run.ts";
import type { ModelNames } from "./prices.ts";

/** The cached tokens are part of `input`. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Charge {
  call: RunCall;
  model: ModelNames;
  /** In nano-dollars. */
  recorded?: number;
  tokens?: Tokens;
  /** The requests that the tokens are of: one, except on an agent call. */
  requests: number;
  /** It failed or paused, and records no usage at all. */
  failed: boolean;
}

export const NANOS_PER_DOLLAR = 1e9;

function amountIn(value: unknown): number | undefined {
  const amount = numberIn(value);
  return amount !== undefined && amount <= Number.MAX_SAFE_INTEGER ? amount : undefined;
}

function hasUsage({ node }: RunCall): boolean {
  return Boolean(node.promptTokenCount || node.completionTokenCount || node.totalTokenCount);
}

/** Undefined unless all four are counts, and agree with each other. */
export function wholeTokens(
  ...counts: [input: unknown, output: unknown, cacheRead: unknown, cacheWrite: unknown]
): Tokens | undefined {
  const [input, output, cacheRead, cacheWrite] = counts.map(amountIn);
  if (!input || output === undefined || cacheRead === undefined || cacheWrite === undefined) return undefined;
  return cacheRead + cacheWrite > input ? undefined : { input, output, cacheRead, cacheWrite };
}

function tokensOf({ kind, node }: RunCall): Tokens | undefined {
  // An embedding has no output, and often records only a total.
  const isInputOnly = kind === "processing" && !node.completionTokenCount;
  return wholeTokens(
    node.promptTokenCount ?? (isInputOnly ? node.totalTokenCount : undefined),
    isInputOnly ? 0 : node.completionTokenCount,
    node.cacheReadTokenCount ?? 0,
    node.cacheWriteTokenCount ?? 0,
  );
}

/** What a call's own node says. Undefined for a call that uses no model and records no cost. */
export function chargeOf(call: RunCall): Charge | undefined {
  const { kind, name, node } = call;
  if (kind === "tool") return undefined;
  // Instrumentations write a zero where they know no price.
  const [recorded, measured] = [amountIn(node.recordedCost) || undefined, hasUsage(call)];
  const responseModel = textIn(node.responseModel);
  const isNamed = kind === "model" && responseModel === undefined && node.modelUnrecorded !== true;
  const requestModel = textIn(node.requestModel) ?? (isNamed ? name : undefined);
  const usesModel = kind === "model" || requestModel !== undefined || (kind === "processing" && name === "embeddings");
  if (!usesModel && !measured && recorded === undefined) return undefined;
  return {
    call,
    model: { provider: textIn(node.servedBy), requestModel, responseModel },
    recorded: recorded === undefined ? undefined : Math.round(recorded * NANOS_PER_DOLLAR),
    tokens: tokensOf(call),
    requests: 1,
    failed: !measured && (node.success === false || node.interrupted === true),
  };
}

export function modelKey({ provider, requestModel, responseModel }: ModelNames): string {
  return `${provider ?? ""}\0${requestModel ?? ""}\0${responseModel ?? ""}`;
}

/**
 * An agent call holds only the usage that its model calls lack, and names no model. Where all those calls are of one
 * model, its usage is theirs.
 */
function joinAgentUsage(charges: Charge[]): Charge[] {
  if (!charges.some(({ call, tokens }) => call.kind === "agent" && tokens)) return charges;
  const unmeasured = groupBy(charges, ({ call, failed }) =>
    call.kind === "model" && !hasUsage(call) && !failed ? call.owner : undefined,
  );
  const joined = new Set<Charge>();
  for (const charge of charges) {
    const calls = (charge.tokens && unmeasured.get(charge.call)) || [];
    const unpaid = calls.filter(({ recorded }) => recorded === undefined);
    if (calls.length === 0) continue;
    if (unpaid.length === 0) {
      // Their recorded costs already pay for these tokens.
      charge.tokens = undefined;
      if (charge.recorded === undefined) joined.add(charge);
    } else if (unpaid.length === calls.length && new Set(calls.map(({ model }) => modelKey(model))).size === 1) {
      charge.model = (calls[0] as Charge).model;
      charge.requests = calls.length;
      for (const each of calls) joined.add(each);
    }
  }
  return charges.filter((charge) => !joined.has(charge));
}

/**
 * The charges of whole sessions, with each dollar and token in one of them. A node's `recordedCost` is its own share.
 * That of an agent call also pays for the calls below it that record neither tokens nor a cost.
 */
export function chargesOf(calls: readonly RunCall[]): Charge[] {
  const charges = joinAgentUsage(calls.map(chargeOf).filter((charge) => charge !== undefined));
  const paid = new Set<RunCall | undefined>();
  for (const { call, recorded } of charges) if (call.kind === "agent" && recorded !== undefined) paid.add(call);
  if (paid.size === 0) return charges;
  for (const call of calls.toSorted((a, b) => a.depth - b.depth)) {
    if (call.kind !== "processing" && paid.has(call.owner)) paid.add(call);
  }
  return charges.filter(({ call, recorded }) => recorded !== undefined || hasUsage(call) || !paid.has(call));
}
