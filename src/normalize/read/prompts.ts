/** Prompts for lineage. Each model call repeats the history before it, and here those repeats are one chain of pieces. */
import { crc32 } from "node:zlib";
import { ensure } from "../../base/collections.ts";
import { MIB } from "../../base/limits.ts";
import {
  type Extend,
  NO_PROMPT,
  newPiece,
  type Piece,
  Prompt,
  promptIn,
  withMessages,
} from "../../behaviour/lineage/prompt.ts";
import type { Message } from "../../behaviour/messages.ts";
import type { Payload } from "./payload.ts";

/** A piece is found again by the one before it and by a number from its text. */
type Followers = Map<Piece | undefined, Map<number, Piece>>;

const MAX_CHARACTERS = 8 * MIB;
/** What a piece takes besides its text, counted in characters. */
const PIECE_SIZE = 150;

export class PromptReader {
  /** When the recent pieces are too many they become the older ones, of which those that are still in use come back. */
  private recent: Followers = new Map();
  private older: Followers = new Map();
  private size = 0;

  /** The prompt of an input that has been read whole. */
  read({ messages, recorded, promptApart, systemPromptDigest }: Payload): Prompt | undefined {
    this.makeRoom();
    const prompt =
      recorded === undefined
        ? messages && withMessages(NO_PROMPT, messages, this.extend)
        : promptIn(recorded, systemPromptDigest, this.extend);
    if (!prompt || !promptApart) return prompt;
    return new Prompt(this.extend(prompt.system, "context", promptApart), prompt.history);
  }

  continued(prompt: Prompt, messages: Message[]): Prompt {
    this.makeRoom();
    return withMessages(prompt, messages, this.extend);
  }

  /** The definitions of tools, in any form, as a system prompt. */
  offered(definitions: unknown[]): Prompt | undefined {
    let last: Piece | undefined;
    for (const each of definitions)
      if (each) last = this.extend(last, "context", typeof each === "string" ? each : JSON.stringify(each));
    return last && new Prompt(last, undefined);
  }

  private makeRoom(): void {
    if (this.size < MAX_CHARACTERS) return;
    [this.older, this.recent, this.size] = [this.recent, new Map(), 0];
  }

  private readonly extend: Extend = (before, kind, text, id) => {
    const isSame = (piece: Piece | undefined): boolean =>
      piece?.text === text && piece.kind === kind && piece.id === id;
    const followers = ensure(this.recent, before, () => new Map<number, Piece>());
    const byLength = followers.get(text.length);
    if (isSame(byLength)) return byLength as Piece;
    // The length alone tells most texts apart, and costs nothing.
    const key = byLength ? -1 - crc32(text, crc32(id ?? "")) : text.length;
    const known = followers.get(key);
    if (isSame(known)) return known as Piece;
    const older = this.older.get(before)?.get(key);
    const piece = isSame(older) ? (older as Piece) : newPiece(before, kind, text, id);
    followers.set(key, piece);
    this.size += text.length + PIECE_SIZE;
    return piece;
  };
}
