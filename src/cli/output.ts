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
import { EXIT } from "./exit.ts";
import { leaveLastWords } from "./memory/watcher.ts";

let hasPrinted = false;

/** A result that was begun is not followed by a second one. */
function* noted(blocks: Iterable<string>): Generator<string> {
  for (const block of blocks) {
    if (!hasPrinted) leaveLastWords("");
    hasPrinted = true;
    yield block;
  }
}

/** Writes a result to standard output. A reader that stops early, as `head` does, is no error. */
export async function print(pieces: Iterable<string>): Promise<void> {
  progress("");
  const blocks = noted(blocksFor(1, pieces));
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

/** What was found outranks what could not be judged. */
export function exitWith(sheets: Pick<Sheet, "status">[]): void {
  const has = (wanted: Sheet["status"]): boolean => sheets.some(({ status }) => status === wanted);
  process.exitCode = has("failed") ? EXIT.found : has("unknown") ? EXIT.couldNotEvaluate : EXIT.passed;
}

/** Prints a result, and sets the exit code by its status. */
export function printSheet(sheet: Partial<Sheet>, format: SheetFormat): Promise<void> {
  if (sheet.status) exitWith([{ status: sheet.status }]);
  return print(SHEET_FORMATS[format](sheet));
}

/** Why there is no result, for whatever reads standard output. A person has the message on standard error. */
export function errorText(command: string, reason: string, format: SheetFormat = "text"): string {
  return format === "text" ? "" : [...SHEET_FORMATS[format](errorSheet(command, reason))].join("");
}

export async function printError(text: string): Promise<void> {
  if (text && !hasPrinted) await print([text]).catch((error: Error) => say(error.message));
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
