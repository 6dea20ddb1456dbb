/** The one rule for whether two records are of one call. What a record lacks, hides or cuts says nothing. */
import type { Facts } from "../read/facts.ts";
import type { Text } from "../read/payload.ts";
import { looseName } from "../read/spellings.ts";
import { isMeasured, usageDiffers } from "../read/usage.ts";
import { type Call, current } from "./call.ts";
import { beginsAfter, coincide, MAX_CANDIDATES } from "./intervals.ts";

/** Two records of one kind. */
export interface Pair {
  a: Call;
  b: Call;
  /** `b` lies directly inside `a`. */
  nested: boolean;
  /** The names of the tools that the session's model calls ask for. */
  requested: ReadonlySet<string | undefined>;
  /** The calls that have a model or tool call directly below them. */
  working: ReadonlySet<Call | undefined>;
}

const differ = (a?: string, b?: string): boolean => a !== undefined && b !== undefined && a !== b;
const both = (a?: string, b?: string): string | undefined =>
  a === undefined || b === undefined ? undefined : `${a} ${b}`;
const digestOf = (text?: Text): string | undefined => (text?.opaque ? undefined : text?.digest);
const input = (facts: Facts): string | undefined =>
  facts.kind === "tool" ? facts.arguments?.join() : digestOf(facts.input);
const output = (facts: Facts): string | undefined => digestOf(facts.output);
const tokens = ({ usage }: Facts): string | undefined =>
  isMeasured(usage) ? `${usage.input} ${usage.output}` : undefined;
const outputsDiffer = ({ a, b }: Pair): boolean => differ(output(a.facts), output(b.facts));

/** Equal but for letter case, separators and a model's route: `azure/gpt-4o` is `gpt-4o`. */
export function sameName({ a, b }: Pick<Pair, "a" | "b">): boolean {
  const [ofA = [], ofB = []] = [a, b].map(({ kind, facts }) =>
    [facts.name, facts.responseModel].flatMap((name) =>
      name === undefined ? [] : looseName(kind === "llm" ? name.slice(name.lastIndexOf("/") + 1) : name),
    ),
  );
  return ofA.some((name) => ofB.includes(name));
}

/** One record may hold more than the other, such as default values or `self`. */
function argumentsDiffer({ arguments: a }: Facts, { arguments: b }: Facts): boolean {
  if (!a || !b) return false;
  const [fewer, more] = a.length <= b.length ? [a, new Set(b)] : [b, new Set(a)];
  return !fewer.every((digest) => more.has(digest));
}

/** True also where the chain of parents is too long to tell. */
function mayBeBelow(call: Call, ancestor: Call): boolean {
  let at = current(call.above);
  for (let steps = 0; at && at !== ancestor && steps < MAX_CANDIDATES; steps++) at = current(at.above);
  return at !== undefined;
}

function isCopy(pair: Pair): boolean {
  const { a, b } = pair;
  const sameResponse = a.facts.responseId !== undefined && a.facts.responseId === b.facts.responseId;
  const otherText = differ(input(a.facts), input(b.facts)) || outputsDiffer(pair);
  return sameResponse && a.start === b.start && a.end === b.end && !otherText;
}

/** A remote agent's caller only waits for it. Within a service, one instrumentation records an agent's call once. */
function isOtherAgent({ a, b, working }: Pair): boolean {
  const [span] = b.spans;
  return a.spans.some(({ facts, service }) => {
    const remote = service !== span.service || (facts?.client === true && !span.facts?.client);
    return remote ? working.has(a) : facts?.instrumentation === span.facts?.instrumentation;
  });
}

/** Each of these shows two records to be of two calls. */
const VETOES: Record<string, (pair: Pair) => boolean> = {
  otherCallId: ({ a, b }) => differ(a.facts.toolCallId, b.facts.toolCallId),
  otherServer: ({ a, b, nested }) => !nested && differ(a.facts.server, b.facts.server),
  otherResponseId: ({ a, b }) => differ(a.facts.responseId, b.facts.responseId),
  otherUsage: ({ a, b }) => usageDiffers(a.facts.usage, b.facts.usage),
  otherArguments: ({ a, b }) => argumentsDiffer(a.facts, b.facts),
  // Instrumentations record one prompt or answer in different ways, so those are no veto.
  otherResult: (pair) => (pair.a.kind === "tool" || pair.a.kind === "processing") && outputsDiffer(pair),
  otherOwner: ({ a, b }) => a.owner !== undefined && b.owner !== undefined && a.owner !== b.owner,
  otherTime: ({ a, b, nested }) => (nested ? beginsAfter(b, a) : !coincide(a, b)),
  otherAgent: (pair) => pair.a.kind === "agent" && (!sameName(pair) || isOtherAgent(pair)),
  siblings: (pair) =>
    !pair.nested &&
    !isCopy(pair) &&
    pair.a.spans.some((x) => pair.b.spans.some((y) => x.facts?.instrumentation === y.facts?.instrumentation)),
  callBetween: ({ a, b, nested }) => !nested && (mayBeBelow(a, b) || mayBeBelow(b, a)),
  // One tool can have two names, but the model knows it by one, and so does an instrumentation.
  twoRequestedTools: ({ a, b, requested }) =>
    a.kind === "tool" && a.facts.name !== b.facts.name && requested.has(a.facts.name) && requested.has(b.facts.name),
  twoNamesFromOneInstrumentation: ({ a, b: { kind, facts } }) => {
    const nearest = a.spans.at(-1)?.facts;
    if (kind === "agent" || nearest?.instrumentation !== facts.instrumentation) return false;
    return differ(nearest.name ?? a.facts.name, facts.name) || differ(nearest.responseModel, facts.responseModel);
  },
};

export interface Evidence {
  /** What the node records. */
  name: string;
  /** What both records must agree on. */
  key: (facts: Facts) => string | undefined;
  /** What else must hold. */
  given?: (pair: Pair) => boolean;
  /** It is enough even where only one of the records has an owner. */
  strong?: true;
}

const haveArguments = ({ a, b }: Pair): boolean => Boolean(a.facts.arguments?.length && b.facts.arguments?.length);

/** Strongest first, so that parallel calls pair up rightly. */
export const EVIDENCE: readonly Evidence[] = [
  { name: "copy", key: (facts) => facts.responseId, given: isCopy, strong: true },
  { name: "response_id", key: (facts) => facts.responseId, strong: true },
  { name: "call_id", key: (facts) => facts.toolCallId, strong: true },
  {
    name: "input_and_output",
    key: (facts) => both(input(facts), output(facts)),
    // Any two tools may take no arguments and answer "ok".
    given: (pair) => pair.a.kind !== "tool" || haveArguments(pair) || pair.nested || sameName(pair),
    strong: true,
  },
  // The same, where one record adds default arguments.
  { name: "input_and_output", key: output, given: haveArguments },
  { name: "usage_and_output", key: (facts) => both(tokens(facts), output(facts)), strong: true },
  { name: "name_and_input", key: input, given: (pair) => sameName(pair) && !outputsDiffer(pair) },
  { name: "name_and_output", key: output, given: sameName },
  // A provider's own spans hold no content by default, and a failed request has no usage either.
  { name: "usage", key: tokens, given: (pair) => pair.nested || (sameName(pair) && !outputsDiffer(pair)) },
  {
    name: "failure",
    key: (facts) => (facts.outcome.success === false ? "failed" : undefined),
    given: (pair) => (pair.a.kind === "llm" ? sameName(pair) : pair.nested && haveArguments(pair)),
  },
  {
    name: "nesting",
    key: (facts) => facts.kind,
    // A tool can call another tool. A model calls no model: the span inside is its request.
    given: (pair) =>
      pair.nested && (pair.a.kind === "llm" || !differ(pair.a.facts.name, pair.b.facts.name) || sameName(pair)),
  },
];

const VETO_TESTS = Object.values(VETOES);

export const isVetoed = (pair: Pair): boolean => VETO_TESTS.some((applies) => applies(pair));

/** The first of `table` that shows the two to be of one call, unless a veto applies. */
export function evidenceFor(pair: Pair, table = EVIDENCE): Evidence | undefined {
  if (isVetoed(pair)) return undefined;
  return table.find(({ key, given }) => {
    const value = key(pair.a.facts);
    return value !== undefined && value === key(pair.b.facts) && (given?.(pair) ?? true);
  });
}
