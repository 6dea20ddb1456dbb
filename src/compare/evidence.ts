/** What stands behind each cause: the values that the gate judged, and where each case shows it. It judges nothing. */
import { maxBy } from "../base/collections.ts";
import type { Examples } from "./case-record.ts";
import { leadingFindings } from "./causes.ts";
import { Locator } from "./departures.ts";
import { axisOf } from "./describe.ts";
import type { Finding } from "./finding.ts";
import { valueIn } from "./gate/features.ts";
import type { Departure, Pair, Table } from "./gate/table.ts";
import type { Measurement, Place } from "./measurement.ts";
import type { Sides } from "./sides.ts";
import { mainArgument } from "./unsourced.ts";

export interface Evidence {
  /** It was found by adding up all cases, so chance has a part in which of them it lists. */
  acrossCases: boolean;
  measurement?: Measurement;
  /** By case. A cause without cases has its place under `undefined`. */
  places: Map<string | undefined, Place>;
}

function measurementOf(departure: Departure): Measurement {
  const { feature, before, now, pairs, over = pairs } = departure;
  const { name, unit, reversed } = axisOf(departure);
  const turned = (value: number): number => (reversed ? 1 - value : value);
  const valuesOf = (table: Table): number[] =>
    Array.from((departure.test === "exact" ? table.whole : table).values(feature), turned);
  return {
    name,
    unit,
    figures: [turned(before), turned(now)],
    cases: over.map((pair) => ({
      case: pair.name,
      reference: valuesOf(pair.reference),
      candidate: valuesOf(pair.candidate),
    })),
  };
}

/** Of findings that say the same in several cases, and so have the same figures. */
function joinedMeasurement(findings: Finding[]): Measurement | undefined {
  const [first] = findings;
  if (first?.departure) return measurementOf(first.departure);
  const all = findings.flatMap(({ measure }) => measure?.() ?? []);
  return all[0] && { ...all[0], cases: all.flatMap(({ cases }) => cases) };
}

/** Sessions that did the same can differ in tokens and score. This is the one that goes farthest. */
function farthestSession({ feature, direction }: Departure, { candidate }: Pair, { maker }: Locator): Place {
  const all = candidate.record.behaviours.flatMap((group) =>
    group.sessions.map((each) => ({ session: each.session, value: valueIn(maker.measureRow(group, each), feature) })),
  );
  const measured = all.filter(({ value }) => !Number.isNaN(value));
  return { session: maxBy(measured, ({ value }) => value * direction)?.session };
}

function placesOf(finding: Finding, locator: Locator): [string | undefined, Place][] {
  const { departure, cases = [undefined], session, spanId, locate } = finding;
  if (!departure) return cases.map((name) => [name, locate?.() ?? { session, spanId }]);
  const { name, kind } = departure.feature;
  const isMeasure = kind.scale !== "count" && !kind.ordered;
  return departure.pairs.map((pair) => {
    const own = { ...departure, pairs: [pair] };
    if (isMeasure) return [pair.name, farthestSession(own, pair, locator)];
    return [pair.name, locator.place(name === "anyUnsourced" ? mainArgument(own, locator.maker) : own)];
  });
}

/** The earliest session of each case that ran. */
function firstSessions(records: Sides["records"], examples: Examples): Map<string | undefined, Place> {
  return new Map(
    records.map((record) => {
      const own = record.behaviours.flatMap((group) => examples.get(group) ?? []);
      return [record.case, { session: maxBy(own, ({ start }) => -start)?.session }];
    }),
  );
}

export interface Explanation {
  /** In the order of the result's causes. */
  causes: Evidence[];
  /** By case: a session to look at where no cause names one. */
  cases: Map<string | undefined, Place>;
}

export function explanationOf({ maker, candidate, records }: Sides, findings: Finding[]): Explanation {
  const locator = new Locator(maker, candidate.examples);
  return {
    causes: leadingFindings(findings).map(({ departure, alike }) => ({
      acrossCases: departure?.test === "shift",
      measurement: joinedMeasurement(alike),
      places: new Map(alike.flatMap((finding) => placesOf(finding, locator)).reverse()),
    })),
    cases: firstSessions(records, candidate.examples),
  };
}
