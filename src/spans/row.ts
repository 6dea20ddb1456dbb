export type Attributes = Record<string, unknown>;

/**
 * One row of ClickHouse's `otel_traces` table: the one shape that spans have in otel-kg. Events and links may also be
 * parallel arrays (`Events.Name` or `EventsName`), and other columns are ignored.
 */
export interface SpanRow {
  TraceId: string;
  SpanId: string;
  ParentSpanId?: string | null;
  SpanName: string;
  /** The start: a date and time, which without a zone is UTC, or an epoch number in any unit. */
  Timestamp: string | number | bigint | Date;
  /** Nanoseconds. */
  Duration: string | number | bigint;
  SpanKind?: string | number | null;
  ServiceName?: string | null;
  ScopeName?: string | null;
  SpanAttributes?: Attributes | null;
  ResourceAttributes?: Attributes | null;
  StatusCode?: string | number | null;
  StatusMessage?: string | null;
  Events?: { Timestamp?: unknown; Name: string; Attributes?: Attributes }[];
  Links?: { TraceId: string; SpanId: string; Attributes?: Attributes }[];
  /** Not a ClickHouse column: OTLP's count of attributes that the SDK dropped. */
  DroppedAttributesCount?: number;
  /** The same for events. */
  DroppedEventsCount?: number;
  /** Not a ClickHouse column: the span was exported before it ended. Its `Duration` is 0. */
  Unfinished?: true;
  [column: string]: unknown;
}

/** Rows as JSONEachRow. */
export function toJsonLines(rows: readonly SpanRow[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}
