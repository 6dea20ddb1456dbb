/** Holds a steady agent to the unsourced arguments of its references, as far as they could be traced. */
import { ensure, increment } from "../../base/collections.ts";
import type { CaseRecord, TrialGroup } from "../case-record.ts";
import { type Feature, type RowMaker, toolsIn } from "./features.ts";
import { unitsOf } from "./steady.ts";
import type { Departure, Pair, Table } from "./table.ts";

/** Of a session or, without cases, of a run. */
interface Tally {
  sessions: number;
  /** At least so many calls had the argument unsourced. */
  calls: Map<Feature, number>;
  isTraced: boolean;
  /** The tools of which it may have had more. */
  unknown: Set<string | undefined>;
}

function talliesOf(record: CaseRecord, byRun: boolean, maker: RowMaker): Tally[] {
  const tallyOf = (groups: TrialGroup[]): Tally => {
    const tally: Tally = { sessions: groups.length, calls: new Map(), isTraced: false, unknown: new Set() };
    for (const group of groups)
      for (const [label, path, calls] of group.unsourced ?? [])
        increment(tally.calls, maker.feature("unsourced", label, undefined, path), calls);
    for (const group of new Set(groups)) {
      tally.isTraced ||= group.unsourced !== undefined;
      for (const label of group.unsourced ? (group.untraced ?? []) : toolsIn(group)) tally.unknown.add(label);
    }
    return tally;
  };
  return byRun
    ? unitsOf(record, true).map((unit) => tallyOf(unit.map(({ group }) => group)))
    : record.behaviours.map((group) => tallyOf([group]));
}

/** An argument that the references themselves leave unsourced only now and then is `varying`, and left to the statistics. */
export function findExactRises(
  pairs: Pair[],
  references: Table[],
  byRun: boolean,
  maker: RowMaker,
): { departures: Departure[]; varying: Feature[] } {
  if (maker.options.unrecorded.has("lineage")) return { departures: [], varying: [] };
  const varying = new Set<Feature>();
  const known = new Map<Table, Tally[]>();
  const isByRun = (reference: Table): boolean => byRun && !reference.record.omitted;
  const whole = (reference: Table, { label }: Feature): Tally[] =>
    ensure(known, reference, () => talliesOf(reference.record, isByRun(reference), maker)).filter(
      ({ isTraced, unknown }) => isTraced && !unknown.has(label),
    );
  const featuresIn = (tallies: Tally[]): Set<Feature> => new Set(tallies.flatMap(({ calls }) => [...calls.keys()]));
  for (const reference of references) {
    for (const feature of featuresIn(talliesOf(reference.record, isByRun(reference), maker)))
      if (new Set(whole(reference, feature).map(({ calls }) => calls.get(feature))).size > 1) varying.add(feature);
  }
  const departures = pairs.flatMap((pair) => {
    const tallies = talliesOf(pair.candidate.record, isByRun(pair.reference), maker);
    return [...featuresIn(tallies)].flatMap((feature): Departure | [] => {
      const [usual] = varying.has(feature) ? [] : whole(pair.reference, feature);
      if (!usual) return [];
      const rate = ({ calls, sessions }: Tally): number => (calls.get(feature) ?? 0) / sessions;
      const [before, now] = [rate(usual), tallies.reduce((most, each) => Math.max(most, rate(each)), 0)];
      return now > before + 1e-9
        ? { feature, direction: 1, status: "changed", test: "exact", pairs: [pair], before, now }
        : [];
    });
  });
  return { departures, varying: varying.size > 0 ? [...varying, maker.feature("anyUnsourced")] : [] };
}
