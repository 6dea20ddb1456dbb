import type { SpanRow } from "../../spans/row.ts";

export const SIGNALS = ["traces", "logs", "metrics"] as const;

export type Signal = (typeof SIGNALS)[number];

/** Metrics are acknowledged unread, so that their exporters report no errors. */
export type StoredSignal = Exclude<Signal, "metrics">;

export const httpPathOf = (signal: Signal): string => `/v1/${signal}`;

export interface ReceiverHooks {
  /** A request is acknowledged only after this has returned. If it throws, the client is told to try again. */
  store(rows: SpanRow[], signal: StoredSignal): void;
  /** An export of spans or log records was refused, or broke off. */
  onLoss(reason: string): void;
}
