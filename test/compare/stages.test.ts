import { expect, test } from "vitest";
import { stagesOf } from "../../src/behaviour/stages.ts";

/** Each call is its start and end in milliseconds, and is named by its place. */
function stages(...times) {
  const calls = times.map(([start, end], at) => ({
    name: at,
    depth: 1,
    node: { id: `${at}`, startTime: start / 1000, endTime: end / 1000 },
  }));
  return stagesOf(calls).map((stage) => stage.map(({ name }) => name));
}

test("a call shares a stage with all that run beside a longer one", () => {
  expect(stages([0, 100], [10, 20], [30, 40], [100, 110])).toEqual([[0, 1, 2], [3]]);
});

test("an overlap within a millisecond is rounding only where most starts are whole", () => {
  expect(stages([0, 10.5], [10, 20])).toEqual([[0], [1]]);
  expect(stages([0, 10.5], [10.2, 20])).toEqual([[0, 1]]);
});

test("instant calls that start together have no order", () => {
  expect(stages([5, 5], [5, 5], [6, 6])).toEqual([[0, 1], [2]]);
});
