/** Puts a departure into words, with its size. */
import { figure, quoted, shown } from "../base/text.ts";
import { type Feature, PATH_END } from "./gate/features.ts";
import type { KindName } from "./gate/kinds.ts";
import type { Departure } from "./gate/table.ts";
import { inWords, labelFor, partsOf, SERVER } from "./labels.ts";
import type { MeasureUnit } from "./measurement.ts";
import type { CheckName, Divergence } from "./result.ts";
import type { Scope } from "./trial.ts";

/** A tool goes by its bare name. */
export function subjectOf(label: string): string {
  const { kind, name } = partsOf(label);
  return kind === "tool" ? shown(name) : `${kind} ${shown(name)}`;
}

export function subjectOfScope(agent: Scope | undefined): string {
  return typeof agent === "string" ? subjectOf(labelFor("agent", agent)) : "top level";
}

export function coverageCheckOf(label: string): CheckName {
  const { kind } = partsOf(label);
  return kind === "processing" ? "node_distribution" : `${kind}_coverage`;
}

export function checkOf({ name, kind, label = "" }: Feature): CheckName {
  return name === "link" && label.startsWith("model ") ? "model_coverage" : (kind.check ?? coverageCheckOf(label));
}

/** Never 0% or 100% for a share that is neither. */
export function percent(share: number): string {
  const rounded = Math.round(share * 100);
  const misleads = (rounded === 0 && share > 0) || (rounded === 100 && share < 1);
  return `${figure(misleads ? share * 100 : rounded)}%`;
}

type Sizes = Pick<Departure, "before" | "now">;
type Wording = (feature: Feature, sizes: Sizes & { inferred: boolean }) => [subject: string, text: string];

const inShare = ({ before, now }: Sizes): string => `in ${percent(before)} of sessions before, ${percent(now)} now`;
const perSession = (what: string, { before, now }: Sizes): string =>
  `${figure(before)} ${before === 1 ? what.replace(/\b(call|response|level|step)s\b/, "$1") : what} before, ${figure(now)} now`;
const own = ({ label = "" }: Feature): string => subjectOf(label);

const calls: Wording = (feature, sizes) => [own(feature), perSession("calls a session", sizes)];

const order: Wording = ({ name, agent, label = "", other = "" }, { before, now }) => {
  const [first, second, sizes] =
    now > before ? [label, other, { before, now }] : [other, label, { before: 1 - before, now: 1 - now }];
  const call = (each: string): string => `${name === "order" ? "" : "the last call of "}${inWords(each)}`;
  return [`order in ${subjectOfScope(agent)}`, `${call(first)} comes ahead of ${call(second)} ${inShare(sizes)}`];
};

function stepOf({ label = "", other = "" }: Feature): string {
  if (label === PATH_END) return other === PATH_END ? "calls nothing" : `${inWords(other)} comes last`;
  return `${inWords(label)} ${other === PATH_END ? "comes first" : `directly follows ${inWords(other)}`}`;
}

function tokens(subject: string, unit: string): Wording {
  return (_, { before, now }) => {
    const growth = before > 0 ? ` (+${percent(now / before - 1)})` : "";
    return [subject, `${perSession(unit, { before: Math.round(before), now: Math.round(now) })}${growth}`];
  };
}

const WORDINGS: Record<KindName, Wording> = {
  use: (feature, sizes) => [own(feature), inShare(sizes)],
  unsourced: (feature, sizes) => [
    own(feature),
    `argument ${quoted(feature.other)} is unsourced: ${perSession("calls a session", sizes)}`,
  ],
  anyUnsourced: (_, sizes) => ["unsourced arguments", perSession("a session", sizes)],
  traced: (_, sizes) => ["lineage", inShare(sizes)],
  unrecovered: (feature, sizes) => [own(feature), `fails without recovering ${inShare(sizes)}`],
  crash: (_, sizes) => ["session", `fails outside any call ${inShare(sizes)}`],
  stop: ({ other }, sizes) => [`stop reason ${shown(other)}`, perSession("responses a session", sizes)],
  failed: (feature, sizes) => [own(feature), perSession("failed calls a session", sizes)],
  interrupted: (feature, sizes) => [own(feature), perSession("interrupted calls a session", sizes)],
  unanswered: (feature, sizes) => [
    own(feature),
    `a model asks for it, and no span records it: ${perSession("calls a session", sizes)}`,
  ],
  otherName: (feature, sizes) => [own(feature), `appears as a second name of another call ${inShare(sizes)}`],
  score: (_, sizes) => ["score", perSession("on average", sizes)],
  link: (feature, sizes) => [own(feature), `called by ${subjectOfScope(feature.agent)} ${inShare(sizes)}`],
  argument: (feature, sizes) => [
    own(feature),
    feature.other === SERVER
      ? `runs on ${sizes.now > sizes.before ? "another" : "its usual"} server ${inShare(sizes)}`
      : `argument ${quoted(feature.other)} has ${sizes.now > sizes.before ? "another" : "its usual"} value ${inShare(sizes)}`,
  ],
  calls,
  attempts: calls,
  order,
  lastOrder: order,
  exchange: (feature, { before, now }) => [
    own(feature),
    `first called in exchange ${figure(before)} of the conversation before, ${figure(now)} now`,
  ],
  streak: calls,
  repeat: (_, sizes) => ["loops", perSession("repeated steps in a row", sizes)],
  follows: (feature, sizes) => [`order in ${subjectOfScope(feature.agent)}`, `${stepOf(feature)} ${inShare(sizes)}`],
  handoff: (feature, sizes) => [
    own(feature),
    `takes over from ${subjectOfScope(feature.agent)}${sizes.inferred ? " (inferred)" : ""} ${inShare(sizes)}`,
  ],
  depth: (_, sizes) => ["nesting", perSession("levels", sizes)],
  turns: (_, sizes) => ["turns", perSession("model calls a session", sizes)],
  actions: (_, sizes) => ["turns", perSession("tool and agent calls a session", sizes)],
  unmeasured: (_, sizes) => ["usage", `is not recorded: ${perSession("model calls a session", sizes)}`],
  firstPrompt: tokens("input tokens", "in the first prompt"),
  input: tokens("input tokens", "a session"),
  output: tokens("output tokens", "a session"),
  total: tokens("tokens", "a session"),
  meanPrompt: tokens("input tokens", "a model call"),
  cache: (_, { before, now }) => ["cache hits", `${percent(before)} of input tokens before, ${percent(now)} now`],
};

/** The title of a plot's axis. It stands under the departure's own words, so it need not repeat their names. */
const AXES: Record<KindName, [name: string, unit: MeasureUnit]> = {
  use: ["sessions that call it", "flag"],
  unsourced: ["calls with this argument unsourced", "count"],
  anyUnsourced: ["unsourced arguments of all tools", "count"],
  traced: ["sessions that could be traced", "flag"],
  unrecovered: ["sessions in which its last call fails", "flag"],
  crash: ["sessions that fail outside any call", "flag"],
  stop: ["responses that stop for this reason", "count"],
  failed: ["failed calls in a session", "count"],
  interrupted: ["interrupted calls in a session", "count"],
  unanswered: ["calls asked for without a span", "count"],
  otherName: ["sessions in which this name appears", "flag"],
  score: ["score of a session", "number"],
  link: ["sessions in which this agent calls it", "flag"],
  argument: ["sessions with this value", "flag"],
  calls: ["calls in a session", "count"],
  attempts: ["calls in a session, without retries", "count"],
  order: ["sessions with this order", "flag"],
  lastOrder: ["sessions with this order", "flag"],
  exchange: ["exchange of its first call", "count"],
  streak: ["repeated calls in a row", "count"],
  repeat: ["repeated steps in a row", "count"],
  follows: ["sessions with this step", "flag"],
  handoff: ["sessions with this handoff", "flag"],
  depth: ["levels of nesting in a session", "count"],
  turns: ["model calls in a session", "count"],
  actions: ["tool and agent calls in a session", "count"],
  unmeasured: ["model calls that record no usage", "count"],
  firstPrompt: ["input tokens of the first prompt", "count"],
  input: ["input tokens of a session", "count"],
  output: ["output tokens of a session", "count"],
  total: ["tokens of a session", "count"],
  meanPrompt: ["input tokens per model call", "count"],
  cache: ["input tokens read from the cache", "share"],
};

/** An order is always worded as the one that became more common. Where that is the feature's 0, the axis is `reversed`. */
export function axisOf({ feature, before, now }: Departure): { name: string; unit: MeasureUnit; reversed: boolean } {
  const [name, unit] = AXES[feature.name];
  return { name, unit, reversed: WORDINGS[feature.name] === order && now <= before };
}

/** Whether a departure is of a handoff that no span states, on the side that has more of it. */
export function isInferred({ feature, direction, pairs }: Departure): boolean {
  if (feature.name !== "handoff") return false;
  return !pairs.some((pair) =>
    (direction > 0 ? pair.candidate : pair.reference).record.behaviours.some(({ handoffs = [] }) =>
      handoffs.some(
        ([from, to, how]) => how === "stated" && from === feature.agent && labelFor("agent", to) === feature.label,
      ),
    ),
  );
}

export function describe(departure: Departure): [subject: string, text: string] {
  return WORDINGS[departure.feature.name](departure.feature, { ...departure, inferred: isInferred(departure) });
}

export function describeDivergence({ expected, actual }: Divergence): string {
  return `first divergence: expected ${expected}, got ${actual}`;
}
