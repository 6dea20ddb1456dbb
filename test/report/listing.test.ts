import { expect, test } from "vitest";
import { listing } from "../../src/report/listing.ts";
import { FORMATS } from "../support/formats.ts";

test.each(["text", "markdown", "json"])(
  "a listing beyond its memory prints as the sorted items do, as %s",
  (format) => {
    const items = [3, 1, 2].map((key) => ({ key, text: `${key}é`.repeat(2 ** 22) }));
    const blocksOf = ({ key, text }) => [{ line: [{ name: key }] }, { line: [text] }];
    const listed = listing(format, (a, b) => a - b);
    for (const item of items) listed.add(item.key, item, () => blocksOf(item));
    const sorted = items.toSorted((a, b) => a.key - b.key);
    const whole = FORMATS[format]({ blocks: sorted.flatMap(blocksOf), result: sorted });
    expect(FORMATS[format]({ blocks: listed.blocks(), result: listed.items() }) === whole).toBe(true);
  },
);
