import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { InputError } from "../base/errors.ts";
import { type JsonItem, parseItem, readJsonItems } from "../base/json-items.ts";
import { type FileName, fileNameSchema, openSource, pathOf, readAll, type Source } from "../base/source.ts";
import { labelOfFiles } from "../base/text.ts";
import { holdsOtherSignal, LIST_KEYS, rowsOfJson } from "./json-records.ts";
import { isLengthPrefixed, messagesOf } from "./length-prefixed.ts";
import type { SpanRow } from "./row.ts";
import { filesOfRun } from "./run-files.ts";
import { assertJson, isProtobuf } from "./sniff.ts";
import { Span } from "./span.ts";

export interface LoadOptions {
  /** Makes reading go on past a broken line or row, and gets the error of each. Without it, the first one is thrown. */
  onInvalid?: (error: InputError) => void;
}

const OPENING_BRACE = 0x7b;

const spanOf = (row: () => SpanRow): Span => new Span(row());

/** Streams the spans of one input to `take`. An input without any is an error, unless it holds logs or metrics. */
export async function readSpans(source: Source, take: (span: Span) => void, { onInvalid }: LoadOptions): Promise<void> {
  const { file } = source;
  let spans = 0;
  let hasOtherSignal = false;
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

  function rowsOf(item: JsonItem): Iterable<() => SpanRow> {
    const value = parseItem(item, file);
    if (spans === 0) hasOtherSignal ||= holdsOtherSignal(value);
    return rowsOfJson(value, item.text);
  }

  const takeJson = (item: JsonItem): void => takeRows(attempt(rowsOf, item, item.line), item.line);

  async function takeProtobuf(bytes: Buffer, line?: number): Promise<void> {
    const { protobufRows } = await import("./containers/otlp-protobuf.ts");
    const onOtherSignal = (): void => {
      hasOtherSignal = true;
    };
    try {
      takeRows(protobufRows(bytes, { onOtherSignal }), line);
    } catch (error) {
      throw error instanceof InputError ? error.at({ file, line }) : error;
    }
  }

  try {
    if (source.whole && !/\S/.test(source.head.toString("latin1"))) throw new InputError("the file is empty");
    if (isLengthPrefixed(source)) {
      for await (const [message, line] of messagesOf(source)) {
        if (message[0] === OPENING_BRACE) takeJson({ text: message.toString(), line });
        else await takeProtobuf(message, line);
      }
    } else if (isProtobuf(source)) await takeProtobuf(await readAll(source));
    else {
      assertJson(source);
      await readJsonItems(source, LIST_KEYS, takeJson);
    }
  } catch (error) {
    throw error instanceof InputError ? error.at({ file }) : error;
  } finally {
    await source.close();
  }
  if (spans === 0 && (firstError || !hasOtherSignal))
    throw firstError ?? new InputError("the file holds no spans", { file });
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
  const paths = checkOptions(argumentsSchema, { files: [files].flat(), options }, "loadOtelExport").files.map(pathOf);
  for (const path of paths) {
    for (const each of await filesOfRun(path))
      await readSpans(await openSource(each), (span) => rows.push(span.row), options);
  }
  if (rows.length === 0)
    throw new InputError("there are no spans, only logs or metrics; give the spans too", { file: labelOfFiles(paths) });
  return rows;
}
