/** Finds what a person or a spreadsheet adds to a gold table, and a right answer would lack: totals, units and the like. */
import { sum } from "../../base/collections.ts";
import { quoted } from "../../base/text.ts";
import { asRounded, hasDecimalCommas, withDecimalPoints } from "./cells.ts";

export interface NotData {
  /** An index into the cells of a column. */
  row: number;
  problem: string;
}

const CURRENCY = String.raw`(?:US|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|BRL`;
const MEASURE = [
  "%|‰|° ?[CF]?|pct|percent|bps?|ppm|px|pcs|mn|bn",
  "[kKmµμ]g|KG|lbs?|oz|[kcmµμn]m|mi|ft|in|ha|[mcd][lL]|gal|mph|kph|rpm",
  "[mµμn]s|secs?|mins?|hrs?|(?:second|minute|hour|day|week|month|year)s?",
  "[kKMGTP]i?B|[kMG]?(?:Hz|Wh|Pa|bps)|[kMG][WJV]|m[AV]h?|k?cal|bar|psi|dB",
].join("|");
/** These count as a unit only after a space, because "1990s" and "12A" are names. */
const LETTER = "[gmhlstLVWAJKN]";
const PER = String.raw`[²³23]?(?:/\p{L}+[²³23]?)?`;
const AMOUNT = String.raw`[+-]?[.,]?(?:\d[\d.,' \u00a0\u202f]*)?\d`;

const BARE_AMOUNT = new RegExp(`^${AMOUNT}$`);
const WITH_UNIT = new RegExp(
  `^\\(?(?:[+-]?(?:${CURRENCY})\\s?${AMOUNT}\\s?[kKMB]?|${AMOUNT}(?:\\s?(?:${CURRENCY}|${MEASURE}|[gmhl])|\\s${LETTER})${PER})\\)?$`,
  "u",
);
const WITH_WORD = new RegExp(`^${AMOUNT} (\\p{Ll}+?)s?$`, "u");
const UNIT = new RegExp(`^(?:(?:in )?(?:${CURRENCY}|${MEASURE}|${LETTER})${PER}|\\(.+\\)|\\[.+\\])$`, "u");

/** A spreadsheet's stand-ins for no value. */
const isBlank = (text: string): boolean => /^([-–—]|n\/?a)?$/i.test(text);

/** The cells as numbers, where they are. */
function numbersOf(texts: string[]): (number | undefined)[] {
  const amounts = texts.map((text) => (BARE_AMOUNT.test(text) || asRounded(text) ? text : ""));
  return (hasDecimalCommas(amounts) ? withDecimalPoints(amounts) : amounts).map((text) => {
    const rounded = asRounded(text);
    return rounded === undefined ? undefined : Number(rounded);
  });
}

/** A column of numbers, of which some have a unit. One cell of other text makes it a column of text. */
function unitInCells(name: string, texts: string[]): NotData | undefined {
  const filled = texts.filter((text) => !isBlank(text));
  const words = new Set(filled.map((text) => WITH_WORD.exec(text)?.[1]));
  const sharesAWord = filled.length >= 3 && words.size === 1 && !words.has(undefined);
  if (!sharesAWord && !filled.every((text) => BARE_AMOUNT.test(text) || WITH_UNIT.test(text))) return undefined;
  const row = texts.findIndex((text) => (sharesAWord ? !isBlank(text) : WITH_UNIT.test(text)));
  if (row === -1) return undefined;
  const problem = `column ${quoted(name)}: ${quoted(texts[row])} has a unit, so the plain number would be scored as wrong; move the unit to the column's name`;
  return { row, problem };
}

/** A first row without numbers that has a unit, or a dash for none, above a column of numbers. */
function rowOfUnits(columns: string[][], rows: number[]): NotData | undefined {
  const [row = 0, ...below] = rows;
  const cells = columns.map((texts) => texts[row] ?? "");
  const isNumeric = (texts: string[]): boolean => {
    const numbers = numbersOf(texts);
    const filled = below.filter((at) => !isBlank(texts[at] ?? ""));
    return filled.length > 0 && filled.every((at) => numbers[at] !== undefined);
  };
  if (cells.some((cell) => /^\W*\d/.test(cell))) return undefined;
  const above = columns.filter(isNumeric).map((texts) => texts[row] ?? "");
  const namesNothing = cells.filter(Boolean).length === above.filter(Boolean).length && cells.length > 1;
  const unit =
    above.find((cell) => UNIT.test(cell)) ??
    (namesNothing ? above.find((cell) => cell && !/^n\/?a$/i.test(cell)) : undefined);
  if (unit === undefined) return undefined;
  return { row, problem: `this row holds units, such as ${quoted(unit)}, and not data; remove it` };
}

const TOTAL_WORD =
  "(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|sum|summe|somme|gesamt(?:summe)?|insgesamt|all|overall|合计|总计|合計|итого)";
/** "Total:", "Total (3 cities)", "Total sales" and "France total", but not "Total Recall". */
const TOTAL = new RegExp(`^[^\\p{L}\\d]*(?:${TOTAL_WORD})(?!\\p{L})|\\s(?:sub)?total\\W*$`, "iu");
const NAME = /^\p{L}+ \p{Lu}\p{Ll}/u;
const isTotal = (text: string): boolean => TOTAL.test(text) && (!NAME.test(text) || /total\W*$/i.test(text));
const isMean = (text: string): boolean => /^\W*(average|avg|mean)\W*$/i.test(text);

/**
 * For each row, whether it is labelled and holds the sum of all other rows, or of those since the last label. In the
 * rows `ofMeans`, it must hold their mean.
 */
function addsUp(numbers: (number | undefined)[], labelled: Set<number>, ofMeans = new Set<number>()): boolean[] {
  const data = numbers.filter((number, row) => number !== undefined && !labelled.has(row)) as number[];
  const total = sum(data);
  // Each number was rounded to two decimals.
  const slack = data.every(Number.isInteger) ? 0.005 : 0.005 * (data.length + 1);
  let group: number[] = [];
  return numbers.map((number, row) => {
    if (!labelled.has(row)) {
      if (number !== undefined) group.push(number);
      return false;
    }
    const sums = group.length > 1 ? [total, sum(group)] : [total];
    group = [];
    if (!number || data.length === 0) return false;
    if (ofMeans.has(row)) return Math.abs(total / data.length - number) <= 0.01;
    return sums.some((each) => Math.abs(each - number) <= slack);
  });
}

/** A word alone does not make a total: a city may be named Total. The numbers or the shape of the row must agree. */
function totalRow(columns: string[][], rows: number[]): NotData | undefined {
  const numbers = columns.map(numbersOf);
  const labelIn = (row: number): number =>
    columns.findIndex((texts) => isTotal(texts[row] ?? "") || isMean(texts[row] ?? ""));
  const labelled = new Set(rows.filter((row) => labelIn(row) !== -1));
  const data = rows.filter((row) => !labelled.has(row));
  const isNumeric = numbers.map((column) => data.length > 0 && data.every((row) => column[row] !== undefined));
  const ofMeans = new Set([...labelled].filter((row) => columns.some((texts) => isMean(texts[row] ?? ""))));
  const sums = numbers.map((column) => addsUp(column, labelled, ofMeans));
  const last = rows.at(-1) ?? 0;
  const isFull = columns.map((texts) => data.every((row) => texts[row] !== ""));
  const isBare = (row: number, label: number): boolean =>
    row === last &&
    data.length > 1 &&
    columns.length > 1 &&
    columns.every((texts, at) => at === label || (isFull[at] && !texts[row]));
  for (const row of labelled) {
    const label = labelIn(row);
    if (isNumeric[label] || isBare(row, label) || sums.some((column) => column[row]))
      return {
        row,
        problem: `the row ${quoted(columns[label]?.[row])} is a total of other rows, and not data; remove it`,
      };
  }
  // A spreadsheet's sum often has no label: the last row holds sums, and nothing where the others have their names.
  const filled = columns.flatMap((texts, at) => (texts[last] ? at : []));
  const isNamed = (texts: string[]): boolean => !texts[last] && rows.every((row) => row === last || texts[row]);
  if (
    rows.length > 2 &&
    columns.some(isNamed) &&
    filled.every((at) => addsUp(numbers[at] ?? [], new Set([last]))[last])
  )
    return { row: last, problem: "the last row has no name and is a total of the rows above it; remove it" };
  return undefined;
}

const SPREADSHEET_ERROR = /^#(DIV\/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|N\/A)$/;
const DATE_NAME = /(^|[^a-z])(date|day)$|^date([^a-z]|$)/i;
/** Spreadsheets count days from 1900, so these are the years 1982 to 2036. */
const DATE_SERIAL = /^[34]\d{4}(\.\d+)?$/;

/** What a spreadsheet saves in place of a value: a formula's error, or a date as its count of days. */
function spreadsheetValue(name: string, texts: string[]): NotData | undefined {
  const error = texts.findIndex((text) => SPREADSHEET_ERROR.test(text));
  if (error !== -1)
    return {
      row: error,
      problem: `column ${quoted(name)}: ${quoted(texts[error])} is a spreadsheet's error; write the value`,
    };
  const row = texts.findIndex(Boolean);
  const isDate = DATE_NAME.test(name) && !/per.day/i.test(name);
  if (row === -1 || !isDate || !texts.every((text) => text === "" || DATE_SERIAL.test(text))) return undefined;
  return {
    row,
    problem: `column ${quoted(name)}: ${quoted(texts[row])} looks like a spreadsheet's number for a date; write it as YYYY-MM-DD`,
  };
}

/** Takes the columns' names and their cells as text. */
export function findNotData(names: string[], columns: string[][]): NotData | undefined {
  const rows = [...(columns[0] ?? []).keys()].filter((row) => columns.some((texts) => texts[row]));
  return (
    rowOfUnits(columns, rows) ??
    totalRow(columns, rows) ??
    columns.flatMap(
      (texts, at) => unitInCells(names[at] as string, texts) ?? spreadsheetValue(names[at] as string, texts) ?? [],
    )[0]
  );
}
