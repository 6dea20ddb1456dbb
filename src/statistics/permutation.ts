/**
 * A permutation test of many measures at once, within strata. It holds one error rate for them all and assumes no
 * distribution: Westfall and Young, "Resampling-Based Multiple Testing" (1993), single-step min-P.
 */
import { ensure } from "../base/collections.ts";
import { seededRandom } from "../base/random.ts";

/** Units that are exchangeable if nothing changed. The first `treated` of them are the ones under test. */
export interface Stratum<Key> {
  size: number;
  treated: number;
  /** By measure: a value for each unit. NaN is no value, and counts as the stratum's mean. */
  columns: Iterable<[Key, Float64Array]>;
}

export type Direction = 1 | -1;

export interface Shift<Key> {
  key: Key;
  direction: Direction;
  /** The chance that any measure at all is this extreme if nothing changed. */
  p: number;
}

/** Where each measure's cumulant generating function is tabulated, in units of one over its standard deviation. */
const SLOPES = [1, 1.5, 2, 2.5, 3, 4, 5, 7, 10, 15, 25];
/** A sum within this many standard deviations is never the most extreme of a draw that matters. */
const ORDINARY = 0.9;
const MIN_DRAWS = 2000;
/** How many draws are expected beyond the critical value. Fewer would make that value itself a matter of chance. */
const DRAWS_IN_TAIL = 30;

interface Measure<Key> {
  key: Key;
  directions: readonly Direction[];
  /** By stratum: how many units are drawn, and the share of units at each distance from the mean. */
  parts: { drawn: number; shares: Map<number, number> }[];
  expected: number;
  deviation: number;
  cumulants: Map<Direction, number[]>;
}

/** A stratum's units as sparse rows. The smaller side is drawn, as the other side follows from it. */
interface Deck {
  rows: { measures: number[]; values: number[] }[];
  drawn: number;
}

function cumulantsOf({ parts, deviation }: Measure<unknown>, direction: Direction): number[] {
  return SLOPES.map((slope) => {
    let total = 0;
    for (const { drawn, shares } of parts) {
      let moment = 0;
      for (const [distance, share] of shares) moment += share * Math.exp((direction * slope * distance) / deviation);
      total += drawn * Math.log(moment);
    }
    return total;
  });
}

export class PermutationTest<Key> {
  private readonly measures: Measure<Key>[] = [];
  private readonly decks: Deck[] = [];

  /** `directionsOf` says in which directions a measure is tested. */
  constructor(strata: Stratum<Key>[], directionsOf: (key: Key) => readonly Direction[]) {
    const positions = new Map<Key, number>();
    const positionOf = (key: Key): number =>
      ensure(positions, key, () => {
        const directions = directionsOf(key);
        return this.measures.push({ key, directions, parts: [], expected: 0, deviation: 0, cumulants: new Map() }) - 1;
      });
    for (const stratum of strata) this.addStratum(stratum, positionOf);
    for (const measure of this.measures) measure.deviation = Math.sqrt(measure.deviation);
  }

  /** The shifts whose `p` is at most `level`, of those that `matters` allows. `precision` is the least `p` of interest. */
  shifts(level: number, precision: number, matters: (key: Key, direction: Direction) => boolean): Shift<Key>[] {
    const sums = this.sumsOf(undefined, new Float64Array(this.measures.length));
    const observed = this.measures.flatMap((measure, at) => {
      const score = this.scoreOf(measure, sums[at] as number) - 1e-9;
      const direction: Direction = (sums[at] as number) > measure.expected ? 1 : -1;
      return score > 0 && matters(measure.key, direction) ? { key: measure.key, direction, score } : [];
    });
    const best = observed.reduce((most, { score }) => Math.max(most, score), 0);
    if (best === 0) return [];
    const draws = drawsFor(precision);
    const scores: number[] = [];
    let reached = 0;
    for (const score of this.draws(draws)) {
      if (score >= best && ++reached > level * draws) return [];
      scores.push(score);
    }
    return observed
      .map(({ key, direction, score }) => ({
        key,
        direction,
        p: (1 + scores.filter((drawn) => drawn >= score).length) / (1 + draws),
      }))
      .filter(({ p }) => p <= level);
  }

  /** What is significant at `level`: the least −ln(chance) of any one measure, and the least rise in a measure's sum. */
  sensitivity(level: number): { score: number; riseIn(key: Key): number } {
    const scores = Float64Array.from(this.draws(drawsFor(level))).sort();
    const score = Math.max(scores[Math.floor(scores.length * (1 - level))] as number, -Math.log(level));
    const riseIn = (key: Key): number =>
      (this.measures.find((each) => each.key === key)?.deviation ?? 0) * Math.sqrt(2 * score);
    return { score, riseIn };
  }

  private addStratum({ size, treated, columns }: Stratum<Key>, positionOf: (key: Key) => number): void {
    const drawn = Math.min(treated, size - treated);
    if (drawn === 0) return;
    const [sign, first] = drawn === treated ? [1, 0] : [-1, treated];
    const rows: Deck["rows"] = Array.from({ length: size }, () => ({ measures: [], values: [] }));
    for (const [key, column] of columns) {
      let [total, count, least, most] = [0, 0, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
      for (const value of column) {
        if (Number.isNaN(value)) continue;
        total += value;
        count++;
        if (value < least) least = value;
        if (value > most) most = value;
      }
      if (!(least < most)) continue;
      const [position, mean, shares] = [positionOf(key), total / count, new Map<number, number>()];
      const measure = this.measures[position] as Measure<Key>;
      for (let unit = 0; unit < size; unit++) {
        const value = Number.isNaN(column[unit]) ? mean : (column[unit] as number);
        const distance = sign * (value - mean);
        shares.set(distance, (shares.get(distance) ?? 0) + 1 / size);
        measure.deviation += (drawn * distance ** 2) / size;
        if (value === least) continue;
        const row = rows[(unit - first + size) % size] as Deck["rows"][number];
        row.measures.push(position);
        row.values.push(sign * (value - least));
      }
      measure.parts.push({ drawn, shares });
      measure.expected += sign * drawn * (mean - least);
    }
    this.decks.push({ rows, drawn });
  }

  /** Each measure's sum over the drawn units: those that were observed, or with `random` any. */
  private sumsOf(random: (() => number) | undefined, sums: Float64Array, decks = this.decks): Float64Array {
    sums.fill(0);
    for (const { rows, drawn } of decks) {
      for (let at = 0; at < drawn; at++) {
        const other = random ? at + Math.floor(random() * (rows.length - at)) : at;
        const row = rows[other] as Deck["rows"][number];
        rows[other] = rows[at] as Deck["rows"][number];
        rows[at] = row;
        const { measures, values } = row;
        for (let each = 0; each < measures.length; each++)
          (sums[measures[each] as number] as number) += values[each] as number;
      }
    }
    return sums;
  }

  /** −ln of Chernoff's bound on the chance of such a sum. It puts rare events and smooth measures on one scale. */
  private scoreOf(measure: Measure<Key>, sum: number): number {
    const distance = (sum - measure.expected) / measure.deviation;
    const direction = distance > 0 ? 1 : -1;
    if (Math.abs(distance) < ORDINARY || !measure.directions.includes(direction)) return 0;
    const cumulants = ensure(measure.cumulants, direction, () => cumulantsOf(measure, direction));
    let score = 0;
    for (let at = 0; at < SLOPES.length; at++)
      score = Math.max(score, (SLOPES[at] as number) * Math.abs(distance) - (cumulants[at] as number));
    return score;
  }

  /** The highest score of each of `count` seeded shuffles. */
  private *draws(count: number): Generator<number> {
    const [random, sums] = [seededRandom(1), new Float64Array(this.measures.length)];
    const decks = this.decks.map(({ rows, drawn }) => ({ rows: [...rows], drawn }));
    for (let draw = 0; draw < count; draw++) {
      this.sumsOf(random, sums, decks);
      let highest = 0;
      for (let at = 0; at < sums.length; at++)
        highest = Math.max(highest, this.scoreOf(this.measures[at] as Measure<Key>, sums[at] as number));
      yield highest;
    }
  }
}

/** Past this many draws the test would take minutes. A level that needs more is tested with fewer in its tail. */
const MAX_DRAWS = 200_000;

function drawsFor(level: number): number {
  return Math.min(MAX_DRAWS, Math.max(MIN_DRAWS, Math.ceil(DRAWS_IN_TAIL / level)));
}
