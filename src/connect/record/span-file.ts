import {
  appendFileSync,
  closeSync,
  createReadStream,
  existsSync,
  fstatSync,
  ftruncateSync,
  openSync,
  renameSync,
  rmSync,
} from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { isatty } from "node:tty";
import { OutputError } from "../../base/errors.ts";
import { forTerminal } from "../../base/text.ts";
import { type Draft, draftFor, unwritable } from "../../base/write-file.ts";
import { type SpanRow, toJsonLines } from "../../spans/row.ts";
import { lock } from "./lock.ts";
import type { StoredSignal } from "./signals.ts";

/** A file of rows that replaces an existing one with its first span, and not before. It has one writer at a time. */
export class SpanFile {
  spans = 0;
  logRecords = 0;
  private bytes = 0;
  private readonly descriptor: number;
  private readonly place: Draft;
  private readonly unlock?: () => void;

  private constructor(place: Draft) {
    this.place = place;
    this.unlock = place.draft === place.target ? undefined : lock(place.target);
    try {
      this.descriptor = openSync(place.draft, place.draft === place.target ? "a" : "a+", place.mode);
    } catch (error) {
      this.unlock?.();
      throw error;
    }
  }

  /** Throws `OutputError` at once if the file could not be written later. */
  static async open(path: string): Promise<SpanFile> {
    try {
      return new SpanFile(await draftFor(path));
    } catch (error) {
      throw unwritable(path, error);
    }
  }

  /** When this returns, the rows are in the file, whatever then happens to the process. If it throws, none are. */
  append(rows: SpanRow[], signal: StoredSignal): void {
    if (rows.length === 0) return;
    const { draft, target } = this.place;
    const lines = toJsonLines(rows);
    const text = Buffer.from(isatty(this.descriptor) ? forTerminal(lines) : lines);
    try {
      appendFileSync(this.descriptor, text);
      const hasFirstSpan = signal === "traces" && this.spans === 0;
      if (hasFirstSpan && draft !== target && !this.wasDeleted()) renameSync(draft, target);
    } catch (error) {
      if (draft !== target) ftruncateSync(this.descriptor, this.bytes);
      throw unwritable(target, error);
    }
    this.bytes += text.length;
    if (signal === "traces") this.spans += rows.length;
    else this.logRecords += rows.length;
  }

  /** A command that cleans its output folder deletes the file, which is then written again from what is still open. */
  async close(): Promise<void> {
    const { draft, target } = this.place;
    try {
      if (this.spans === 0 || draft === target || !this.wasDeleted()) return;
      if (existsSync(target))
        throw new OutputError(
          `${target}: another process replaced it during the recording, so the spans are not there`,
        );
      await mkdir(dirname(target), { recursive: true });
      await writeFile(target, createReadStream("", { fd: this.descriptor, start: 0, autoClose: false }));
    } catch (error) {
      throw unwritable(target, error);
    } finally {
      closeSync(this.descriptor);
      if (draft !== target) rmSync(draft, { force: true });
      this.unlock?.();
    }
  }

  private wasDeleted(): boolean {
    return fstatSync(this.descriptor).nlink === 0;
  }
}
