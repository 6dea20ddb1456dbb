import { z } from "zod";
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

/** Streams the spans of one input to `take`. An input without any is an error. */
export async function readSpans(source: Source, take: (span: Span) => void, { onInvalid }: LoadOptions): Promise<void> {
  const { file } = source;
  let spans = 0;
  let firstError: InputError | undefined;

  function reject(error: unknown, line?: number): void {
    if (!(error instanceof InputError)) throw error;
    const located = error.at({ file, line });
    if (!onInvalid) throw located;
    firstError ??= located;
    onInvalid(located);
  }

  function takeRows(rows: Iterable<() => SpanRow>, line?: number): void {
    for (const row of rows) {
      let span: Span;
      try {
        span = new Span(row());
      } catch (error) {
        reject(error, line);
        continue;
      }
      spans++;
      take(span);
    }
  }

  function takeItem(item: JsonItem): void {
    let value: unknown;
    try {
      value = parseItem(item, file);
    } catch (error) {
      reject(error, item.line);
    }
    if (value !== undefined) takeRows(rowsOfJson(value, item.text), item.line);
  }

  try {
    if (source.whole && !/\S/.test(source.head.toString("latin1"))) throw new InputError("the file is empty");
    if (isProtobuf(source)) takeRows(await readProtobuf(source));
    else {
      assertJson(source);
      await readJsonItems(source, LIST_KEYS, takeItem);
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
