import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { InputError } from "../base/errors.ts";
import { type JsonItem, parseItem, readJsonItems } from "../base/json-items.ts";
import { type FileName, fileNameSchema, openSource, pathOf, readAll, type Source } from "../base/source.ts";
import { LIST_KEYS, rowsOfJson } from "./json-records.ts";
import type { SpanRow } from "./row.ts";
import { filesOfRun } from "./run-files.ts";
import { assertJson, isProtobuf } from "./sniff.ts";
import { Span } from "./span.ts";

export interface LoadOptions {
  /** Makes reading go on past a broken line or row, and gets the error of each. Without it, the first one is thrown. */
  onInvalid?: (error: InputError) => void;
}

async function readProtobuf(source: Source): Promise<Iterable<() => SpanRow>> {
  return (await import("./containers/otlp-protobuf.ts")).protobufRows(await readAll(source));
}

const spanOf = (row: () => SpanRow): Span => new Span(row());

/** Streams the spans of one input to `take`. An input without any is an error. */
export async function readSpans(source: Source, take: (span: Span) => void, { onInvalid }: LoadOptions): Promise<void> {
  const { file } = source;
  let spans = 0;
  let firstError: InputError | undefined;

  function attempt<From, To>(step: (from: From) => To, from: From, line?: number): To | undefined {
    try {
      return step(from);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const located = error.at({ file, line });
      if (!onInvalid) throw located;
      firstError ??= located;
      onInvalid(located);
      return undefined;
    }
  }

  function takeRows(rows: Iterable<() => SpanRow> | undefined, line?: number): void {
    for (const row of rows ?? []) {
      const span = attempt(spanOf, row, line);
      if (!span) continue;
      spans++;
      take(span);
    }
  }

  const rowsOf = (item: JsonItem): Iterable<() => SpanRow> => rowsOfJson(parseItem(item, file), item.text);
  try {
    if (source.whole && !/\S/.test(source.head.toString("latin1"))) throw new InputError("the file is empty");
    if (isProtobuf(source)) takeRows(await readProtobuf(source));
    else {
      assertJson(source);
      await readJsonItems(source, LIST_KEYS, (item) => takeRows(attempt(rowsOf, item, item.line), item.line));
    }
  } catch (error) {
    throw error instanceof InputError ? error.at({ file }) : error;
  } finally {
    await source.close();
  }
  if (spans === 0) throw firstError ?? new InputError("the file holds no spans", { file });
}

const argumentsSchema = z.object({
  files: z.array(fileNameSchema).min(1),
  options: z.strictObject({
    onInvalid: z.custom((value) => typeof value === "function", "expected a function").optional(),
  }),
});

/** Reads the spans of one run from files or folders. The content tells the format. "-" is standard input. */
export async function loadOtelExport(
  files: FileName | readonly FileName[],
  options: LoadOptions = {},
): Promise<SpanRow[]> {
  const rows: SpanRow[] = [];
  for (const file of checkOptions(argumentsSchema, { files: [files].flat(), options }, "loadOtelExport").files) {
    for (const each of await filesOfRun(pathOf(file)))
      await readSpans(await openSource(each), (span) => rows.push(span.row), options);
  }
  return rows;
}
