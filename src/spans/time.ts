/** Unix microseconds fit a double exactly until the year 2255; nanoseconds do not. */
export type Micros = number;

const DATE_TIME =
  /^(\d{4})[-/](\d\d?)[-/](\d\d?)[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:Z|UTC|GMT|([+-])(\d\d)(?::?(\d\d))?)?$/i;
const EPOCH = /^(\d{1,19})(?:\.(\d+))?$/;

/** A point in time without loss: Unix seconds, and the digits after the point. */
type Instant = [seconds: number, fraction: string];

/** The number that the first `length` digits make, with zeros for those that are missing. `Number` is far slower. */
function digitsOf(text = "", length = text.length): number {
  let number = 0;
  for (let at = 0; at < length; at++) number = number * 10 + (at < text.length ? text.charCodeAt(at) - 0x30 : 0);
  return number;
}

function fromDateTime(text: string): Instant | undefined {
  const match = DATE_TIME.exec(text);
  if (!match) return undefined;
  const part = (index: number): number => digitsOf(match[index]);
  const [month, day, hour, minute, second] = [part(2) - 1, part(3), part(4), part(5), part(6)];
  const midnight = Date.UTC(part(1), month, day);
  if (month < 0 || month > 11 || day < 1 || hour > 23 || minute > 59 || second > 60) return undefined;
  if (day > 28 && new Date(midnight).getUTCDate() !== day) return undefined;
  const offset = (match[8] === "-" ? -1 : 1) * (part(9) * 60 + part(10));
  return [midnight / 1000 + hour * 3600 + (minute - offset) * 60 + second, match[7] ?? ""];
}

/** The size of an epoch number tells its unit: seconds up to 11 digits, then milli-, micro- and nanoseconds. */
function fromEpoch(text: string): Instant | undefined {
  const [, whole, fraction = ""] = EPOCH.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const point = whole.length - 3 * Math.max(0, Math.ceil((whole.length - 11) / 3));
  return [Number(whole.slice(0, point)), whole.slice(point) + fraction];
}

function toInstant(value: unknown): Instant | undefined {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? undefined : fromDateTime(value.toISOString());
  if (typeof value === "number" || typeof value === "bigint") return fromEpoch(String(value));
  return typeof value === "string" ? (fromDateTime(value.trim()) ?? fromEpoch(value.trim())) : undefined;
}

/** Reads a date and time, which without a zone is UTC and never local, or an epoch number. */
export function toMicros(value: unknown): Micros | undefined {
  const instant = toInstant(value);
  return instant && instant[0] * 1e6 + Math.round(digitsOf(instant[1], 9) / 1000);
}

export function toNanos(value: unknown): bigint | undefined {
  const instant = toInstant(value);
  return instant && BigInt(instant[0]) * 1_000_000_000n + BigInt(digitsOf(instant[1], 9));
}

/** ClickHouse's spelling of a `DateTime64(9)` in UTC. */
export function formatNanos(nanos: bigint): string {
  const iso = new Date(Number(nanos / 1_000_000n)).toISOString();
  return `${iso.slice(0, 10)} ${iso.slice(11, 19)}.${String(nanos % 1_000_000_000n).padStart(9, "0")}`;
}
