import { InputError, OptionsError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { isLogsTableRow, logsTableRows } from "../spans/log-row.ts";
import type { SpanRow } from "../spans/row.ts";
import { Span } from "../spans/span.ts";
import type { Handler } from "./handlers/handler.ts";
import { type NormalizeOptions, type NormalizeResult, Normalizer, wholeGraphOf } from "./normalizer.ts";
import type { Session } from "./session.ts";
import { SpanTable } from "./span-table.ts";

function checked(rows: Iterable<SpanRow>): Iterable<SpanRow> {
  if (typeof rows !== "string" && typeof rows?.[Symbol.iterator] === "function") return rows;
  throw new OptionsError("expected an array of span rows, such as `await loadOtelExport(file)` gives");
}

function sessionsOf(normalizer: Normalizer, rows: Iterable<SpanRow>): Session[] {
  const table = new SpanTable();
  let index = 0;
  for (const row of rows) {
    try {
      if (isObject(row) && isLogsTableRow(row))
        for (const log of logsTableRows(row)) table.add(normalizer.entryOf(new Span(log())));
      else table.add(normalizer.entryOf(new Span(row)));
    } catch (error) {
      throw error instanceof InputError ? new InputError(`spans[${index}]: ${error.reason}`) : error;
    }
    index++;
  }
  return [...normalizer.sessions(table.groups())];
}

/**
 * Turns spans into a graph. The same spans, in any order and however often repeated, give the same nodes and edges.
 * Throws `InputError` for a malformed row, and if no span is recognised.
 */
export function normalize(spans: Iterable<SpanRow>, options: NormalizeOptions = {}): NormalizeResult {
  const normalizer = new Normalizer(options);
  return { ...wholeGraphOf(sessionsOf(normalizer, checked(spans))), coverage: normalizer.coverage };
}

const ANY_SPAN: Handler = { match: {}, read: () => ({ kind: "session" }) };

/**
 * The `sessionId` of the earliest session. Pass the options that `normalize` gets. Where no span is recognised, as
 * when all are for a caller's handlers, it is that of the earliest span.
 */
export function inferRunId(spans: Iterable<SpanRow>, options: NormalizeOptions = {}): string {
  const rows = [...checked(spans)];
  const runIdWith = (handlers: readonly Handler[] | undefined): string => {
    return sessionsOf(new Normalizer({ ...options, handlers, content: "none", lineage: false }), rows).at(-1)
      ?.label as string;
  };
  try {
    return runIdWith(options.handlers);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return runIdWith([ANY_SPAN]);
  }
}
