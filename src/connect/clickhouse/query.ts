/** Which spans to read from ClickHouse, as the library and the command line say it. */
import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { OptionsError } from "../../base/errors.ts";
import type { Selection } from "../../normalize/selection.ts";
import { type Micros, toMicros } from "../../spans/time.ts";

/** Sessions that have a span in the range, of the application, or with the id. Each arrives whole. */
export interface ClickHouseQuery {
  /** `TABLE` or `DATABASE.TABLE`. `otel_traces` by default. */
  table?: string;
  /** A date or a time, in UTC unless it has a zone. `to` is not included. */
  from?: string | Date;
  to?: string | Date;
  /** In place of `from`: a duration before `to` or now, such as `90m`, `24h` or `7d`. */
  last?: string;
  application?: string;
  session?: string;
  /** How far outside the range to look for the rest of a session. Without it, the whole table is searched. */
  margin?: string;
}

/** A query whose times are fixed, so that it means the same to every shard. */
export interface FixedQuery extends Selection {
  table: string;
  margin?: Micros;
}

const SCHEME = "clickhouse:";
const UNITS = { s: 1e6, m: 6e7, h: 36e8, d: 864e8 };

function querySchema(): z.ZodType<Omit<FixedQuery, "last"> & { last?: Micros }> {
  const time = z
    .union([z.string(), z.date()])
    // A bare number, which a span's time may be, would be a mistaken year or date here.
    .transform((value) =>
      toMicros(
        typeof value === "string" ? value.replace(/^\d{4}-\d\d-\d\d$/, "$& 00:00").replace(/^[\d.]+$/, "") : value,
      ),
    )
    .pipe(z.number("expected a date such as 2026-01-31, or a time such as 2026-01-31T09:00Z"));
  const duration = z
    .string()
    .regex(/^\d{1,6}[smhd]$/, "expected a duration such as 90m, 24h or 7d")
    .transform((text) => Number.parseInt(text, 10) * UNITS[text.at(-1) as keyof typeof UNITS]);
  const name = z.string().min(1, "is empty");
  const filters = { from: time, to: time, last: duration, application: name, session: name, margin: duration };
  return z
    .strictObject(filters)
    .partial()
    .extend({ table: name.default("otel_traces") });
}

export function fixQuery(query: ClickHouseQuery): FixedQuery {
  const { last, ...fixed } = checkOptions(querySchema(), query, "the ClickHouse query");
  if (last !== undefined) {
    if (fixed.from !== undefined) throw new OptionsError("the ClickHouse query: give from or last, not both");
    fixed.to ??= Date.now() * 1000;
    fixed.from = fixed.to - last;
  }
  if (fixed.from !== undefined && fixed.to !== undefined && fixed.from >= fixed.to)
    throw new OptionsError("the ClickHouse query: from is not before to");
  if (fixed.margin !== undefined && (fixed.from ?? fixed.to) === undefined)
    throw new OptionsError("the ClickHouse query: margin needs a range");
  return fixed;
}

export function isQueryText(input: unknown): input is string {
  return typeof input === "string" && input.startsWith(SCHEME);
}

/** Reads `clickhouse:TABLE?key=value&…`. */
export function parseQuery(text: string): FixedQuery {
  const [table = "", ...rest] = text.slice(SCHEME.length).split("?");
  if (/[/@]/.test(table))
    throw new OptionsError(
      "a query is clickhouse:TABLE?from=…; the server comes from CLICKHOUSE_URL, CLICKHOUSE_USER and CLICKHOUSE_PASSWORD",
    );
  // A plus is that of a time zone, and no space.
  const entries = [...new URLSearchParams(rest.join("?").replaceAll("+", "%2B"))];
  const filters = Object.fromEntries(entries);
  if (Object.keys(filters).length < entries.length) throw new OptionsError("the ClickHouse query gives a key twice");
  return fixQuery({ ...filters, ...(table && { table }) });
}
