/** What each call is billed for. No price enters here. */
import { ensure, groupBy, sum } from "../../base/collections.ts";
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
/** How many running agent calls are tried for a call without an owner. It keeps the time linear. */
const MAX_AT_ONCE = 64;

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

export function isSameModel(a: ModelNames, b: ModelNames): boolean {
  return a.provider === b.provider && a.requestModel === b.requestModel && a.responseModel === b.responseModel;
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

/** For each call, the nearest agent call at or above it that records a cost. A model call without an owner goes by time. */
function payersOf(calls: readonly RunCall[], paying: Set<RunCall>): Map<RunCall | undefined, RunCall> {
  const payers = new Map<RunCall | undefined, RunCall>();
  const [start, end] = [(call: RunCall) => Number(call.node.startTime), (call: RunCall) => Number(call.node.endTime)];
  const timed = [...paying, ...calls.filter(({ kind, owner }) => kind === "model" && !owner)];
  const running = new Map<unknown, RunCall[]>();
  for (const call of timed.filter((each) => start(each) <= end(each)).sort((a, b) => start(a) - start(b))) {
    const agents = ensure(running, call.node.sessionId, () => []);
    while (agents.length > 0 && end(agents.at(-1) as RunCall) <= start(call)) agents.pop();
    if (paying.has(call)) agents.push(call);
    else {
      const around = agents.slice(-MAX_AT_ONCE).findLast((agent) => end(agent) >= end(call));
      if (around) payers.set(call, around);
    }
  }
  for (const call of calls.toSorted((a, b) => a.depth - b.depth)) {
    const payer = paying.has(call) ? call : call.kind === "processing" ? undefined : payers.get(call.owner);
    if (payer) payers.set(call, payer);
  }
  return payers;
}

/** An agent's cost as the charge of the calls that it pays for. It has their tokens if all are of one model, so that a comparison can price them. */
function standingFor(agent: Charge, below: Charge[]): Charge {
  if (!below.some(({ call }) => hasUsage(call))) return agent;
  const parts = [...(agent.tokens ? [agent] : []), ...below.filter(({ failed }) => !failed)];
  const requests = sum(parts.map((part) => part.requests));
  if (parts.some(({ tokens }) => !tokens) || new Set(parts.map(({ model }) => modelKey(model))).size > 1)
    return { ...agent, model: {}, tokens: undefined, requests };
  const total = (kind: keyof Tokens): number => sum(parts.map(({ tokens }) => tokens?.[kind] ?? 0));
  const tokens = wholeTokens(total("input"), total("output"), total("cacheRead"), total("cacheWrite"));
  return { ...agent, model: (parts[0] as Charge).model, tokens, requests };
}

/**
 * The charges of whole sessions, with each dollar and token in one of them. The `recordedCost` of an agent call also
 * pays for the model and agent calls below it that record no cost.
 */
export function chargesOf(calls: readonly RunCall[]): Charge[] {
  const charges = joinAgentUsage(calls.map(chargeOf).filter((charge) => charge !== undefined));
  const paying = charges.flatMap(({ call, recorded }) => (call.kind === "agent" && recorded !== undefined ? call : []));
  if (paying.length === 0) return charges;
  const payers = payersOf(calls, new Set(paying));
  const payerOf = ({ call, recorded }: Charge): RunCall | undefined =>
    recorded === undefined ? payers.get(call) : undefined;
  const paidBy = groupBy(charges, payerOf);
  return charges
    .filter((charge) => !payerOf(charge))
    .map((charge) => standingFor(charge, paidBy.get(charge.call) ?? []));
}
