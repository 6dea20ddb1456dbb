import { sum } from "../base/collections.ts";

/** `null` where there is nothing to divide by. */
export function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

export function mean(values: readonly number[]): number | null {
  return ratio(sum(values), values.length);
}

/** `null` unless every value is known. */
export function meanOfAll(values: readonly (number | null | undefined)[]): number | null {
  return values.every((value) => typeof value === "number") ? mean(values) : null;
}
