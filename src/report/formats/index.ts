import { jsonPieces } from "./json.ts";
import { junitPieces } from "./junit.ts";
import { markdownPieces } from "./markdown.ts";
import { textPieces } from "./text.ts";

export const SHEET_FORMATS = { text: textPieces, json: jsonPieces, markdown: markdownPieces, junit: junitPieces };

export type SheetFormat = keyof typeof SHEET_FORMATS;
