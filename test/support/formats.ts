import { SHEET_FORMATS } from "../../src/report/formats/index.ts";

/** Each format as a function from a sheet to its whole text. */
export const FORMATS = Object.fromEntries(
  Object.entries(SHEET_FORMATS).map(([name, pieces]) => [name, (sheet) => [...pieces(sheet)].join("")]),
);
