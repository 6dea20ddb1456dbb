import { sum } from "../base/collections.ts";
import { seededRandom } from "../base/random.ts";

export type Interval = [low: number, high: number];

export const DEFAULT_SEED = 1;
const DRAWS = 4000;

/** Draws units with replacement, and gives each draw's sum of each column. A column has a value for each unit. */
export function bootstrapSums(columns: number[][], seed: number): number[][] {
  const random = seededRandom(seed);
  const units = columns[0]?.length ?? 0;
  const picks = new Int32Array(units);
  return Array.from({ length: DRAWS }, () => {
    for (let at = 0; at < units; at++) picks[at] = random() * units;
    return columns.map((column) => {
      let total = 0;
      for (let at = 0; at < units; at++) total += column[picks[at] as number] as number;
      return total;
    });
  });
}

/** The middle 95% of the draws that have a value. */
export function middle95(draws: (number | null)[]): Interval | null {
  const sorted = Float64Array.from(draws.filter((draw) => draw !== null)).sort();
  const tail = Math.floor(sorted.length * 0.025);
  return sorted.length === 0 ? null : [sorted[tail] as number, sorted.at(-1 - tail) as number];
}

/** How often paired differences add up to as much as they do, in either direction, if each one's sign is a coin's. */
export function signFlipP(differences: number[], seed: number): number {
  const random = seededRandom(seed);
  const changed = differences.filter((difference) => difference !== 0);
  const observed = Math.abs(sum(changed)) - 1e-9;
  let reached = 1;
  for (let draw = 1; draw < DRAWS; draw++) {
    let total = 0;
    for (const difference of changed) total += random() < 0.5 ? difference : -difference;
    if (Math.abs(total) >= observed) reached++;
  }
  return reached / DRAWS;
}
