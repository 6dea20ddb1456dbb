import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { InputError } from "../base/errors.ts";
import { isFolder, listFolder } from "../base/folder.ts";
import { openSource } from "../base/source.ts";
import { isLengthPrefixed } from "./length-prefixed.ts";
import { mayHoldSpans } from "./sniff.ts";

export const TRACES_FOLDER = "normalized_traces";

/** With whatever rotation and compression add: `.1`, `-20260102`, `.2026-01-02.gz`. */
const SPAN_FILE = /\.(json|jsonl|ndjson|pb)([._-]\d[\dTZ:._-]*)?(\.gz|\.zstd?)?$/i;

async function isSpanLike(file: string): Promise<boolean> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const source = await openSource(file);
  await source.close();
  return basename(file) === "trace.json" || isLengthPrefixed(source) || mayHoldSpans(source);
}

/** The first file at any depth that may hold spans, and is not among the `known` files. */
async function findOther(folder: string, known: Set<string>, seen = new Set<string>()): Promise<string | undefined> {
  const real = realpathSync(folder);
  if (seen.has(real)) return undefined;
  seen.add(real);
  for (const name of await listFolder(folder)) {
    const path = join(folder, name);
    if (known.has(path)) continue;
    const found = (await isFolder(path)) ? await findOther(path, known, seen) : (await isSpanLike(path)) && path;
    if (found) return found;
  }
  return undefined;
}

async function spanFilesAmong(paths: string[]): Promise<string[]> {
  const files: string[] = [];
  for (const path of paths)
    if (!(await isFolder(path)) && (SPAN_FILE.test(path) || (await isSpanLike(path)))) files.push(path);
  return files;
}

/** Step traces stand for the starter kit's traces that they were made of, and so not for later ones. */
function newerThan(traces: string[], kit: string[]): string | undefined {
  const changed = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const saved = traces.reduce((oldest, file) => Math.min(oldest, changed(file)), Number.POSITIVE_INFINITY);
  return kit.find((file) => changed(file) > saved);
}

/**
 * A file is itself. A folder stands for its step traces, else the starter kit's, else the span files directly in it.
 * It is refused if that would leave out spans.
 */
export async function filesOfRun(path: string): Promise<string[]> {
  if (path === "-" || !(await isFolder(path))) return [path];
  const paths = (await listFolder(path)).map((name) => join(path, name));
  const store = join(path, TRACES_FOLDER);
  const traces = paths.includes(store) ? await filesOfRun(store) : undefined;
  const kit = [path, ...paths].map((folder) => join(folder, "trace.json")).filter(existsSync);
  const files = traces ?? (kit.length > 0 ? kit : await spanFilesAmong(paths));
  const other = (traces && newerThan(traces, kit)) ?? (await findOther(path, new Set([...files, ...kit])));
  if (other !== undefined) {
    const problem = traces || kit.length > 0 ? `beside ${traces ? TRACES_FOLDER : "trace.json"}` : "in a subfolder";
    throw new InputError(
      `${relative(path, other)} would be left out, as it stands ${problem}; name the files or the subfolder to read`,
      { file: path },
    );
  }
  if (files.length > 0) return files;
  throw new InputError(`the folder holds no ${TRACES_FOLDER}, no TASK/trace.json and no span files`, { file: path });
}
