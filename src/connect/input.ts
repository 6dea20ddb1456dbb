/** Files in, a graph out: what every command and `loadRun` read with. */

import { checkOptions } from "../base/check.ts";
import { InputError, OptionsError } from "../base/errors.ts";
import { MIB } from "../base/limits.ts";
import { openSource, type Source } from "../base/source.ts";
import { labelOfFiles } from "../base/text.ts";
import { isBaselineFile } from "../compare/baseline-file.ts";
import { isGraphDocument, readDocument } from "../graph/document.ts";
import { mergeKg } from "../graph/merge.ts";
import type { Kg } from "../graph/types.ts";
import { GraphBuilder, type NormalizeOptions } from "../normalize/builder.ts";
import { type Shard, shardSchema } from "../normalize/selection.ts";
import { graphParts } from "../normalize/stream.ts";
import { type LoadOptions, readSpans } from "../spans/read.ts";
import { filesOfRun } from "../spans/run-files.ts";
import type { Span } from "../spans/span.ts";
import { type FixedQuery, isQueryText, parseQuery } from "./clickhouse/query.ts";

/** A file, a folder, a file that is open already, or a query, which may be written as `clickhouse:…`. */
export type Origin = string | Source | FixedQuery;

/** Graph documents, or spans that are yet to be made a graph. */
export type Input = ({ document: Kg; builder?: undefined } | { builder: GraphBuilder; document?: undefined }) & {
  /** Equal for the shards of one input: the query, or the number of rows in the files. */
  identity?: unknown;
};

export interface InputOptions extends NormalizeOptions, LoadOptions {
  /** Only the sessions of this part of the input. */
  shard?: Shard;
  /** Gets the number of rows read so far, and later that of sessions, now and then. */
  onProgress?: (count: number, of: "row" | "session") => void;
}

/** What the spans may take in memory. It is enough for some 300 MB of rows without their text. */
const MEMORY_BUDGET = 72 * MIB;
const PROGRESS_STEPS = { row: 10_000, session: 200 };
const NODES_PER_PART = 5000;

export function assertOneStdin(files: Origin[]): void {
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

export function queryAmong(origins: Origin[]): FixedQuery | undefined {
  const [query] = origins.flatMap((origin) =>
    isQueryText(origin) ? parseQuery(origin) : typeof origin === "object" && "table" in origin ? origin : [],
  );
  if (query && origins.length > 1)
    throw new OptionsError("a ClickHouse query cannot be read as one run with another input");
  return query;
}

/** Reads files and folders of spans, or a query, as one run; or graph documents as one graph. */
export async function openInput(
  origins: Origin[],
  { onInvalid, onProgress, shard, ...options }: InputOptions,
): Promise<Input> {
  const builder = new GraphBuilder(options, MEMORY_BUDGET);
  builder.shard = checkOptions(shardSchema.optional(), shard, "shard");
  const report = (count: number, of: keyof typeof PROGRESS_STEPS): unknown =>
    count % PROGRESS_STEPS[of] === 0 && onProgress?.(count, of);
  builder.onSession = (sessions) => report(sessions, "session");
  const countInvalid = (error: InputError): void => {
    builder.invalidRows++;
    onInvalid?.(error);
  };
  const reading = onInvalid ? { onInvalid: countInvalid } : {};
  let rows = 0;
  const take = (span: Span): void => {
    builder.add(span);
    report(++rows, "row");
  };
  const query = queryAmong(origins);
  if (query) {
    const { readQuery } = await import("./clickhouse/read.ts");
    await readQuery(query, take, { ...reading, sessionKeys: options.sessionKeys, shard });
    builder.selection = query;
    builder.origin = `clickhouse:${query.table}`;
    return { builder, identity: query };
  }
  const documents: Kg[] = [];
  const files: string[] = [];
  for await (const source of sourcesOf(origins as (string | Source)[])) {
    if (isBaselineFile(source))
      throw new InputError(
        "this is a baseline, and not a run. Give it alone as a side of diff (without --strict), or to test, report --against or baseline --from",
        source,
      );
    if (isGraphDocument(source)) documents.push(await readDocument(source));
    else {
      files.push(source.file);
      await readSpans(source, take, reading);
    }
  }
  builder.origin = labelOfFiles(files);
  if (documents.length === 0) return { builder, identity: rows };
  if (files.length > 0)
    throw new InputError("spans and graph documents cannot be read as one run; normalize the spans first", {
      file: files[0],
    });
  if (shard) throw new OptionsError("only spans can be split into shards, and not a graph document");
  const document = documents.length === 1 ? (documents[0] as Kg) : mergeKg(documents);
  return { document };
}

export function wholeGraph({ document, builder }: Input): Kg {
  return document ?? builder.finish();
}

/** The graph in parts that each hold whole sessions. */
export function partsOf({ document, builder }: Input): Iterable<Kg> {
  return document ? [document] : graphParts(builder, NODES_PER_PART);
}
