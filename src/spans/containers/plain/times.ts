/** The start and end of a plain span, in Unix nanoseconds. */
import { InputError } from "../../../base/errors.ts";
import { toNanos } from "../../time.ts";
import type { Fields } from "./fields.ts";

/** Each group is a unit, from seconds to nanoseconds. */
const UNIT = /(?:(s|secs?|seconds)|(ms|millis|milliseconds)|(us|micros?|microseconds)|(ns|nanos?|nanoseconds))?$/;

const keyOf = (stem: string): RegExp => new RegExp(`^(?:${stem})(?:unix|epoch|iso|utc|in)?${UNIT.source}`);

let keys: Record<"start" | "end" | "duration" | "moment", RegExp> | undefined;

interface Time {
  value: unknown;
  /** The power of ten from the unit that the key names to nanoseconds. */
  scale?: number;
}

/** A key that names its unit goes before one that does not. */
export function findTime(fields: Fields, which: "start" | "end" | "duration" | "moment"): Time | undefined {
  keys ??= {
    start: keyOf("(?:start|started|begin)(?:time|timestamp|at|ts)?"),
    end: keyOf("(?:end|ended|finish|finished|stop|completed)(?:time|timestamp|at|ts)?"),
    duration: keyOf("duration|latency|elapsed"),
    moment: keyOf("time|timestamp"),
  };
  let found: Time | undefined;
  for (const [key, value] of fields) {
    const match = typeof value === "boolean" ? null : keys[which].exec(key);
    if (!match) continue;
    const unit = match.slice(1).findIndex(Boolean);
    if (unit >= 0) return { value, scale: 9 - 3 * unit };
    found ??= { value };
  }
  return found;
}

function scaled(value: unknown, scale: number): bigint | undefined {
  const text = typeof value === "number" ? (value < 1e-6 ? value.toFixed(9) : String(value)) : value;
  const [, whole, fraction = ""] = (typeof text === "string" && /^(-?\d{1,20})(?:\.(\d+))?$/.exec(text)) || [];
  return whole === undefined ? undefined : BigInt(whole + fraction.padEnd(scale, "0").slice(0, scale));
}

/** The JavaScript SDK's `[seconds, nanoseconds]`. */
export const isHrTime = (value: unknown): value is [number, number] =>
  Array.isArray(value) && value.length === 2 && value.every(Number.isSafeInteger);

function inStatedUnit({ value, scale }: Time): bigint | undefined {
  if (isHrTime(value)) return BigInt(value[0]) * 1_000_000_000n + BigInt(value[1]);
  return scale === undefined ? undefined : scaled(value, scale);
}

export const instantOf = (time: Time | undefined): bigint | undefined =>
  time && (inStatedUnit(time) ?? toNanos(time.value));

/** ISO 8601, such as `PT1M3.5S`. */
function fromIsoDuration(value: unknown): bigint | undefined {
  const pattern = /^P(?=.*\d)(?:(\d{1,6})D)?(?:T(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,12}(?:\.\d+)?)S)?)?$/;
  const match = typeof value === "string" && pattern.exec(value);
  if (!match) return undefined;
  const [, days = 0, hours = 0, minutes = 0, seconds = "0"] = match;
  const wholeMinutes = (BigInt(days) * 24n + BigInt(hours)) * 60n + BigInt(minutes);
  return wholeMinutes * 60_000_000_000n + (scaled(seconds, 9) as bigint);
}

function checked(time: Time | undefined, name: string): bigint {
  const nanos = instantOf(time);
  if (nanos !== undefined) return nanos;
  const problem = time ? "is not ISO 8601, an epoch number or [seconds, nanoseconds]" : "is missing";
  throw new InputError(`not a valid span: the ${name} time ${problem}`);
}

/** SDKs write their zero for the end of a span that is still open. Go's is in the year 1. */
const isZero = (time: Time): boolean =>
  instantOf(time) === 0n || (typeof time.value === "string" && time.value.startsWith("0001-01-01"));

export function timesOf(fields: Fields): { start: bigint; end: bigint | undefined } {
  const start = checked(findTime(fields, "start") ?? findTime(fields, "moment"), "start");
  const end = findTime(fields, "end");
  if (end) return { start, end: isZero(end) && start > 0n ? undefined : checked(end, "end") };
  const duration = findTime(fields, "duration");
  if (!duration) return { start, end: undefined };
  const nanos = inStatedUnit(duration) ?? fromIsoDuration(duration.value);
  if (nanos !== undefined) return { start, end: start + nanos };
  throw new InputError(
    duration.scale === undefined
      ? "not a valid span: it has no end time, and its duration has no unit; name the key duration_ms, duration_us or duration_ns"
      : "not a valid span: the duration is not a number",
  );
}
