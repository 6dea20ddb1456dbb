import { ByteBuffer } from "./byte-buffer.ts";
import { InputError } from "./errors.ts";
import type { JsonItem } from "./line-splitter.ts";

const [NEWLINE, SPACE, QUOTE, COMMA, BACKSLASH] = [0x0a, 0x20, 0x22, 0x2c, 0x5c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/**
 * Finds where the values of JSON documents begin and end, so that `JSON.parse` can read them one at a time.
 * Streaming parsers are 4 to 10 times slower than that, and know no line numbers. The scanner only counts brackets:
 * whether a value is valid is left to the parser.
 */
export class JsonScanner {
  private line = 1;
  /** What the next byte belongs to. "bare" is text that opens with no bracket, and so is no row. */
  private state: "between" | "value" | "bare" = "between";
  private valueLine = 1;
  private depth = 0;
  private inString = false;
  private escaped = false;
  /** The open list: its key, or "" for a top-level array. */
  private list: string | undefined;
  /** The top-level object up to the open list. */
  private outer: JsonItem | undefined;
  private readonly pending: ByteBuffer;
  private readonly listKey: RegExp;
  private readonly file: string;
  private readonly take: (item: JsonItem) => void;

  constructor(file: string, lists: string[], take: (item: JsonItem) => void) {
    this.file = file;
    this.take = take;
    this.pending = new ByteBuffer(file);
    this.listKey = new RegExp(`"(${lists.join("|")})"\\s*:\\s*$`);
  }

  push(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      if (this.state === "between") at = this.between(chunk, at);
      else at = this.state === "value" ? this.value(chunk, at) : this.bare(chunk, at);
    }
  }

  /** What is still open goes to the parser, which reports it as cut short. */
  end(): void {
    if (this.state !== "between") this.emit(Buffer.alloc(0), 0, 0);
    else if (this.list !== undefined) this.take({ text: "[", line: this.line });
  }

  private emit(chunk: Buffer, start: number, end: number): void {
    const text = this.pending.takeText(chunk, start, end, this.valueLine);
    this.state = "between";
    this.take({ text, line: this.valueLine, list: this.list || undefined });
  }

  private between(chunk: Buffer, start: number): number {
    for (let at = start; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (byte === NEWLINE) this.line++;
      if ((byte <= SPACE && byte > 0) || byte === COMMA) continue;
      if (byte === OPEN_ARRAY && this.list === undefined) this.list = "";
      else if (byte === CLOSE_ARRAY && this.list !== undefined) {
        this.list = undefined;
        if (this.outer) return this.resumeOuter(this.outer, at);
      } else {
        this.state = byte === OPEN_OBJECT || byte === OPEN_ARRAY ? "value" : "bare";
        this.valueLine = this.line;
        this.depth = 0;
        return at;
      }
    }
    return chunk.length;
  }

  private resumeOuter({ text, line }: JsonItem, closingBracket: number): number {
    this.pending.add(Buffer.from(text), line);
    this.outer = undefined;
    this.state = "value";
    this.valueLine = line;
    this.depth = 2;
    return closingBracket;
  }

  private bare(chunk: Buffer, start: number): number {
    for (let at = start; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === NEWLINE || (this.list !== undefined && (byte === COMMA || byte === CLOSE_ARRAY))) {
        this.emit(chunk, start, at);
        return at;
      }
    }
    this.pending.add(chunk.subarray(start), this.valueLine);
    return chunk.length;
  }

  private value(chunk: Buffer, from: number): number {
    let start = from;
    for (let at = this.inString ? this.string(chunk, from) : from; at < chunk.length; ) {
      const byte = chunk[at++];
      if (byte === QUOTE) at = this.string(chunk, at);
      else if (byte === NEWLINE) this.line++;
      else if (byte === OPEN_OBJECT) this.depth++;
      else if (byte === OPEN_ARRAY && ++this.depth === 2 && this.list === undefined) {
        this.pending.add(chunk.subarray(start, at - 1), this.valueLine);
        start = at - 1;
        if (this.openList()) return at;
      } else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && --this.depth === 0) {
        this.emit(chunk, start, at);
        return at;
      }
    }
    this.pending.add(chunk.subarray(start), this.valueLine);
    return chunk.length;
  }

  /** At an array that is a member of a top-level object: sets the object aside if the array is one of the lists. */
  private openList(): boolean {
    this.list = this.listKey.exec(this.pending.tail(256))?.[1];
    if (this.list === undefined) return false;
    this.outer = { text: `${this.pending.take()}[`, line: this.valueLine };
    this.state = "between";
    return true;
  }

  /** Moves past the end of the open string, or to the end of the chunk. */
  private string(chunk: Buffer, from: number): number {
    let at = this.escaped ? from + 1 : from;
    while (at < chunk.length) {
      const byte = chunk[at++] as number;
      if (byte > QUOTE) {
        if (byte === BACKSLASH) at++;
      } else if (byte === QUOTE) {
        this.inString = this.escaped = false;
        return at;
      } else if (byte === NEWLINE) {
        throw new InputError("a JSON string is cut short, so the rest cannot be read", {
          file: this.file,
          line: this.line,
        });
      }
    }
    this.inString = true;
    this.escaped = at > chunk.length;
    return chunk.length;
  }
}
