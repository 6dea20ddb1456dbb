/** Text as a row of hashed words, so that it can be searched without making a string for each. */

const ESCAPE = /(?<!\\)\\+(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|[nrt])/g;

const charOf = (hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));

/** Without the escapes of URLs, which glue two digits to the next word. */
export function withoutPercentEscapes(text: string): string {
  return text.includes("%") ? text.replace(/%([2-7][\da-fA-F])/g, (_, hex) => charOf(hex)) : text;
}

export function withoutBackslashEscapes(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(ESCAPE, (_, long, short) => ((long ?? short) ? charOf(long ?? short) : " "));
}

/** Without a terminal's colour codes, which glue an `m` to the next word. */
function withoutColours(text: string): string {
  return text.includes("\x1b") || text.includes("u001b")
    ? text.replace(/(?:\p{Cc}|\\{1,8}u001b)\[[\d;]*[mK]/gu, "")
    : text;
}

/**
 * The ways to read a text, in lower case. A backslash may open an escape of JSON, nested to any depth, or stand in a
 * Windows path, so a text with one may have two.
 */
export function readingsOf(recorded: string): string[] {
  const text = withoutColours(withoutPercentEscapes(recorded));
  const decoded = withoutBackslashEscapes(text);
  // JSON writes the backslash of a path twice.
  const hasOne = decoded === text || (/^\s*(?:\{\s*"|\[\s*[{"])/.test(text) && !text.includes("\\\\"));
  return hasOne ? [text.toLowerCase()] : [decoded.toLowerCase(), text.toLowerCase()];
}

/** Of text in lower case. Scripts without spaces are not included: each of their characters is a word. */
export function isWordCharacter(code: number): boolean {
  if (code < 0xc0) return (code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39);
  return code < 0x2000 && code !== 0xd7 && code !== 0xf7 && (code < 0xe00 || code > 0xeff);
}

function isWordByItself(code: number): boolean {
  return (code >= 0x3040 && code < 0xd800) || (code >= 0xe00 && code <= 0xeff);
}

/** One step of each of two independent hashes. Together they have 53 bits, so a false match is too rare to happen. */
export const mixLow = (hash: number, next: number): number => Math.imul(hash ^ (hash >>> 15) ^ next, 0x2c1b3c6d);
export const mixHigh = (hash: number, next: number): number => Math.imul((hash ^ (hash >>> 13)) + next, 0x297a2d39);
export const joinHashes = (low: number, high: number): number => (low >>> 0) * 2 ** 21 + (high >>> 11);

/** The numbers of a word in `Words.table`: its start, its end and its two hashes. */
export const FIELDS = 4;

const NO_WORDS = new Int32Array(0);

/** The words of one text at a time. */
export class Words {
  /** It grows on demand, because a typed array takes long to make and many sessions have no text. */
  table = NO_WORDS;
  count = 0;

  /** `text` is in lower case. */
  read(text: string): void {
    let { table } = this;
    let filled = 0;
    for (let at = 0; at < text.length; ) {
      const start = at;
      let code = text.charCodeAt(at++);
      const isLong = isWordCharacter(code);
      if (!isLong && !isWordByItself(code)) continue;
      let low = mixLow(1, code);
      let high = mixHigh(1, code);
      for (; isLong && at < text.length; at++) {
        code = text.charCodeAt(at);
        if (!isWordCharacter(code)) break;
        // FNV's step is enough within a word, and this loop is most of the time that lineage takes.
        low = Math.imul(low ^ code, 0x01000193);
        high = Math.imul(high ^ code, 0x5bd1e995);
      }
      if (filled === table.length) {
        table = new Int32Array(Math.max(4 * filled, 256 * FIELDS));
        table.set(this.table);
        this.table = table;
      }
      table[filled++] = start;
      table[filled++] = at;
      table[filled++] = low;
      table[filled++] = high;
    }
    this.count = filled / FIELDS;
  }

  start(word: number): number {
    return this.table[word * FIELDS] as number;
  }

  end(word: number): number {
    return this.table[word * FIELDS + 1] as number;
  }
}
