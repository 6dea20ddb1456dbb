/** Answers as CSV files. */
import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { maxBy } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { inBatches, isFolder, listFolder } from "../../base/folder.ts";
import { type FileName, fileNameSchema, openSource, pathOf, readAll } from "../../base/source.ts";
import { counted, quoted } from "../../base/text.ts";
import type { Table } from "../../spans/step-trace.ts";
import { ambiguousDate, asRounded, hasDecimalCommas, textOf, withDecimalPoints } from "./cells.ts";
import { findNotData } from "./gold-data.ts";

interface Line {
  cells: string[];
  line: number;
}

/** The header tells, because a lone column's values may hold any of them. Excel may state it in a line before. */
function delimiterOf(text: string): string {
  const header = /^[^\r\n]*/.exec(text.trimStart().replace(/"[^"]*"/g, ""))?.[0] ?? "";
  return /^sep=(.)$/.exec(header)?.[1] ?? (maxBy([",", ";", "\t", "|"], (mark) => header.split(mark).length) as string);
}

async function readLines(file: string): Promise<{ lines: Line[]; delimiter: string; hasBlankLine: boolean }> {
  const bytes = await readAll(await openSource(file));
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new InputError('this is not UTF-8 text; save it as "CSV UTF-8"', { file });
  const text = bytes.toString();
  const { CsvError, parse } = await import("csv-parse/sync");
  const delimiter = delimiterOf(text);
  const lines: Line[] = [];
  try {
    parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      from_line: text.startsWith("sep=") ? 2 : 1,
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      trim: true,
      on_record: (cells, { lines: line }) => void lines.push({ cells, line }),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError("not valid CSV: a quote is not closed, or text follows a closing one", {
      file,
      line: Number(error.lines),
    });
  }
  return { lines, delimiter, hasBlankLine: /\n[ \t]*\n/.test(text.trimStart().replace(/\r\n?/g, "\n")) };
}

/** A gold value that can be read in two ways would score one of two right answers as wrong. */
function assertPlain(name: string, texts: string[], delimiter: string, place: (row: number) => object): void {
  const date = ambiguousDate(texts);
  if (date !== -1)
    throw new InputError(
      `column ${quoted(name)}: ${quoted(texts[date])} could be day or month first; write it as YYYY-MM-DD`,
      place(date),
    );
  const number = delimiter === ";" ? texts.findIndex((text) => /^-?[1-9]\d{0,2},\d{3}$/.test(text)) : -1;
  if (number !== -1)
    throw new InputError(
      `column ${quoted(name)}: the comma of ${quoted(texts[number])} could mark decimals or thousands; use a point, or none`,
      place(number),
    );
}

/** The first row names the columns. Unnamed columns that are empty, or that number the rows as pandas does, are dropped. */
export async function readTable(file: string, { isGold = false, asIs = false } = {}): Promise<Table> {
  const { lines, delimiter, hasBlankLine } = await readLines(file);
  const [header, ...body] = lines.slice(
    Math.max(
      0,
      lines.findIndex(({ cells }) => cells.some(Boolean)),
    ),
  );
  if (!header) throw new InputError("the file is empty", { file });
  const names = header.cells.map((name) => name.replace(/^Unnamed: \d+$/, ""));
  if (isGold && names.every((name) => asRounded(name) !== undefined) && names.some((name, at) => name !== String(at)))
    throw new InputError("the first row holds numbers, where it must name the columns", { file, line: header.line });
  const width = names.findLastIndex(Boolean) + 1;
  const ragged = body.find(
    ({ cells }) => cells.some(Boolean) && (cells.length < width || cells.slice(width).some(Boolean)),
  );
  if (ragged) {
    const problem = `the row has ${counted(ragged.cells.length, "cell")}, and the header on line ${header.line} names ${width}`;
    throw new InputError(
      `${problem}; the first row must name the columns, and a cell that holds the separator needs quotes`,
      { file, line: ragged.line },
    );
  }
  const filled = body.filter(({ cells }) => cells.some(Boolean));
  const isPadding = (at: number): boolean =>
    filled.every(({ cells }) => !cells[at]) || (at === 0 && filled.every(({ cells }) => /^\d+$/.test(cells[0] ?? "")));
  const isCount = [0, 1].some((first) => filled.every(({ cells }, at) => cells[0] === String(first + at)));
  if (isGold && !names[0] && !isCount && filled.every(({ cells }) => /^\d+$/.test(cells[0] ?? "")))
    throw new InputError("the first column has no name, and could be an index or data; name it or remove it", {
      file,
      line: header.line,
    });
  const kept = [...names.keys()].filter((at) => names[at] || (at < width && !isPadding(at)));
  if (kept.length === 0) throw new InputError("the first row names no column", { file, line: header.line });
  let columns = kept.map((at) => body.map(({ cells }) => textOf(cells[at])));
  const heads = kept.map((at) => names[at] as string);
  const notData = isGold && !asIs && findNotData(heads, columns);
  if (notData)
    throw new InputError(
      `${notData.problem}. If the answer is meant to be so, give the task gold_as_is: true, or pass --gold-as-is`,
      { file, line: body[notData.row]?.line },
    );
  // One column with decimal commas shows how the whole file writes numbers.
  if (delimiter === ";" && columns.some(hasDecimalCommas)) columns = columns.map(withDecimalPoints);
  for (const [at, texts] of isGold ? columns.entries() : [])
    assertPlain(heads[at] as string, texts, delimiter, (row) => ({ file, line: body[row]?.line }));
  const rows = body.map((_, row) => columns.map((texts) => texts[row]));
  // Database shells write a lone column's null as a blank line, and spreadsheets pad with rows of empty cells.
  const padded = names.length === 1 ? hasBlankLine : filled.length < body.length;
  return padded ? { columns: heads, rows, padded } : { columns: heads, rows };
}

export interface GoldOptions {
  /** Accept rows of totals and units as part of the answer: for all tasks, or for those with these ids. */
  asIs?: boolean | readonly string[];
}

/** The gold answers of a folder by task id, from `TASK/gold.csv` or `TASK.csv`. */
export async function loadGold(folder: FileName, options: GoldOptions = {}): Promise<Map<string, Table>> {
  const path = pathOf(checkOptions(fileNameSchema, folder, "loadGold"));
  const schema = z.strictObject({ asIs: z.union([z.boolean(), z.array(z.string())]).default(false) });
  const { asIs } = checkOptions(schema, options, "loadGold");
  const meant = new Set(Array.isArray(asIs) ? asIs : []);
  const files = new Map<string, string>();
  for (const name of await listFolder(path)) {
    const task = name.replace(/\.csv$/i, "");
    const inside = task === name && (await isFolder(join(path, name))) ? await listFolder(join(path, name)) : [];
    const file = join(path, name, inside.find((each) => each.toLowerCase() === "gold.csv") ?? "");
    if (!/\.csv$/i.test(file)) continue;
    if (files.has(task))
      throw new InputError(`task ${quoted(task)} has another gold answer in ${files.get(task)}`, { file });
    files.set(task, file);
  }
  if (files.size === 0) throw new InputError("the folder holds no TASK/gold.csv and no TASK.csv", { file: path });
  return new Map(
    await inBatches(
      [...files],
      async ([task, file]) =>
        [task, await readTable(file, { isGold: true, asIs: asIs === true || meant.has(task) })] as const,
    ),
  );
}
