import fc from "fast-check";
import { expect, test } from "vitest";
import { seededRandom } from "../src/base/random.ts";
import { PermutationTest } from "../src/statistics/permutation.ts";
import { binomialTail, chanceAt, greatestChance } from "../src/statistics/rare-events.ts";

const shiftsIn = (strata, level) => new PermutationTest(strata, () => [1, -1]).shifts(level, level, () => true);
const stratum = (treated, values) => ({ size: values.length, treated, columns: [["x", Float64Array.from(values)]] });

test("the permutation test gives the exact chance where that is known", () => {
  const pOf = (strata) => shiftsIn(strata, 0.1).map(({ direction, p }) => [direction, p]);
  expect(pOf(Array(2).fill(stratum(1, [1, 0, 0, 0])))).toEqual([[1, expect.closeTo(1 / 16, 1.7)]]);
  // Fisher's exact test, with the treated side the larger: 1 in 21.
  expect(pOf([stratum(5, [0, 0, 0, 0, 0, 1, 1])])).toEqual([[-1, expect.closeTo(1 / 21, 1.7)]]);
});

test("it holds its level over many measures with long tails and gaps", () => {
  const random = seededRandom(2);
  const value = (key) => (random() < 0.1 ? Number.NaN : key % 2 ? Number(random() < 0.1) : 1 / random());
  const strata = () =>
    Array.from({ length: 10 }, () => ({
      size: 4,
      treated: 1,
      columns: Array.from({ length: 20 }, (_, key) => [key, Float64Array.from({ length: 4 }, () => value(key))]),
    }));
  const alarms = Array.from({ length: 300 }, () => shiftsIn(strata(), 0.1)).filter(({ length }) => length > 0).length;
  expect(alarms).toBeGreaterThan(15);
  expect(alarms).toBeLessThan(42);
});

test("no rate makes a surprise much likelier than the greatest chance", () => {
  expect(binomialTail(3, 2, 0.5)).toBeCloseTo(0.5);
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 60 }),
      fc.integer({ min: 1, max: 10 }),
      fc.nat(),
      fc.integer({ min: 1, max: 99 }),
      (before, after, hits, rate) => {
        const surprise = { before, after, hits: 1 + (hits % after) };
        expect(chanceAt(surprise, rate / 100)).toBeLessThanOrEqual(1.25 * greatestChance(surprise));
      },
    ),
  );
});
