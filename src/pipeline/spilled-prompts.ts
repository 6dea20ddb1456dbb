/** Prompts on disk. A bucket gets each piece once, however many of its prompts hold it. */
import { ensure } from "../base/collections.ts";
import { newPiece, type Piece, type PieceKind, Prompt } from "../behaviour/lineage/prompt.ts";
import type { Facts } from "../normalize/read/facts.ts";
import type { SpanEntry } from "../normalize/span-entry.ts";

/** The number of the last piece that the bucket has, or -1; that of the first new piece; and the new pieces. */
type PackedChain = [known: number, first: number, pieces: [kind: PieceKind, text: string, id: string | undefined][]];

/** The system prompt and history of an input, and the tools that were offered. */
export type PackedPrompts = (PackedChain | undefined)[];

const factsOf = (entry: SpanEntry): Facts | undefined => entry.facts ?? entry.alone?.facts;

function chainsOf(entry: SpanEntry): (Piece | undefined)[] | undefined {
  const facts = factsOf(entry);
  const prompt = facts?.input?.prompt;
  return prompt || facts?.offered ? [prompt?.system, prompt?.history, facts?.offered?.system] : undefined;
}

function newPieces(last: Piece | undefined, known: { has(piece: Piece): boolean }): Piece[] {
  const pieces: Piece[] = [];
  for (let piece = last; piece && !known.has(piece); piece = piece.before) pieces.push(piece);
  return pieces.reverse();
}

/** The characters in the pieces of an entry's prompts that are not yet `counted`, to which they are added. */
export function newCharacters(entry: SpanEntry, counted: WeakSet<Piece>): number {
  let characters = 0;
  for (const last of chainsOf(entry) ?? []) {
    for (const piece of newPieces(last, counted)) {
      counted.add(piece);
      characters += piece.text.length;
    }
  }
  return characters;
}

export class PromptPacker {
  private readonly buckets = new Map<number, { numbers: WeakMap<Piece, number>; count: number }>();

  pack(entry: SpanEntry, bucket: number): PackedPrompts | undefined {
    return chainsOf(entry)?.map((last) => last && this.packChain(last, bucket));
  }

  private packChain(last: Piece, bucket: number): PackedChain {
    const written = ensure(this.buckets, bucket, () => ({ numbers: new WeakMap(), count: 0 }));
    const pieces = newPieces(last, written.numbers);
    const [known, first] = [pieces[0] ? pieces[0].before : last, written.count];
    for (const piece of pieces) written.numbers.set(piece, written.count++);
    return [
      known ? (written.numbers.get(known) as number) : -1,
      first,
      pieces.map(({ kind, text, id }) => [kind, text, id]),
    ];
  }
}

/** For one bucket, in the order in which it was written. Each writer numbers its pieces from 0. */
export class PromptUnpacker {
  private readonly pieces: Piece[] = [];

  unpack(entry: SpanEntry, packed: PackedPrompts): void {
    const facts = factsOf(entry) as Facts;
    const [system, history, offered] = packed.map((chain) => (chain ? this.unpackChain(chain) : undefined));
    if (facts.input && (system ?? history)) facts.input.prompt = new Prompt(system, history);
    if (offered) facts.offered = new Prompt(offered, undefined);
  }

  private unpackChain([known, first, pieces]: PackedChain): Piece | undefined {
    let last = this.pieces[known];
    pieces.forEach(([kind, text, id], at) => {
      last = newPiece(last, kind, text, id ?? undefined);
      this.pieces[first + at] = last;
    });
    return last;
  }
}
