/** One spelling for cells that mean the same. */
import decimal from "decimal.js-light";
import { sortedJson } from "../../base/json.ts";
import type { Table } from "../../spans/step-trace.ts";
import { dateReadings } from "./dates.ts";

// The package's types describe it as CommonJS with a default export, which is not what Node gives.
const Decimal = decimal as unknown as typeof decimal.default;

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?$/i;
const GROUPED = /^[+-]?[1-9]\d{0,2}([,'\u00a0\u202f])\d{3}(\1\d{3})*(\.\d+)?$/;
const WITH_DECIMAL_COMMA = /^[+-]?(\d+|[1-9]\d{0,2}([. \u00a0\u202f]\d{3})+)(,\d+)?$/;

export function textOf(cell: unknown): string {
  const text = (
    typeof cell === "object" && cell !== null && !(cell instanceof Date)
      ? sortedJson(cell)
      : cell instanceof Date
        ? cell.toISOString()
        : String(cell ?? "")
  ).trim();
  return /^(null|none|nan)$/i.test(text)
    ? ""
    : text.replace(/^\u2212/, "-").replace(/^[\uff0b-\uff19\d.,/+-]+$/, (digits) => digits.normalize("NFKC"));
}

/** At two decimals, half away from zero, on the digits as written: 1.005 is 1.01. */
export function asRounded(text: string): string | undefined {
  if (/^-?[1-9]\d*(\.\d\d?)?$/.test(text))
    return text.includes(".") ? `${text}0`.slice(0, text.indexOf(".") + 3) : `${text}.00`;
  const plain = GROUPED.test(text) ? text.replace(/[^\d.+-]/g, "") : text;
  if (!NUMBER.test(plain)) return undefined;
  return new Decimal(plain.replace("+", "")).toFixed(2, Decimal.ROUND_HALF_UP).replace(/^-(0\.00)$/, "$1");
}

/** All its cells are numbers with a decimal comma, and one cannot be read as thousands. */
export function hasDecimalCommas(texts: string[]): boolean {
  return (
    texts.some((text) => text.includes(",") && !GROUPED.test(text)) &&
    texts.every((text) => text === "" || WITH_DECIMAL_COMMA.test(text))
  );
}

/** 0 if a column's dates are day first, 1 if month first, and `undefined` if none of them tells. */
function dateOrder(readings: ReturnType<typeof dateReadings>[]): 0 | 1 | undefined {
  const telling = readings.find(([dayFirst, monthFirst]) => (dayFirst === undefined) !== (monthFirst === undefined));
  return telling && (telling[0] === undefined ? 1 : 0);
}

/** The first cell of a column that could be either of two dates, or -1. */
export function ambiguousDate(texts: string[]): number {
  const readings = texts.map(dateReadings);
  return dateOrder(readings) === undefined
    ? readings.findIndex(([dayFirst, monthFirst]) => dayFirst !== monthFirst)
    : -1;
}

/** A column of numbers with decimal commas, and points between thousands, as plain numbers. Any other stays. */
export function withDecimalPoints(texts: string[]): string[] {
  const isNumeric = texts.every((text) => text === "" || WITH_DECIMAL_COMMA.test(text));
  return isNumeric ? texts.map((text) => text.replace(/[^\d,+-]/g, "").replace(",", ".")) : texts;
}

export function normalizeColumn(cells: unknown[]): string[] {
  const texts = cells.map(textOf);
  if (hasDecimalCommas(texts)) return withDecimalPoints(texts).map((text) => asRounded(text) ?? text);
  const readings = texts.map(dateReadings);
  const order = dateOrder(readings);
  return texts.map((text, at) => {
    const [dayFirst, monthFirst] = readings[at] ?? [];
    const date = dayFirst === monthFirst ? dayFirst : order === undefined ? undefined : readings[at]?.[order];
    return (
      date ??
      asRounded(text) ??
      (/^(true|false)$/i.test(text) ? text.toLowerCase() : text.replaceAll("\r\n", "\n").normalize())
    );
  });
}

/** Each column's cells in one spelling, in row order. */
export function normalizedColumns({ columns, rows }: Table): string[][] {
  return columns.map((_, at) => normalizeColumn(rows.map((row) => row[at])));
}
