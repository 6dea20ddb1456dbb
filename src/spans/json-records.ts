import { InputError } from "../base/errors.ts";
import { type JsonObject, parseLossless } from "../base/json.ts";
import { MAX_NESTING } from "../base/limits.ts";
import { clickhouse } from "./containers/clickhouse.ts";
import type { Container } from "./containers/container.ts";
import { plainRows, plainSpans } from "./containers/plain/index.ts";
import { OTHER_SIGNALS } from "./containers/signals.ts";
import { type Found, findRecords } from "./find-records.ts";
import { isLogsTableRow } from "./log-row.ts";
import { whyNoSpan } from "./refusals.ts";
import type { SpanRow } from "./row.ts";

export { LIST_KEYS } from "./find-records.ts";

/** The text is the same for all records, so a container gets it with its first one only, or a long list would cost its square. */
function isLossy(records: Found[], text: string): boolean {
  const asked: Container[] = [];
  return records.some(({ record, container }) => {
    if (!container?.isLossy) return false;
    const isFirst = !asked.includes(container);
    if (isFirst) asked.push(container);
    return container.isLossy(record as JsonObject, isFirst ? text : undefined);
  });
}

/** The spans in `value`, which was parsed from `text`. Each function gives a row or throws `InputError`. */
export function rowsOfJson(value: unknown, text: string): Iterable<() => SpanRow> {
  let records = findRecords(value);
  if (isLossy(records, text)) records = findRecords(parseLossless(text));
  const only = records.length === 1 ? records[0] : undefined;
  return only?.container === clickhouse ? clickhouse.rows(only.record as JsonObject) : rowsOf(records);
}

/** Whether a JSON value holds logs, metrics or profiles. A file of those may give no row, and is still no mistake. */
export function holdsOtherSignal(value: unknown): boolean {
  return findRecords(value).some(
    ({ record, container }) => container && (OTHER_SIGNALS.includes(container) || isLogsTableRow(record as JsonObject)),
  );
}

function rowsOfRecord({ record, container, around, tooDeep }: Found): (() => SpanRow)[] {
  if (tooDeep) throw new InputError(`the JSON is nested deeper than the limit of ${MAX_NESTING} levels`);
  if (!container) throw new InputError(whyNoSpan(record));
  return container === plainSpans ? plainRows(record as JsonObject, around) : container.rows(record as JsonObject);
}

/** One at a time, as a document can hold millions of faults. Its records share a line, so a fault names its record's place. */
function* rowsOf(records: Found[]): Generator<() => SpanRow> {
  for (const [at, found] of records.entries()) {
    const fail = (error: unknown): never => {
      if (records.length === 1 || !(error instanceof InputError)) throw error;
      throw new InputError(`${error.reason} (record ${at + 1} of the ${records.length} in the value that starts here)`);
    };
    try {
      for (const row of rowsOfRecord(found)) {
        yield () => {
          try {
            return row();
          } catch (error) {
            return fail(error);
          }
        };
      }
    } catch (error) {
      yield () => fail(error);
    }
  }
}
