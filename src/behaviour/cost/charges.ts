/** What each call is billed for. No price enters here. */
import { groupBy, increment } from "../../base/collections.ts";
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

/** Undefined unless the counts are complete and agree with each other. */
function tokensOf({ kind, node }: RunCall): Tokens | undefined {
  // An embedding has no output, and often records only a total.
  const isInputOnly = kind === "processing" && !node.completionTokenCount;
  const input = amountIn(node.promptTokenCount ?? (isInputOnly ? node.totalTokenCount : undefined));
  const output = isInputOnly ? 0 : amountIn(node.completionTokenCount);
  const [cacheRead, cacheWrite] = [amountIn(node.cacheReadTokenCount ?? 0), amountIn(node.cacheWriteTokenCount ?? 0)];
  if (!input || output === undefined || cacheRead === undefined || cacheWrite === undefined) return undefined;
  return cacheRead + cacheWrite > input ? undefined : { input, output, cacheRead, cacheWrite };
}

/** What a call's own node says. Undefined for a call that uses no model and records no cost. */
export function chargeOf(call: RunCall): Charge | undefined {
  const { kind, name, node } = call;
  if (kind === "tool") return undefined;
  const [dollars, measured] = [amountIn(node.recordedCost), hasUsage(call)];
  // A zero beside no usage is what an instrumentation writes for a stream that it never saw.
  const recorded = dollars || (measured && kind !== "agent") ? dollars : undefined;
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
    if (calls.length === 0) continue;
    // Their recorded costs already pay for these tokens.
    if (calls.every(({ recorded }) => recorded !== undefined)) {
      charge.tokens = undefined;
      if (charge.recorded === undefined) joined.add(charge);
    }
    if (calls.some(({ recorded }) => recorded !== undefined)) continue;
    if (new Set(calls.map(({ model }) => modelKey(model))).size > 1) continue;
    charge.model = (calls[0] as Charge).model;
    charge.requests = calls.length;
    for (const each of calls) joined.add(each);
  }
  return charges.filter((charge) => !joined.has(charge));
}

/** Leaves out the costs that agent calls record. */
export function chargesByCall(calls: readonly RunCall[]): Charge[] {
  const charges = calls.flatMap((call) => {
    const charge = chargeOf(call);
    return !charge ? [] : call.kind !== "agent" ? charge : hasUsage(call) ? { ...charge, recorded: undefined } : [];
  });
  return joinAgentUsage(charges);
}

/** A sum that is rounded on its own may pass the sum of its parts by this share. */
const ROUNDING = 1e-3;

/**
 * The charges of whole sessions, with each dollar and token in one of them. An agent call's recorded cost is that of
 * all below it: it keeps what the costs recorded there do not explain, and stands for the calls that record none.
 */
export function chargesOf(calls: readonly RunCall[]): Charge[] {
  const charges = chargesByCall(calls);
  if (!calls.some(({ kind, node }) => kind === "agent" && node.recordedCost)) return charges;
  const deepestFirst = calls.toSorted((a, b) => b.depth - a.depth);
  const [below, rests] = [new Map<RunCall | undefined, number>(), new Map<RunCall, Charge>()];
  for (const call of deepestFirst) {
    const [charge, explained] = [chargeOf(call), below.get(call) ?? 0];
    const rest = (charge?.recorded ?? 0) - explained;
    const isKept = rest > explained * ROUNDING;
    if (charge && isKept && call.kind === "agent") rests.set(call, { ...charge, tokens: undefined, recorded: rest });
    increment(below, call.owner, explained + (isKept ? rest : 0));
  }
  const covered = new Set<RunCall | undefined>();
  for (const call of deepestFirst.reverse()) if (rests.has(call) || covered.has(call.owner)) covered.add(call);
  return [...charges.filter(({ call, recorded }) => recorded !== undefined || !covered.has(call)), ...rests.values()];
}
