import { readdir, realpath, stat } from "node:fs/promises";
import { causeOf, InputError } from "./errors.ts";

/** The names in a folder, sorted, without hidden ones. */
export async function listFolder(folder: string, { mayLack = false } = {}): Promise<string[]> {
  const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (mayLack && error.code === "ENOENT") return [];
    throw new InputError(`cannot be read (${causeOf(error)})`, { file: folder });
  });
  return names.filter((name) => !name.startsWith(".")).sort();
}

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() === true;
}

export async function isSameFolder(a: string, b: string): Promise<boolean> {
  return (await isFolder(a)) && (await isFolder(b)) && (await realpath(a)) === (await realpath(b));
}

/** Each write listens for signals, and Node warns of more than ten listeners. */
const BATCH = 8;

/** Maps in order, with a few files open at a time. Of several errors, the first item's is thrown. */
export async function inBatches<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += BATCH) {
    for (const result of await Promise.allSettled(items.slice(at, at + BATCH).map(work))) {
      if (result.status === "rejected") throw result.reason;
      results.push(result.value);
    }
  }
  return results;
}
