import { assignDefined, compareText } from "../../base/collections.ts";
import type { Facts } from "../read/facts.ts";
import type { Outcome } from "../read/outcome.ts";
import type { Text } from "../read/payload.ts";
import { isMeasured, type Usage } from "../read/usage.ts";
import { type Call, namesOf, remove } from "./call.ts";

function wholeText(preferred: Text | undefined, other: Text | undefined): Text | undefined {
  return preferred?.opaque && other && !other.opaque ? other : (preferred ?? other);
}

/** A pause outranks the failure that another record takes it for, and a failure outranks a success. */
function worseOutcome(preferred: Outcome, other: Outcome): Outcome {
  if (preferred.interrupted || other.success) return preferred;
  return other.interrupted || preferred.success ? other : assignDefined({ ...other }, preferred);
}

/** Two measured records differ only where one leaves out cache or reasoning tokens, so the greater count is right. */
function fullerUsage(preferred: Usage | undefined, other: Usage | undefined): Usage | undefined {
  if (!isMeasured(other)) return preferred ?? other;
  if (!isMeasured(preferred)) return other;
  const usage = { ...preferred };
  for (const key of Object.keys(other) as (keyof Usage)[]) {
    const count = other[key];
    if (count !== undefined) usage[key] = Math.max(count, usage[key] ?? count);
  }
  if (usage.input !== undefined && usage.output !== undefined)
    usage.total = Math.max(usage.total ?? 0, usage.input + usage.output);
  return usage;
}

/** The longer list, and from the other the tools that it does not name. */
function allServerTools(preferred: Facts[], other: Facts[]): Facts[] {
  const [more, fewer] = preferred.length >= other.length ? [preferred, other] : [other, preferred];
  const names = new Set(more.map(({ name }) => name));
  return [...more, ...fewer.filter(({ name }) => !names.has(name))];
}

function combine(preferred: Facts, other: Facts): Facts {
  const facts = assignDefined({ ...other }, preferred);
  facts.input = wholeText(preferred.input, other.input);
  facts.output = wholeText(preferred.output, other.output);
  facts.outcome = worseOutcome(preferred.outcome, other.outcome);
  facts.usage = fullerUsage(preferred.usage, other.usage);
  if (preferred.serverTools && other.serverTools)
    facts.serverTools = allServerTools(preferred.serverTools, other.serverTools);
  return facts;
}

/**
 * Makes two records of one call one. Of a tool, the outer record knows best what the model asked for. Of a model, the
 * inner one is the request itself, with the true provider and time; of an agent, it is the agent's own.
 */
export function absorb(outer: Call, inner: Call, evidence: string): void {
  outer.facts = outer.kind === "tool" ? combine(outer.facts, inner.facts) : combine(inner.facts, outer.facts);
  outer.mergeEvidence = [...new Set([...outer.mergeEvidence, ...inner.mergeEvidence, evidence])].sort(compareText);
  outer.evaluates ||= inner.evaluates;
  if (inner.derived) outer.otherNames = namesOf(inner);
  else for (const span of inner.spans) outer.spans.push(span);
  const { end } = inner;
  const start = inner.facts.partial ? Math.min(outer.start, inner.start) : inner.start;
  const durationNanos = inner.durationNanos + (inner.start - start) * 1000;
  if (outer.kind === "llm") Object.assign(outer, { start, end, durationNanos });
  remove(inner, outer);
}

/** Completes `otherNames`, once the call's own name is settled. */
export function listOtherNames(call: Call): void {
  if (call.mergeEvidence.length === 0) return;
  const names = new Set([...call.otherNames, ...call.spans.flatMap(({ facts }) => facts?.name ?? [])]);
  call.otherNames = [...names].filter((name) => name !== call.facts.name).sort(compareText);
}
