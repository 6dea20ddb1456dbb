import { InputError } from "../base/errors.ts";
import { hasObjectLines } from "../base/json-items.ts";
import type { Source } from "../base/source.ts";

export const HOW_TO_EXPORT =
  'export readable spans with: clickhouse-client --query "SELECT * FROM otel_traces FORMAT JSONEachRow" > spans.jsonl, ' +
  "or as OTLP or Jaeger JSON";

type Look = [pattern: RegExp, description: string];

/** Formats that do not show what they hold. */
const PACKED: Look[] = [
  [/^PAR1/, "a Parquet file"],
  [/^ARROW1/, "an Arrow file"],
  [/^PK\p{Cc}/u, "a zip archive or a spreadsheet"],
  [/^(\(\xb5\/\xfd|BZh\d|\xfd7zXZ)/, "compressed with something other than gzip"],
  [/^.{257}ustar/s, "a tar archive"],
];

/** Tried in order on a file's first bytes, read as Latin-1. */
const LOOKS: Look[] = [
  ...PACKED,
  [/[\0-\b]/, "a binary file"],
  [/^\s*</, "XML or HTML"],
  [/^\s*(```|#|\/\/)/, "text that opens with a comment or a Markdown fence"],
  [/^\s*(\xe2\x94|Row 1:)/, "a table printed for the terminal"],
  [/^(\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z?\]? |\[?(DEBUG|INFO|WARN|WARNING|ERROR)\b)/, "a log"],
  [/^[^\n]*\t[^\n]*\t/, "TSV"],
  [/^[^\n]*[,;][^\n]*[,;]/, "CSV"],
];

/** An export request opens with field 1, whose tag is also a line feed. Its inner tags are bytes that no text has. */
export function isProtobuf({ head }: Source): boolean {
  return head[0] === 0x0a && head.subarray(0, 4096).some((byte) => byte === 0x12 || byte === 0x10);
}

/** Whether a file of any name could hold spans or step traces, readable or not. Graphs and pages made of them do not. */
export function mayHoldSpans(source: Source): boolean {
  const text = source.head.toString("latin1");
  if (isProtobuf(source) || PACKED.some(([pattern]) => pattern.test(text))) return true;
  if (/^\s*(<|\{\s*"(formatVersion|nodes|@context)")/.test(text)) return false;
  return /"(trace_?id|final_answer)"\s*:|^[^\n]*\btrace_?id"?[,;\t]/i.test(text);
}

/** Refuses a file that is not JSON, with what it looks like. */
export function assertJson(source: Source): void {
  const text = source.head.toString("latin1");
  // JSON with other lines in between is read, so that each of them gets its own error.
  if (/^\s*(\{|\[\s*([[{\]]|$))|\n\{\r?\n\s+"/.test(text) || hasObjectLines(source)) return;
  const start = text.slice(0, 4096);
  const looks = LOOKS.find(([pattern]) => pattern.test(start))?.[1] ?? "plain text";
  throw new InputError(`this looks like ${looks}, not like spans; ${HOW_TO_EXPORT}`, { file: source.file, line: 1 });
}
