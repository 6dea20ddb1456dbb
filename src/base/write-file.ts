import { randomUUID } from "node:crypto";
import { channel } from "node:diagnostics_channel";
import { rmSync, writeFileSync } from "node:fs";
import { chmod, mkdir, open, realpath, rename, stat, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { isatty } from "node:tty";
import { causeOf, OtelKgError, OutputError } from "./errors.ts";
import { type FileName, pathOf } from "./source.ts";
import { forTerminal } from "./text.ts";

/** Joins small pieces of text into ones that are worth a system call. */
export function* inBlocks(pieces: Iterable<string>): Generator<string> {
  let block = "";
  for (const piece of pieces) {
    block += piece;
    if (block.length >= 2 ** 16) {
      yield block;
      block = "";
    }
  }
  yield block;
}

/** The blocks to write to a descriptor. Only a terminal gets them with their control characters escaped. */
export function* blocksFor(descriptor: number, pieces: Iterable<string>): Generator<string> {
  const isTerminal = isatty(descriptor);
  for (const block of inBlocks(pieces)) yield isTerminal ? forTerminal(block) : block;
}

/** The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for. */
export function descriptorOf(path: string): number | undefined {
  const name = /^\/(?:dev|dev\/fd|proc\/self\/fd)\/(stdout|stderr|\d+)$/.exec(resolve(path))?.[1];
  return name === undefined ? undefined : ({ stdout: 1, stderr: 2 }[name] ?? Number(name));
}

/** Where a file is written before it replaces its target. A device, a pipe or a descriptor is its own draft: it is added to. */
export interface Draft {
  draft: string;
  target: string;
  /** The permissions of the file that it replaces. */
  mode?: number;
}

/** Makes missing folders, and follows a link so that it stays one. */
export async function draftFor(path: string): Promise<Draft> {
  const existing = await stat(path).catch(() => undefined);
  if (existing && (!existing.isFile() || descriptorOf(path) !== undefined)) return { draft: path, target: path };
  const target = existing ? await realpath(path) : path;
  await mkdir(dirname(target), { recursive: true });
  const draft = join(dirname(target), `.otel-kg-${randomUUID()}.tmp`);
  // The CLI's watcher removes it if this process dies.
  channel("otel-kg:draft").publish(draft);
  return { draft, target, mode: existing?.mode };
}

export function unwritable(path: string, error: unknown): OtelKgError {
  return error instanceof OtelKgError ? error : new OutputError(`${path}: cannot be written (${causeOf(error)})`);
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs `cleanUp` if a signal is about to end the process. Gives the function that calls this off. */
function onInterrupt(cleanUp: () => void): () => void {
  const forget = (): void => {
    for (const signal of SIGNALS) process.off(signal, interrupted);
    process.off("exit", cleanUp);
  };
  const interrupted = Object.assign(
    (signal: NodeJS.Signals): void => {
      // A program that handles the signal itself decides whether to exit.
      if (process.listeners(signal).some((listener) => !("cleansUp" in listener))) return;
      cleanUp();
      forget();
      if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
    },
    { cleansUp: true },
  );
  for (const signal of SIGNALS) process.prependListener(signal, interrupted);
  process.on("exit", cleanUp);
  return forget;
}

async function append(path: string, pieces: Iterable<string>): Promise<void> {
  const handle = await open(path, "a");
  await writeFile(handle, blocksFor(handle.fd, pieces)).finally(() => handle.close());
}

/** Writes beside the target and renames, so that a failure or a signal leaves an existing file whole, and no other. */
export async function replaceFile(name: FileName, pieces: Iterable<string>): Promise<void> {
  const path = pathOf(name);
  try {
    const { draft, target, mode } = await draftFor(path);
    if (draft === target) return await append(target, pieces);
    const discard = (): void => rmSync(draft, { force: true });
    const forget = onInterrupt(discard);
    try {
      // Made at once, and never again by the write, so that a signal cannot come between.
      writeFileSync(draft, "", { mode: 0o600 | (mode ?? 0o666) });
      await writeFile(draft, inBlocks(pieces), { flag: "r+", flush: true });
      if (mode !== undefined) await chmod(draft, mode);
      await rename(draft, target);
    } finally {
      discard();
      forget();
    }
  } catch (error) {
    throw unwritable(path, error);
  }
}
