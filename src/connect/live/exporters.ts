import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import type { ReadableSpan, SpanExporter } from "@opentelemetry/sdk-trace-base";
import { checkOptions } from "../../base/check.ts";
import { type FileName, fileNameSchema, pathOf } from "../../base/source.ts";
import { unwritable } from "../../base/write-file.ts";
import { normalize } from "../../normalize/normalize.ts";
import type { NormalizeOptions, NormalizeResult } from "../../normalize/normalizer.ts";
import { type SpanRow, toJsonLines } from "../../spans/row.ts";
import { toSpanRow } from "./readable-span.ts";

/** The values of `ExportResultCode`, whose package is no peer of ours. */
const [SUCCESS, FAILED] = [0, 1];

/** The SDK only logs a failed export. These exporters also remember it, so that a run with lost spans cannot pass. */
export abstract class RowExporter implements SpanExporter {
  private failure: Error | undefined;

  protected abstract take(rows: SpanRow[]): void;

  export(spans: ReadableSpan[], done: Parameters<SpanExporter["export"]>[1]): void {
    let error: Error | undefined;
    try {
      this.take(spans.map(toSpanRow));
    } catch (thrown) {
      error = thrown as Error;
      this.failure ??= error;
    }
    done(error ? { code: FAILED, error } : { code: SUCCESS });
  }

  /** Nothing is buffered. It rejects if any export failed. */
  async forceFlush(): Promise<void> {
    this.assertWhole();
  }

  shutdown(): Promise<void> {
    return this.forceFlush();
  }

  protected assertWhole(): void {
    if (this.failure) throw this.failure;
  }
}

/** Keeps finished spans in memory, also past `shutdown`, and gives their graph. */
export class GraphExporter extends RowExporter {
  /** The rows so far. */
  spans: SpanRow[] = [];

  /** The graph of the spans so far. Behind a batching processor, call the provider's `forceFlush` first. */
  graph(options?: NormalizeOptions): NormalizeResult {
    this.assertWhole();
    return normalize(this.spans, options);
  }

  reset(): void {
    this.spans = [];
  }

  protected take(rows: SpanRow[]): void {
    for (const row of rows) this.spans.push(row);
  }
}

function endLastLine(path: string): void {
  const file = openSync(path, "a+");
  try {
    const { size } = fstatSync(file);
    const last = Buffer.alloc(1);
    if (size > 0 && readSync(file, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a) appendFileSync(file, "\n");
  } finally {
    closeSync(file);
  }
}

/** Appends each finished span to a file, as a row a line, before it reports success. */
export class JsonlExporter extends RowExporter {
  private readonly path: string;

  /** Makes the file and its folders, and throws `OutputError` if it cannot. */
  constructor(file: FileName) {
    super();
    this.path = pathOf(checkOptions(fileNameSchema, file, "JsonlExporter"));
    this.writing(() => {
      mkdirSync(dirname(this.path), { recursive: true });
      endLastLine(this.path);
    });
  }

  protected take(rows: SpanRow[]): void {
    this.writing(() => appendFileSync(this.path, toJsonLines(rows)));
  }

  private writing(work: () => void): void {
    try {
      work();
    } catch (error) {
      throw unwritable(this.path, error);
    }
  }
}
