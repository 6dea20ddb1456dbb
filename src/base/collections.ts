/** The value under `key`, made and stored on first use. */
export function ensure<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

const newMap = (): Map<unknown, unknown> => new Map();

/** A map whose keys are short lists, all of one length. It is several times as fast as joining them into a text. */
export class TupleMap<V> {
  private readonly root = new Map<unknown, unknown>();

  ensure(key: readonly unknown[], make: () => V): V {
    let map = this.root;
    for (let at = 0; at < key.length - 1; at++) map = ensure(map, key[at], newMap) as Map<unknown, unknown>;
    return ensure(map, key[key.length - 1], make) as V;
  }
}

export function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

/** Groups in the order of first appearance. Items whose key is undefined are left out. */
export function groupBy<K, V>(items: Iterable<V>, keyOf: (item: V) => K | undefined): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) append(groups, key, item);
  }
  return groups;
}

export function increment<K>(counts: Map<K, number>, key: K, by = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + by);
}

/** Code-unit order: the same in every locale. */
export function compareText(a = "", b = ""): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The same, except that `task_2` comes before `task_10`. */
export function compareNatural(a: string, b: string): number {
  const padded = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  return compareText(padded(a), padded(b)) || compareText(a, b);
}

export function sortedRecord<V>(map: Map<string, V>): Record<string, V> {
  return Object.fromEntries([...map].sort(([a], [b]) => compareText(a, b)));
}

/** In the order of their keys. */
export function sortedValues<V>(map: Map<string, V>): V[] {
  return [...map.keys()].sort().map((key) => map.get(key) as V);
}

/** The first of the items with the highest score. */
export function maxBy<T>(items: Iterable<T>, scoreOf: (item: T) => number): T | undefined {
  let best: T | undefined;
  let highest = Number.NEGATIVE_INFINITY;
  for (const item of items) {
    const score = scoreOf(item);
    if (best === undefined || score > highest) {
      best = item;
      highest = score;
    }
  }
  return best;
}

/** Copies the properties that have a value. */
export function assignDefined<T extends object>(target: T, source: Partial<T>): T {
  for (const key in source) {
    const value = source[key];
    if (value !== undefined) target[key] = value;
  }
  return target;
}

/**
 * Orders a forest so that each item comes after its parent, without recursion.
 * On a cycle, `cut` must remove the parent of the item that it is given: the member that `items` lists first.
 */
export function parentsFirst<T>(
  items: readonly T[],
  parentOf: (item: T) => T | undefined,
  cut: (item: T) => void,
): T[] {
  const placed = new Set<T>();
  let rank: Map<T, number> | undefined;
  for (const item of items) {
    const parent = parentOf(item);
    if (parent === undefined || placed.has(parent)) placed.add(item);
    if (placed.has(item)) continue;
    const climbed = new Set<T>();
    let at: T | undefined = item;
    while (at !== undefined && !placed.has(at)) {
      if (climbed.has(at)) {
        const path: T[] = [...climbed];
        rank ??= new Map(items.map((each, index) => [each, index]));
        cut(maxBy(path.slice(path.indexOf(at)), (member) => -(rank?.get(member) ?? 0)) as T);
        climbed.clear();
        at = item;
      }
      climbed.add(at);
      at = parentOf(at);
    }
    for (const each of [...climbed].reverse()) placed.add(each);
  }
  return [...placed];
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** For the few short words that most spans repeat. */
export function memoized<From, To>(read: (value: From) => To): (value: From) => To {
  const known = new Map<From, To>();
  return (value) => {
    if (typeof value !== "string" || value.length > 100) return read(value);
    if (known.size > 1000) known.clear();
    return known.get(value) ?? ensure(known, value, () => read(value));
  };
}
