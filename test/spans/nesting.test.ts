import protobuf from "protobufjs";
import { describe, expect, test } from "vitest";
import { loadOtelExport } from "../../src/index.ts";
import { file } from "../support/files.ts";

const field = (number, ...parts) =>
  protobuf.Writer.create()
    .uint32(8 * number + 2)
    .bytes(Buffer.concat(parts.map((part) => Buffer.from(part))))
    .finish();
const nest = (depth, wrap, value) => Array.from({ length: depth }).reduce(wrap, value);

/** The value is an event's, which is the deepest place for one. */
function asProtobuf(depth, isMap) {
  const pair = (value) => Buffer.concat([field(1, "k"), field(2, value)]);
  const value = nest(
    depth,
    (inner) => (isMap ? field(6, field(1, pair(inner))) : field(5, field(1, inner))),
    field(1, "core"),
  );
  const times = protobuf.Writer.create().uint32(0x39).fixed64(1).uint32(0x41).fixed64(2).finish();
  const ids = [field(1, Buffer.alloc(16, 1)), field(2, Buffer.alloc(8, 1))];
  return field(1, field(2, field(2, ...ids, times, field(11, field(3, pair(value))))));
}

function asJson(depth, isMap) {
  const wrap = (value) =>
    isMap ? { kvlistValue: { values: [{ key: "k", value }] } } : { arrayValue: { values: [value] } };
  const events = [{ attributes: [{ key: "k", value: nest(depth, wrap, { stringValue: "core" }) }] }];
  const span = { traceId: "a1", spanId: "b1", startTimeUnixNano: "1", endTimeUnixNano: "2", events };
  return JSON.stringify({ scopeSpans: [{ spans: [span] }] });
}

describe.each([
  ["protobuf maps", asProtobuf, true],
  ["protobuf arrays", asProtobuf, false],
  ["JSON maps", asJson, true],
])("%s", (_, write, isMap) => {
  const load = (depth) => loadOtelExport(file(write(depth, isMap)));

  test.each([50, 100])("are read %i deep", async (depth) => {
    const value = nest(depth, (inner) => (isMap ? { k: inner } : [inner]), "core");
    expect((await load(depth))[0].Events[0].Attributes.k).toEqual(isMap ? JSON.stringify(value) : value);
  });

  test.each([101, 500])("are refused %i deep", async (depth) => {
    await expect(load(depth)).rejects.toThrow("nested deeper than the limit of 100 levels");
    expect([protobuf.Reader.recursionLimit, protobuf.util.recursionLimit]).toEqual([100, 100]);
  });
});
