import { expect, it, vi } from "vitest";
import { parseItem } from "../../src/base/json-items.ts";
import { MAX_PARTS, MAX_VALUE_BYTES, MIB } from "../../src/base/limits.ts";
import { protobufRows } from "../../src/spans/containers/otlp-protobuf.ts";

vi.mock("node:v8", () => ({ getHeapStatistics: () => ({ heap_size_limit: 12 * 2 ** 20 }) }));

it("a small heap lowers the limits", () => {
  expect([MAX_VALUE_BYTES, MAX_PARTS]).toEqual([MIB, 65_536]);
});

it.each([
  ["a list", `[${"{},".repeat(40_000)}{}]`],
  ["an attribute", JSON.stringify({ input: `[${"{},".repeat(40_000)}{}]` })],
  ["an attribute with escapes", `{"input":"[${"\\u007b}\\u002c".repeat(40_000)}{}]"}`],
])("refuses too many parts in %s", (_, text) => {
  expect(() => parseItem({ text, line: 3 }, "a.jsonl")).toThrow(/a.jsonl:3: one value has more parts than the limit/);
});

it("reads a long text with few parts", () => {
  expect(parseItem({ text: JSON.stringify(["word ".repeat(100_000)]), line: 1 }, "a.jsonl")).toHaveLength(1);
});

it("refuses too many protobuf fields", () => {
  expect(() => [...protobufRows(Buffer.alloc(100_000, Buffer.from([0x0a, 0])))]).toThrow(/more parts than the limit/);
});
