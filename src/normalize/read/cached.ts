import { ensure } from "../../base/collections.ts";

/** The characters that one cache holds, and the texts of one length among them. */
const [MAX_SIZE, MAX_ALIKE] = [2 ** 21, 8];

/** For long texts that come again on span after span. They are found by their length, which is far cheaper than a hash. */
export function cachedByText<T>(read: (value: unknown) => T): (value: unknown) => T {
  const byLength = new Map<number, { text: string; result: T }[]>();
  let size = 0;
  return (value) => {
    if (typeof value !== "string" || value.length > MAX_SIZE) return read(value);
    for (const { text, result } of byLength.get(value.length) ?? []) if (text === value) return result;
    const result = read(value);
    size += value.length;
    if (size > MAX_SIZE) {
      byLength.clear();
      size = value.length;
    }
    const alike = ensure(byLength, value.length, () => []);
    if (alike.unshift({ text: value, result }) > MAX_ALIKE) alike.pop();
    return result;
  };
}

/** For a text from which several fields of one span are read. */
export function cachedLast<T>(read: (value: unknown) => T): (value: unknown) => T {
  let last: { value: string; result: T } | undefined;
  return (value) => {
    if (typeof value !== "string") return read(value);
    if (last?.value !== value) last = { value, result: read(value) };
    return last.result;
  };
}
