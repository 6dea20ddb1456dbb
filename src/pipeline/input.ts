/** Opens what a command or a function is given, and reads it on one thread. */
import { checkOptions } from "../base/check.ts";
import { InputError, OptionsError } from "../base/errors.ts";
import { MIB } from "../base/limits.ts";
import { openSource, type Source } from "../base/source.ts";
import { labelOfFiles } from "../base/text.ts";
import { isBaselineFile } from "../compare/baseline-file.ts";
import { isGraphDocument, readDocument } from "../graph/document.ts";
import { mergeKg } from "../graph/merge.ts";
import type { AnyKg } from "../graph/types.ts";
import { type NormalizeOptions, Normalizer, wholeGraphOf } from "../normalize/normalizer.ts";
import { type Selection, type Shard, shardSchema } from "../normalize/selection.ts";
import type { Session } from "../normalize/session.ts";
import { type LoadOptions, readSpans } from "../spans/read.ts";
import { filesOfRun } from "../spans/run-files.ts";
import type { Span } from "../spans/span.ts";
import { type Part, partOfGraph, partsOfSessions } from "./parts.ts";
import { SpanStore } from "./spill.ts";

/** Spans that come from an outside system. It may give more sessions than `selection` asks for. */
export interface Feed {
  name: string;
  selection: Selection;
  read(take: (span: Span) => void, options: InputOptions): Promise<void>;
}

/** Files, folders and files that are open already; or a feed. */
export type Origins = (string | Source)[] | Feed;

export interface InputOptions extends NormalizeOptions, LoadOptions {
  /** Only the sessions of this part of the input. */
  shard?: Shard;
  /** Gets the number of rows read so far, and later that of sessions, now and then. */
  onProgress?: (count: number, of: "row" | "session") => void;
}

/** A graph document, or spans whose sessions can be taken once. */
export type Input = (
  | { document: AnyKg; normalizer?: undefined }
  | { normalizer: Normalizer; sessions: Iterable<Session>; document?: undefined }
) & {
  /** Equal for the shards of one input: the feed's selection, or the number of rows in the files. */
  identity?: unknown;
};

/** What the spans may take in memory. It is enough for some 100,000 without their text. */
const MEMORY_BUDGET = 72 * MIB;
export const PROGRESS_STEPS = { row: 10_000, session: 200 };

export function assertOneStdin(files: unknown[]): void {
  if (files.filter((file) => file === "-").length > 1)
    throw new OptionsError('standard input ("-") can be read only once');
}

/** Opens one file after another. */
export async function* sourcesOf(origins: (string | Source)[]): AsyncGenerator<Source> {
  assertOneStdin(origins);
  for (const origin of origins) {
    if (typeof origin !== "string") yield origin;
    else for (const file of await filesOfRun(origin)) yield await openSource(file);
  }
}

/** Reads files and folders of spans, or a feed, as one run; or graph documents as one graph. */
export async function openInput(origins: Origins, all: InputOptions, memoryBudget = MEMORY_BUDGET): Promise<Input> {
  const { onInvalid, onProgress, shard, ...options } = all;
  const [normalizer, store] = [new Normalizer(options), new SpanStore(memoryBudget)];
  normalizer.shard = checkOptions(shardSchema.optional(), shard, "shard");
  const report = (count: number, of: keyof typeof PROGRESS_STEPS): unknown =>
    count % PROGRESS_STEPS[of] === 0 && onProgress?.(count, of);
  normalizer.onSession = (sessions) => report(sessions, "session");
  const countInvalid = (error: InputError): void => {
    normalizer.invalidRows++;
    onInvalid?.(error);
  };
  const reading = onInvalid ? { onInvalid: countInvalid } : {};
  let rows = 0;
  const take = (span: Span): void => {
    store.add(normalizer.entryOf(span));
    report(++rows, "row");
  };
  const sessions = normalizer.sessions(store.groups());
  if (!Array.isArray(origins)) {
    await origins.read(take, { ...reading, sessionKeys: options.sessionKeys, shard });
    normalizer.selection = origins.selection;
    normalizer.origin = origins.name;
    return { normalizer, sessions, identity: origins.selection };
  }
  const documents: AnyKg[] = [];
  const files: string[] = [];
  for await (const source of sourcesOf(origins)) {
    if (isBaselineFile(source))
      throw new InputError(
        "this is a baseline, and not a run. A baseline can be the only candidate or the only reference of diff (without --strict), or be given to test, report --against or baseline --from",
        source,
      );
    if (isGraphDocument(source)) documents.push(await readDocument(source));
    else {
      files.push(source.file);
      await readSpans(source, take, reading);
    }
  }
  normalizer.origin = labelOfFiles(files);
  if (documents.length === 0) return { normalizer, sessions, identity: rows };
  if (files.length > 0)
    throw new InputError("spans and graph documents cannot be read as one run; normalize the spans first", {
      file: files[0],
    });
  if (shard) throw new OptionsError("a graph document cannot be split into shards; give its spans");
  return { document: documents.length === 1 ? (documents[0] as AnyKg) : mergeKg(documents) };
}

export function wholeGraph(input: Input): AnyKg {
  return input.document ?? wholeGraphOf(input.sessions);
}

export function partsOf(input: Input, callsPerPart?: number): Iterable<Part> {
  return input.document ? [partOfGraph(input.document)] : partsOfSessions(input.sessions, callsPerPart);
}

export function* graphsOf(input: Input, callsPerPart?: number): Generator<AnyKg> {
  for (const part of partsOf(input, callsPerPart)) yield part.graph();
}
