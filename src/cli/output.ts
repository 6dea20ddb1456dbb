import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { causeOf, OutputError } from "../base/errors.ts";
import { forTerminal, printable } from "../base/text.ts";
import { blocksFor } from "../base/write-file.ts";
import { errorSheet } from "../report/error-sheet.ts";
import { SHEET_FORMATS, type SheetFormat } from "../report/formats/index.ts";
import type { Sheet } from "../report/sheet.ts";
import { type Block, blocksText } from "../report/table.ts";
import { EXIT } from "./exit.ts";

let hasPrinted = false;

/** Writes a result to standard output. A reader that stops early, as `head` does, is no error. */
export async function print(pieces: Iterable<string>): Promise<void> {
  progress("");
  hasPrinted = true;
  const blocks = blocksFor(1, pieces);
  try {
    if (process.stdout instanceof Socket) await pipeline(Readable.from(blocks), process.stdout, { end: false });
    // Node's stream for a file takes a short write for a whole one.
    else for (const block of blocks) writeFileSync(1, block);
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    if (code !== "EPIPE") throw new OutputError(`standard output cannot be written (${causeOf(error)})`);
  }
}

/** Prints a report for a person, or the result that it is made of. */
export function printBlocks(blocks: Block[], result: unknown, format: "text" | "json" | "markdown"): Promise<void> {
  return print(
    format === "json" ? [JSON.stringify(result, null, 2), "\n"] : [blocksText(blocks, format === "markdown")],
  );
}

/** What was found outranks what could not be judged. */
export function exitWith(sheets: Sheet[]): void {
  const has = (wanted: Sheet["status"]): boolean => sheets.some(({ status }) => status === wanted);
  process.exitCode = has("failed") ? EXIT.found : has("unknown") ? EXIT.couldNotEvaluate : EXIT.passed;
}

/** Prints a result, and sets the exit code by it. */
export function printSheet(sheet: Sheet, format: SheetFormat): Promise<void> {
  exitWith([sheet]);
  return print([SHEET_FORMATS[format](sheet)]);
}

/**
 * Prints why there is no result, for whatever reads standard output. A person has the message on standard error, and a
 * result that was begun is not followed by a second one.
 */
export async function printError(command: string, reason: string, format: SheetFormat | undefined): Promise<void> {
  if (format === undefined || format === "text" || hasPrinted) return;
  await printSheet(errorSheet(command, reason), format).catch((error: Error) => say(error.message));
}

/** Shows a passing line on standard error if that is a terminal. An empty one clears it. */
export function progress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

/** Writes lines for a person to standard error. */
export function tell(lines: string): void {
  progress("");
  process.stderr.write(forTerminal(lines));
}

/** Writes a message to standard error. */
export function say(message: string): void {
  tell(`otel-kg: ${printable(message)}\n`);
}
