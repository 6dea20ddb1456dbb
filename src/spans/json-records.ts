import { InputError } from "../base/errors.ts";
import { isObject, type JsonObject, parseLossless } from "../base/json.ts";
import { quoted } from "../base/text.ts";
import { clickhouse } from "./containers/clickhouse.ts";
import type { Container } from "./containers/container.ts";
import { CONTAINERS } from "./containers/index.ts";
import type { SpanRow } from "./row.ts";
import { HOW_TO_EXPORT } from "./sniff.ts";

export const LIST_KEYS: string[] = [...new Set(CONTAINERS.flatMap((container) => container.lists))];

/** Keys under which the query APIs of Tempo and Jaeger put a whole document. */
const WRAPPER_KEYS = ["trace", "result"];

/** Arrays, wrappers and lists around a record, at the most. */
const MAX_WRAPPING = 4;

type Found = [record: unknown, container: Container | undefined];

function findRecords(value: unknown, found: Found[], depth = 0): Found[] {
  const container = isObject(value) ? CONTAINERS.find((each) => each.recognises(value)) : undefined;
  const inner = container || depth > MAX_WRAPPING ? undefined : contentsOf(value, depth);
  if (!inner) found.push([value, container]);
  else for (const item of inner) findRecords(item, found, depth + 1);
  return found;
}

function contentsOf(value: unknown, depth: number): unknown[] | undefined {
  if (Array.isArray(value)) return depth === 0 && value.every(isObject) ? value : undefined;
  if (!isObject(value) || value.exception !== undefined) return undefined;
  const wrapped = WRAPPER_KEYS.map((key) => value[key]).find(isObject);
  return LIST_KEYS.map((key) => value[key]).find(Array.isArray) ?? (wrapped && [wrapped]);
}

function describeRecord(record: unknown): string {
  if (Array.isArray(record)) return "an array without column names, as in FORMAT JSONCompact";
  if (!isObject(record)) return "a JSON value that is no object";
  if (record.exception !== undefined) return "ClickHouse's report of a query that failed before its end";
  if ("resourceLogs" in record || "resourceMetrics" in record) return "OTLP logs or metrics";
  if ("nodes" in record || "node_type" in record) return "a graph document";
  const keys = Object.keys(record).slice(0, 5).map(quoted);
  return keys.length > 0 ? `an object with the keys ${keys.join(", ")}` : "an empty object";
}

/** The spans in `value`, which was parsed from `text`. Each function gives a row or throws `InputError`. */
export function rowsOfJson(value: unknown, text: string): Iterable<() => SpanRow> {
  let records = findRecords(value, []);
  if (records.some(([record, container]) => container?.isLossy?.(record as JsonObject, text))) {
    records = findRecords(parseLossless(text), []);
  }
  const [record, container] = records[0] ?? [];
  return records.length === 1 && container === clickhouse ? container.rows(record as JsonObject) : rowsOf(records);
}

/** One at a time, as a document can hold millions of faults. */
function* rowsOf(records: Found[]): Generator<() => SpanRow> {
  for (const [record, container] of records) {
    try {
      if (!container) throw new InputError(`not a span, but ${describeRecord(record)}; ${HOW_TO_EXPORT}`);
      yield* container.rows(record as JsonObject);
    } catch (error) {
      yield () => {
        throw error;
      };
    }
  }
}
