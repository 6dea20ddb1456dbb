/** Finds any of many phrases in a text, in one pass. Letter case and the marks between words do not count. */
import { FIELDS, isWordCharacter, joinHashes, mixHigh, mixLow, readingsOf, Words } from "./words.ts";

/** A longer phrase is known by its beginning, which bounds the work for each word of a text. */
export const MAX_WORDS = 64;

/** What makes an occurrence a mere piece of something longer. */
export interface Bounds {
  /** The marks that join it to a word before it, and to one after it. */
  before: string;
  after: string;
  /** The marks between its words count too. */
  exact: boolean;
}

export const UNBOUNDED: Bounds = { before: "", after: "", exact: false };

interface Phrase<T> {
  item: T;
  bounds: Bounds;
  spelling: string | undefined;
  /** Another with the same words. */
  next: Phrase<T> | undefined;
}

const ZERO_FRACTION = /\.0+(?![\da-z]|\.\d)/y;

function standsAlone({ bounds, spelling }: Phrase<unknown>, text: string, start: number, end: number): boolean {
  if (bounds === UNBOUNDED) return true;
  if (spelling !== undefined && !text.startsWith(spelling, start)) return false;
  if (isWordCharacter(text.charCodeAt(start - 2)) && bounds.before.includes(text.charAt(start - 1))) return false;
  if (!isWordCharacter(text.charCodeAt(end + 1)) || !bounds.after.includes(text.charAt(end))) return true;
  // 250.0 is 250.
  ZERO_FRACTION.lastIndex = end;
  return bounds.exact && ZERO_FRACTION.test(text);
}

/** A passage has this many long words and letters in them: fewer would be found by chance. */
const PASSAGE = { longWords: 3, letters: 18, longWord: 4, maxWords: 8 };

/** Commits, containers and digests go by their first digits. */
const HASH = { shortest: 7, whole: 32 };
const SHORT_HASH = /^[\da-f]{7,31}$/;

/** All phrases are added before the first search. */
export class PhraseSearch<T> {
  private readonly phrases = new Map<number, Phrase<T>>();
  private readonly shortHashes = new Map<string, T>();
  private readonly beginnings: number[] = [];
  /** By some bits of a hash: whether a phrase may begin with those words. It spares nearly all look-ups. */
  private filter: Uint8Array | undefined;
  private readonly words = new Words();

  /** The item of a phrase, made when it is first added. A phrase without words has none. */
  add(phrase: string, bounds: Bounds, make: () => T): T | undefined {
    const text = phrase.toLowerCase();
    this.words.read(text);
    const { count } = this.words;
    if (count === 0) return undefined;
    const item = this.addWords(text, 0, Math.min(count, MAX_WORDS), count > MAX_WORDS ? UNBOUNDED : bounds, make);
    if (bounds !== UNBOUNDED && !bounds.exact && SHORT_HASH.test(text)) this.shortHashes.set(text, item);
    return item;
  }

  /** Adds each shortest stretch of a text that is long enough to be told from chance. */
  addPassages(recorded: string, make: () => T, items: Set<T>): void {
    const { words } = this;
    const text = recorded.toLowerCase();
    words.read(text);
    const lengthOf = (word: number): number => words.end(word) - words.start(word);
    for (let first = 0; first < words.count; first++) {
      if (lengthOf(first) < PASSAGE.longWord) continue;
      const limit = Math.min(words.count, first + PASSAGE.maxWords);
      for (let last = first, long = 0, letters = 0; last < limit; last++) {
        if (lengthOf(last) < PASSAGE.longWord) continue;
        letters += lengthOf(last);
        if (++long < PASSAGE.longWords || letters < PASSAGE.letters) continue;
        items.add(this.addWords(text, first, last + 1, UNBOUNDED, make));
        break;
      }
    }
  }

  /** Calls `found` for each occurrence. */
  search(recorded: string, found: (item: T) => void): void {
    if (this.phrases.size > 0) for (const text of readingsOf(recorded)) this.searchReading(text, found);
  }

  private addWords(text: string, from: number, to: number, bounds: Bounds, make: () => T): T {
    const { words } = this;
    let [low, high] = [0, 0];
    for (let word = from; word < to; word++) {
      low = mixLow(low, words.table[word * FIELDS + 2] as number);
      high = mixHigh(high, words.table[word * FIELDS + 3] as number);
      this.beginnings.push(low >>> 8);
    }
    const key = joinHashes(low, high);
    const spelling = bounds.exact ? text.slice(words.start(from), words.end(to - 1)) : undefined;
    const next = this.phrases.get(key);
    for (let known = next; known; known = known.next)
      if (known.bounds === bounds && known.spelling === spelling) return known.item;
    const item = make();
    this.phrases.set(key, { item, bounds, spelling, next });
    return item;
  }

  private makeFilter(): Uint8Array {
    const bits = Math.min(24, Math.ceil(Math.log2(32 * this.beginnings.length)));
    const filter = new Uint8Array(2 ** bits);
    for (const hash of this.beginnings) filter[hash & (filter.length - 1)] = 1;
    return filter;
  }

  private searchHashes(text: string, found: (item: T) => void): void {
    const { words } = this;
    for (let word = 0; word < words.count; word++) {
      if (words.end(word) - words.start(word) < HASH.whole) continue;
      const hash = text.slice(words.start(word), words.end(word));
      if (!/^[\da-f]+$/.test(hash)) continue;
      for (let length = HASH.shortest; length < HASH.whole; length++) {
        const item = this.shortHashes.get(hash.slice(0, length));
        if (item !== undefined) found(item);
      }
    }
  }

  private searchReading(text: string, found: (item: T) => void): void {
    this.filter ??= this.makeFilter();
    const { words, filter, phrases } = this;
    words.read(text);
    const { table, count } = words;
    const mask = filter.length - 1;
    if (this.shortHashes.size > 0) this.searchHashes(text, found);
    for (let first = 0; first < count; first++) {
      let low = 0;
      let high = 0;
      for (let last = first; last < count && last < first + MAX_WORDS; last++) {
        low = mixLow(low, table[last * FIELDS + 2] as number);
        if (filter[(low >>> 8) & mask] === 0) break;
        high = mixHigh(high, table[last * FIELDS + 3] as number);
        for (let phrase = phrases.get(joinHashes(low, high)); phrase; phrase = phrase.next)
          if (standsAlone(phrase, text, words.start(first), words.end(last))) found(phrase.item);
      }
    }
  }
}
