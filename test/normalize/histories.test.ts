import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { HistoryReader } from "../../src/normalize/read/histories.ts";
import { readConversation } from "../../src/normalize/read/payload.ts";

const text = fc.constantFrom("hello", "", "[REDACTED]", 'a "},{" b', '{"cut": [', "é\ud83d");
const message = fc.oneof(
  fc.record({ role: fc.constantFrom("system", "user", "assistant", "tool"), content: text }),
  fc.record({ role: fc.constant("user"), parts: fc.array(fc.record({ type: fc.constant("text"), content: text })) }),
  fc.constantFrom(
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "find", arguments: { id: 2 ** 60 } } }] },
    { object: "chat.completion", role: "user", choices: [{ message: { role: "assistant", content: "done" } }] },
    { no: "message" },
  ),
);
const call = fc.tuple(fc.nat(2), fc.nat(2), fc.constantFrom(undefined, undefined, undefined, "Be brief."));

it("reads an input the same, whatever inputs came before", () => {
  const talks = fc.array(fc.array(message, { minLength: 8, maxLength: 8 }), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(talks, fc.array(call, { minLength: 20 }), fc.boolean(), (all, calls, keep) => {
      const reader = new HistoryReader(keep);
      const lengths = [1, 1, 1];
      for (const [talk, step, instructions] of calls) {
        lengths[talk] = (lengths[talk] + step) % 9;
        const raw = JSON.stringify(all[talk].slice(0, lengths[talk]));
        const [read, alone] = [reader.read(raw, instructions), readConversation(raw, keep, instructions)];
        expect([read.text, read.systemPromptDigest]).toEqual([alone.text, alone.systemPromptDigest]);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("parses each message of interleaved conversations about once", () => {
  const say = (content) => ({ role: "user", content });
  const talks = ["a", "bbb"].map((word) => Array.from({ length: 50 }, (_, at) => say(word.repeat(101) + at)));
  const reader = new HistoryReader(false);
  const parse = vi.spyOn(JSON, "parse");
  for (let length = 2; length <= 50; length++)
    for (const talk of talks) reader.read(JSON.stringify(talk.slice(0, length)), undefined);
  const parsed = parse.mock.calls.reduce((sum, [json]) => sum + json.length, 0);
  parse.mockRestore();
  expect(parsed).toBeLessThan(2 * JSON.stringify(talks).length);
});
