import { expect, test } from "vitest";
import { TextStore } from "../src/base/text-store.ts";

test("texts come back from memory and from the file as they were, in any script", () => {
  const texts = ["held", "café \u00ff\u0080", "", "\u0100", "naïve 東京 🙂", "plain", "Ã©"];
  const store = new TextStore(4);
  const numbers = texts.map((text) => store.add(text));
  expect(store.share().held).toEqual(["held"]);
  expect(numbers.map((number) => store.get(number))).toEqual(texts);
  store.close();
});
