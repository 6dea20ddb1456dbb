import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unwritable } from "./write-file.ts";

/** The texts of a store, as any thread can read them. */
export interface StoredTexts {
  held: string[];
  offsets: number[];
  /** For each text of the file: whether it is in UTF-8, and not in Latin-1. */
  inUtf8: boolean[];
  descriptor: number | undefined;
}

/**
 * Keeps texts to be read back by number: in memory up to a budget, and the rest in a temporary file. That file is
 * private and has no name once it is open, so it ends with the process however that ends.
 */
export class TextStore {
  private readonly held: string[] = [];
  /** Where each text of the file starts, and where the last one ends. */
  private readonly offsets = [0];
  private readonly inUtf8: boolean[] = [];
  private descriptor: number | undefined;
  private budget: number;

  /** `budget` is in characters. */
  constructor(budget: number) {
    this.budget = budget;
  }

  add(text: string): number {
    this.budget -= text.length;
    if (this.budget >= 0) return this.held.push(text) - 1;
    // Latin-1 is only copied, where UTF-8 with a single accent takes five times as long.
    const needsUtf8 = /[\u0100-\uffff]/.test(text);
    const bytes = Buffer.from(text, needsUtf8 ? "utf8" : "latin1");
    try {
      this.descriptor ??= openUnnamed();
      writeFileSync(this.descriptor, bytes);
    } catch (error) {
      throw unwritable(`a temporary file in ${tmpdir()}`, error);
    }
    this.offsets.push((this.offsets.at(-1) as number) + bytes.length);
    this.inUtf8.push(needsUtf8);
    return this.held.length + this.offsets.length - 2;
  }

  get(number: number): string {
    return TextStore.read(this.share(), number);
  }

  close(): void {
    TextStore.release(this.share());
    this.descriptor = undefined;
  }

  share(): StoredTexts {
    return { held: this.held, offsets: this.offsets, inUtf8: this.inUtf8, descriptor: this.descriptor };
  }

  static read({ held, offsets, inUtf8, descriptor }: StoredTexts, number: number): string {
    if (number < held.length) return held[number] as string;
    const start = offsets[number - held.length] as number;
    const bytes = Buffer.allocUnsafe((offsets[number - held.length + 1] as number) - start);
    for (let read = 0; read < bytes.length; )
      read += readSync(descriptor as number, bytes, read, bytes.length - read, start + read);
    return bytes.toString(inUtf8[number - held.length] ? "utf8" : "latin1");
  }

  static release({ descriptor }: StoredTexts): void {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function openUnnamed(): number {
  const path = join(tmpdir(), `otel-kg-${randomUUID()}`);
  const descriptor = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return descriptor;
}
