import { expect, test } from "vitest";
import { createBaseline } from "../src/index.ts";
import "../src/vitest.ts";
import { file } from "./support/files.ts";
import { graphOf } from "./support/scripts.ts";

const graph = graphOf(["find", "pay"]);

test("toBeValidKg", async () => {
  await expect(graph).toBeValidKg({ strict: true });
  const damaged = { ...graph, nodes: graph.nodes.slice(1) };
  await expect(damaged).not.toBeValidKg();
  await expect(expect(damaged).toBeValidKg()).rejects.toThrow(/to be valid.*violation orphaned_edge/s);
});

test("toMatchBaseline", async () => {
  await expect(graph).toMatchBaseline(file(JSON.stringify(createBaseline([graph]))));
  expect(graphOf(["pay", "find"])).toMatchBaseline([graph], { mode: "unordered" });
  expect(() => expect(graphOf(["pay", "find"])).toMatchBaseline(graph)).toThrow(
    /order in agent bot: tool "pay" comes ahead of tool "find" in 0% of sessions before, 100% now/,
  );
});

test("toSatisfyRules, where what could not be judged fails either way", async () => {
  await expect(graph).toSatisfyRules(file("before: [[find, pay]]"));
  expect(() => expect(graph).toSatisfyRules({ limits: { turns: 2 } })).toThrow(/FAIL limits.turns: 2\n +3 turns/);
  expect(graph).not.toSatisfyRules({ limits: { turns: 2 } });
  for (const assertion of [expect(graph), expect(graph).not])
    expect(() => assertion.toSatisfyRules({ before: [["find", "mail"]] })).toThrow(/nothing to judge/);
});
