import fc from "fast-check";
import { expect, test } from "vitest";
import { normalize } from "../../src/index.ts";
import { openInput, wholeGraph } from "../../src/pipeline/input.ts";
import { file, jsonl } from "../support/files.ts";
import { bySpan, bytesOf, ofType } from "../support/graph.ts";
import { genAi, span, usage } from "../support/spans.ts";

const anyOrder = (rows) => fc.shuffledSubarray(rows, { minLength: rows.length });
const budget = fc.constantFrom(0, 1500, Number.POSITIVE_INFINITY);
const open = (rows, bytes) => openInput([file(jsonl(rows))], {}, bytes);

const begun = (attributes) => genAi("chat", "gpt-4o", "m1", [0, 0], attributes, { Unfinished: true });
const states = [begun({}), begun({ ...usage(99, 99), "gen_ai.input.messages": "the fullest record" })];
const ended = (tokens) => genAi("chat", "gpt-4o", "m1", [0, 0], usage(tokens, 1));

test.each([
  [[ended(1)], 0],
  [[ended(1), ended(2)], 1],
])("unfinished rows yield to finished ones, and conflict with none (%#)", async (finished, conflictingRepeats) => {
  await fc.assert(
    fc.asyncProperty(anyOrder([...states, ...finished]), budget, async (rows, bytes) => {
      const input = await open(rows, bytes);
      expect(bytesOf(wholeGraph(input))).toBe(bytesOf(normalize(finished)));
      expect(input.normalizer.coverage).toMatchObject({ spans: 1, conflictingRepeats });
    }),
  );
});

test.each([0, Number.POSITIVE_INFINITY])("a span without a finished copy stays unfinished (%d)", async (bytes) => {
  for (const rows of [states.slice(0, 1), states]) {
    const input = await open(rows, bytes);
    expect([...input.sessions][0].calls[0].spans).toMatchObject([{ unfinished: true, conflicting: false }]);
  }
});

test("wrappers settle the same from disk as in memory", async () => {
  const wrapper = (id, trace) =>
    genAi("invoke_workflow", "plan", id, [0, 50], { "gen_ai.request.model": "gpt-4o", ...usage(7, 3) }, { trace });
  const rows = [
    wrapper("above", "t1"),
    span("plumbing", "p1", [1, 40], {}, { parent: "above" }),
    genAi("chat", "gpt-4o", "m1", [5, 30], usage(7, 3), { parent: "p1" }),
    wrapper("alone", "t2"),
  ];
  const expected = normalize(rows);
  expect(ofType(expected, "LLMCall")).toHaveLength(2);
  expect([bySpan(expected, "alone")?.node_type, bySpan(expected, "above")]).toEqual(["LLMCall", undefined]);
  await fc.assert(
    fc.asyncProperty(anyOrder(rows), budget, async (shuffled, bytes) => {
      const input = await open(shuffled, bytes);
      expect(bytesOf(wholeGraph(input))).toBe(bytesOf(expected));
      expect(input.normalizer.coverage).toEqual(expected.coverage);
    }),
  );
});
