import { InputError } from "../base/errors.ts";
import { hasObjectLines } from "../base/json-items.ts";
import type { Source } from "../base/source.ts";
import { FROM_CLICKHOUSE, FROM_DATAFRAME, FROM_PROGRAM, type Refusal, WHAT_IS_READ } from "./refusals.ts";

type Look = [pattern: RegExp, ...Refusal];

const UNPACK = "unpack it, and give the files or their folder";

/** Formats that do not show what they hold. */
const PACKED: Look[] = [
  [/^PAR1/, "a Parquet file", FROM_DATAFRAME],
  [/^ARROW1/, "an Arrow file", FROM_DATAFRAME],
  [/^PK\p{Cc}/u, "a zip archive or a spreadsheet", UNPACK],
  [/^(BZh\d|\xfd7zXZ)/, "a file compressed with bzip2 or xz", "decompress it, as only gzip and zstd are read"],
  [/^.{257}ustar/s, "a tar archive", UNPACK],
];

/** Tried in order on a file's first bytes, read as Latin-1. */
const LOOKS: Look[] = [
  ...PACKED,
  [/^SQLite format 3/, "an SQLite database", "export its table of spans with sqlite3 -json"],
  [/[\0-\b]/, "a binary file", WHAT_IS_READ],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer", "fetch the file with git lfs pull"],
  [/^\s*</, "XML or HTML", "if it is a download, check the address and the login, and ask for JSON"],
  [/^\s*(```|#|\/\/)/, "text that opens with a comment or a Markdown fence", "remove what stands around the JSON"],
  [/^\s*(\xe2\x94|Row 1:)/, "a table printed for the terminal", FROM_CLICKHOUSE],
  [/\b(ResourceSpans|Span) #\d/, "the output of the Collector's debug exporter", "use its file exporter"],
  [/^(\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z?\]? |\[?(DEBUG|INFO|WARN|WARNING|ERROR)\b)/, "a log", FROM_PROGRAM],
  [/^(?=[^\n]*\bSpanId\b)[^\n]*\t/, "TSV of otel_traces", FROM_CLICKHOUSE],
  [/^(?=[^\n]*\bSpanId\b)[^\n]*[,;]/, "CSV of otel_traces", FROM_CLICKHOUSE],
  [/^[^\n]*\t[^\n]*\t/, "TSV", `export JSON instead, or ${FROM_DATAFRAME}`],
  [/^[^\n]*[,;][^\n]*[,;]/, "CSV", `export JSON instead, or ${FROM_DATAFRAME}`],
];

/** An export request, of spans or logs, opens with field 1, whose tag is also a line feed. Its inner tags are bytes that no text has. */
export function isProtobuf({ head }: Source): boolean {
  return head[0] === 0x0a && head.subarray(0, 4096).some((byte) => byte === 0x12 || byte === 0x10);
}

/** Whether a file of any name could hold spans or step traces, readable or not. Graphs and pages made of them do not. */
export function mayHoldSpans(source: Source): boolean {
  const text = source.head.toString("latin1");
  if (isProtobuf(source) || PACKED.some(([pattern]) => pattern.test(text))) return true;
  if (/^\s*(<|\{\s*"(formatVersion|nodes|@context)")/.test(text)) return false;
  return /"((context\.)?trace_?id|final_answer)\\?"\s*:|^[^\n]*\btrace_?id"?[,;\t]/i.test(text);
}

/** Refuses a file that is not JSON, with what it looks like. */
export function assertJson(source: Source): void {
  const text = source.head.toString("latin1");
  const refuse = (seems: string, advice: string): InputError =>
    new InputError(`this looks like ${seems}, not like spans; ${advice}`, { file: source.file, line: 1 });
  if (/^\{\r?\n {2}(resource|traceId): /m.test(text) && !/^\{\s*"/m.test(text))
    throw refuse("the output of Node's console exporter, which is no JSON and leaves values out", FROM_PROGRAM);
  // JSON with other lines in between is read, so that each of them gets its own error.
  if (/^\s*(\{|\[\s*([[{\]]|$))|\n\{\r?\n\s+"/.test(text) || hasObjectLines(source)) return;
  const start = text.slice(0, 4096);
  const [, seems = "plain text", advice = WHAT_IS_READ] = LOOKS.find(([pattern]) => pattern.test(start)) ?? [];
  throw refuse(seems, advice);
}
