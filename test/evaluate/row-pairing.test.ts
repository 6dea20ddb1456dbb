import fc from "fast-check";
import { expect, test } from "vitest";
import { scoreAnswer, tagFailures } from "../../src/index.ts";
import { step, table, trace } from "../support/traces.ts";

const gold = table(["Paris", "Lyon"], [1, 2]);

test("swapped values keep the benchmark's score, and are not exact", () => {
  expect(scoreAnswer(table(["Paris", "Lyon"], [2, 1]), gold)).toEqual({ score: 1, recall: 1, exact: false });
  expect(scoreAnswer(table([2, 1], ["Lyon", "Paris"]), gold).exact).toBe(true);
});

test.each([
  [table(["Paris", "Lyon"], [2, 1]), "value_mismatch"],
  [table(["Paris", "Lyon"], [2, 1], ["Lyon", "Lyon"]), "value_mismatch"],
  [table(["Paris", "Lyon"], [1, 2], ["Lyon", "Lyon"]), "format_error"],
  [table(["Paris"], [2]), "value_mismatch"],
  [table(["Paris"], [1]), "partial_aggregation"],
])("%j is tagged %s", (answer, name) => {
  const tags = tagFailures({ trace: trace([step("sql", {}, "Paris 1, Lyon 2")], answer), gold });
  expect(tags.map((tag) => tag.class)).toEqual([name]);
});

const orders = (items) =>
  items.length < 2
    ? [items]
    : items.flatMap((item, at) => orders(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

test("exact agrees with trying every order of columns, also with equal rows and look-alike columns", () => {
  const columns = fc.array(fc.shuffledSubarray([0, 0, 0, 1, 1], { minLength: 5 }), { minLength: 4, maxLength: 4 });
  const rowsOf = (each) =>
    table(...each)
      .rows.map(String)
      .sort()
      .join(" ");
  const seen = new Set();
  fc.assert(
    fc.property(columns, columns, (a, b) => {
      const expected = orders(a).some((order) => rowsOf(order) === rowsOf(b));
      seen.add(expected);
      expect(scoreAnswer(table(...a), table(...b)).exact).toBe(expected);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(seen.size).toBe(2);
});

/** Each row marks two neighbours on a ring of columns, so all rows look alike and so do all columns. */
function rings(...sizes) {
  const links = sizes.flatMap((size, ring) => {
    const first = sizes.slice(0, ring).reduce((sum, each) => sum + each, 0);
    return Array.from({ length: size }, (_, at) => [first + at, first + ((at + 1) % size)]);
  });
  return table(...links.map((_, column) => links.map((link) => Number(link.includes(column)))));
}

test("symmetric tables, whose 21 columns have too many orders to try, are told apart", () => {
  const triangles = Array(5).fill(3);
  expect(scoreAnswer(rings(6, ...triangles), rings(...triangles, 6)).exact).toBe(true);
  expect(scoreAnswer(rings(...triangles, 6), rings(...triangles, 3, 3))).toMatchObject({ score: 1, exact: false });
});
