/** Makes findings of the gate's departures: one for each feature, with a session and a span that show it. */
import { append, ensure, groupBy, maxBy, sum } from "../base/collections.ts";
import { quoted } from "../base/text.ts";
import { ownerLink } from "../behaviour/topology.ts";
import type { Examples, TrialGroup } from "./case-record.ts";
import { checkOf, describe, describeDivergence, isInferred, subjectOfScope } from "./describe.ts";
import type { Finding } from "./finding.ts";
import { type Row, type RowMaker, valueIn } from "./gate/features.ts";
import type { Departure, Pair } from "./gate/table.ts";
import { partsOf, withoutArguments } from "./labels.ts";
import { divergenceOf, type KnownPaths, knownPaths } from "./paths.ts";
import type { Divergence } from "./result.ts";
import { sourceKey } from "./sources.ts";
import { mainArgument } from "./unsourced.ts";

/** Each case counts by its candidate's sessions. */
function merged(departures: Departure[]): Departure {
  const shift = departures.find(({ test }) => test === "shift");
  const pairs = [...new Set(departures.flatMap((each) => each.pairs))];
  if (shift || departures.length === 1) return { ...(shift ?? (departures[0] as Departure)), pairs };
  const weights = departures.map((each) => each.pairs[0]?.candidate.size ?? 1);
  const mean = (side: "before" | "now"): number =>
    sum(departures.map((each, at) => each[side] * (weights[at] as number))) / sum(weights);
  return { ...(departures[0] as Departure), pairs, before: mean("before"), now: mean("now") };
}

function detailsOf(departure: Departure): Finding["details"] {
  const { feature, direction, before, now } = departure;
  const { kind, name } = partsOf(feature.label ?? "");
  if (feature.name === "use" && Math.min(before, now) === 0) return { [direction > 0 ? "extra" : "missing"]: [name] };
  if (feature.name === "failed") return { increases: [{ kind, name, reference: before, candidate: now }] };
  if (feature.name === "unsourced")
    return { increases: [{ tool: name, path: feature.other ?? "", reference: before, candidate: now }] };
  const from = feature.agent ?? undefined;
  const link =
    feature.name === "handoff"
      ? { kind: "hands_off", from, to: name, ...(isInferred(departure) && { inferred: true }) }
      : feature.name === "link" && ownerLink(from, kind, name);
  return link ? { [direction > 0 ? "added" : "removed"]: [link] } : undefined;
}

export function findingOfDivergence(divergence: Divergence, name: string | undefined): Finding {
  const [subject, text] = [subjectOfScope(divergence.agent), describeDivergence(divergence)];
  const { session, span_id: spanId } = divergence;
  return {
    check: "trajectory",
    status: "changed",
    subject,
    text,
    cases: [name],
    derived: true,
    divergence,
    session,
    spanId,
  };
}

export class Locator {
  readonly maker: RowMaker;
  private readonly examples: Examples;
  private readonly rows = new Map<TrialGroup, Row>();
  private readonly paths = new Map<Pair, KnownPaths>();
  private readonly divergences = new Map<TrialGroup, { divergence?: Divergence }>();

  constructor(maker: RowMaker, examples: Examples) {
    this.maker = maker;
    this.examples = examples;
  }

  /** The behaviour of a case's candidate that goes farthest in a departure's direction. */
  groupShowing({ feature, direction }: Departure, { candidate }: Pair): TrialGroup | undefined {
    const reach = (group: TrialGroup): number => {
      const row =
        feature.kind.scale === "count" || feature.kind.ordered
          ? ensure(this.rows, group, () => this.maker.behaviourRow(group))
          : undefined;
      const value =
        feature.name === "unsourced"
          ? (group.unsourced?.find(([label, path]) => label === feature.label && path === feature.other)?.[2] ?? 0)
          : row
            ? valueIn(row, feature)
            : sum(group.sessions.map((each) => valueIn(this.maker.measureRow(group, each), feature))) /
              group.sessions.length;
      return Number.isNaN(value) ? Number.NEGATIVE_INFINITY : value * direction;
    };
    return maxBy(
      candidate.record.behaviours.filter((group) => this.examples.has(group)),
      reach,
    );
  }

  divergence(group: TrialGroup, pair: Pair): Divergence | undefined {
    const known = ensure(this.paths, pair, () =>
      knownPaths(
        pair.reference.record.behaviours.flatMap(({ agents }) => agents),
        this.maker,
      ),
    );
    return ensure(this.divergences, group, () => ({
      divergence: divergenceOf(group, this.examples.get(group), known, "strict", this.maker),
    })).divergence;
  }

  /** The call that a departure is about or, where that is missing, the place at which it was due. */
  place(departure: Departure): Pick<Finding, "session" | "spanId"> {
    const {
      feature,
      direction,
      pairs: [pair],
    } = departure;
    const group = pair && this.groupShowing(departure, pair);
    const example = group && this.examples.get(group);
    if (!pair || !group || !example) return {};
    const { session, routes, faults } = example;
    if (feature.name === "unsourced")
      return { session, spanId: example.unsourced?.get(sourceKey(feature.label, feature.other)) };
    if (feature.kind.check === "failures") return { session, spanId: faults.get(feature.label ?? feature.other ?? "") };
    if (!feature.kind.behaviour && !feature.kind.ordered && feature.kind.scale !== "count")
      return group.sessions.length === 1 ? { session } : {};
    const label = feature.name.endsWith("rder") && direction < 0 ? feature.other : feature.label;
    const calls = [...routes]
      .flatMap(([agent, { stages }]) => (feature.agent === undefined || feature.agent === agent ? stages.flat() : []))
      .filter((action) => withoutArguments(action.label) === label);
    const call = feature.name === "calls" || feature.name === "attempts" ? calls.at(-1) : calls[0];
    return { session, spanId: call?.spanId ?? this.divergence(group, pair)?.span_id };
  }
}

/** Whether a departure is about the tools and agents that are called, and so shows in a path. */
function isOfPath({ feature: { kind, label = "" } }: Departure): boolean {
  return (
    kind.check === "trajectory" ||
    (kind.check !== "failures" && kind.check !== "unsourced_arguments" && /^(tool|agent) /.test(label))
  );
}

export function findingsOf(departures: Departure[], locator: Locator, withDivergences: boolean): Finding[] {
  const groups = groupBy(departures, ({ feature, direction, status }) => `${status} ${direction} ${feature.key}`);
  const all = [...groups.values()].map(merged);
  const findings = all.map((departure): Finding => {
    const { feature, status, pairs } = departure;
    const main = feature.name === "anyUnsourced" ? mainArgument(departure, locator.maker) : departure;
    const [subject, text] =
      main === departure
        ? describe(departure)
        : [
            describe(main)[0],
            `argument ${quoted(main.feature.other)} leads a rise in ${describe(departure).join(": ")}`,
          ];
    const cases = pairs.map(({ name }) => name);
    return {
      check: checkOf(feature),
      status,
      subject,
      text,
      cases,
      departure,
      details: detailsOf(main),
      ...locator.place(main),
    };
  });
  const byPair = new Map<Pair, Departure[]>();
  for (const departure of withDivergences ? all : [])
    if (departure.status === "changed" && isOfPath(departure))
      for (const pair of departure.pairs) append(byPair, pair, departure);
  for (const [pair, [departure]] of byPair) {
    const group = departure && locator.groupShowing(departure, pair);
    const divergence = group && locator.divergence(group, pair);
    if (divergence) findings.push(findingOfDivergence(divergence, pair.name));
  }
  return findings;
}
