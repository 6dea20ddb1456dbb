import { TextStore } from "../base/text-store.ts";
import { type Block, blockPieces } from "./table.ts";

/** The items of a result that may not fit in memory. Each is kept as the text that its format needs, and read back by key. */
export function listing<Key>(format: string, compare: (a: Key, b: Key) => number) {
  const store = new TextStore(2 ** 24);
  const places: [Key, number][] = [];
  function* read<T>(parse: (text: string) => T): Generator<T> {
    for (const [, at] of places.sort(([a], [b]) => compare(a, b))) yield parse(store.get(at));
  }
  return {
    size: (): number => places.length,
    add(key: Key, item: object, blocks: () => Block[]): void {
      const text =
        format === "json" ? JSON.stringify(item) : [...blockPieces(format === "markdown", blocks())].join("");
      places.push([key, store.add(text)]);
    },
    items: (): Iterable<unknown> => read(JSON.parse),
    blocks: (): Iterable<Block> => read((text) => ({ line: [text.slice(0, -1)] })),
  };
}
