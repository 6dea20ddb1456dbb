import fc from "fast-check";
import { expect, test } from "vitest";
import { FORMATS } from "../support/formats.ts";

test("JSON in pieces is the JSON of the whole, also where a list is an iterator", () => {
  const value = fc.oneof(fc.jsonValue(), fc.constant(undefined));
  fc.assert(
    fc.property(fc.array(value), fc.dictionary(fc.string(), value), (list, object) => {
      const whole = (result) => `${JSON.stringify(result, null, 2)}\n`;
      expect(FORMATS.json({ result: list.values() })).toBe(whole(list));
      expect(FORMATS.json({ result: { ...object, list: list.values() } })).toBe(whole({ ...object, list }));
    }),
    { seed: 1 },
  );
});
